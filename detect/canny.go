package detect

import (
	"fmt"

	"github.com/smoothcut/smoothcut/internal/canny"
)

// detectCanny is the detector Canny.
func (s *pipelineState) detectCanny() (selection, error) {
	result, err := canny.Detect(s.ctx, canny.Input{
		ScaledGraph: s.scaledGraph, UnscaledGraph: s.reducedGraph, EmbeddedGraph: s.embeddedGraph, Embedding: s.embedding,
		Resolution: s.resolution, K: s.maxClusterCount, Seed: s.opts.Seed, IsStochastic: s.scaling == Stochastic,
	})
	if err != nil {
		return selection{}, err
	}
	s.warnings = append(s.warnings, result.Notes...)
	s.warnWithoutOutliers()
	c := candidate{Partition: result.Partition, detector: Canny, resolution: result.Resolution, refinement: moveSubclusters}
	if gap := s.embedding.Gap; gap.IsSignificant && gap.Candidates[0] == c.K {
		c.refinement = moveBoundaries
	}
	reason := fmt.Sprintf("steps in the sorted vectors, merged by modularity (rounds: %d)", len(result.Trace.Rounds))
	return selection{candidate: c, reason: reason, trace: result.Trace}, nil
}
