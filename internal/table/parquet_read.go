package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// ParquetMagic starts a Parquet file.
const ParquetMagic = "PAR1"

const (
	// parquetSampleSize matches the sample of a text table.
	parquetSampleSize = 64
	// maxBatchValues bounds the memory for a batch of a wide table.
	maxBatchValues = 1 << 18
	// pandasIndexName is the column in which pandas stores an index without a name.
	pandasIndexName = "__index_level_0__"
)

// parquetTable is one Parquet file, or the parts of a directory.
type parquetTable struct {
	ctx       context.Context
	rowGroups []parquetRowGroup
	leaves    []parquetLeaf
	columns   []parquetColumn
}

type parquetRowGroup struct {
	parquet.RowGroup
	path     string // of the part, or empty
	firstRow int
}

// parquetLeaf is a stored column. A list of numbers with listLength elements in
// every row becomes that many table columns. Any other list has listLength -1.
type parquetLeaf struct {
	valueType
	listLength int
}

type parquetColumn struct{ leaf, element int }

// recoverAsError converts a panic of the Parquet library on a corrupt file, or of fetchValues.
func recoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is corrupt: %v", cause)
	}
}

// OpenParquet opens source, a *Directory or a file whose bytes r also yields.
func OpenParquet(ctx context.Context, source io.Reader, r *textio.Reader) (t *Table, err error) {
	defer recoverAsError(&err)
	t = &Table{dialect: dialect{separator: []byte{0}}, parquet: &parquetTable{ctx: ctx}}
	if directory, ok := source.(*Directory); ok {
		for _, path := range directory.paths {
			info, err := os.Stat(path)
			if err == nil {
				err = t.addParquetFile(path, pathReader(path), info.Size())
			}
			if err != nil {
				return nil, textio.WrapName(path, err)
			}
		}
	} else if err := t.addParquetStream(source, r); err != nil {
		return nil, err
	}
	return t, t.readParquetSample()
}

// pathReader opens its file for each read, so that thousands of parts need few descriptors.
type pathReader string

func (path pathReader) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

// addParquetStream needs random access, so it buffers a pipe or a compressed file.
func (t *Table) addParquetStream(source io.Reader, r *textio.Reader) error {
	if file, ok := source.(*os.File); ok {
		magic := make([]byte, len(ParquetMagic))
		if _, err := file.ReadAt(magic, 0); err == nil && string(magic) == ParquetMagic {
			size, err := file.Seek(0, io.SeekEnd)
			return cmp.Or(err, t.addParquetFile("", file, size))
		}
	}
	data, err := io.ReadAll(r)
	return cmp.Or(err, t.addParquetFile("", bytes.NewReader(data), int64(len(data))))
}

func (t *Table) addParquetFile(path string, r io.ReaderAt, size int64) error {
	const readBufferSize = 1 << 16 // few system calls for each page
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBufferSize))
	if err != nil {
		return fmt.Errorf("the Parquet file is corrupt or cut short: %w", err)
	}
	if file.NumRows() == 0 {
		return nil
	}
	if err := memory.Check(fmt.Sprintf("reading %d rows", file.NumRows()), 8*float64(file.NumRows())); err != nil {
		return err
	}
	p, firstRow := t.parquet, 1
	header, leaves, columns := describeColumns(file)
	if t.Header == nil {
		t.Header, t.Width, p.leaves, p.columns = header, len(header), leaves, columns
	} else if !slices.Equal(header, t.Header) || !slices.Equal(leaves, p.leaves) {
		return fmt.Errorf("the part's columns differ in name, order or type from those of %s", filepath.Base(p.rowGroups[0].path))
	}
	for _, group := range file.RowGroups() {
		if group.NumRows() > 0 {
			p.rowGroups, firstRow = append(p.rowGroups, parquetRowGroup{group, path, firstRow}), firstRow+int(group.NumRows())
		}
	}
	if file.NumRows() > textio.MaxLineCount || int64(firstRow-1) != file.NumRows() {
		return fmt.Errorf("the file declares %d rows and its row groups %d; the limit is %d", file.NumRows(), firstRow-1, textio.MaxLineCount)
	}
	return nil
}

