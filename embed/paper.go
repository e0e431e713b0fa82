package embed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/span"
)

const (
	// singularGap is the published difference of singular values that marks K.
	singularGap = 0.1
	// maxContrasts bounds the vectors that tell components apart, where the
	// dimension is left open.
	maxContrasts = 64
)

// paperBootstrap is the method Paper.
func paperBootstrap(ctx context.Context, g *graph.Graph, opts Options) (*Embedding, error) {
	components := g.Components()
	p := &paper{g: g, components: components, dim: opts.Dim, basis: newOrthogonalizer(g.Vertices())}
	p.contrasts = min(components.K-1, cmp.Or(opts.Dim, max(opts.AtLeast, maxContrasts)))
	// K clusters take K vectors, since the constant one is among them.
	needed := min(max(opts.Dim, opts.AtLeast+1)-p.contrasts, g.Vertices()-1)
	if opts.Stages > amg.MaxStages || opts.Dim > 0 && needed > amg.MaxStages {
		return nil, fmt.Errorf("the paper's bootstrap makes one vector a stage, and runs at most %d stages", amg.MaxStages)
	}
	start := time.Now()
	err := amg.BootstrapPublished(ctx, g, opts.Seed, func(s amg.PublishedStage) (bool, error) {
		p.basis.add(s.Vector)
		p.quotients += span.Problem{Graph: g}.MeasureColumns(mat.NewDense(len(s.Vector), 1, s.Vector)).Values[0]
		count := len(p.stages) + 1
		p.stages = append(p.stages, Stage{Number: count, Levels: len(s.Hierarchy.Levels()), Vectors: count,
			MeanRitz: p.quotients / float64(count), Rho: s.Rho, Elapsed: time.Since(start)})
		if opts.OnStage != nil {
			defer func(paused time.Time) { start = start.Add(time.Since(paused)) }(time.Now())
			e, err := p.embedding()
			if err == nil {
				err = opts.OnStage(e)
			}
			if err != nil {
				return false, err
			}
		}
		if opts.Stages > 0 {
			return count < opts.Stages, nil
		}
		return count < amg.MaxStages && (s.Rho > cmp.Or(opts.Tol, DefaultTol) || len(p.basis.vectors) < needed), nil
	})
	if err != nil {
		return nil, err
	}
	return p.embedding()
}

// paper gathers the smooth vectors of the published bootstrap.
type paper struct {
	g              *graph.Graph
	components     graph.Partition
	dim, contrasts int
	basis          *orthogonalizer
	quotients      float64 // the sum of the smooth vectors' Rayleigh quotients
	stages         []Stage
}

// embedding returns the left singular vectors of the smooth vectors so far.
func (p *paper) embedding() (*Embedding, error) {
	singular, vectors, err := p.basis.svd(min(cmp.Or(p.dim, math.MaxInt), p.g.Vertices()-1) - p.contrasts)
	if err != nil {
		return nil, err
	}
	vectors = prependContrasts(p.g, p.components, p.contrasts, vectors)
	if vectors == nil {
		return nil, errors.New("the bootstrap left no smooth vector")
	}
	column := make([]float64, p.g.Vertices())
	for j := range p.contrasts {
		floats.Scale(1/floats.Norm(mat.Col(column, j, vectors), 2), column)
		vectors.SetCol(j, column)
	}
	smoothness := span.Problem{Graph: p.g}.MeasureColumns(vectors)
	e := exactEmbedding(Paper, vectors, smoothness.Values)
	e.Residuals, e.Singular, e.Stages, e.Gap = smoothness.Residuals, singular, p.stages, lastSingularGap(singular, p.components.K)
	return e, nil
}

// lastSingularGap is the published rule |σ_{K+1} − σ_K| > 0.1, read as the last
// such K. There are no fewer clusters than components. The rule misses too often
// for its gap to count as clear.
func lastSingularGap(singular []float64, components int) Gap {
	for k := len(singular) - 1; k >= max(components, 2); k-- {
		if singular[k-1]-singular[k] > singularGap {
			return Gap{Candidates: []int{k},
				Reason: fmt.Sprintf("the last gap over %g in the %d singular values comes after %d", singularGap, len(singular), k)}
		}
	}
	gap := Gap{Reason: fmt.Sprintf("no gap over %g past the first of the %d singular values", singularGap, len(singular))}
	for k := components; k <= max(components, len(singular)); k++ {
		gap.Candidates = append(gap.Candidates, k)
	}
	return gap
}
