package graphio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// idNames are the normalized names of a column of ids. A data frame's index has none.
var idNames = []string{"id", "nodeid", "vertexid", "node", "vertex", "name", "sampleid", "sample", "index", "unnamed0", ""}

// classNames are the normalized names of a column of classes, which is no feature even if it holds numbers.
var classNames = []string{"label", "class", "target", "cluster", "truth"}

type pointBlock struct {
	numbers []float64
	ids     IDs
}

func (in *input) readPoints() (*Points, error) {
	in.acceptMatrix()
	if err := in.findFormat(); err != nil {
		return nil, err
	}
	switch in.Format {
	case Auto, Table, EdgeList:
		return readPointTable(in)
	case NPY:
		data, err := readDenseArray(in)
		if err != nil {
			return nil, err
		}
		return &Points{Data: data, IDs: Numbered(data.RawMatrix().Rows, 0)}, nil
	default:
		c, err := formats[in.Format].read(in)
		if err != nil {
			return nil, err
		}
		return c.dense(in)
	}
}

func readPointTable(in *input) (*Points, error) {
	t, err := in.openTable(func(names []string, _ table.Sample) bool { return containsSelectedName(names, in.ID, in.Label) })
	if err != nil {
		return nil, err
	}
	if in.startsWithColumnNumbers(t) && slices.ContainsFunc(t.Sample, func(r table.Row) bool { return bytes.ContainsAny(bytes.Join(r.Cells, nil), ".,") }) {
		in.note("took the first row, which counts the columns, as a header (see --header)")
		t.ConsumeHeader()
	}
	idColumn, features, err := inferPointColumns(in, t)
	if err != nil {
		return nil, err
	}
	t.MinWidth = max(idColumn, features[len(features)-1]) + 1
	blocks, err := table.Scan(t, func(_ int, rows *table.Rows) (block pointBlock, err error) {
		for block.numbers = make([]float64, 0, min(rows.MaxRowCount*len(features), rows.MaxCellCount)); rows.Next(); {
			if idColumn >= 0 {
				block.ids.add(rows.GetText(idColumn))
			}
			for _, column := range features {
				x, err := rows.GetNumber(column)
				if err != nil {
					return block, err
				}
				block.numbers = append(block.numbers, x)
			}
		}
		return block, nil
	})
	if err != nil {
		return nil, err
	}
	points, numbers := &Points{}, make([][]float64, len(blocks))
	for index, block := range blocks {
		numbers[index] = block.numbers
		points.IDs.addAll(block.ids)
	}
	data := slices.Concat(numbers...)
	if len(data) == 0 {
		return nil, table.ErrNoRows
	}
	points.Data = mat.NewDense(len(data)/len(features), len(features), data)
	for index := 0; index < len(features) && t.Header != nil; index++ {
		points.Columns = append(points.Columns, t.Header[features[index]])
	}
	points.dropTotals(in)
	err = points.checkIDs(in, t, idColumn)
	points.Notes = in.notes
	return points, err
}

// inferPointColumns returns the column of ids, or -1, and those of the features.
func inferPointColumns(in *input, t *table.Table) (idColumn int, features []int, err error) {
	isKey := func(column int) bool { return t.Header != nil && getIDNamePattern().MatchString(t.Header[column]) }
	isClass := func(column int) bool { return slices.Contains(classNames, t.GetName(column)) }
	idColumn = table.FindColumn(t.Header, idNames...)
	for column := 0; idColumn < 0 && column < t.Width; column++ {
		if (t.Sample.IsText(column) || isKey(column) && t.Sample.IsNumeric(column)) && !isClass(column) {
			idColumn = column
		}
	}
	idColumn, idErr := t.SelectColumn(in.ID, idColumn)
	labelColumn, err := t.SelectColumn(in.Label, -1)
	if err = cmp.Or(idErr, err); err != nil {
		return 0, nil, err
	}
	var unused []int
	for column := range t.Width {
		switch {
		case column == idColumn:
		case column == labelColumn || !t.Sample.IsNumeric(column) || in.ID == "" && isKey(column) || in.Label == "" && isClass(column):
			unused = append(unused, column)
		default:
			features = append(features, column)
		}
	}
	if features == nil {
		return 0, nil, errors.New("the table has no rows of numbers; for an unusual separator give --separator")
	}
	if unused != nil {
		in.note("left out column %s, which holds text, ids or classes", t.FormatColumns(unused...))
	}
	if idColumn < 0 && in.ID == "" && !in.isJoinedByID && len(features) > 1 && t.Sample.CountsRows(features[0]) {
		in.note("column %s counts the rows but is used as a feature; if it holds ids, give --id-column %d", t.FormatColumns(features[0]), features[0]+1)
	}
	return idColumn, features, nil
}

// totalRounding is the fraction by which a sum may be off, since sheets show few digits.
const totalRounding = 0.01

// dropTotals drops a last row that is named so and sums the first feature.
func (p *Points) dropTotals(in *input) {
	last := p.IDs.count - 1
	if last < 1 || !isTotalName(p.IDs.name(last)) {
		return
	}
	column := mat.Col(nil, 0, p.Data)
	if math.Abs(floats.Sum(column[:last])-column[last]) <= totalRounding*floats.Norm(column, 1) {
		in.note("left out the last row, %s, which sums the others", textio.Quote(p.IDs.name(last)))
		p.Data = p.Data.Slice(0, last, 0, p.Data.RawMatrix().Cols).(*mat.Dense)
		p.IDs = IDs{count: last, text: p.IDs.text[:p.IDs.bounds[last]], bounds: p.IDs.bounds[:last+1]}
	}
}

// checkIDs numbers the rows where no column tells them apart. That is an error
// if the column is required to.
func (p *Points) checkIDs(in *input, t *table.Table, column int) error {
	if column >= 0 {
		repeated, empty := p.IDs.repeated(), p.IDs.finder()(nil) >= 0
		switch isRequired := in.ID != "" || in.isJoinedByID || t.GetName(column) == "id"; {
		case repeated == nil && !empty:
			return nil
		case isRequired && empty:
			return fmt.Errorf("a row has no id in column %s", t.FormatColumns(column))
		case isRequired:
			return fmt.Errorf("two rows have the id %s in column %s", textio.Quote(repeated), t.FormatColumns(column))
		}
		in.note("left out column %s, which does not tell the rows apart: they count from 0", t.FormatColumns(column))
	}
	p.IDs = Numbered(p.Data.RawMatrix().Rows, 0)
	return nil
}
