package sbm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// sampleEdgeCount edges are enough to average out the variation between fits.
	sampleEdgeCount = 4000
	// refitResolution makes Louvain err towards too many clusters, which merging corrects.
	refitResolution = 2
	// minGainRatio is the fraction of the first fit's gain from which a second fit competes with it.
	minGainRatio = 0.9
)

// IsStable fits a block model twice within each of a few clusters of p. It reports whether the
// gain on which the fits disagree is at most maxInstability nats for each edge. The groups of
// a block model are found both times, while a mesh has many equally good partitions.
func (m *Model) IsStable(ctx context.Context, p Fit, maxInstability float64, stream random.Stream) bool {
	stats := p.Stats
	sampleWeight := sampleEdgeCount * m.Graph.Volume() / float64(2*m.Graph.Edges())
	// Tiny clusters have no groups, and large ones take long.
	getDistance := func(c int32) float64 { return math.Abs(math.Log(2 * stats.InternalWeight[c] / sampleWeight)) }
	order := graph.Singletons(p.K).Labels
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(getDistance(a), getDistance(b)) })
	groups := p.Groups()
	var unstableGain, totalWeight float64
	for _, c := range order[:min(len(order), 16)] {
		if totalWeight >= sampleWeight || stats.InternalWeight[c] == 0 || unstableGain > maxInstability*m.CountScale*sampleWeight {
			break
		}
		sample := newUncappedModel(m.Graph.Subgraph(groups.Of(int(c))))
		fits := parallel.Map(2, 1, func(_, index, _ int) Fit { return sample.refit(ctx, stream.Fork(int(c)).Bits(index)) })
		gain := max(0, min(sample.ComputeGain(fits[0].Stats), sample.ComputeGain(fits[1].Stats)))
		unstableGain += gain * (1 - objective.ComputeARI(fits[0].Partition, fits[1].Partition, fits[0].IntersectWith(fits[1].Partition)))
		totalWeight += stats.InternalWeight[c]
	}
	return unstableGain <= maxInstability*max(m.CountScale*totalWeight, 1)
}

// MeasureAgreement fits a few adjacent clusters of p again from scratch, and returns the
// ARI of the two fits. It returns 1 if the second has missed groups and their gain, or if the
// clusters are too large to sample; the residual test is reliable on those.
func (m *Model) MeasureAgreement(ctx context.Context, p graph.Partition, stream random.Stream) float64 {
	vertices, first := m.sampleAdjacentClusters(p, p.Labels[stream.Bits(0)%uint64(len(p.Labels))])
	if first.K < min(3, p.K) {
		return 1
	}
	subgraph := m.Graph.Subgraph(vertices)
	if subgraph.Edges() == 0 {
		return 1
	}
	sample := newUncappedModel(subgraph)
	second := sample.SplitClusters(ctx, sample.refit(ctx, stream.Bits(1)), MinStepCount, stream.Fork(0))
	if second.K == 1 || second.K < first.K && sample.ComputeGain(second.Stats) < minGainRatio*sample.ComputeGain(subgraph.ComputeClusterStats(first)) {
		return 1
	}
	return objective.ComputeARI(first, second.Partition, first.IntersectWith(second.Partition))
}

// sampleAdjacentClusters adds to the cluster start those with the most weight to the
// sample, up to twice sampleEdgeCount edges. It returns their vertices and their partition.
func (m *Model) sampleAdjacentClusters(p graph.Partition, start int32) (vertices []int32, sample graph.Partition) {
	groups, linkWeights := p.Groups(), make([]float64, p.K)
	var labels []int32
	for c, entryCount := int(start), 0; linkWeights[c] >= 0; c = floats.MaxIdx(linkWeights) {
		for _, v := range groups.Of(c) {
			entryCount += m.Graph.Adjacency().RowLength(int(v))
		}
		if entryCount > 4*sampleEdgeCount {
			break
		}
		linkWeights[c] = math.Inf(-1)
		for _, v := range groups.Of(c) {
			vertices, labels = append(vertices, v), append(labels, int32(c))
			neighbors, weights := m.Graph.GetEdges(int(v))
			for index, u := range neighbors {
				linkWeights[p.Labels[u]] += weights.At(index)
			}
		}
	}
	return vertices, graph.NewPartition(labels)
}

// refit fits the model from Louvain on shuffled vertices, independently of any other fit.
func (m *Model) refit(ctx context.Context, seed uint64) Fit {
	s := search.New(ctx, refitResolution, seed)
	p := s.RunInRandomOrder(m.Graph, func(g *graph.Graph) graph.Partition { return s.RunLouvain(g).Partition })
	clusters := m.Graph.Contract(p)
	merged, _ := m.mergeByGain(clusters)
	return m.Refine(ctx, ProlongFit(p, clusters, merged), true)
}
