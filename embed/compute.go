package embed

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

const (
	// MaxDim is the most vectors that an embedding may have: the work grows with
	// the square of their number.
	MaxDim = 1024
	// MaxTau keeps the eigenvalues of a regularized problem apart in float32.
	MaxTau = 1e6
)

// method computes an embedding of a graph with a mean edge weight of 1, at least
// two vertices and no isolated one.
type method struct {
	compute func(ctx context.Context, g *graph.Graph, opts Options) (*Embedding, error)
	// finish, unless nil, does what only Compute promises of the result.
	finish func(ctx context.Context, g *graph.Graph, e *Embedding) error
	// normalize divides the weights by their mean, in the method's precision.
	normalize func(*graph.Graph) *graph.Graph
}

var methods = map[Method]method{
	AMG:   {compute: runBlockBootstrap, finish: finishBlockBootstrap, normalize: (*graph.Graph).Normalized},
	Paper: {compute: paperBootstrap, normalize: (*graph.Graph).Rescaled},
	Eigen: {compute: eigenvectors, normalize: (*graph.Graph).Rescaled},
}

// Compute embeds g, with its weights divided by their mean. Vertices outside
// Options.Components are left out of the spectrum, and lie at the origin. Each vector is
// positive at the first vertex that comes within 10% of its largest magnitude.
func Compute(ctx context.Context, g *graph.Graph, opts Options) (*Embedding, error) {
	return embedComponents(ctx, g, opts, func(m method, subgraph *graph.Graph, e *Embedding) error {
		if m.finish != nil {
			if err := m.finish(ctx, subgraph, e); err != nil {
				return err
			}
		}
		e.fixSigns()
		return nil
	})
}

// ComputeRaw is Compute for detectors. It embeds all components, and saves the work that only
// a reader of the coordinates needs: signs depend on the seed, and AMG's vectors have no
// residuals and are orthonormal in a mass that it may have raised.
func ComputeRaw(ctx context.Context, g *graph.Graph, opts Options) (*Embedding, error) {
	opts.Components = AllComponents
	return embedComponents(ctx, g, opts, func(method, *graph.Graph, *Embedding) error { return nil })
}

func embedComponents(ctx context.Context, g *graph.Graph, opts Options, finish func(method, *graph.Graph, *Embedding) error) (*Embedding, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	if g.Edges() == 0 {
		return nil, errors.New("a graph without edges has no embedding")
	}
	if opts.Stages == StageZero {
		opts.Stages, opts.Effort = 0, RelaxOnly
	}
	m, n := methods[opts.Method], g.Vertices()
	g = m.normalize(g)
	scatter, notes := func(e *Embedding) *Embedding { return e }, []string(nil)
	if opts.Components == LargeComponents || slices.Contains(g.Degrees(), 0) {
		var vertices []int32
		if vertices, notes = opts.Components.SelectVertices(g); len(vertices) < n {
			g, scatter = g.Subgraph(vertices), func(e *Embedding) *Embedding { return e.scatterRows(vertices, n) }
		}
	}
	if onStage := opts.OnStage; onStage != nil {
		opts.OnStage = func(e *Embedding) error { return onStage(scatter(e)) }
	}
	e, err := m.compute(ctx, g, opts)
	if err == nil {
		err = finish(m, g, e)
	}
	if err != nil {
		return nil, err
	}
	e.Notes = notes
	return scatter(e), nil
}

// Validate returns an error if Compute would refuse the options.
func (o Options) Validate() error {
	switch {
	case methods[o.Method].compute == nil:
		return fmt.Errorf("unknown embedding %v", o.Method)
	case o.Dim < 0 || o.Dim > MaxDim:
		return fmt.Errorf("embed: Options.Dim must be from 0 to %d, got %d", MaxDim, o.Dim)
	case o.AtLeast < 0 || o.AtLeast > MaxDim:
		return fmt.Errorf("embed: Options.AtLeast must be from 0 to %d, got %d", MaxDim, o.AtLeast)
	case o.Stages < StageZero:
		return fmt.Errorf("embed: Options.Stages must be >= 0 or StageZero, got %d", o.Stages)
	case !(o.Tol >= 0) || math.IsInf(o.Tol, 1):
		return fmt.Errorf("embed: Options.Tol must be finite and >= 0, got %v", o.Tol)
	case o.Tau != nil && !(*o.Tau >= 0 && *o.Tau <= MaxTau):
		return fmt.Errorf("embed: Options.Tau must be from 0 to %g, got %v", float64(MaxTau), *o.Tau)
	case o.Components != LargeComponents && o.Components != AllComponents:
		return fmt.Errorf("embed: Options.Components has the unknown value %d", int(o.Components))
	case o.Method == Paper && o.Stages == StageZero:
		return errors.New("the embedding paper has no stage 0")
	case o.Method == Paper && o.Tau != nil && *o.Tau > 0:
		return fmt.Errorf("the embedding paper has no regularization, got τ = %g", *o.Tau)
	}
	return nil
}
