// Package eigengap finds the well-separated parts of a mesh or a neighbour graph, as
// a cut through a dendrogram of its aggregates.
package eigengap

import (
	"context"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// minGapScore lies above the scores of uniform and Gaussian point sets.
	minGapScore = 0.085
	// maxAmbiguousFraction of the volume may lie behind ambiguous merges, and more under a strong gap.
	maxAmbiguousFraction = 0.05
)

// Analysis is what the dendrogram of a graph shows.
type Analysis struct {
	Dendrogram *graph.Dendrogram
	// Parts is the partition of the leaves at the eigengap, if there is one, cut
	// further at every bottleneck and between components.
	Parts graph.Partition
	// GapK is the number of eigenvalues below the eigengap, or 0 if none is significant.
	GapK int
	// IsAmbiguous tells that Parts has cuts within it that are neither bottlenecks nor
	// those of a uniform region, so that the graph has structure at further scales.
	IsAmbiguous bool
}

// Analyze builds the dendrogram of coarse, a graph of small aggregates, by the
// normalized cut. edgeWeight is the weight of a typical edge before contraction.
func Analyze(ctx context.Context, coarse *graph.Graph, edgeWeight float64) (*Analysis, error) {
	d := search.BuildDendrogram(coarse, computeNormalizedCut)
	gap, err := findBestGap(ctx, coarse, d)
	if err != nil {
		return nil, err
	}
	a, firstCutMerge := &Analysis{Dendrogram: d}, len(d.Merges)
	if gap.score >= minGapScore {
		a.GapK, firstCutMerge = gap.k, gap.firstMerge
	}
	parts, ambiguousVolume := cutBottlenecks(d, firstCutMerge, edgeWeight)
	a.Parts, a.IsAmbiguous = parts, ambiguousVolume/coarse.Volume() > max(maxAmbiguousFraction, gap.score-minGapScore)
	return a, nil
}

func computeNormalizedCut(stats *graph.ClusterStats, a, b int32, weight float64) float64 {
	return weight/stats.Volume[a] + weight/stats.Volume[b]
}
