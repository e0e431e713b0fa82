package embed

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxDenseVertices is the size up to which a dense solve is exact and as fast.
	maxDenseVertices = 160
	// maxGrownWidth ends the block's growth; the Gram matrices cost its square.
	maxGrownWidth = 64
	// maxAutomaticStages ends a bootstrap that converges slowly.
	maxAutomaticStages = 8
	// minProgress is the decrease of the mean λ below which a stage changes no cluster.
	minProgress = 0.005
	// lastValueTolerance allows for the last vector of a block, which converges slowest.
	lastValueTolerance = 0.96
	// fastConvergenceRatio is the μ, over the bulk edge, at which one stage damps the bulk 100-fold.
	fastConvergenceRatio = 1.35
)

// blockRun is the state of the method AMG.
type blockRun struct {
	*blockamg.BlockBootstrap
	g    *graph.Graph
	opts Options
	// canGrow tells that the options leave the width open.
	canGrow bool
	// isSaturated tells that far more eigenvalues lie above the bulk than a block can hold.
	isSaturated bool
	// isLocalized tells that the vectors stay localized on small dense subgraphs.
	isLocalized bool
	embedding   Embedding
	start       time.Time
}

// runBlockBootstrap is the method AMG.
func runBlockBootstrap(ctx context.Context, g *graph.Graph, opts Options) (*Embedding, error) {
	// Whole cache lines cost the same as parts of one, and extra vectors speed up the others.
	width := parallel.Chunks(max(opts.Dim, opts.AtLeast), sparse.Lanes) * sparse.Lanes
	r := &blockRun{g: g, opts: opts, canGrow: width == 0, embedding: Embedding{Method: AMG}, start: time.Now()}
	typicalWeight, spread := estimateTypicalWeight(g)
	if opts.Effort != RelaxUntilSaturated { // the rules for gaps and growth are calibrated without it
		spread = 1
	}
	blockOptions := blockamg.BlockOptions{Width: width, BulkEdge: computeBulkEdge(g, *cmp.Or(opts.Tau, new(computeDefaultTau(g))), spread), Seed: opts.Seed}
	var err error
	denseLimit := maxDenseVertices
	if opts.Effort == RelaxUntilSaturated && opts.Stages == 0 {
		denseLimit = 4 * sparse.Lanes
	}
	if g.Vertices() <= max(denseLimit, 4*width) {
		blockOptions.Tau = *cmp.Or(opts.Tau, new(0.0))
		err = r.solveDense(ctx, blockOptions)
	} else {
		blockOptions.Tau = *cmp.Or(opts.Tau, new(computeDefaultTau(g)*typicalWeight))
		r.BlockBootstrap = blockamg.NewBlockBootstrap(g, blockOptions)
		err = r.runStages(ctx)
	}
	return new(r.embedding), err // a copy, so that the bootstrap's buffers can be freed
}

// finishBlockBootstrap measures the residuals. It first extracts the Ritz pairs anew, since the
// bootstrap may have raised the mass, and leaves some of the constant in unconverged vectors.
func finishBlockBootstrap(ctx context.Context, g *graph.Graph, e *Embedding) (err error) {
	op, ritz := blockamg.NewOperator(g, e.Tau), blockamg.Ritz{Vectors: e.Vectors, Values: e.Values}
	if !e.isDenseSolution {
		op.RemoveConstant(e.Vectors)
		if ritz, err = op.RayleighRitz(ctx, blockamg.Ritz{}, e.Vectors, e.Dim()); err != nil {
			return err
		}
	}
	e.Vectors, e.Values, e.Residuals = ritz.Vectors, ritz.Values, op.ComputeResiduals(ctx, ritz)
	return ctx.Err()
}

func (r *blockRun) solveDense(ctx context.Context, opts blockamg.BlockOptions) error {
	if r.canGrow {
		opts.Width = maxGrownWidth
	}
	ritz, err := blockamg.SolveDense(ctx, r.g, opts.Tau, opts.Width)
	if err != nil {
		return err
	}
	r.BlockBootstrap, r.embedding.isDenseSolution = &blockamg.BlockBootstrap{BlockOptions: opts, Ritz: ritz, Levels: 1}, true
	return r.reportStage(ctx)
}

func (r *blockRun) runStages(ctx context.Context) error {
	if err := r.runInitialStage(ctx); err != nil {
		return err
	}
	for progress := math.Inf(1); ; {
		if err := r.reportStage(ctx); err != nil || !r.needsStage(progress) {
			return err
		}
		if r.needsGrowth() {
			if err := r.Widen(ctx, min(2*r.Width, maxGrownWidth)); err != nil {
				return err
			}
		}
		previousMean := stat.Mean(r.Values, nil)
		if err := r.RunStage(ctx); err != nil {
			return err
		}
		progress = previousMean - stat.Mean(r.Values, nil)
	}
}

// reportStage brings the embedding up to date, and passes it to Options.OnStage.
func (r *blockRun) reportStage(ctx context.Context) error {
	e := &r.embedding
	e.Vectors, e.Values, e.Tau = r.Vectors, r.Values, r.Tau
	bulkEdge := 0.0
	if r.Tau > 0 {
		bulkEdge = r.BulkEdge
	}
	e.Gap = findEigengap(r.g, r.Values, bulkEdge)
	if dim := r.opts.Dim; dim > 0 && dim < len(r.Values) {
		e.Vectors, e.Values = r.Vectors.Columns(dim), r.Values[:dim]
	}
	e.Stages = append(e.Stages, Stage{Number: len(e.Stages), Levels: r.Levels, Vectors: len(r.Values),
		MeanRitz: stat.Mean(r.Values, nil), Elapsed: time.Since(r.start)})
	if err := ctx.Err(); err != nil || r.opts.OnStage == nil {
		return err
	}
	defer func(paused time.Time) { r.start = r.start.Add(time.Since(paused)) }(time.Now())
	return r.opts.OnStage(e)
}

func (r *blockRun) needsStage(progress float64) bool {
	stage := len(r.embedding.Stages) - 1
	switch {
	case r.opts.Stages > 0:
		return stage < r.opts.Stages
	case r.opts.Effort.stopsAtStageZero(), stage >= maxAutomaticStages, stage > 0 && r.areOutliersConverged():
		return false
	case r.opts.Effort == StopWithoutEigengap && r.Levels == 1 && (r.isSaturated || r.isLocalized):
		return false
	case r.opts.Effort == Converge && r.HasLostRank:
		return true
	}
	// No stage can gain more than the mean λ itself.
	return min(progress, stat.Mean(r.Values, nil)) >= minProgress || r.needsGrowth()
}

// areOutliersConverged reports whether the block reaches the bulk, and all values
// above it are so far above that one stage has converged them.
func (r *blockRun) areOutliersConverged() bool {
	count := slices.IndexFunc(r.Values, func(lambda float64) bool { return 1-lambda < r.BulkEdge })
	return r.Tau > 0 && count > 0 && 1-r.Values[count-1] > fastConvergenceRatio*r.BulkEdge
}

func (r *blockRun) needsGrowth() bool {
	width := len(r.Values)
	isFull := 1-r.Values[width*3/4] > r.BulkEdge && 1-r.Values[width-1] > lastValueTolerance*r.BulkEdge
	return r.canGrow && r.Tau > 0 && isFull && !r.isSaturated && r.Width < maxGrownWidth && 8*r.Width < r.g.Vertices()
}
