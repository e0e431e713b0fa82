package graph

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// flowFactors are √(degree/out-degree) and √(degree/in-degree) of a vertex.
type flowFactors struct{ out, in float32 }

// BalanceFlow returns the normalized undirected graph to embed. In A + Aᵀ a heavy flow from one
// cluster to another hides both, although directed modularity expects it. So each arc is weighed
// halfway towards equal flow in and out at both its ends. The result shares g's columns. A graph
// without Arcs is returned itself.
func (g *Graph) BalanceFlow() *Graph {
	if g.arcs == nil {
		return g
	}
	if !g.normalized { // the weights must fit into float32
		g = g.Rescaled()
	}
	arcs, edges := g.arcs, g.rows
	factors := g.computeFlowFactors()
	weighArc := func(tail, head flowFactors, weight float64) float64 {
		// The outer conversion prevents a fused addition, which would break the symmetry.
		return float64(weight * (float64(tail.out) * float64(head.in)))
	}
	var self []float64
	for v := 0; g.hasLoops && v < len(factors); v++ {
		self = append(self, weighArc(factors[v], factors[v], g.self[v]))
	}
	// If all arcs have one weight, an edge's weight tells whether it has a second arc.
	var incoming *sparse.Matrix
	arcWeight := arcs.GetRows().Values.At(0)
	if !arcs.GetRows().Values.AreEqual() || math.Abs(g.volume/(2*arcWeight)-float64(arcs.Nonzeros())) > 0.5 {
		incoming = arcs.Transpose()
	}
	weights := memory.Reserve[float32](len(edges.Columns))
	var buffers parallel.Local[[]flowFactors]
	g.adjacency.Runs().For(func(worker, _, lo, hi int) {
		// In a loop of their own the cache misses overlap.
		first := edges.Offsets[lo]
		neighborFactors := parallel.GetBuffer(&buffers, worker, edges.Offsets[hi]-first)
		for index, u := range edges.Columns[first:edges.Offsets[hi]] {
			neighborFactors[index] = factors[u]
		}
		for v := lo; v < hi; v++ {
			heads, headWeights := arcs.GetRow(v)
			next := 0 // the arcs of v, apart from a loop, are a subsequence of its edges
			for entry := edges.Offsets[v]; entry < edges.Offsets[v+1]; entry++ {
				if next < len(heads) && int(heads[next]) == v {
					next++
				}
				u := edges.Columns[entry]
				isArc := next < len(heads) && heads[next] == u
				forward := branchless.ZeroUnless(isArc, headWeights.At(next))
				next += branchless.One(isArc)
				backward := branchless.ZeroUnless(edges.Values.At(entry) > 1.5*forward, arcWeight)
				if incoming != nil {
					backward = findSortedEntry(incoming, v, u)
				}
				own, other := factors[v], neighborFactors[entry-first]
				weights[entry] = float32(weighArc(own, other, forward) + weighArc(other, own, backward))
			}
		}
	})
	return assemble(g.adjacency.WithStoredValues(indirect.NewValues(weights)), self).ExtractNormalized()
}

func (g *Graph) computeFlowFactors() []flowFactors {
	computeFactor := func(degree, flow float64) float32 {
		if flow == 0 {
			return 0
		}
		return float32(min(math.Sqrt(degree/flow), math.MaxFloat32))
	}
	factors, out, in := memory.Make[flowFactors](g.Vertices()), g.arcs.RowSums(), g.arcs.ColumnSums()
	for v, degree := range g.degrees {
		factors[v] = flowFactors{computeFactor(degree, out[v]), computeFactor(degree, in[v])}
	}
	return factors
}

// findSortedEntry is m.At for a matrix with ascending columns.
func findSortedEntry(m *sparse.Matrix, i int, j int32) float64 {
	columns, values := m.GetRow(i)
	index, isFound := slices.BinarySearch(columns, j)
	return branchless.ZeroUnless(isFound, values.At(index))
}
