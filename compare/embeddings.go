package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/span"
)

// Coordinates are an embedding that another tool made, with a row for each vertex.
type Coordinates struct {
	Name string
	Rows mat.Matrix
}

// EmbeddingScores describes what [embed.Compute] gives for the first seed, or given coordinates.
// All embeddings are measured on the large components and without their mean, as solutions of
// one problem: that of [Options.Tau], or else L x = λ D x.
type EmbeddingScores struct {
	Name string
	// Method is [embed.External] for given coordinates, whose Seconds and Tau are NaN.
	Method embed.Method
	// Err says why there are no scores.
	Err error
	Dim int
	// Tau is the regularization that the method itself used.
	Seconds, Tau float64
	// RayleighQuotients has one for each column, and 0 for a constant one.
	RayleighQuotients []float64
	// RitzValues, ascending, and Residuals are those of the smoothest basis of the columns' span.
	RitzValues, Residuals []float64
	// EdgePrecision is the fraction of a vertex's nearest points that it has an edge to. It takes
	// as many points as the vertex has edges, up to ten.
	EdgePrecision float64
	// ClassAccuracy is how often the ten nearest points vote for a vertex's class; NaN without a truth.
	ClassAccuracy float64
	// Points has the centred coordinates of [Comparison.EmbeddedVertices].
	Points *mat.Dense

	// basis spans the coordinates of all vertices, is D-orthonormal, and has no mean.
	basis *mat.Dense
}

// embeddingScorer holds what the scores of all embeddings share.
type embeddingScorer struct {
	opts Options
	// embeddedGraph is the one that [embed.Compute] gets, and problem that of its listed vertices.
	embeddedGraph *graph.Graph
	vertices      []int32
	problem       span.Problem
	degrees       []float64 // of the input graph
}

// scoreEmbeddings fills in the embeddings' scores and principal angles.
func (c *Comparison) scoreEmbeddings(ctx context.Context, g *graph.Graph, sources []Pipeline, opts Options) error {
	if len(sources) == 0 || g.Edges() == 0 {
		return nil
	}
	embeddedGraph, _, err := detect.Unscaled.Apply(ctx, g)
	if err != nil {
		return err
	}
	s := embeddingScorer{opts: opts, embeddedGraph: embeddedGraph, degrees: g.Rescaled().Degrees()}
	rescaled := embeddedGraph.Rescaled()
	s.vertices, _ = embed.LargeComponents.SelectVertices(rescaled)
	s.problem, c.EmbeddedVertices = span.Problem{Graph: rescaled.Subgraph(s.vertices), Tau: *cmp.Or(opts.Tau, new(0.0))}, s.vertices
	for _, source := range sources {
		scores := &EmbeddingScores{Name: source.GetEmbeddingName(), Method: source.Embedding,
			Seconds: math.NaN(), Tau: math.NaN(), EdgePrecision: math.NaN(), ClassAccuracy: math.NaN()}
		scores.Err = s.scoreEmbedding(ctx, source, scores)
		c.Embeddings = append(c.Embeddings, scores)
	}
	c.PrincipalAngles = make([][][]float64, len(sources))
	for i, a := range c.Embeddings {
		c.PrincipalAngles[i] = make([][]float64, len(sources))
		for j, b := range c.Embeddings[:i] {
			if a.Err == nil && b.Err == nil {
				if c.PrincipalAngles[i][j], err = span.ComputePrincipalAngles(ctx, a.basis, b.basis, s.degrees); err != nil {
					return err
				}
				c.PrincipalAngles[j][i] = c.PrincipalAngles[i][j]
			}
		}
		if a.Err == nil {
			c.PrincipalAngles[i][i] = make([]float64, a.basis.RawMatrix().Cols)
		}
	}
	for _, scores := range c.Embeddings {
		scores.basis = nil
	}
	return ctx.Err()
}

func (s embeddingScorer) scoreEmbedding(ctx context.Context, source Pipeline, scores *EmbeddingScores) error {
	coordinates, err := s.getCoordinates(ctx, source, scores)
	if err != nil {
		return err
	}
	if scores.Points, err = span.Center(coordinates, s.vertices, s.problem.GetMass()); err != nil {
		return err
	}
	allPoints, err := span.Center(coordinates, graph.Singletons(len(s.degrees)).Labels, s.degrees)
	if err != nil {
		return err
	}
	if scores.basis, err = span.Orthonormalize(ctx, allPoints, s.degrees); err != nil {
		return err
	}
	smoothness, err := s.problem.MeasureSpan(ctx, scores.Points)
	if err != nil {
		return err
	}
	scores.RayleighQuotients = s.problem.MeasureColumns(scores.Points).Values
	scores.Dim, scores.RitzValues, scores.Residuals = len(scores.RayleighQuotients), smoothness.Values, smoothness.Residuals
	scores.EdgePrecision = measureEdgePrecision(ctx, s.problem.Graph, scores.Points)
	if s.opts.Truth.Labels != nil {
		scores.ClassAccuracy = measureClassAccuracy(ctx, graph.Partition{Labels: s.vertices}.ComposeWith(s.opts.Truth).Labels, scores.Points)
	}
	return nil
}

// getCoordinates returns the source's given coordinates, or else computes them and notes the time and τ.
func (s embeddingScorer) getCoordinates(ctx context.Context, source Pipeline, scores *EmbeddingScores) (mat.Matrix, error) {
	if source.Coordinates != nil {
		if rows, dim := source.Coordinates.Rows.Dims(); rows != len(s.degrees) || dim < 1 || dim > embed.MaxDim {
			return nil, fmt.Errorf("it has %d × %d coordinates, expected %d rows and from 1 to %d columns", rows, dim, len(s.degrees), embed.MaxDim)
		}
		return source.Coordinates.Rows, nil
	}
	opts, start := s.opts.getDetectOptions(source, s.opts.Seed), time.Now()
	e, err := embed.Compute(ctx, s.embeddedGraph, embed.Options{Method: opts.Embedding, Dim: opts.Dim, Stages: opts.Stages, Tau: opts.Tau, Seed: opts.Seed})
	if err != nil {
		return nil, err
	}
	scores.Seconds, scores.Tau = time.Since(start).Seconds(), e.Tau
	return e.Coordinates(), nil
}
