package knn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// Cells have about √n/2 points, which balances the work of ruling cells out
	// against that of searching them; but at least leastCell, to fill the kernels,
	// and so many that a table of all pairs of mostCells fits the memory.
	leastCell, mostCells = 256, 8192
	// directionRows cells at a time keep their projections in the cache.
	directionRows = 48
	// progressSteps is how often the search reports.
	progressSteps = 20
)

var minusInfinity = float32(math.Inf(-1))

// cells is the index for many dimensions. Points are screened in float32, cell
// against cell, and those that pass are measured in float64.
//
// A query need not visit a cell if, along the line between the two centres, all
// that cell's points lie further off than its last neighbour so far.
type cells struct {
	*points
	all []cell
	// slack is the relative error that float32 may make in a product of two points.
	slack float64
}

type cell struct {
	members []int32
	centre  []float64
	panels  []float32 // the members less the centre, for kernel.Screen
	extents []float32 // how far the members reach towards each cell's centre
}

// searchCells is exact, unless that is slow and the options do not ask for it.
func searchCells(ctx context.Context, p *points, found lists, opts Options) (exact bool, recall float64, err error) {
	opts.Progress("index", 0)
	rng := random.Stream(opts.Seed)
	x := newCells(ctx, p, rng.Fork(0))
	reach, check := 1.0, sample{}
	if !opts.Exact && ctx.Err() == nil {
		reach, check = x.calibrate(ctx, found.k, exactWork, rng.Fork(1))
	}
	batch := max(parallel.MaxWorkers, len(x.all)/progressSteps)
	for first := 0; first < len(x.all); first += batch {
		opts.Progress("search", 0.1+0.9*float64(first)/float64(len(x.all)))
		parallel.For(min(batch, len(x.all)-first), 1, func(_, at, _ int) { x.searchFrom(ctx, first+at, reach, found) })
	}
	if reach == 1 || ctx.Err() != nil {
		return true, 1, ctx.Err()
	}
	return false, check.recall(found), nil
}

func newCells(ctx context.Context, p *points, rng random.Stream) *cells {
	size := max(leastCell, int(math.Sqrt(float64(p.n))/2), p.n/mostCells)
	x := &cells{points: p, slack: float64(p.dim+4) / (1 << 23)}
	for _, members := range p.divide(ctx, graph.Singletons(p.n).Labels, size, rng) {
		x.all = append(x.all, cell{members: members})
	}
	for _, step := range []func(c *cell){func(c *cell) { c.centre = p.mean(c.members) }, x.measure} {
		parallel.For(len(x.all), 1, func(_, c, _ int) {
			if ctx.Err() == nil {
				step(&x.all[c])
			}
		})
	}
	return x
}

func (x *cells) offsetsOf(c *cell) offsets {
	return x.asColumns(len(c.members), func(at int) []float64 { return x.row(int(c.members[at])) }, c.centre)
}

// measure makes a cell's panels and extents.
func (x *cells) measure(c *cell) {
	o := x.offsetsOf(c)
	c.panels = memory.Make[float32]((x.dim + 1) * o.Stride)[:0]
	for first := 0; first < o.Stride; first += kernel.Lanes {
		for at := first; at < first+kernel.Lanes; at++ {
			bias := -minusInfinity
			if at < o.Cols {
				bias = float32((1 - x.slack) * o.squared[at] / 2)
			}
			c.panels = append(c.panels, bias)
		}
		for j := range x.dim {
			c.panels = append(c.panels, o.Data[j*o.Stride+first:][:kernel.Lanes]...)
		}
	}
	c.extents = make([]float32, len(x.all))
	margin := x.slack * math.Sqrt(slices.Max(o.squared))
	x.project(c, o, graph.Singletons(len(x.all)).Labels, func(other int32, distance float64, products []float32) bool {
		furthest := minusInfinity
		for _, product := range products {
			if product > furthest {
				furthest = product
			}
		}
		c.extents[other] = float32(float64(furthest)/distance + margin)
		return true
	})
}

// project calls visit for each of the other cells, until it returns false, with
// the distance between the centres and the products of their difference with the
// offsets of c's members.
func (x *cells) project(c *cell, o offsets, others []int32, visit func(other int32, distance float64, products []float32) bool) {
	directions, products := make([]float32, directionRows*x.dim), make([]float32, directionRows*o.Stride)
	var squared [directionRows]float64
	for batch := range slices.Chunk(others, directionRows) {
		for at, other := range batch {
			squared[at] = kernel.Difference(directions[at*x.dim:], x.all[other].centre, c.centre)
		}
		clear(products)
		kernel.AddProduct(products[:len(batch)*o.Stride], o.Stride, directions, x.dim, o.Data)
		for at, other := range batch {
			if !visit(other, math.Sqrt(squared[at]), products[at*o.Stride:][:o.Cols]) {
				return
			}
		}
	}
}

// clearance returns how far from the centre of cell own the points of the other
// cell begin, along the line between their centres.
func (x *cells) clearance(own int, other int32, distance float64) float64 {
	if distance < tinyLength {
		return math.Inf(-1)
	}
	return (1-x.slack)*distance - float64(x.all[other].extents[own])
}

// searchFrom finds the neighbours of one cell's members. A member skips the cells
// that lie beyond reach times the distance of its last neighbour: 1 is exact.
func (x *cells) searchFrom(ctx context.Context, own int, reach float64, found lists) {
	if ctx.Err() != nil {
		return
	}
	c := &x.all[own]
	o, s := x.offsetsOf(c), x.newSearch(c.members, found.k)
	radii, chosen := make([]float32, len(c.members)), graph.Singletons(len(c.members)).Labels
	visit := func(other *cell) {
		s.visit(other, chosen)
		for _, q := range chosen {
			radii[q] = float32((reach+x.slack)*math.Sqrt(s.last(q)) + x.slack*math.Sqrt(o.squared[q]))
		}
	}
	visit(c)
	x.project(c, o, x.othersByDistance(own), func(other int32, distance float64, products []float32) bool {
		clearance, inverse := float32(x.clearance(own, other, distance)), float32(1/max(distance, tinyLength))
		chosen = chosen[:0]
		for q, product := range products {
			if product*inverse+radii[q] >= clearance {
				chosen = append(chosen, int32(q))
			}
		}
		visit(&x.all[other])
		return ctx.Err() == nil
	})
	for q, i := range c.members {
		index, squared := found.of(int(i))
		copy(index, s.index[q*s.k:])
		copy(squared, s.squared[q*s.k:])
	}
}

func (x *cells) othersByDistance(own int) []int32 {
	squared, scratch := make([]float64, len(x.all)), make([]float32, x.dim)
	for c := range x.all {
		squared[c] = kernel.Difference(scratch, x.all[c].centre, x.all[own].centre)
	}
	others := slices.Delete(graph.Singletons(len(x.all)).Labels, own, own+1)
	slices.SortFunc(others, func(a, b int32) int { return cmp.Compare(squared[a], squared[b]) })
	return others
}
