package indirect

import "math"

// Contraction adds up rows with equal labels, and within them the columns with equal labels.
type Contraction struct {
	Fine   Rows
	Labels []int32
	// Positions has the index in Columns and Sums of each coarse column's latest entry, or 0. That
	// of the current row is negative instead: its diagonal is at Origin − 1 − (Row − FirstRow).
	Positions []int32
	// The coarse entries start at index 1 after Origin. Sums must be zero beyond them.
	Columns []int32
	Sums    []float64
	Origin  int
	// Ends has the index after the last entry of each row from FirstRow on, if it has a member.
	Ends []int
	// Row is the current coarse row, whose entries are those from RowStart up to End.
	FirstRow, Row, RowStart, End int
}

// AddRows adds the listed fine rows, which are sorted by label. It stops before one that
// might not fit into Columns, and returns how many it has added.
func (c *Contraction) AddRows(members []int32) (addedCount int) { return addRows(c, members) }

// FinishSums must follow the last AddRows. Until then the sums of a pattern are integer counts,
// since repeated additions to a float in memory are slow.
func (c *Contraction) FinishSums() {
	if c.Fine.Values.IsStored() {
		return
	}
	sums := c.Sums[:c.Origin+c.End]
	for index, sum := range sums {
		sums[index] = float64(int64(math.Float64bits(sum)))
	}
}

func (c *Contraction) addRowsGo(members []int32) (addedCount int) {
	for index, i := range members {
		lo, hi := c.Fine.Offsets[i], c.Fine.Offsets[i+1]
		if c.Origin+c.End+hi-lo > len(c.Columns) {
			return index
		}
		if row := int(c.Labels[i]); row != c.Row {
			c.Positions[c.Row], c.Row, c.RowStart = 0, row, c.End
		}
		c.Positions[c.Row] = int32(c.FirstRow - c.Row - 1)
		positions, columns, sums, rowStart, end := &c.Positions[0], &c.Columns[c.Origin], &c.Sums[c.Origin], uint32(c.RowStart), int32(c.End)
		for entry := lo; entry < hi; entry++ {
			column := c.Labels[c.Fine.Columns[entry]]
			position := GetElement(positions, column)
			if uint32(*position) < rowStart {
				*position = end
				end++
			}
			*GetElement(columns, *position) = column
			if sum := GetElement(sums, *position); c.Fine.Values.IsStored() {
				*sum += c.Fine.Values.At(entry)
			} else {
				*sum = math.Float64frombits(math.Float64bits(*sum) + 1)
			}
		}
		c.End, c.Ends[c.Row-c.FirstRow] = int(end), int(end)
	}
	return len(members)
}
