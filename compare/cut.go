package compare

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
)

// CutScores are the measures of a balanced partition.
type CutScores struct {
	// EdgeCut is the total weight of the edges or arcs between clusters.
	EdgeCut float64
	// NormalizedCut is the sum over the clusters of their cut over their volume. A cluster
	// without edges adds 0.
	NormalizedCut float64
	// Imbalance is the largest cluster size over the mean size, minus 1.
	Imbalance float64
}

// ComputeCutScores scores p on g. All scores are NaN for invalid arguments or an empty graph.
func ComputeCutScores(g *graph.Graph, p graph.Partition) CutScores {
	if g.Validate() != nil || p.Validate(g.Vertices()) != nil || p.K == 0 {
		return CutScores{math.NaN(), math.NaN(), math.NaN()}
	}
	return CutScores{
		EdgeCut:       objective.ComputeEdgeCut(g, p),
		NormalizedCut: objective.ComputeNormalizedCut(g.ComputeClusterStats(p)),
		Imbalance:     float64(slices.Max(p.Sizes()))*float64(p.K)/float64(g.Vertices()) - 1,
	}
}
