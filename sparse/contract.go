package sparse

import (
	"fmt"
	"slices"
	"sync"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// contractionPool keeps the workers' buffers, which are zero between chunks, from level to level.
var contractionPool = sync.Pool{New: func() any { return new(indirect.Contraction) }}

// Contract returns the Galerkin product PᵀAP of the square matrix
// A = m + diag(diagonal), split again into off-diagonal part and diagonal. Row i
// of P has a 1 in column labels[i] of count columns. A nil diagonal means zeros.
func (m *Matrix) Contract(diagonal []float64, labels []int32, count int) (*Matrix, []float64) {
	return m.ToFloat64().ContractStrong(diagonal, labels, count, nil)
}

// ContractStrong is Contract without the entries (i, j) that are less than both thresholds[i] and
// thresholds[j]. Nil thresholds keep all. It stores its float64 sums in the precision of m.
func (m *Matrix) ContractStrong(diagonal []float64, labels []int32, count int, thresholds []float64) (*Matrix, []float64) {
	if err := m.CheckSquare(); err != nil {
		return newInvalidMatrix(err), nil
	}
	groups := GroupBy(labels, count)
	if groups.offsets == nil || len(labels) != m.rows || diagonal != nil && len(diagonal) != m.rows || thresholds != nil && len(thresholds) != count {
		return newInvalidMatrix(fmt.Errorf("sparse: Contract needs a label in [0, %d) and a diagonal entry for each of %d rows, and a threshold for each label", count, m.rows)), nil
	}
	// A chunk takes the groups that begin in its range of members, so chunks have similar work.
	grain := max(1, m.Grain()/2)
	runs := make(parallel.Runs, parallel.Chunks(m.rows, grain)+1)
	for chunk := range runs {
		runs[chunk], _ = slices.BinarySearch(groups.offsets, int32(min(chunk*grain, m.rows)))
	}
	runs[len(runs)-1] = count
	coarseDiagonal := memory.Reserve[float64](count)
	contractions := parallel.Local[indirect.Contraction]{New: func() *indirect.Contraction {
		c := contractionPool.Get().(*indirect.Contraction)
		c.Fine, c.Labels, c.Positions = m.GetRows(), labels, memory.Resize(c.Positions, count)
		return c
	}}
	offsets, columns, values := concatenateRows(slices.Compact(runs), m.values.IsFloat32(), func(worker, lo, hi int, consume func(rowRange)) {
		c, members := contractions.Get(worker), groups.members[groups.offsets[lo]:groups.offsets[hi]]
		sumRows(c, lo, hi, members, grain)
		for row := lo; row < hi; row++ {
			coarseDiagonal[row] = c.Sums[c.Origin-1-(row-lo)]
		}
		for _, i := range members[:min(len(members), len(diagonal))] {
			coarseDiagonal[labels[i]] += diagonal[i]
		}
		rows := rowRange{c.Ends, c.Columns[c.Origin+1 : c.Origin+c.End], c.Sums[c.Origin+1 : c.Origin+c.End]}
		positions := c.Positions
		positions[c.Row] = 0
		for _, column := range rows.columns {
			positions[column] = 0
		}
		if thresholds != nil {
			rows = dropWeakEntries(rows, lo, thresholds)
		}
		consume(rows)
		clear(c.Sums[:c.Origin+c.End])
	})
	for c := range contractions.All() {
		c.Fine, c.Labels = indirect.Rows{}, nil
		contractionPool.Put(c)
	}
	return assemble(count, count, offsets, columns, values), coarseDiagonal
}

// sumRows computes the coarse rows from lo up to hi, which have the given members. It leaves
// their ends in c.Ends, counted from 0. It adds at most 2·grain members at a time, since the
// assembly cannot be preempted.
func sumRows(c *indirect.Contraction, lo, hi int, members []int32, grain int) {
	c.FirstRow, c.Row, c.RowStart, c.End, c.Origin, c.Ends = lo, lo, 1, 1, hi-lo, memory.Resize(c.Ends, hi-lo)
	clear(c.Ends)
	reserveEntries(c, c.Origin+min(len(c.Fine.Columns)+1, chunkWork))
	for len(members) > 0 {
		reserveEntries(c, c.Origin+c.End+c.Fine.Offsets[members[0]+1]-c.Fine.Offsets[members[0]])
		members = members[c.AddRows(members[:min(2*grain, len(members))]):]
	}
	c.FinishSums()
	previous := 0
	for index, end := range c.Ends {
		previous = max(previous, end-1)
		c.Ends[index] = previous
	}
}

// dropWeakEntries filters rows, which start at firstRow, in place.
func dropWeakEntries(rows rowRange, firstRow int, thresholds []float64) rowRange {
	count, start := 0, 0
	for index, end := range rows.ends {
		for entry := start; entry < end; entry++ {
			if column, value := rows.columns[entry], rows.values[entry]; value >= thresholds[firstRow+index] || value >= thresholds[column] {
				rows.columns[count], rows.values[count] = column, value
				count++
			}
		}
		rows.ends[index], start = count, end
	}
	return rowRange{rows.ends, rows.columns[:count], rows.values[:count]}
}

func reserveEntries(c *indirect.Contraction, capacity int) {
	if capacity > len(c.Columns) {
		extra := capacity + capacity/4 - len(c.Columns)
		c.Columns, c.Sums = append(c.Columns, make([]int32, extra)...), append(c.Sums, make([]float64, extra)...)
	}
}
