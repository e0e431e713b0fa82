package detect

import (
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/internal/kmeans"
)

const (
	// minGeometryGain is the modularity that scaling or truncating a user's coordinates must gain.
	// Where they say nothing about the graph, chance would otherwise choose.
	minGeometryGain = 0.02
	// maxNonImprovingCounts ends the search for K past the peak of a noisy modularity curve.
	maxNonImprovingCounts = 3
)

// clusterExternalCoordinates runs k-means on coordinates whose geometry is unknown: as they are,
// as for a layout; by direction, as for node2vec; and by direction in the first k − 1, as for
// eigenvectors. The modularity decides.
func (s *pipelineState) clusterExternalCoordinates(k int) (best candidate) {
	block := s.embedding.Vectors
	geometries := []kmeans.Points{{Block: block, Dim: block.Cols}, {Block: block, Dim: block.Cols, IsUnitLength: true},
		{Block: block, Dim: min(max(k-1, 1), block.Cols), IsUnitLength: true}}
	for index, points := range slices.Compact(geometries) {
		c := s.clusterPoints(points, k, restartCount, nil)
		if c.modularity = s.computeModularity(c.Partition); index == 0 || c.modularity > best.modularity+minGeometryGain {
			best = c
		}
	}
	return best
}

// searchClusterCount finds the K of the highest modularity, for coordinates whose dimension
// does not bound it. K grows by half at a time, and the step then shrinks around the best.
func (s *pipelineState) searchClusterCount() selection {
	maxK := min(maxKMeansClusters, s.scaledGraph.Vertices())
	best := s.clusterExternalCoordinates(1)
	improvesOnBest := func(k int) bool {
		if k < 2 || k > maxK || s.ctx.Err() != nil {
			return false
		}
		c := s.clusterExternalCoordinates(k)
		isBetter := c.modularity > best.modularity+modularityTolerance
		if isBetter {
			best = c
		}
		return isBetter
	}
	for k, nonImprovingCount := 2, 0; nonImprovingCount < maxNonImprovingCounts; k += k / 2 {
		if nonImprovingCount++; improvesOnBest(k) {
			nonImprovingCount = 0
		}
	}
	for step := best.K / 2; step > 1; {
		if step = (step + 1) / 2; !improvesOnBest(best.K - step) {
			improvesOnBest(best.K + step)
		}
	}
	return selection{candidate: best, reason: fmt.Sprintf("%s; the K with the best modularity", s.embedding.Gap.Reason)}
}
