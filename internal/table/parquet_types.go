package table

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// valueKind is how a stored value is interpreted.
type valueKind int

const (
	textKind valueKind = iota
	integerKind
	unsignedKind
	floatKind
	decimalKind
	timestampKind
	dateKind
	uuidKind
	otherKind
)

// valueType is a column's logical type.
type valueType struct {
	kind  valueKind
	scale int32         // of a decimal
	unit  time.Duration // of a timestamp
}

func describeType(t parquet.Type) valueType {
	if logical := t.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *format.DecimalType:
			return valueType{kind: decimalKind, scale: logical.Scale}
		case *format.TimestampType:
			return valueType{kind: timestampKind, unit: logical.Unit.Value.Duration()}
		case *format.DateType:
			return valueType{kind: dateKind}
		case *format.UUIDType:
			return valueType{kind: uuidKind}
		case *format.TimeType, *format.Float16Type:
			return valueType{kind: otherKind}
		case *format.IntType:
			if !logical.IsSigned {
				return valueType{kind: unsignedKind}
			}
		}
	}
	switch t.Kind() {
	case parquet.Int32, parquet.Int64:
		return valueType{kind: integerKind}
	case parquet.Float, parquet.Double:
		return valueType{kind: floatKind}
	case parquet.ByteArray, parquet.FixedLenByteArray:
		return valueType{kind: textKind}
	}
	return valueType{kind: otherKind}
}

func (t *valueType) isNumber() bool { return t.kind >= integerKind && t.kind <= decimalKind }

func getInteger(value parquet.Value) int64 {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32())
	}
	return value.Int64()
}

// toFloat returns NaN for null, and for the types whose value needs appendValue.
func (t *valueType) toFloat(value *parquet.Value) float64 {
	switch {
	case value.Kind() == parquet.Double:
		return value.Double()
	case value.Kind() == parquet.Float:
		return float64(value.Float())
	case t.kind == integerKind && !value.IsNull():
		return float64(getInteger(*value))
	}
	return math.NaN()
}

// appendValue appends the text that a CSV export would have. Times are not numeric, so that they are no weights.
func (t *valueType) appendValue(dst []byte, value parquet.Value) []byte {
	const secondsPerDay = 24 * 60 * 60
	switch t.kind {
	case integerKind:
		return textio.AppendInt(dst, getInteger(value))
	case unsignedKind:
		if value.Kind() == parquet.Int32 {
			return textio.AppendInt(dst, int64(value.Uint32()))
		}
		return strconv.AppendUint(dst, value.Uint64(), 10)
	case floatKind:
		return textio.AppendFloat(dst, t.toFloat(&value))
	case decimalKind:
		return t.appendDecimal(dst, value)
	case timestampKind:
		perSecond := int64(time.Second / t.unit)
		return time.Unix(value.Int64()/perSecond, value.Int64()%perSecond*int64(t.unit)).UTC().AppendFormat(dst, time.RFC3339Nano)
	case dateKind:
		return time.Unix(int64(value.Int32())*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
	case uuidKind:
		b := value.ByteArray()
		return fmt.Appendf(dst, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	if value.Kind() == parquet.Boolean {
		return strconv.AppendBool(dst, value.Boolean())
	}
	return fmt.Appendf(dst, "<%x>", value.Bytes())
}

// appendDecimal reads an integer, or big-endian bytes in two's complement.
func (t *valueType) appendDecimal(dst []byte, value parquet.Value) []byte {
	unscaled := big.NewInt(getInteger(value))
	if value.Kind() != parquet.Int32 && value.Kind() != parquet.Int64 {
		digits := value.ByteArray()
		if unscaled.SetBytes(digits); len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	if dst = unscaled.Append(dst, 10); t.scale != 0 {
		dst = textio.AppendInt(append(dst, 'e'), -int64(t.scale))
	}
	return dst
}
