package embed

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// DefaultTol is what Options.Tol means at 0.
	DefaultTol = 1e-6
	// eigenDim is the number of eigenvectors if none is given: the most that the
	// solver carries in two panels.
	eigenDim = 24
	// Graphs of up to smallGraph vertices get smallEigenDim, which costs them little.
	smallGraph, smallEigenDim = 500, 64
	// relativeResidual times √Tol bounds the residuals as a fraction of the highest λ.
	// On a long path any smooth vector would meet Tol alone.
	relativeResidual = 10
)

// eigenvectors is the method Eigen.
func eigenvectors(ctx context.Context, g *graph.Graph, opts Options) (*Embedding, error) {
	defaultDim := eigenDim
	if g.Vertices() <= smallGraph {
		defaultDim = smallEigenDim
	}
	dim, tau := min(cmp.Or(opts.Dim, opts.AtLeast, defaultDim), g.Vertices()-1), *cmp.Or(opts.Tau, new(0.0))
	// With τ > 0 the components give no null vectors.
	components := graph.NewSingleCluster(g.Vertices())
	if tau == 0 {
		components = g.Components()
	}
	zeros := min(components.K-1, dim)
	values, residuals, vectors := make([]float64, zeros, dim), make([]float64, zeros, dim), (*mat.Dense)(nil)
	if zeros < dim {
		pairs, err := amg.Eigenvectors(ctx, g, tau, components, dim-zeros, eigenSettings(opts))
		if err != nil {
			return nil, err
		}
		for _, value := range pairs.Values {
			values = append(values, max(value, 0))
		}
		vectors, residuals = pairs.Vectors, append(residuals, pairs.Residuals...)
	}
	e := exactEmbedding(Eigen, prependContrasts(g, components, zeros, vectors), values)
	e.Residuals, e.Tau, e.Tol = residuals, tau, opts.Tol
	if tau > 0 {
		e.Gap = findEigengap(g, values, computeBulkEdge(g, tau, 1))
	} else {
		e.Gap = findUnregularizedGap(g, values)
	}
	return e, nil
}

func eigenSettings(opts Options) solve.EigenSettings {
	tol := cmp.Or(opts.Tol, DefaultTol)
	return solve.EigenSettings{Settings: solve.Settings{Tol: tol}, Relative: relativeResidual * math.Sqrt(tol), Seed: opts.Seed}
}

// findUnregularizedGap reads eigenvalues that were computed without τ. Where their ratios say
// nothing it looks for a gap at the edge of the noise, in the values as τ would
// have shrunk them.
func findUnregularizedGap(g *graph.Graph, values []float64) Gap {
	gap := findEigengap(g, values, 0)
	if gap.IsSignificant {
		return gap
	}
	regularized := make([]float64, len(values))
	for j, value := range values {
		regularized[j] = regularizeValue(g, value)
	}
	if noisy := findEigengap(g, regularized, computeBulkEdge(g, computeDefaultTau(g), 1)); noisy.IsSignificant {
		return noisy
	}
	return gap
}

// prependContrasts returns count D-orthonormal null vectors of L that are
// D-orthogonal to the constant, followed by the columns of rest, which may be
// nil. The j-th sets the j-th largest component against all smaller ones.
func prependContrasts(g *graph.Graph, components graph.Partition, count int, rest *mat.Dense) *mat.Dense {
	if count == 0 {
		return rest
	}
	volumes := components.SumByCluster(g.Degrees())
	order := descending(volumes)
	rank, smaller := make([]int, len(order)), make([]float64, len(order)+1)
	for index, c := range slices.Backward(order) {
		rank[c], smaller[index] = index, smaller[index+1]+volumes[c]
	}
	width := count
	if rest != nil {
		width += rest.RawMatrix().Cols
	}
	vectors := mat.NewDense(g.Vertices(), width, nil)
	for v, c := range components.Labels {
		row := vectors.RawRowView(v)
		for j := range min(rank[c]+1, count) {
			volume, others := volumes[order[j]], smaller[j+1]
			if row[j] = -math.Sqrt(volume / others / smaller[j]); j == rank[c] {
				row[j] = math.Sqrt(others / volume / smaller[j])
			}
		}
	}
	if rest != nil {
		dense.Part(vectors, 0, g.Vertices(), count, width).Copy(rest)
	}
	return vectors
}

// exactEmbedding takes over vectors in float64.
func exactEmbedding(m Method, vectors *mat.Dense, values []float64) *Embedding {
	return &Embedding{Method: m, Vectors: singlePrecision(vectors), Exact: vectors, Values: values}
}

func singlePrecision(vectors *mat.Dense) *sparse.Block {
	block := sparse.NewBlock(vectors.Dims())
	parallel.For(block.Rows, sparse.BlockGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			row := block.Row(v)
			for j, x := range vectors.RawRowView(v) {
				row[j] = float32(x)
			}
		}
	})
	return block
}
