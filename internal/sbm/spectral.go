package sbm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/internal/kmeans"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxDenseSize is the size up to which a dense solve is faster than relaxation.
	maxDenseSize = 64
	// maxStageCount ends the relaxation of eigenvalues at the very edge of the bulk.
	maxStageCount = 10
	// convergedRatio is the Ritz value, over the bulk edge, above which a vector needs no further stage.
	convergedRatio = 1.12
	// minProgress is the increase of a Ritz value in one stage, over the bulk edge, below which it has converged.
	minProgress = 0.01
	// restartCount guards against a k-means run that puts two centroids in one cluster.
	restartCount = 4
)

// ClusterOutlierVectors relaxes a block of vectors until those above the bulk have
// converged, and runs k-means with one cluster for each, plus one. It takes over start, of
// at most sparse.Lanes columns, as the block. If that is nil, the block starts at random.
// The dispersion of the clusters hardly changes as the vectors converge, so it returns one cluster
// at once if the first vectors give more than maxDispersion, unless that is 0.
func (m *Model) ClusterOutlierVectors(ctx context.Context, start *sparse.Block, maxDispersion float64, stream random.Stream) graph.Partition {
	clusterVectors := func(ritz blockamg.Ritz, restartCount int) graph.Partition {
		g, count := m.Graph, m.countRitzOutliers(ritz.Values)
		if count == 0 {
			return graph.NewSingleCluster(g.Vertices())
		}
		// With the constant vector as a coordinate, a small group stands apart from a large one.
		points := kmeans.Points{Block: ritz.Vectors, Dim: count, IsUnitLength: true, Constant: 1 / math.Sqrt(g.Volume()+m.tau*float64(g.Vertices()))}
		return points.AssignClusters(kmeans.FitCentroids(ctx, points, count+1, restartCount, stream, nil))
	}
	ritz, err := m.computeRitzPairs(ctx, start, stream.Bits(1), func(ritz blockamg.Ritz) bool {
		return maxDispersion > 0 && m.ComputeDispersion(m.NewFit(clusterVectors(ritz, 1))) > maxDispersion
	})
	if err != nil {
		ritz = blockamg.Ritz{}
	}
	return clusterVectors(ritz, restartCount)
}

// computeRitzPairs returns no pairs if isRejected holds for those that the first stage would start from.
func (m *Model) computeRitzPairs(ctx context.Context, start *sparse.Block, seed uint64, isRejected func(blockamg.Ritz) bool) (blockamg.Ritz, error) {
	if m.Graph.Vertices() <= maxDenseSize {
		return blockamg.SolveDense(ctx, m.Graph, m.tau, sparse.Lanes)
	}
	b := blockamg.NewBlockBootstrap(m.Graph, blockamg.BlockOptions{Tau: m.tau, BulkEdge: m.bulkEdge, Seed: seed})
	if start == nil {
		b.SmoothTestVectors(ctx)
	} else {
		b.SetTestVectors(start)
	}
	err := b.ExtractRitzPairs(ctx)
	for stage := 0; err == nil && stage < maxStageCount; stage++ {
		count := m.countRitzOutliers(b.Values)
		if count > 0 && 1-b.Values[count-1] > convergedRatio*m.bulkEdge {
			break
		}
		if stage == 0 && count > 0 && isRejected(b.Ritz) {
			return blockamg.Ritz{}, nil
		}
		previous := b.Values
		err = b.RunStage(ctx)
		// The first value within the bulk may yet rise above it.
		count = min(m.countRitzOutliers(b.Values)+1, len(b.Values), len(previous))
		if count > 1 && floats.Distance(previous[:count], b.Values[:count], math.Inf(1)) < minProgress*m.bulkEdge {
			break
		}
	}
	return b.Ritz, err
}

func (m *Model) countRitzOutliers(values []float64) (count int) {
	// The edge of the bulk fluctuates on the scale n^(-2/3).
	threshold := m.bulkEdge * (1 + min(maxExcess, 2*math.Pow(float64(m.Graph.Vertices()), -2.0/3)))
	for count < len(values) && 1-values[count] > threshold {
		count++
	}
	return count
}
