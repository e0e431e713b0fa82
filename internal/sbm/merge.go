package sbm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/search"
)

// minRateRatio is the edge rate between two clusters, over the lower of their internal
// rates, below which a merge cannot gain. Skipping those pairs saves most logarithms.
const minRateRatio = 0.03

const (
	// minStrongFraction of the internal weight of one of its ends makes an edge between two clusters
	// strong. The others are too many to store, and too weak for a merge.
	minStrongFraction = 0.01
	// minHeavyVolume, in typical edges, lies above the aggregates of meshes and neighbour graphs.
	minHeavyVolume = 1000
)

// ContractStrong returns the graph of p's clusters with only the strong edges.
func (m *Model) ContractStrong(p Fit) *graph.Graph {
	return m.Graph.ContractStrong(p.Partition, floats.ScaleTo(make([]float64, p.K), minStrongFraction, p.Stats.InternalWeight))
}

// HasWeakEdges reports whether most of the volume lies in clusters of p so heavy that a few edges
// between them are not strong.
func (m *Model) HasWeakEdges(p graph.Partition) bool {
	heavyVolume := 0.0
	for _, volume := range p.SumByCluster(m.Graph.Degrees()) {
		if volume > minHeavyVolume*m.EdgeWeight {
			heavyVolume += volume
		}
	}
	return heavyVolume > m.Graph.Volume()/2
}

// mergeByGain merges the vertices of coarse, a contraction of the model's graph,
// greedily, and returns the level with the highest gain, which may be one cluster.
func (m *Model) mergeByGain(coarse *graph.Graph) (p graph.Partition, gain float64) {
	dendrogram := m.buildDendrogram(coarse, minRateRatio)
	stats, k := dendrogram.Stats, coarse.Vertices()
	description := objective.NewDescriptionLength(graph.ClusterStats{Size: stats.Size[:k], Volume: stats.Volume[:k], InternalWeight: stats.InternalWeight[:k]}, m.CountScale)
	bestK, gain := k, description.ComputeGain()
	for index, merge := range dendrogram.Merges {
		description.Merge(stats, int(merge.Children[0]), int(merge.Children[1]), k+index)
		if levelGain := description.ComputeGain(); levelGain > gain {
			bestK, gain = k-index-1, levelGain
		}
	}
	if gain <= 0 {
		return graph.NewSingleCluster(k), 0
	}
	return dendrogram.GetLevel(bestK), gain
}

// MergeToCount merges clusters of p greedily by gain until k are left, and clusters
// without an edge between them by their volumes.
func (m *Model) MergeToCount(p graph.Partition, k int) graph.Partition {
	return search.MergeByModularity(m.Graph, p.ComposeWith(m.buildDendrogram(m.Graph.Contract(p), 0).GetLevel(k)), k, 1)
}

// buildDendrogram merges by the change in description length, with the rate between
// clusters held fixed.
func (m *Model) buildDendrogram(coarse *graph.Graph, minRatio float64) *graph.Dendrogram {
	_, betweenRate := objective.EstimateRates(coarse.ComputeClusterStats(graph.Singletons(coarse.Vertices())))
	scoreCluster := func(internalWeight, volume float64, size int) float64 {
		count, expected := m.CountScale*internalWeight, m.CountScale*betweenRate*volume*volume/(2*coarse.Volume())
		return objective.ComputeLogLikelihoodRatio(count, expected) - count + expected + float64(size)*math.Log(float64(size))
	}
	return search.BuildDendrogram(coarse, func(stats *graph.ClusterStats, a, b int32, weight float64) float64 {
		internalA, internalB, volumeA, volumeB := stats.InternalWeight[a], stats.InternalWeight[b], stats.Volume[a], stats.Volume[b]
		if limit := 2 * minRatio; weight*volumeA < limit*internalA*volumeB && weight*volumeB < limit*internalB*volumeA {
			return math.Inf(-1)
		}
		return scoreCluster(internalA+internalB+weight, volumeA+volumeB, stats.Size[a]+stats.Size[b]) -
			(scoreCluster(internalA, volumeA, stats.Size[a]) + scoreCluster(internalB, volumeB, stats.Size[b]))
	})
}
