// Package embed gives every vertex of a graph coordinates in which clusters lie
// apart, and reads the number of clusters from the spectrum.
package embed

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// Options steer Compute. The zero value runs the block bootstrap.
type Options struct {
	Method Method
	// Dim is the number of vectors; 0 leaves it to the method. A graph on n
	// vertices has at most n − 1.
	Dim int
	// AtLeast, where Dim is 0, is the fewest vectors that the method may choose.
	AtLeast int
	// Stages is the number of bootstrap stages, or StageZero; 0 stops when they gain no more.
	Stages int
	// Tau, unless nil, is the τ of the mass matrix D + τI, in mean edge weights. With nil,
	// AMG adapts it to the graph and Eigen takes 0.
	Tau        *float64
	Components Components
	// Effort tells AMG when to stop if Stages is 0.
	Effort Effort
	// Tol is the residual that Eigen must reach, or the convergence factor at
	// which Paper stops; 0 means 1e-6.
	Tol  float64
	Seed uint64
	// OnStage sees the embedding as it stands after each stage. The embedding
	// is valid only during the call. An error ends Compute with that error.
	OnStage func(*Embedding) error
}

// StageZero, as Options.Stages, makes AMG only relax random vectors.
const StageZero = -1

// Effort is a stopping rule of the block bootstrap.
type Effort int

const (
	// Converge runs stages until they gain no more.
	Converge Effort = iota
	// StopWithoutEigengap also stops where the block cannot reach a gap in the spectrum.
	StopWithoutEigengap
	// RelaxOnly stops after stage 0. Its vectors tell which neighbours belong
	// together, and span the eigenvectors that lie far above the bulk.
	RelaxOnly
	// RelaxUntilSaturated is RelaxOnly in half the memory, and stops after a few sweeps if those
	// saturate the block. Values are estimates for the span of the vectors, which are not orthonormal.
	RelaxUntilSaturated
)

func (e Effort) stopsAtStageZero() bool { return e == RelaxOnly || e == RelaxUntilSaturated }

// Embedding holds smooth vectors of a graph, the smoothest first and without
// the constant one. Its users only read it, so several may share one.
type Embedding struct {
	Method Method
	// Vectors has a row for each vertex.
	Vectors *sparse.Block
	// Exact holds the same vectors in float64, for Paper and Eigen.
	Exact *mat.Dense
	// Values has each vector's λ: its eigenvalue, Ritz value or Rayleigh quotient.
	Values []float64
	// Residuals has each vector's ‖M^-½(A x − λ M x)‖, for xᵀMx = 1. The mass M is D + τI, and
	// A is the Laplacian for τ = 0 and otherwise M − W + ddᵀ/2m.
	Residuals []float64
	// Singular has the singular values of Paper's smooth vectors, descending.
	Singular []float64
	// Tau is what was added to every degree in the mass matrix D + τI, as a
	// multiple of the mean edge weight.
	Tau float64
	// LocalizedVertexCount counts the vertices whose mass AMG raised further, because the
	// vectors would have localized on them: small cliques, heavy edges, heavy loops.
	LocalizedVertexCount int
	Gap                  Gap
	Stages               []Stage
	// Tol is the Options.Tol of Eigen, to which Orthogonal solves too.
	Tol float64
	// Notes tell what was left out.
	Notes []string

	isDenseSolution bool
}

// Stage reports on one stage of a bootstrap.
type Stage struct {
	// Number counts from 0 for AMG, whose stage 0 only relaxes random vectors,
	// and from 1 for Paper.
	Number int
	// Levels is the depth of the stage's hierarchy: 1 if it only smoothed.
	Levels  int
	Vectors int
	// MeanRitz is the mean λ of the vectors.
	MeanRitz float64
	// Rho is the convergence factor of Paper's composite solver.
	Rho float64
	// Elapsed is the time up to the end of this stage, less that in OnStage.
	Elapsed time.Duration
}

// Gap is what the spectrum says about the number of clusters.
type Gap struct {
	// Candidates are numbers of clusters, the likeliest first.
	Candidates []int
	// IsSignificant tells that the first candidate stands out.
	IsSignificant bool
	// HasNoOutliers tells that no eigenvalue lies above the bulk of a random graph.
	HasNoOutliers bool
	// IsBlockSaturated tells that even the last eigenvalue lies above that bulk.
	IsBlockSaturated bool
	// Reason says in a line how the spectrum was read.
	Reason string
}

// Dim returns the number of vectors.
func (e *Embedding) Dim() int {
	if e.Vectors == nil {
		return 0
	}
	return e.Vectors.Cols
}

// Row returns a copy of vertex v's coordinates, as any k-means package takes them.
func (e *Embedding) Row(v int) []float64 {
	if e.Vectors == nil || e.validateShape(e.Vectors.Rows) != nil || v < 0 || v >= e.Vectors.Rows {
		return nil
	}
	if e.Exact != nil {
		return mat.Row(nil, v, e.Exact)
	}
	row := make([]float64, e.Dim())
	for j, x := range e.Vectors.Row(v) {
		row[j] = float64(x)
	}
	return row
}

// Validate returns an error unless e has a row for each of vertexCount vertices,
// and fields that agree with each other.
func (e *Embedding) Validate(vertexCount int) error {
	if e == nil {
		return errors.New("embed: the embedding is nil")
	}
	if err := e.validateShape(vertexCount); err != nil {
		return err
	}
	if len(e.Values) != e.Dim() || floats.HasNaN(e.Values) {
		return fmt.Errorf("embed: Embedding.Values must have %d numbers, got %v", e.Dim(), e.Values)
	}
	return cmp.Or(validate.CheckNonNegative("embed: Embedding.Tau", e.Tau), validate.CheckNonNegative("embed: Embedding.Tol", e.Tol))
}

func (e *Embedding) validateShape(vertexCount int) error {
	if err := e.Vectors.Validate(vertexCount); err != nil || e.Exact == nil {
		return err
	}
	if rows, cols := e.Exact.Dims(); rows != vertexCount || cols != e.Dim() {
		return fmt.Errorf("embed: Embedding.Exact is %d × %d, but Vectors is %d × %d", rows, cols, vertexCount, e.Dim())
	}
	return nil
}
