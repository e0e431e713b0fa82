package graph

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// weightRange, around the mean weight, keeps float32 work from underflow and overflow.
const weightRange = 1e15

// Normalized returns g with its weights divided by their mean, floored at 1e-15
// and stored as float32, as are those of its subgraphs and contractions. Multiples of one
// graph thus become the same graph, and equal weights take no memory. A normalized g is
// returned itself. Neighbors makes a float64 copy of all weights, which GetEdges avoids.
func (g *Graph) Normalized() *Graph { return g.normalize(false) }

// ExtractNormalized is Normalized for a graph that is no longer needed. It returns the memory of g's
// weights to the system as it goes, so neither g nor a graph that shares them may be used afterwards.
func (g *Graph) ExtractNormalized() *Graph { return g.normalize(true) }

func (g *Graph) normalize(releasesSource bool) *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	if g.normalized {
		return g
	}
	scaled := divideByMean[float32](g, weightRange, releasesSource)
	scaled.normalized = true
	return scaled
}

// Rescaled is Normalized in float64 precision.
func (g *Graph) Rescaled() *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	const wideRange = 1e150 // leaves room for a square
	return divideByMean[float64](g, wideRange, false)
}

// divideByMean returns a new graph with weights of type T, from 1/maxWeight to maxWeight.
func divideByMean[T float32 | float64](g *Graph, maxWeight float64, releasesSource bool) *Graph {
	mean, minWeight := g.MeanWeight(), 1/maxWeight
	divide := func(weight float64) T {
		switch weight /= mean; {
		case weight < minWeight:
			return T(minWeight)
		case weight > maxWeight:
			return T(maxWeight)
		}
		return T(weight)
	}
	divideEntries := func(m *sparse.Matrix) *sparse.Matrix {
		weights, divided := m.GetRows().Values, memory.Reserve[T](m.Nonzeros())
		parallel.For(len(divided), weightGrain, func(_, lo, hi int) {
			for index := lo; index < hi; index++ {
				divided[index] = divide(weights.At(index))
			}
			if releasesSource {
				memory.Release(weights.Slice(lo, hi).GetBytes())
			}
		})
		return m.WithStoredValues(indirect.NewValues(divided))
	}
	var self []float64
	if g.hasLoops {
		self = slices.Clone(g.self)
	}
	for v, loop := range self {
		if loop > 0 {
			self[v] = float64(divide(loop))
		}
	}
	var adjacency *sparse.Matrix
	if g.rows.Values.AreEqual() {
		adjacency = g.adjacency.WithStoredValues(indirect.NewValues[T](nil))
	} else {
		adjacency = divideEntries(g.adjacency)
	}
	if !g.IsWeighted() && mean == 1 && slices.Equal(self, g.self[:len(self)]) {
		scaled := *g
		scaled.adjacency, scaled.rows, scaled.normalized = adjacency, adjacency.GetRows(), false
		return &scaled
	}
	scaled := assemble(adjacency, self)
	if g.arcs != nil {
		return scaled.withArcs(divideEntries(g.arcs))
	}
	for _, s := range g.netOutDegrees {
		scaled.netOutDegrees = append(scaled.netOutDegrees, s/mean)
	}
	return scaled
}

// MeanWeight returns the mean weight of the edges between different vertices.
// Where there are only loops, it is that of the heaviest.
func (g *Graph) MeanWeight() float64 {
	switch {
	case g.Validate() != nil:
		return math.NaN()
	case g.Edges() == 0 && g.Volume() > 0:
		return floats.Max(g.self) / 2
	case !g.IsWeighted():
		return 1
	}
	weights := g.rows.Values
	maxWeight := weights.FindMax()
	sum := parallel.Sum(weights.Len(), labelGrain, func(lo, hi int) (sum float64) {
		for index := lo; index < hi; index++ {
			sum += weights.At(index) / maxWeight
		}
		return sum
	})
	return maxWeight * (sum / float64(weights.Len()))
}
