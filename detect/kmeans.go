package detect

import (
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kmeans"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// restartCount guards against a k-means run that puts two centroids in one cluster.
	restartCount = 4
	// largeRestartCount is for a large K, where every run has a few such clusters.
	largeRestartCount = 2
	// paperRestartCount is the number of runs in the published method.
	paperRestartCount = 100
	// maxKMeansClusters is the largest K for k-means, whose work grows with K³.
	maxKMeansClusters = 256
	// maxAutoKMeansClusters is the largest K for which Auto computes that many vectors.
	maxAutoKMeansClusters = 65
	// modularityTolerance keeps rounding from preferring a later K.
	modularityTolerance = 1e-9
)

// detectKMeans is the detector KMeans.
func (s *pipelineState) detectKMeans() (selection, error) {
	switch k := s.maxClusterCount; {
	case k > maxKMeansClusters:
		s.warnings = append(s.warnings, fmt.Sprintf("k-means takes K up to %d, so the multilevel detector ran in its place", maxKMeansClusters))
		return s.detectMultilevel()
	case k > 0:
		return selection{candidate: s.runKMeans(k)}, nil
	}
	s.warnWithoutOutliers()
	selected := s.runKMeansAtEigengap()
	if s.scaling == Stochastic {
		s.mergeByUnscaledModularity(&selected)
	}
	return selected, nil
}

func (s *pipelineState) warnWithoutOutliers() {
	if s.opts.K == 0 && s.embedding.Gap.HasNoOutliers {
		s.warnings = append(s.warnings, "no eigenvalue stands out from the noise: the graph may have no cluster structure")
	}
}

// runKMeansAtEigengap takes K from a significant gap, or else the likely K with the highest modularity.
func (s *pipelineState) runKMeansAtEigengap() selection {
	gap := s.embedding.Gap
	if gap.IsSignificant {
		return selection{candidate: s.runKMeans(gap.Candidates[0]), reason: gap.Reason}
	}
	if s.embedding.Method == embed.External {
		return s.searchClusterCount()
	}
	best := candidate{Partition: graph.NewSingleCluster(s.scaledGraph.Vertices()), detector: KMeans, refinement: moveBoundaries}
	maxModularity := s.computeModularity(best.Partition)
	for _, k := range gap.Candidates {
		c := s.runKMeans(k)
		if modularity := s.computeModularity(c.Partition); modularity > maxModularity+modularityTolerance {
			best, maxModularity = c, modularity
		}
	}
	counts := slices.Compact(slices.Sorted(slices.Values(append([]int{1}, gap.Candidates...))))
	return selection{candidate: best, reason: fmt.Sprintf("%s; the best modularity of K in %v", gap.Reason, counts)}
}

// runKMeans clusters the embedding's rows into exactly k clusters.
func (s *pipelineState) runKMeans(k int) candidate {
	e := s.embedding
	if e.Method == embed.External {
		return s.clusterExternalCoordinates(k)
	}
	points, runCount := newUnitPoints(e, k), restartCount
	if k > maxAutoKMeansClusters {
		runCount = largeRestartCount
	}
	var scoreFunc func(*kmeans.Centroids) float64
	if e.Method == embed.Paper {
		points, runCount = kmeans.Points{Block: e.Vectors, Dim: e.Dim()}, paperRestartCount
		scoreFunc = func(c *kmeans.Centroids) float64 { return s.computeModularity(points.AssignClusters(c)) }
	}
	c := s.clusterPoints(points, k, runCount, scoreFunc)
	if e.LocalizedVertexCount > 0 {
		c.refinement = releaseSubclusters
	}
	return c
}

// newUnitPoints scales the rows: with τ their length reflects the degree, and only their direction the cluster.
func newUnitPoints(e *embed.Embedding, k int) kmeans.Points {
	return kmeans.Points{Block: e.Vectors, Dim: min(max(k-1, 1), e.Dim()), IsUnitLength: true}
}

func (s *pipelineState) clusterPoints(points kmeans.Points, k, runCount int, scoreFunc func(*kmeans.Centroids) float64) candidate {
	return s.newKMeansCandidate(s.fitKMeans(points, k, runCount, scoreFunc), k)
}

func (s *pipelineState) fitKMeans(points kmeans.Points, k, runCount int, scoreFunc func(*kmeans.Centroids) float64) graph.Partition {
	return points.AssignClusters(kmeans.FitCentroids(s.ctx, points, k, runCount, s.search.NextStream(), scoreFunc))
}

func (s *pipelineState) newKMeansCandidate(p graph.Partition, k int) candidate {
	return candidate{Partition: search.SplitOffSingletons(s.scaledGraph, p, k), detector: KMeans, refinement: moveBoundaries}
}

// mergeByUnscaledModularity corrects a K that was taken from the scaled graph, in which
// every leaf of a star is a cluster. A significant gap stands, unless its clusters score
// lower than a single one.
func (s *pipelineState) mergeByUnscaledModularity(selected *selection) {
	clusters, singletons := s.reducedGraph.Contract(selected.Partition), graph.Singletons(selected.K)
	if s.embedding.Gap.IsSignificant && clusters.Modularity(singletons, s.resolution) > 1-s.resolution {
		return
	}
	if merged := search.MergeByModularity(clusters, singletons, 0, s.resolution); merged.K < selected.K {
		selected.Partition, selected.reason = selected.ComposeWith(merged), selected.reason+"; merged by the unscaled modularity"
	}
}

func (s *pipelineState) computeModularity(p graph.Partition) float64 {
	return s.scaledGraph.Modularity(p, s.resolution)
}
