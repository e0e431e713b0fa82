package matching

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/sparse"
)

// Free stands in a Transversal for the partner of an unmatched row or column.
const Free = -1

// Transversal is a set of a matrix's entries, no two in one row or column.
type Transversal struct {
	// ColOf has each row's column, and RowOf each column's row.
	ColOf, RowOf []int32
	// Size is the number of entries: for a largest set, the structural rank.
	Size int
}

// Maximum returns a largest transversal of a's stored entries. It takes the
// whole diagonal if there is one.
func Maximum(ctx context.Context, a *sparse.Matrix) (Transversal, error) {
	if err := a.Validate(); err != nil {
		return Transversal{}, err
	}
	rows, cols := a.Dims()
	t := Transversal{ColOf: slices.Repeat([]int32{Free}, rows), RowOf: slices.Repeat([]int32{Free}, cols)}
	for i := range int32(rows) {
		if columns, _ := a.Row(int(i)); slices.Contains(columns, i) {
			t.ColOf[i], t.RowOf[i] = i, i
			t.Size++
		}
	}
	if t.Size == min(rows, cols) {
		return t, nil
	}
	err := t.pushAndRelabel(ctx, a)
	return t, err
}

// pushAndRelabel completes t by the push-relabel method: a free row takes the
// column nearest to a free one, and that column's row is free in its turn. A
// breadth-first search renews the distances whenever the pushes have cost as
// much as one.
func (t *Transversal) pushAndRelabel(ctx context.Context, a *sparse.Matrix) error {
	rows, cols := a.Dims()
	byColumn := a.WithValues(nil).Transpose()
	distance, unreachable := make([]int32, cols), int32(cols)
	active := t.freeRows()
	for len(active) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.measureDistances(byColumn, distance)
		for budget := a.Nonzeros()/2 + rows; budget > 0 && len(active) > 0; active = active[1:] {
			i := active[0]
			columns, _ := a.Row(int(i))
			budget -= len(columns) + 1
			nearest, least, second := int32(Free), unreachable, unreachable
			for _, j := range columns {
				if d := distance[j]; d < least {
					nearest, least, second = j, d, least
				} else {
					second = min(second, d)
				}
			}
			if nearest == Free {
				continue
			}
			if ousted := t.RowOf[nearest]; ousted == Free {
				t.Size++
			} else {
				t.ColOf[ousted] = Free
				active = append(active, ousted)
			}
			t.ColOf[i], t.RowOf[nearest] = nearest, i
			distance[nearest] = min(second, unreachable-1) + 1
		}
	}
	return nil
}

func (t *Transversal) freeRows() (free []int32) {
	for i, j := range t.ColOf {
		if j == Free {
			free = append(free, int32(i))
		}
	}
	return free
}

// measureDistances sets, for each column, the number of matched entries on the
// shortest alternating path from a free column, or len(distance) for no path.
func (t *Transversal) measureDistances(byColumn *sparse.Matrix, distance []int32) {
	unreachable := int32(len(distance))
	queue := make([]int32, 0, len(distance))
	for j, i := range t.RowOf {
		distance[j] = unreachable
		if i == Free {
			distance[j] = 0
			queue = append(queue, int32(j))
		}
	}
	for at := 0; at < len(queue); at++ {
		rows, _ := byColumn.Row(int(queue[at]))
		for _, i := range rows {
			if j := t.ColOf[i]; j != Free && distance[j] == unreachable {
				distance[j] = distance[queue[at]] + 1
				queue = append(queue, j)
			}
		}
	}
}
