package embed

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// meshThreshold is the median μ, without τ, that only meshes reach in stage 0.
	meshThreshold = 0.85
	// maxOutlierCount is the number of eigenvalues above the bulk that no block can hold.
	maxOutlierCount = 100
	// A row is localized if its squared length is localizationRatio times the median.
	// Cluster structure alone does not give that.
	localizationRatio = 30
	// Localized rows get more mass if they are under maxLocalizedFraction of the rows,
	// or hold over minLocalizedMass. Social networks have many mildly localized rows.
	maxLocalizedFraction, minLocalizedMass = 0.03, 0.98
	// massFactor brings μ = 1 below the bulk edge of all but dense graphs.
	massFactor = 8
	// maxMassRounds lets weaker localization show once the strongest is removed.
	maxMassRounds = 3
	// maxRelaxationRounds bring an eigenvalue 20% above the bulk out of it.
	maxRelaxationRounds = 3
	// sampleSize is enough values for a median or a trimmed mean.
	sampleSize = 1024
)

// runInitialStage smooths random test vectors. Unless it is the only stage or τ is given, it
// also adapts the mass matrix for the following ones: τ becomes 0 on a mesh, where it would
// hide the smooth vectors, and vertices on which the vectors localize get more mass.
func (r *blockRun) runInitialStage(ctx context.Context) error {
	if r.opts.Effort == RelaxUntilSaturated && r.opts.Stages == 0 && r.canGrow {
		return r.relaxUntilSaturated(ctx)
	}
	y := r.SmoothTestVectors(ctx)
	if r.opts.Effort.stopsAtStageZero() && r.opts.Stages == 0 || r.opts.Tau != nil {
		return r.ExtractRitzPairs(ctx)
	}
	for round := 0; !r.isLocalized; round++ {
		vertices, massFraction := findLocalizedVertices(y, r.GetMass())
		if massFraction < 0.5 {
			break
		}
		r.isLocalized = round == maxMassRounds || float64(len(vertices)) > maxLocalizedFraction*float64(y.Rows) && massFraction < minLocalizedMass
		if !r.isLocalized {
			r.IncreaseVertexMass(vertices, massFactor)
			r.embedding.LocalizedVertexCount += len(vertices)
			y = r.SmoothTestVectors(ctx)
		}
	}
	outlierCount := estimateEigenvectorCount(blockamg.ComputeGram(ctx, y, r.GetMass()))
	if err := r.ExtractRitzPairs(ctx); err != nil {
		return err
	}
	if computeUnregularizedMedian(ctx, r.g, r.Ritz) > meshThreshold {
		r.embedding.LocalizedVertexCount = 0
		return r.SetTau(ctx, 0)
	}
	r.isSaturated = 1-r.Values[len(r.Values)-1] > r.BulkEdge && outlierCount > maxOutlierCount
	return nil
}

// relaxUntilSaturated is subspace iteration until the block is saturated or its outliers have converged.
func (r *blockRun) relaxUntilSaturated(ctx context.Context) error {
	for round := range maxRelaxationRounds {
		if !r.RelaxInPlace(ctx) {
			return r.ExtractRitzPairs(ctx)
		}
		if 1-r.Values[r.Width-1] > lastValueTolerance*r.BulkEdge {
			return ctx.Err()
		}
		if round > 0 && r.areOutliersConverged() {
			break
		}
	}
	r.RotateTestVectors(ctx)
	return ctx.Err()
}

func computeMeanNeighborCount(g *graph.Graph) float64 {
	return max(1, float64(2*g.Edges())/float64(g.Vertices()))
}

// computeDefaultTau returns τ in typical edge weights.
func computeDefaultTau(g *graph.Graph) float64 { return math.Sqrt(computeMeanNeighborCount(g)) }

// estimateTypicalWeight returns the mean edge weight without the heaviest hundredth, and the
// root mean square of those weights over their mean.
func estimateTypicalWeight(g *graph.Graph) (mean, spread float64) {
	if !g.IsWeighted() {
		return 1, 1
	}
	sample := drawSortedSample(g.Adjacency().GetRows().Values)
	mean, variance := stat.PopMeanVariance(sample[:len(sample)-len(sample)/100], nil)
	return mean, math.Sqrt(1 + variance/(mean*mean))
}

func drawSortedSample(values indirect.Values) []float64 {
	sample := make([]float64, min(sampleSize, values.Len()))
	for i := range sample {
		sample[i] = values.At(i * values.Len() / len(sample))
	}
	slices.Sort(sample)
	return sample
}

// computeBulkEdge returns the largest μ of a random graph with g's mean number of
// neighbours c, at the given τ. Unequal weights widen the bulk by their spread.
func computeBulkEdge(g *graph.Graph, tau, spread float64) float64 {
	c := computeMeanNeighborCount(g)
	return min(2*spread*math.Sqrt(max(c-1, 1)), 0.9*c) / (c + tau)
}

// findLocalizedVertices returns the unusually long rows of y, and their fraction of its mass.
func findLocalizedVertices(y *sparse.Block, mass []float32) (vertices []int32, massFraction float64) {
	squaredNorms := memory.Make[float32](y.Rows)
	parallel.For(y.Rows, sparse.BlockGrain, func(_, lo, hi int) {
		kernel.SquaredNorms(squaredNorms[lo:hi], y.Span(lo, hi), y.Stride, y.Stride)
	})
	sample := drawSortedSample(indirect.NewValues(squaredNorms))
	limit := localizationRatio * float32(sample[len(sample)/2])
	var localizedMass, totalMass float64
	for v, squaredNorm := range squaredNorms {
		rowMass := float64(mass[v]) * float64(squaredNorm)
		totalMass += rowMass
		if squaredNorm > limit {
			vertices, localizedMass = append(vertices, int32(v)), localizedMass+rowMass
		}
	}
	return vertices, localizedMass / totalMass
}

// computeUnregularizedMedian returns the median μ that the vectors have with the mass D.
func computeUnregularizedMedian(ctx context.Context, g *graph.Graph, ritz blockamg.Ritz) float64 {
	degrees := memory.Make[float32](g.Vertices())
	for v, d := range g.Degrees() {
		degrees[v] = float32(d)
	}
	gram, mu := blockamg.ComputeGram(ctx, ritz.Vectors, degrees), make([]float64, len(ritz.Values))
	for j, lambda := range ritz.Values {
		mu[j] = (1 - lambda) / gram.At(j, j)
	}
	slices.Sort(mu)
	return mu[len(mu)/2]
}

// estimateEigenvectorCount estimates, from the Gram matrix of smoothed random
// vectors, over how many eigenvectors they are spread.
func estimateEigenvectorCount(gram *mat.Dense) float64 {
	width, _ := gram.Dims()
	sum := 0.0
	for i := range width {
		for j := range i {
			sum += gram.At(i, j) * gram.At(i, j) / (gram.At(i, i) * gram.At(j, j))
		}
	}
	return float64(width*(width-1)/2) / sum
}
