package matching

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/heap"
	"github.com/smoothcut/smoothcut/sparse"
)

// Product is a full transversal with the largest product of absolute values,
// and the scaling that proves it so: in diag(RowScale)·A·diag(ColScale) its
// entries are ±1, and no entry is larger.
type Product struct {
	Transversal
	RowScale, ColScale []float64
}

// MaximumProduct finds the maximum-product transversal of a square matrix by
// shortest augmenting paths, after Duff and Koster (2001). It prefers the
// diagonal among equals. A structurally singular matrix is an error.
func MaximumProduct(ctx context.Context, a *sparse.Matrix) (*Product, error) {
	if err := cmp.Or(a.CheckSquare(), a.CheckFinite()); err != nil {
		return nil, err
	}
	n, _ := a.Dims()
	a = a.Filter(func(_, _ int, value float64) bool { return value != 0 })
	largest, err := Maximum(ctx, a)
	if err != nil {
		return nil, err
	}
	if largest.Size < n {
		return nil, fmt.Errorf("the matrix is structurally singular (structural rank %d of %d)", largest.Size, n)
	}
	s := newAssignment(a.Map(func(_, _ int, value float64) float64 { return -math.Log(math.Abs(value)) }))
	if err := s.matchTightEntries(ctx); err != nil {
		return nil, err
	}
	for _, i := range s.freeRows() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.augment(i)
	}
	return s.product()
}

// assignment is a least-cost matching in the making. Its duals keep every
// reduced cost cᵢⱼ − rowDualᵢ − colDualⱼ at or above zero, and at zero on
// matched entries.
type assignment struct {
	Transversal
	costs            *sparse.Matrix
	rowDual, colDual []float64

	// The state of one search from a free row, for each column.
	distance []float64
	cameFrom []int32
	reached  []int32
	queue    *heap.Min
}

func newAssignment(costs *sparse.Matrix) *assignment {
	n, _ := costs.Dims()
	infinite := slices.Repeat([]float64{math.Inf(1)}, n)
	s := &assignment{
		costs: costs, rowDual: make([]float64, n), colDual: slices.Clone(infinite),
		distance: infinite, cameFrom: make([]int32, n), queue: heap.New(n),
	}
	for i := range n {
		columns, values := costs.Row(i)
		s.rowDual[i] = slices.Min(values)
		for at, j := range columns {
			s.colDual[j] = min(s.colDual[j], values[at]-s.rowDual[i])
		}
	}
	return s
}

func (s *assignment) reduced(i, j int, cost float64) float64 {
	return max(0, cost-s.rowDual[i]-s.colDual[j])
}

// matchTightEntries starts from a largest matching among the entries of reduced
// cost zero, which spares most searches, above all where many entries are equal.
func (s *assignment) matchTightEntries(ctx context.Context) (err error) {
	tight := s.costs.Filter(func(i, j int, cost float64) bool { return s.reduced(i, j, cost) == 0 })
	s.Transversal, err = Maximum(ctx, tight)
	return err
}

// augment matches a free row along a shortest alternating path (Dijkstra).
func (s *assignment) augment(root int32) {
	end, length := int32(Free), math.Inf(1)
	for i, soFar := root, 0.0; ; {
		columns, costs := s.costs.Row(int(i))
		for at, j := range columns {
			d := soFar + s.reduced(int(i), int(j), costs[at])
			if d >= length || d >= s.distance[j] {
				continue
			}
			if math.IsInf(s.distance[j], 1) {
				s.reached = append(s.reached, j)
			}
			s.distance[j], s.cameFrom[j] = d, i
			if s.RowOf[j] == Free {
				end, length = j, d
			} else {
				s.queue.Set(j, d)
			}
		}
		if s.queue.Len() == 0 {
			break
		}
		j, d := s.queue.Pop()
		if d >= length {
			break
		}
		i, soFar = s.RowOf[j], d
	}

	s.rowDual[root] += length
	for _, j := range s.reached {
		if gain := length - s.distance[j]; gain > 0 {
			s.colDual[j] -= gain
			s.rowDual[s.RowOf[j]] += gain
		}
		s.distance[j] = math.Inf(1)
	}
	s.reached = s.reached[:0]
	s.queue.Clear()
	for j := end; j != Free; {
		i := s.cameFrom[j]
		s.RowOf[j], s.ColOf[i], j = i, j, s.ColOf[i]
	}
	s.Size++
}

// product turns the duals into scales. A constant may pass from the rows to the
// columns: it is chosen to keep both far from overflow.
func (s *assignment) product() (*Product, error) {
	low, high := math.Inf(1), math.Inf(-1)
	for i, u := range s.rowDual {
		low, high = min(low, u, -s.colDual[i]), max(high, u, -s.colDual[i])
	}
	if math.IsInf(math.Exp((high-low)/2), 1) {
		return nil, errors.New("the matrix is too badly scaled: its scaling factors overflow")
	}
	for i := range s.rowDual {
		s.rowDual[i] = math.Exp(s.rowDual[i] - (low+high)/2)
		s.colDual[i] = math.Exp(s.colDual[i] + (low+high)/2)
	}
	return &Product{Transversal: s.Transversal, RowScale: s.rowDual, ColScale: s.colDual}, nil
}

// Validate returns an error unless a is square, and p has a permutation and two
// scaling vectors of its size.
func (p *Product) Validate(a *sparse.Matrix) error {
	if err := a.CheckSquare(); err != nil {
		return err
	}
	n, _ := a.Dims()
	if p == nil || p.Size != n || len(p.ColOf) != n || len(p.RowOf) != n || len(p.RowScale) != n || len(p.ColScale) != n {
		return fmt.Errorf("matching: the transversal and its scaling must have %d entries, as the matrix has rows", n)
	}
	for i, j := range p.ColOf {
		if j < 0 || int(j) >= n || int(p.RowOf[j]) != i {
			return fmt.Errorf("matching: ColOf[%d] = %d does not agree with RowOf", i, j)
		}
	}
	return nil
}

// Apply returns a scaled, with column ColOf[i] moved to position i: a matrix with
// ±1 on its diagonal and nothing larger beside it.
func (p *Product) Apply(a *sparse.Matrix) (*sparse.Matrix, error) {
	if err := p.Validate(a); err != nil {
		return nil, err
	}
	scaled := a.Map(func(i, j int, value float64) float64 { return p.RowScale[i] * value * p.ColScale[j] })
	return scaled.Select(graph.Singletons(p.Size).Labels, p.ColOf), nil
}
