package blockamg

import (
	"context"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// minStartWeight is the weight that a random start of n entries has on a given
	// eigenvector, as a multiple of 1/n, with probability 0.92.
	minStartWeight = 0.01
	// minLanczosNorm is the norm below which the Krylov space is exhausted in float32.
	minLanczosNorm = 1e-4
)

// RelaxationOptions define the question that CountResidualEigenvalues answers.
type RelaxationOptions struct {
	// Tau regularizes the degrees, and must be positive.
	Tau float64
	// Threshold is the value above which eigenvalues are counted.
	Threshold float64
	// MaxCount lets the iteration stop once the count is known to exceed it, or not to.
	MaxCount float64
	// MaxSteps bounds the Lanczos steps.
	MaxSteps int
	Seed     uint64
}

// CountResidualEigenvalues is compatible relaxation with p as the coarse space. It
// estimates, by Lanczos quadrature, how many eigenvalues (D + τI)^-½ W (D + τI)^-½ has
// above the threshold on the vectors orthogonal to p's clusters. The result is 0 or at
// least 1, and is 0 unless such an eigenvalue exists. g must have no loops.
func CountResidualEigenvalues(ctx context.Context, g *graph.Graph, p graph.Partition, opts RelaxationOptions) float64 {
	dimension := float64(g.Vertices() - p.K)
	l := newLanczos(g, p, opts.Tau, random.Stream(opts.Seed))
	var diagonal, subdiagonal []float64
	// The Lanczos polynomials at the threshold. They stay positive while no Ritz value exceeds
	// it, and the start's weight above it is at most 1/sumOfSquares.
	previous, current, sumOfSquares, hasOutlier := 0.0, 1.0, 1.0, false
	for beta := l.orthogonalize(0, 0); beta > minLanczosNorm && len(diagonal) < min(opts.MaxSteps, int(dimension)) && ctx.Err() == nil; {
		alpha := l.multiply(beta)
		diagonal = append(diagonal, alpha)
		nextBeta := l.orthogonalize(alpha, beta)
		subdiagonal = append(subdiagonal, nextBeta)
		previous, current = current, ((opts.Threshold-alpha)*current-beta*previous)/max(nextBeta, minLanczosNorm)
		beta, sumOfSquares, hasOutlier = nextBeta, sumOfSquares+current*current, hasOutlier || current < 0
		if !hasOutlier {
			if dimension/sumOfSquares < max(minStartWeight, opts.MaxCount/4) {
				return 0
			}
		} else if _, lowerBound := integrateAbove(diagonal, subdiagonal, opts.Threshold); max(1, dimension*lowerBound) > opts.MaxCount {
			break
		}
	}
	if !hasOutlier {
		return 0
	}
	weight, _ := integrateAbove(diagonal, subdiagonal, opts.Threshold)
	return max(1, dimension*weight)
}

// integrateAbove returns the Gauss quadrature of the spectral weight above the threshold,
// and the Markov-Stieltjes lower bound, which omits the first node above it.
func integrateAbove(diagonal, subdiagonal []float64, threshold float64) (weight, lowerBound float64) {
	n := len(diagonal)
	nodes, vectors := append([]float64(nil), diagonal...), make([]float64, n*n)
	gonum.Implementation{}.Dsteqr(lapack.EVTridiag, n, nodes, append([]float64(nil), subdiagonal...), vectors, n, make([]float64, 2*n))
	for j := n - 1; j >= 0 && nodes[j] > threshold; j-- {
		lowerBound, weight = weight, weight+vectors[j]*vectors[j]
	}
	return weight, lowerBound
}
