package textio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/smoothcut/smoothcut/internal/kernel"
)

const (
	// WordDigits is the number of digits that one word holds.
	WordDigits = 8
	// MaxExactDigits is the number of digits that always fit 64 bits.
	MaxExactDigits = 19
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
	1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// tenthPower is 10⁻ᵏ as digits × scale, with 64 leading bits rounded down.
type tenthPower struct {
	digits uint64
	scale  float64
}

// tenthPowers goes as far as 5ᵏ fits a word.
var tenthPowers = func() (powers [28]tenthPower) {
	for k, five := 1, uint64(5); k < len(powers); k, five = k+1, 5*five {
		length := bits.Len64(five)
		powers[k].digits, _ = bits.Div64(1<<(length-1), 0, five)
		powers[k].scale = math.Ldexp(1, -63-length-k)
	}
	return powers
}()

// ParseDigits continues a number with the digits from text[index:].
func ParseDigits(number uint64, text []byte, index int) (_ uint64, end int) {
	for ; index < len(text) && text[index]-'0' < 10; index++ {
		number = number*10 + uint64(text[index]-'0')
	}
	return number, index
}

// ParseDigitsByWord is ParseDigits a word at a time.
func ParseDigitsByWord(number uint64, text []byte, index int) (_ uint64, end int) {
	for index+WordDigits < len(text) {
		more, digits := kernel.LeadingDigits(binary.LittleEndian.Uint64(text[index:]))
		if digits == 0 {
			return number, index
		} else if digits < WordDigits {
			return number*uint64(int64(powersOfTen[digits])) + more, index + digits
		}
		if number, index = number*1e8+more, index+WordDigits; text[index]-'0' > 9 {
			return number, index
		}
	}
	return ParseDigits(number, text, index)
}

// ParseLeadingFloat returns the finite decimal number that text starts with,
// correctly rounded, and its length, which is 0 if there is none.
func ParseLeadingFloat(text []byte) (x float64, length int) {
	start := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		start = 1
	}
	mantissa, index := ParseDigits(0, text, start)
	digits, exponent := index-start, 0
	if index < len(text) && text[index] == '.' {
		if mantissa == 0 && digits == 1 {
			digits = 0
		}
		point := index + 1
		if mantissa, index = ParseDigitsByWord(mantissa, text, point); index-start == 1 {
			return 0, 0
		}
		digits, exponent = digits+index-point, point-index
	} else if digits == 0 {
		return 0, 0
	}
	if index+1 < len(text) && text[index]|0x20 == 'e' {
		from, sign := index+1, 1
		if text[from] == '-' || text[from] == '+' {
			from, sign = from+1, ','-int(text[from]) // the comma lies between + and -
		}
		if power, end := ParseDigits(0, text, from); end > from {
			if exponent, index = exponent+sign*int(power), end; end-from > WordDigits {
				digits = math.MaxInt
			}
		}
	}
	x, exact := scaleExactly(mantissa, exponent)
	if !exact || digits > MaxExactDigits {
		var err error
		if x, err = strconv.ParseFloat(string(text[start:index]), 64); err != nil {
			return 0, 0
		}
	}
	if text[0] == '-' {
		x = -x
	}
	return x, index
}

// scaleExactly returns mantissa × 10^exponent where it can be sure of the rounding.
func scaleExactly(mantissa uint64, exponent int) (x float64, ok bool) {
	if uint(exponent) < uint(len(powersOfTen)) {
		return float64(int64(mantissa)) * powersOfTen[exponent], mantissa < 1<<53
	}
	if uint(-exponent) >= uint(len(tenthPowers)) || mantissa == 0 {
		return 0, mantissa == 0
	}
	power, up := &tenthPowers[-exponent], bits.LeadingZeros64(mantissa)
	high, _ := bits.Mul64(mantissa<<up, power.digits)
	// The true product lies between these two, so if they round alike, it does.
	below, above := float64(int64(high>>2)), float64(int64(high>>2+2))
	return below * power.scale * math.Float64frombits(uint64(1023+66-up)<<52), below == above
}

// ParseFloat reads a whole cell as a finite number.
func ParseFloat(cell []byte) (float64, error) {
	if x, length := ParseLeadingFloat(cell); length == len(cell) && length > 0 {
		return x, nil
	}
	switch {
	case len(cell) == 0:
		return 0, errors.New("a number is missing")
	case IsFloat(cell):
		return 0, fmt.Errorf("%s is not a finite number", Quote(cell))
	}
	return 0, fmt.Errorf("%s is not a number", Quote(cell))
}

// IsFloat reports whether a cell is meant as a number, be it NaN or too large.
func IsFloat(cell []byte) bool {
	if len(cell) == 0 || strings.IndexByte("0123456789+-.iInN", cell[0]) < 0 {
		return false // strconv would allocate an error
	}
	_, err := strconv.ParseFloat(string(cell), 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}

// ParseCount reads a whole cell as a number of things, or as an index.
func ParseCount(cell []byte) (int, bool) {
	number, end := ParseDigits(0, cell, 0)
	if end >= MaxExactDigits {
		number = math.MaxInt // past every limit
	}
	return int(min(number, math.MaxInt)), end == len(cell) && end > 0
}

// ParseCounts reads all fields with ParseCount.
func ParseCounts(fields [][]byte) (counts []int, ok bool) {
	for _, field := range fields {
		count, ok := ParseCount(field)
		if !ok {
			return nil, false
		}
		counts = append(counts, count)
	}
	return counts, true
}

// AppendFloat appends the shortest text that reads back as x.
func AppendFloat(dst []byte, x float64) []byte {
	if math.Abs(x) < 1<<53 && x == math.Trunc(x) {
		return AppendInt(dst, int64(x))
	}
	return strconv.AppendFloat(dst, x, 'g', -1, 64)
}

// AppendInt is strconv.AppendInt, with all digits of a short number made at once in a word.
func AppendInt(dst []byte, number int64) []byte {
	n := uint64(number)
	if n >= 1e8 || cap(dst)-len(dst) < WordDigits {
		return strconv.AppendInt(dst, number, 10)
	}
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f // each half over 100
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f // each quarter over 10
	digits := tens | (twos-10*tens)<<8
	zeros := bits.TrailingZeros64(digits|1<<56) >> 3
	binary.LittleEndian.PutUint64(dst[len(dst):len(dst)+WordDigits], (digits|0x3030303030303030)>>(8*zeros&63))
	return dst[:len(dst)+WordDigits-zeros]
}
