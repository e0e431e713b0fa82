// Package blockamg has the float32 block bootstrap and the residual test, both for a
// given τ. It trusts its arguments, which embed and detect validate.
package blockamg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// Below maxUnrelaxedLevels the means of relaxed random vectors are random again.
	// Unless they are relaxed anew, small aggregates find no partner and coarsening stalls.
	maxUnrelaxedLevels = 3
	// maxCoarseningRatio keeps a level that hardly shrinks the graph from being built.
	maxCoarseningRatio = 0.95
	// Up to this width and stage, a stage's vectors join the previous ones in Rayleigh-Ritz. For a
	// wider block that makes the dense algebra 8 times the work, and later float32 cannot tell the
	// two apart. Beyond either, a stage is a step of subspace iteration.
	maxAugmentedWidth, maxAugmentedStages = 64, 8
	// Such a step raises the smoothest vector by filterGain over the last, which keeps the block's
	// rank, at a degree of at most maxFilterDegree.
	filterGain, maxFilterDegree = 100, 64
	// Degrees of the Chebyshev polynomials: on random vectors, in a stage without
	// coarse levels, and after each prolongation. They are even, so that a block
	// ends in the storage that it began in.
	initialDegree, stageDegree, levelDegree = 10, 8, 4
)

// BlockOptions define the problem of a block bootstrap.
type BlockOptions struct {
	// Width is the number of vectors; values under 16 mean 16.
	Width int
	// Tau regularizes the mass matrix D + τI.
	Tau float64
	// BulkEdge is the μ below which smoothing damps the random test vectors.
	BulkEdge float64
	Seed     uint64
}

// BlockBootstrap computes a float32 block of smooth vectors. Stage 0 is
// SmoothTestVectors followed by ExtractRitzPairs, and each further stage is
// RunStage. The caller chooses τ and decides when to stop.
type BlockBootstrap struct {
	BlockOptions
	Ritz
	// Levels is the depth of the latest stage's hierarchy: 1 if it only smoothed.
	Levels int
	// HasLostRank tells that the latest stage had to add new test vectors.
	HasLostRank bool

	op           *Operator
	stageCount   int
	streamCount  int
	testVectors  *sparse.Block
	windowBuffer []float32     // for RelaxInPlace
	rotation     *mat.Dense    // of the test vectors, from RelaxInPlace
	scratch      *sparse.Block // the storage of the previous vectors
}

// NewBlockBootstrap returns the bootstrap of g, which is normalized and has at
// least two vertices and no isolated one.
func NewBlockBootstrap(g *graph.Graph, opts BlockOptions) *BlockBootstrap {
	opts.Width = max(opts.Width, sparse.Lanes)
	return &BlockBootstrap{BlockOptions: opts, Levels: 1, op: NewOperator(g, opts.Tau)}
}

// SmoothTestVectors smooths a new block of random vectors. The result is valid
// until the next call on b.
func (b *BlockBootstrap) SmoothTestVectors(ctx context.Context) *sparse.Block {
	b.scratch, b.testVectors = b.testVectors, nil
	b.testVectors = b.generateTestVectors(ctx, b.Width, initialDegree)
	return b.testVectors
}

// SetTestVectors takes over x, of at most Width columns, instead of smoothed random vectors.
func (b *BlockBootstrap) SetTestVectors(x *sparse.Block) { b.testVectors = x }

// ExtractRitzPairs replaces the Ritz pairs by those of the smoothed test vectors.
func (b *BlockBootstrap) ExtractRitzPairs(ctx context.Context) (err error) {
	if b.Ritz, err = b.op.RayleighRitz(ctx, Ritz{}, b.testVectors, b.Width); err != nil {
		return err
	}
	b.testVectors = nil
	return b.restoreBlockRank(ctx)
}

// SetTau changes τ, undoes IncreaseVertexMass, and recomputes the Ritz pairs.
func (b *BlockBootstrap) SetTau(ctx context.Context, tau float64) error {
	b.Tau, b.testVectors = tau, b.Vectors
	b.op.regularize(tau)
	return b.ExtractRitzPairs(ctx)
}

// GetMass returns the diagonal of the mass matrix, to be read only.
func (b *BlockBootstrap) GetMass() []float32 { return b.op.mass }

// IncreaseVertexMass multiplies the mass of the given vertices by factor. It
// must precede SmoothTestVectors.
func (b *BlockBootstrap) IncreaseVertexMass(vertices []int32, factor float32) {
	for _, v := range vertices {
		b.op.mass[v] *= factor
		b.op.terms[3*v+2] /= factor
	}
}

// Widen adds smoothed test vectors until the block has the given width.
func (b *BlockBootstrap) Widen(ctx context.Context, width int) error {
	b.Width = width
	return b.restoreBlockRank(ctx)
}

