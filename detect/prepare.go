package detect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/canny"
)

// Prepared is a graph that has been scaled and embedded. Any number of
// detectors may share it, also at the same time.
type Prepared struct {
	// Embedding covers the graph without its small components. It is nil if there
	// is nothing to decide, as for K = 1.
	Embedding *embed.Embedding
	// Vertices has the input's vertex for each row of the embedding.
	Vertices []int32

	problem *problem
	opts    Options
	stages  []embed.Stage
	elapsed time.Duration
}

// validate refuses a p that is not from Prepare, or whose Embedding no longer fits.
func (p *Prepared) validate() error {
	switch {
	case p == nil || p.problem == nil:
		return errors.New("detect: the Prepared is not from Prepare")
	case p.problem.isTrivial():
		return nil
	}
	return p.Embedding.Validate(len(p.problem.reducedVertices))
}

// Prepare excludes the small components of g, and scales and embeds the rest.
// For Auto and Multilevel it stops the bootstrap early: to share the
// embedding with the other detectors, name one of those in opts.
func Prepare(ctx context.Context, g *graph.Graph, opts Options) (*Prepared, error) {
	opts.Consume = false
	return prepareGraph(ctx, g, opts, nil)
}

// PrepareStages is Prepare with a call of onStage after every bootstrap stage, or
// once if there is nothing to embed. The Prepared is valid only during the call.
func PrepareStages(ctx context.Context, g *graph.Graph, opts Options, onStage func(*Prepared) error) error {
	if onStage == nil {
		return errors.New("detect: onStage is nil")
	}
	opts.Consume = false
	p, err := prepareGraph(ctx, g, opts, onStage)
	if err == nil && len(p.stages) == 0 {
		return onStage(p)
	}
	return err
}

func prepareGraph(ctx context.Context, g *graph.Graph, opts Options, onStage func(*Prepared) error) (*Prepared, error) {
	start := time.Now()
	opts.reportProgress("renumbering", 0)
	problem, err := preprocessGraph(ctx, g, opts)
	if err != nil {
		return nil, err
	}
	p := &Prepared{Vertices: problem.reducedVertices, problem: problem, opts: opts}
	if problem.isTrivial() {
		return p, nil
	}
	embedOptions, preprocessTime := getEmbedOptions(opts, problem.maxClusterCount), time.Since(start)
	opts.reportProgress("embedding", renumberedFraction)
	embedOptions.OnStage = func(e *embed.Embedding) error {
		last, embedded := e.Stages[len(e.Stages)-1], opts.getEmbeddedFraction()
		opts.reportProgress(fmt.Sprintf("embedding, stage %d", last.Number), embedded-(embedded-renumberedFraction)/float64(len(e.Stages)+1))
		if onStage == nil {
			return nil
		}
		p.Embedding, p.stages, p.elapsed = e, e.Stages, preprocessTime+last.Elapsed
		return onStage(p)
	}
	if opts.Coordinates != nil {
		p.Embedding, err = embed.FromCoordinates(ctx, problem.embeddedGraph, opts.Coordinates, p.Vertices)
	} else {
		p.Embedding, err = embed.ComputeRaw(ctx, problem.embeddedGraph, embedOptions)
	}
	if err != nil {
		return nil, err
	}
	p.stages, p.elapsed = p.Embedding.Stages, time.Since(start)
	return p, nil
}

// getEmbedOptions asks for no more vectors and stages than the detector reads for k
// clusters. Every detector accepts any embedding.
func getEmbedOptions(opts Options, k int) embed.Options {
	embedOptions := embed.Options{Method: opts.Embedding, Stages: opts.Stages, Dim: opts.Dim, Tau: opts.Tau, Seed: opts.Seed}
	switch {
	case opts.Detector == Canny:
		return canny.AdaptEmbedOptions(embedOptions, canny.DefaultVectorCount)
	case opts.Detector == KMeans && k <= maxKMeansClusters:
		embedOptions.AtLeast = max(k-1, 0)
	case opts.Detector == Auto && k > 0 && k <= maxAutoKMeansClusters && !opts.hasDefaultEmbedding():
		embedOptions.AtLeast, embedOptions.Effort = k-1, embed.StopWithoutEigengap
	default:
		embedOptions.Effort = embed.RelaxUntilSaturated
	}
	return embedOptions
}
