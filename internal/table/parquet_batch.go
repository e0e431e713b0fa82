package table

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// parquetBatch is a window of rows that moves through a row group. A column is
// decoded only once a cell of it is read.
type parquetBatch struct {
	*parquetTable
	group           *parquetRowGroup
	start, rowCount int // the window
	row             int // the current row in the window, or -1 before the first
	readers         []leafReader
	text            []byte // the formatted cells
}

// leafReader holds the values of one stored column in the window.
type leafReader struct {
	pages    parquet.Pages
	page     parquet.ValueReader
	values   []parquet.Value
	position int // the number of values read from the row group
	// heldPages own the bytes of the values, and are released when the window moves.
	heldPages []parquet.Page
}

func (p *parquetTable) newBatch(group *parquetRowGroup) *parquetBatch {
	return &parquetBatch{parquetTable: p, group: group, readers: make([]leafReader, len(p.leaves))}
}

func (b *parquetBatch) closePages() {
	for _, reader := range b.readers {
		if reader.pages != nil {
			_ = reader.pages.Close() // they were only read
		}
	}
}

// startNext moves the window to the next maxRowCount rows, and reports whether there are any.
func (b *parquetBatch) startNext(maxRowCount int) bool {
	b.start, b.row, b.text = b.start+b.rowCount, -1, b.text[:0]
	b.rowCount = min(maxRowCount, int(b.group.NumRows())-b.start)
	return b.rowCount > 0
}

func (b *parquetBatch) advance() bool {
	b.row++
	return b.row < b.rowCount
}

// fetchValues returns a leaf's values in the window. It panics on corrupt data, as the library may.
func (b *parquetBatch) fetchValues(leaf int) []parquet.Value {
	r, listLength := &b.readers[leaf], b.leaves[leaf].listLength
	for end := (b.start + b.rowCount) * listLength; r.position < end; r.position += len(r.values) {
		if r.pages == nil {
			r.pages = b.group.ColumnChunks()[leaf].Pages()
		}
		count := b.rowCount * listLength
		if skipped := b.start*listLength - r.position; skipped > 0 { // earlier windows did not read this leaf
			count = min(count, skipped)
		}
		if err := r.readValues(count); err != nil {
			panic(err)
		}
	}
	return r.values
}

func (r *leafReader) readValues(count int) error {
	for ; len(r.heldPages) > 1; r.heldPages = r.heldPages[1:] {
		parquet.Release(r.heldPages[0])
	}
	r.values = slices.Grow(r.values[:0], count)[:count]
	for filled := 0; filled < count; {
		if r.page == nil {
			page, err := r.pages.ReadPage()
			if err != nil {
				return err
			}
			r.page, r.heldPages = page.Values(), append(r.heldPages, page)
		}
		n, err := r.page.ReadValues(r.values[filled:])
		if filled += n; errors.Is(err, io.EOF) {
			r.page = nil
		} else if err != nil || n == 0 {
			return cmp.Or(err, io.ErrNoProgress)
		}
	}
	return nil
}

// getValue returns a value of the current row. It is not ok in a list that has no fixed length.
func (b *parquetBatch) getValue(column int) (_ parquet.Value, _ *parquetLeaf, ok bool) {
	c := b.columns[column]
	leaf := &b.leaves[c.leaf]
	if leaf.listLength < 0 {
		return parquet.Value{}, leaf, false
	}
	value := b.fetchValues(c.leaf)[b.row*leaf.listLength+c.element]
	return value, leaf, (value.RepetitionLevel() == 0) == (c.element == 0)
}

func (b *parquetBatch) formatCell(column int) []byte {
	value, leaf, ok := b.getValue(column)
	switch {
	case !ok:
		return []byte("a list of text or of varying length")
	case value.IsNull():
		return nil
	case leaf.kind == textKind:
		return value.ByteArray()
	}
	start := len(b.text)
	b.text = leaf.appendValue(b.text, value)
	return b.text[start:]
}

func (b *parquetBatch) getNumber(column int) (float64, bool) {
	value, leaf, ok := b.getValue(column)
	x := leaf.toFloat(&value)
	return x, ok && math.Abs(x) <= math.MaxFloat64
}

// readPairs implements Rows.ReadPairs.
func (b *parquetBatch) readPairs(c PairColumns, first, second []int32, values []float64) (count int) {
	fetchRemainder := func(column int) []parquet.Value { return b.fetchValues(b.columns[column].leaf)[b.row+1:] }
	firstValues, secondValues := fetchRemainder(c.First), fetchRemainder(c.Second)
	var numbers []parquet.Value
	var numberType valueType
	if c.Value >= 0 {
		numbers, numberType = fetchRemainder(c.Value), b.leaves[b.columns[c.Value].leaf].valueType
	}
	for ; count < len(firstValues); count++ {
		u, v := &firstValues[count], &secondValues[count]
		if u.IsNull() || v.IsNull() || u.Uint64() >= MaxPairValue || v.Uint64() >= MaxPairValue {
			break
		}
		if first[count], second[count] = u.Int32(), v.Int32(); numbers != nil {
			x := numberType.toFloat(&numbers[count])
			if values[count] = x; !(math.Abs(x) <= math.MaxFloat64) || x < 0 && !c.AllowNegative {
				break
			}
		}
	}
	b.row += count
	return count
}

func (b *parquetBatch) isScalar(column int, kinds ...valueKind) bool {
	leaf := &b.leaves[b.columns[column].leaf]
	return leaf.listLength == 1 && slices.Contains(kinds, leaf.kind)
}
