package detect

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/eigengap"
	"github.com/smoothcut/smoothcut/internal/objective"
)

const (
	// maxDegreeVariation separates meshes and neighbour graphs from most networks, whose
	// eigengaps cut off only appendages.
	maxDegreeVariation = 0.6
	// minPartVolumeRatio, of the second largest part to the largest, keeps a few outlying
	// points or islands from counting as the graph's structure.
	minPartVolumeRatio = 0.03
	// At the resolution n/leafSizeScale the dendrogram's leaves have about 12 vertices, which
	// averages out the noise of single edges. maxLeafResolution bounds their number.
	leafSizeScale, minLeafResolution, maxLeafResolution = 80, 4, 128
)

// hasEvenDegrees compares the standard deviation of the neighbour counts with their mean.
func hasEvenDegrees(g *graph.Graph) bool {
	mean := float64(2*g.Edges()) / float64(g.Vertices())
	offsets := g.Adjacency().GetRows().Offsets
	sumOfSquares := g.Adjacency().Runs().Sum(func(lo, hi int) (sum float64) {
		for v := lo; v < hi; v++ {
			deviation := float64(offsets[v+1]-offsets[v]) - mean
			sum += deviation * deviation
		}
		return sum
	})
	return math.Sqrt(sumOfSquares/float64(g.Vertices())) <= maxDegreeVariation*mean
}

// findSeparatedParts cuts the dendrogram of the aggregates, whose graph is coarse, at its
// eigengap and its bottlenecks.
func (s *pipelineState) findSeparatedParts(e *evidence, aggregates graph.Partition, coarse *graph.Graph) error {
	if g := e.model.Graph; g.Vertices() <= eigengap.SpectrumSize {
		e.leaves, coarse = graph.Singletons(g.Vertices()), g
	} else {
		resolution := min(max(float64(g.Vertices())/leafSizeScale, minLeafResolution), maxLeafResolution)
		leaves := s.search.WithResolution(resolution).RunLouvain(coarse).Partition
		e.leaves, coarse = aggregates.ComposeWith(leaves), coarse.Contract(leaves)
	}
	analysis, err := eigengap.Analyze(s.ctx, coarse, e.model.EdgeWeight)
	if err != nil {
		return err
	}
	e.dendrogram = analysis.Dendrogram
	if analysis.Parts.K == 1 {
		return nil
	}
	stats := coarse.ComputeClusterStats(analysis.Parts)
	parts := candidate{Partition: e.leaves.ComposeWith(analysis.Parts), detector: Multilevel, resolution: objective.EstimateResolution(stats), refinement: moveBoundaries}
	e.parts, e.gapK = s.addCandidate(e, "dendrogram", parts, stats), analysis.GapK
	volumes := slices.Sorted(slices.Values(stats.Volume))
	e.arePartsDistinct = volumes[len(volumes)-2] >= minPartVolumeRatio*volumes[len(volumes)-1] && !analysis.IsAmbiguous
	return nil
}
