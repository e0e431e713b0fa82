package graphio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// RightHandSides holds the right-hand sides of a linear system.
type RightHandSides struct {
	// Data has a column for each right-hand side, in the order of the matrix's rows.
	Data *mat.Dense
	// HasIDs tells that the file's rows were joined by id.
	HasIDs bool
	Notes  []string
}

// ReadRightHandSides reads one right-hand side from each column of numbers, in the
// formats of ReadPoints. Rows with ids are joined to rowIDs, and an id that the
// file omits gets zeros. Without ids the rows are in order, and a single row is
// one right-hand side.
//
// A first column of numbers that are all ids is ambiguous, and an error unless
// Options.ID decides it. If isLaplacian is true it holds ids, since a right-hand
// side would sum to zero.
func ReadRightHandSides(ctx context.Context, r io.Reader, rowIDs IDs, isLaplacian bool, o Options) (*RightHandSides, error) {
	return read(ctx, r, o, func(in *input) (*RightHandSides, error) {
		points, err := in.readPoints()
		if err != nil {
			return nil, err
		}
		if in.ID == "" && slices.ContainsFunc(in.notes, func(note string) bool { return strings.Contains(note, "does not tell the rows apart") }) {
			return nil, errors.New("the column of ids has a repeated or empty id; --id-column none joins by the order of the rows")
		}
		isTable := in.Format == Auto || in.Format == Table || in.Format == EdgeList
		if in.ID == "" && isTable && !points.IDs.isText() {
			if err := points.extractNumericIDs(in, &rowIDs, isLaplacian); err != nil {
				return nil, err
			}
		}
		b := &RightHandSides{HasIDs: points.IDs.isText()}
		if b.HasIDs {
			b.Data, err = points.joinRightHandSides(in, &rowIDs)
		} else {
			b.Data, err = points.joinByOrder(in, &rowIDs)
		}
		if err != nil {
			return nil, err
		}
		b.Notes = in.notes
		return b, nil
	})
}

// extractNumericIDs moves the first column of p.Data to p.IDs, if its values are
// different ids of rowIDs.
func (p *Points) extractNumericIDs(in *input, rowIDs *IDs, isLaplacian bool) error {
	rowCount, columnCount := p.Data.Dims()
	if columnCount < 2 || rowCount < 2 {
		return nil
	}
	var ids IDs
	findRow, isListed := rowIDs.finder(), make([]bool, rowIDs.count)
	for i := range rowCount {
		value := p.Data.At(i, 0)
		name := textio.AppendInt(nil, int64(value))
		row := findRow(name)
		if row < 0 || float64(int64(value)) != value || isListed[row] {
			return nil
		}
		isListed[row] = true
		ids.add(name)
	}
	if !isLaplacian {
		return errors.New("column 1 may hold ids or a right-hand side; give --id-column 1 or --id-column none")
	}
	in.notes = slices.DeleteFunc(in.notes, func(note string) bool { return strings.Contains(note, "--id-column") })
	in.note("took column 1 as the ids (see --id-column)")
	p.IDs, p.Data = ids, mat.DenseCopyOf(p.Data.Slice(0, rowCount, 1, columnCount))
	return nil
}

func (p *Points) joinByOrder(in *input, rowIDs *IDs) (*mat.Dense, error) {
	rowCount, columnCount := p.Data.Dims()
	if rowIDs.isText() {
		in.note("the file has no ids, so its rows are in the matrix's order, from %s", textio.Quote(rowIDs.name(0)))
	}
	switch {
	case rowCount == rowIDs.count:
		return p.Data, nil
	case rowCount == 1 && columnCount == rowIDs.count:
		return mat.DenseCopyOf(p.Data.T()), nil
	}
	return nil, fmt.Errorf("the file has %d × %d numbers and no ids, but the matrix has %s", rowCount, columnCount, textio.FormatCount(rowIDs.count, "row"))
}

func (p *Points) joinRightHandSides(in *input, rowIDs *IDs) (*mat.Dense, error) {
	rows, matchCount := (&labelRows{ids: p.IDs}).vertices(in, rowIDs)
	if matchCount < p.IDs.count {
		if p.IDs.count == rowIDs.count && p.IDs.isRowIndex() && !rowIDs.isText() && rowIDs.numbers == nil {
			in.note("the ids count the rows from %s and the matrix's from %s, so they are joined in order", p.IDs.Name(0), rowIDs.Name(0))
			return p.Data, nil
		}
		return nil, fmt.Errorf("the id %s is not a row of the matrix; --id-column names the ids, and --id-column none joins by the order of the rows",
			textio.Quote(p.IDs.name(max(0, slices.Index(rows, -1)))))
	}
	joined := mat.NewDense(rowIDs.count, p.Data.RawMatrix().Cols, nil)
	for index, row := range rows {
		joined.SetRow(int(row), p.Data.RawRowView(index))
	}
	if matchCount < rowIDs.count {
		in.note("the file lists %d of %d ids; the right-hand side is 0 for the others", matchCount, rowIDs.count)
	}
	return joined, nil
}

// isRowIndex reports whether text ids count up from 0 or 1, as a data frame's index does.
func (ids *IDs) isRowIndex() bool {
	numbers, ok := ids.wholeNumbers()
	return ok && slices.IsSorted(numbers) && (numbers[0] == 0 || numbers[0] == 1) && numbers[len(numbers)-1]-numbers[0] == int64(len(numbers)-1)
}

// WriteSolutions writes the columns of x. With ids, a table has the header id, x or
// id, x1, x2, …; if ids.Len() is 0, text has only the numbers. ToNPY and ToMTX
// never have ids, and a single column is a vector in ToNPY.
func WriteSolutions(w io.Writer, form Output, ids IDs, x *mat.Dense) error {
	if x == nil || x.IsEmpty() {
		return errors.New("graphio: x is nil or empty")
	}
	rowCount, columnCount := x.Dims()
	switch {
	case ids.count != 0 && ids.count != rowCount:
		return fmt.Errorf("graphio: x has %d rows, but there are %d ids", rowCount, ids.count)
	case columnCount == 1 && (ids.count == 0 || form == ToNPY || form == ToMTX):
		return WriteVector(w, form, mat.Col(nil, 0, x))
	case form == ToNPY:
		return WriteEmbedding(w, form, Numbered(rowCount, 0), x)
	case form == ToMTX:
		header := fmt.Sprintf("%%%%MatrixMarket matrix array real general\n%d %d\n", rowCount, columnCount)
		return writeRows(w, header, rowCount*columnCount, 1, func(dst []byte, index int) []byte {
			return append(textio.AppendFloat(dst, x.At(index%rowCount, index/rowCount)), '\n')
		})
	case ids.count == 0 && (form == ToTSV || form == ToCSV):
		return writeRows(w, "", rowCount, columnCount, func(dst []byte, i int) []byte {
			for _, value := range x.RawRowView(i) {
				dst = append(textio.AppendFloat(dst, value), form.separator())
			}
			return append(dst[:len(dst)-1], '\n')
		})
	}
	var columns []Column
	if ids.count > 0 {
		columns = append(columns, ids.AsColumn("id"))
	}
	for j := range columnCount {
		name := "x"
		if columnCount > 1 {
			name = fmt.Sprint("x", j+1)
		}
		columns = append(columns, Column{Name: name, GetFloat: func(i int) float64 { return x.At(i, j) }})
	}
	return WriteTable(w, form, rowCount, columns...)
}