func describeColumns(file *parquet.File) (header []string, leaves []parquetLeaf, columns []parquetColumn) {
	for index, path := range file.Schema().Columns() {
		stored, _ := file.Schema().Lookup(path...)
		leaf := parquetLeaf{describeType(stored.Node.Type()), 1}
		if stored.MaxRepetitionLevel > 0 {
			var valueCount int64
			for _, group := range file.RowGroups() {
				valueCount += group.ColumnChunks()[index].NumValues()
			}
			leaf.listLength, path = int(valueCount/file.NumRows()), path[:1]
			if !leaf.isNumber() || valueCount%file.NumRows() != 0 || leaf.listLength < 2 || len(columns)+leaf.listLength > MaxColumns ||
				!startsWithListLength(file.RowGroups()[0].ColumnChunks()[index], leaf.listLength) {
				leaf.listLength = -1
			}
		}
		leaves = append(leaves, leaf)
		for element := range max(1, leaf.listLength) {
			name, position := strings.Join(path, "."), len(header)
			if leaf.listLength > 1 {
				name += "_" + strconv.Itoa(element+1)
			} else if name == pandasIndexName { // as in the CSV that pandas writes
				name, position = "", 0
			}
			header, columns = slices.Insert(header, position, name), slices.Insert(columns, position, parquetColumn{index, element})
		}
	}
	return header, leaves, columns
}

// startsWithListLength reports whether the lists in a column's first page all have the given length.
func startsWithListLength(chunk parquet.ColumnChunk, length int) bool {
	pages := chunk.Pages()
	defer func() { _ = pages.Close() }() // they were only read
	page, err := pages.ReadPage()
	if err != nil {
		return false
	}
	for index, level := range page.RepetitionLevels() {
		if (level == 0) != (index%length == 0) {
			return false
		}
	}
	return true
}

func (t *Table) readParquetSample() error {
	p := t.parquet
	if len(p.rowGroups) == 0 || t.Width == 0 {
		return ErrNoRows
	}
	for index := range p.rowGroups {
		batch := p.newBatch(&p.rowGroups[index])
		defer batch.closePages()
		for batch.startNext(1) {
			if len(t.Sample) == max(2, min(parquetSampleSize, maxBatchValues/t.Width)) {
				return nil
			}
			batch.advance()
			row := Row{Cells: make([][]byte, t.Width)}
			for column := range row.Cells {
				row.Cells[column] = bytes.Clone(batch.formatCell(column))
			}
			t.Sample = append(t.Sample, row)
		}
	}
	t.IsComplete = true
	return nil
}

// scanParquet is Scan with a row group for each task, and a batch for each block.
func scanParquet[T any](t *Table, parse func(worker int, rows *Rows) (T, error)) ([]T, error) {
	p := t.parquet
	results, errs := make([][]T, len(p.rowGroups)), make([]error, len(p.rowGroups))
	parallel.For(len(p.rowGroups), 1, func(worker, index, _ int) {
		defer recoverAsError(&errs[index])
		batch := p.newBatch(&p.rowGroups[index])
		defer batch.closePages()
		for errs[index] == nil && batch.startNext(max(1, min(batchSize, maxBatchValues/t.Width))) {
			rows := &Rows{MaxRowCount: batch.rowCount, MaxCellCount: batch.rowCount * t.Width, Line: batch.group.firstRow + batch.start - 1, table: t, batch: batch}
			result, err := parse(worker, rows)
			if err = cmp.Or(rows.err, err); err != nil {
				err = fmt.Errorf("row %d: %w", rows.Line, err)
			}
			results[index], errs[index] = append(results[index], result), cmp.Or(err, p.ctx.Err())
		}
	})
	for index, err := range errs {
		if err != nil {
			return nil, textio.WrapName(p.rowGroups[index].path, err)
		}
	}
	return slices.Concat(results...), nil
}
