package compare

import (
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// Agreement says how alike two partitions are.
type Agreement struct {
	// VI is the variation of information in nats: 0 for equal partitions.
	VI float64
	// NMI is the mutual information over the mean of the two entropies: 1 for
	// equal partitions, and 0 if only one of them is a single cluster.
	NMI float64
	// ARI is the adjusted Rand index: 1 for equal partitions, about 0 by chance.
	ARI float64
	// Vertices is the number of vertices that were compared.
	Vertices int
}

// Agree compares two partitions of the same vertices in linear time. A vertex
// with a negative label in either, as one missing from a truth file, is left
// out. The scores are NaN if no vertex is left or the lengths differ.
func Agree(a, b graph.Partition) Agreement {
	a, b = labelledInBoth(a, b)
	n := len(a.Labels)
	if n == 0 {
		return Agreement{VI: math.NaN(), NMI: math.NaN(), ARI: math.NaN()}
	}
	intersection := a.IntersectWith(b)
	if intersection.K == a.K && intersection.K == b.K {
		return Agreement{VI: 0, NMI: 1, ARI: 1, Vertices: n}
	}
	entropyA, entropyB, entropyBoth := a.Entropy(), b.Entropy(), intersection.Entropy()
	mutual := max(0, entropyA+entropyB-entropyBoth)
	return Agreement{
		VI:       entropyBoth - mutual,
		NMI:      2 * mutual / (entropyA + entropyB),
		ARI:      objective.ComputeARI(a, b, intersection),
		Vertices: n,
	}
}

// VI returns the variation of information, as [Agree] does.
func VI(a, b graph.Partition) float64 { return Agree(a, b).VI }

func labelledInBoth(a, b graph.Partition) (keptA, keptB graph.Partition) {
	if len(a.Labels) != len(b.Labels) {
		return keptA, keptB
	}
	inA, inB := make([]int32, 0, len(a.Labels)), make([]int32, 0, len(a.Labels))
	for v, label := range a.Labels {
		if label >= 0 && b.Labels[v] >= 0 {
			inA, inB = append(inA, label), append(inB, b.Labels[v])
		}
	}
	return graph.NewPartition(inA), graph.NewPartition(inB)
}

// Conductances returns, for each cluster, the weight of the edges that leave it
// over the smaller of its volume and that of the rest; NaN where that is 0. It is nil
// for invalid arguments.
func Conductances(g *graph.Graph, p graph.Partition) []float64 {
	if g.Validate() != nil || p.Validate(g.Vertices()) != nil {
		return nil
	}
	leaving := make([]float64, g.Vertices())
	parallel.For(len(leaving), g.Adjacency().Grain(), func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			neighbors, weights := g.Neighbors(v)
			for at, u := range neighbors {
				if p.Labels[u] != p.Labels[v] {
					leaving[v] += weights[at]
				}
			}
		}
	})
	cuts := p.SumByCluster(leaving)
	for c, volume := range p.SumByCluster(g.Degrees()) {
		// The rest holds at least the cut, which rounding could hide.
		cuts[c] /= min(volume, max(g.Volume()-volume, cuts[c]))
	}
	return cuts
}

// Conductance returns the mean of the [Conductances] that are defined, or NaN.
func Conductance(g *graph.Graph, p graph.Partition) float64 {
	sum, count := 0.0, 0.0
	for _, conductance := range Conductances(g, p) {
		if !math.IsNaN(conductance) {
			sum += conductance
			count++
		}
	}
	return sum / count
}