// RunStage improves the vectors. With τ = 0 it builds a hierarchy by matching on
// them. With τ > 0 it only smooths, since the coarse problems have no τ.
func (b *BlockBootstrap) RunStage(ctx context.Context) error {
	b.stageCount++
	b.Levels = 0
	// Relaxed test vectors add nothing to the vectors from the first hierarchy.
	y, isFirstHierarchy := b.Vectors, b.stageCount == 1 && b.Tau == 0
	isAugmented := !isFirstHierarchy && b.Width <= maxAugmentedWidth && b.stageCount <= maxAugmentedStages
	if isAugmented {
		y = b.newBlock(b.Vectors.Cols)
	}
	if !isAugmented && !isFirstHierarchy {
		b.filterVectors(ctx)
	} else if err := b.runMultilevelCycle(ctx, b.op, b.Vectors, y); err != nil {
		return err
	}
	if !isAugmented {
		b.Ritz = Ritz{}
	}
	if err := b.updateRitzPairs(ctx, y); err != nil {
		return err
	}
	b.HasLostRank = len(b.Values) < b.Width
	return b.restoreBlockRank(ctx)
}

// filterVectors damps, in place, all that is rougher than the last vector.
func (b *BlockBootstrap) filterVectors(ctx context.Context) {
	const minMargin = 1e-4 // float32 cannot resolve less
	b.Levels = 1
	low := min(b.op.minEigenvalue, 0)
	high := max(1-b.Values[len(b.Values)-1], 0.05)
	top := max(1-b.Values[0], high+minMargin)
	degree := math.Acosh(filterGain) / math.Acosh(1+2*(top-high)/(high-low))
	b.op.Smooth(ctx, b.Vectors, 2*int(min(max(degree, stageDegree), maxFilterDegree)/2), high, top)
}

// generateTestVectors returns new random vectors, smoothed to the given degree.
func (b *BlockBootstrap) generateTestVectors(ctx context.Context, cols, degree int) *sparse.Block {
	y := b.newBlock(cols)
	b.streamCount++
	b.op.randomize(ctx, y, random.Stream(b.Seed).Fork(b.streamCount))
	if degree > 0 {
		b.op.Smooth(ctx, y, degree, 0.8*b.BulkEdge, 1.1*b.BulkEdge)
	}
	return y
}

func (b *BlockBootstrap) newBlock(cols int) *sparse.Block {
	y := b.op.reshape(b.scratch, cols)
	b.scratch = nil
	return y
}

// updateRitzPairs keeps the smoothest vectors in the span of the current ones and y.
func (b *BlockBootstrap) updateRitzPairs(ctx context.Context, y *sparse.Block) error {
	ritz, err := b.op.RayleighRitz(ctx, b.Ritz, y, b.Width)
	if err == nil {
		b.scratch, b.Ritz = b.Vectors, ritz
	}
	return err
}

// restoreBlockRank brings the block up to its width, since lost rank would look like
// an eigengap. Smoothing can collapse new vectors onto a few dominant ones, so the
// second attempt does not smooth, and is the only one where smoothing has collapsed most.
func (b *BlockBootstrap) restoreBlockRank(ctx context.Context) error {
	for _, degree := range []int{initialDegree, 0} {
		if missingCount := b.Width - len(b.Values); missingCount > 0 && (degree == 0 || b.Tau == 0 || missingCount < b.Width/2) {
			if err := b.updateRitzPairs(ctx, b.generateTestVectors(ctx, missingCount, degree)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// runMultilevelCycle sets y to smoother vectors than x, on one level and those
// below it. The two may be one block.
func (b *BlockBootstrap) runMultilevelCycle(ctx context.Context, op *Operator, x, y *sparse.Block) error {
	b.Levels++
	g, high := op.g, min(max(1-b.Values[len(b.Values)-1], 0.05), 0.8)
	if g.Vertices() <= 4*x.Cols {
		exact, err := SolveDense(ctx, g, 0, x.Cols)
		if err == nil {
			copy(y.Data, exact.Vectors.Data)
		}
		return err
	}
	if b.Tau == 0 && ctx.Err() == nil {
		if b.Levels > maxUnrelaxedLevels {
			op.relax(ctx, x, levelDegree, (1+high)/2)
		}
		aggregates := matching.Aggregate(g, x, 0)
		if aggregates.K >= 2*x.Cols && float64(aggregates.K) <= maxCoarseningRatio*float64(g.Vertices()) {
			coarse, vectors := op.coarsen(aggregates, x, y)
			if err := b.runMultilevelCycle(ctx, coarse, vectors, vectors); err != nil {
				return err
			}
			y.Gather(vectors, aggregates.Labels)
			op.relax(ctx, y, levelDegree, (1+high)/2)
			return ctx.Err()
		}
	}
	y.CopyFrom(x)
	op.Smooth(ctx, y, stageDegree, high, max(1-b.Values[0], high+0.05))
	return ctx.Err()
}
