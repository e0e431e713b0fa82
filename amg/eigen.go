package amg

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/sliced"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/solve"
)

const (
	// multigridBelow is the eigenvalue under which a cycle does more than a
	// polynomial of the same cost.
	multigridBelow = 3e-3
	// maxLowestForMultigrid is the lowest Ritz value under which a cycle is kept to even
	// if the highest is above that, as it is in the first iterations.
	maxLowestForMultigrid = 2e-4
	// The steps of a piecewise constant correction inflate its energy, so it comes
	// out too short: stretch it, and sweep the steps away. From a stretch of 2 on,
	// an exact correction would gain nothing.
	overCorrectionFactor, backwardSweeps = 1.8, 3
	// sparseDegree is the mean degree up to which a hierarchy is so cheap, and so
	// likely to pay, that it is built before any eigenvalue is known.
	sparseDegree = 8
	// A polynomial's products must outweigh the dense algebra of an iteration, but
	// not run on long after the Ritz values that shaped it are stale.
	minDegree, maxDegree = 12, 100
	// marginFactor leaves a margin between the highest Ritz value and the damped interval,
	// which lets that vector gain a factor of cosh(2·marginFactor) and not just 1.
	marginFactor = 1.3
	// maxMarginFactor bounds by how much the next Ritz value may widen that margin: it
	// lies above its eigenvalue, at first far above.
	maxMarginFactor = 6
	// maxAmplification keeps a polynomial from drowning the residuals in the
	// eigenvectors that have converged, or in the null vectors.
	maxAmplification = 1e9
	// spectrumEnd bounds the eigenvalues of L x = λ D x.
	spectrumEnd = 2.0
	// narrowestInterval keeps the damped interval open where the values reach that bound.
	narrowestInterval = 0.04
)

// Eigenvectors returns the k lowest eigenpairs of the problem that [Operator] describes. With
// tau = 0 that is L x = λ D x. If p has several clusters, the vectors have the mean 0, weighted
// by degree, on each. They are orthonormal in M = D + τI, and residuals are those of the
// problem scaled by M^-½. Every vertex needs a positive degree.
//
// LOBPCG is preconditioned by a K-cycle while the eigenvalues are small, and otherwise by a
// Chebyshev polynomial.
func Eigenvectors(ctx context.Context, g *graph.Graph, tau float64, p graph.Partition, k int, settings solve.EigenSettings) (*solve.Eigenpairs, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.Validate(g.Vertices()), validate.CheckNonNegative("amg: tau", tau)); err != nil {
		return nil, err
	}
	if slices.Contains(p.Sizes(), 0) {
		return nil, errors.New("amg: the partition has an unused label")
	}
	if g.Vertices() == 0 || floats.Min(g.Degrees()) <= 0 {
		return nil, errors.New("every vertex needs a positive degree for L x = λ D x")
	}
	n := newNormalized(g, tau, p)
	pairs, err := solve.Eigen(ctx, solve.EigenProblem{
		Size: n.Size(), Constraints: n.Size() - g.Vertices() + p.K,
		Apply: n.apply, Project: n.centering.Apply,
		Precondition: func(dst, r []float64, w solve.Window) error { return n.precondition(ctx, dst, r, w) },
		Filter: &solve.Filter{SpectrumEnd: spectrumEnd, Apply: func(x, r []float64, values panel.Scalars, degree int, cutoff float64) error {
			return n.filter(ctx, x, r, values, blockamg.Chebyshev{Degree: degree, Low: cutoff, High: spectrumEnd, Top: values[0]})
		}},
	}, k, settings)
	if err != nil {
		return nil, err
	}
	vectors := mat.NewDense(g.Vertices(), k, memory.Resize(n.scratch, g.Vertices()*k))
	n.Each(func(v, index int) {
		floats.ScaleTo(vectors.RawRowView(v), 1/math.Sqrt(g.Degrees()[v]+tau), pairs.Vectors.RawRowView(index))
	})
	pairs.Vectors = vectors
	return pairs, nil
}

// laplacian returns D − W, in which loops cancel.
func laplacian(g *graph.Graph) symmetric {
	diagonal := g.Adjacency().RowSums()
	return symmetric{g.Adjacency(), -1, diagonal, diagonal, diagonal}
}

// normalized is the normalized Laplacian I + offset, on the vectors orthogonal
// to a partition.
type normalized struct {
	*system
	laplacian symmetric
	offset    *sliced.Matrix
	// loops turns residuals to the system's scaling and solutions from it. It is
	// nil without loops, where the two agree.
	loops     *sliced.Matrix
	centering *sliced.Centering
	// invariant tells that τ = 0 and no edge joins two clusters, so that products stay
	// orthogonal to them by themselves.
	invariant bool
	hierarchy *Hierarchy
	cycler    cycler
	// scratch has two narrow panels, and coarse one of the second level.
	scratch, coarse []float64
	correction      []float64
}

func newNormalized(g *graph.Graph, tau float64, p graph.Partition) *normalized {
	n := &normalized{laplacian: laplacian(g), invariant: tau == 0, cycler: cycler{kind: KCycle, width: panel.Width}}
	n.system = newSystem(n.laplacian)
	n.offset = n.couplings
	roots := make([]float64, g.Vertices())
	for v, d := range g.Degrees() {
		roots[v] = math.Sqrt(d + tau)
	}
	normal, direction := roots, roots
	if tau > 0 {
		// W − ddᵀ/2m is W followed by a projection along d. On vectors with the mean 0 on
		// each cluster the rank-one term vanishes, and the projection is orthogonal.
		if direction = floats.DivTo(make([]float64, len(roots)), g.Degrees(), roots); p.K > 1 {
			normal = direction
		}
	}
	n.centering = n.NewCentering(p.Labels, p.K, normal, direction)
	if tau > 0 || floats.Max(g.Self()) > 0 {
		scale, diagonal := make([]float64, len(roots)), make([]float64, len(roots))
		for v, root := range roots {
			scale[v], diagonal[v] = 1/root, -g.Self()[v]/(g.Degrees()[v]+tau)
		}
		n.offset = n.Scaled(g.Adjacency(), -1, scale, diagonal)
		n.loops = n.Diagonal(floats.MulTo(scale, roots, n.scale))
	}
	for v := 0; v < g.Vertices() && n.invariant && p.K > 1; v++ {
		neighbors, _ := g.Neighbors(v)
		for _, u := range neighbors {
			n.invariant = n.invariant && p.Labels[u] == p.Labels[v]
		}
	}
	return n
}

func (n *normalized) apply(dst, x []float64) {
	n.offset.Mul(dst, 1, x, times(1, x))
	n.projectProduct(dst)
}

func (n *normalized) projectProduct(x []float64) {
	if !n.invariant {
		n.centering.Apply(x)
	}
}

// narrowPanels returns scratch space: the first in dst, whose result comes last.
func (n *normalized) narrowPanels(dst []float64) (b, x, y []float64) {
	n.scratch = memory.Resize(n.scratch, len(dst))
	half := len(dst) / 2
	return dst[:half], n.scratch[:half], n.scratch[half:]
}

func (n *normalized) precondition(ctx context.Context, dst, r []float64, w solve.Window) (err error) {
	// A cycle knows nothing of clusters that cut edges, and would mostly bring
	// back the very vectors that they rule out.
	atStart := w == solve.Window{}
	switch {
	case atStart && (!n.invariant || n.nonzeros > (sparseDegree+1)*len(n.Place)):
		panel.Copy(dst, r) // A polynomial needs Ritz values.
		return nil
	case !n.invariant || w.MaxRequested >= multigridBelow && (n.hierarchy == nil || w.Low() >= maxLowestForMultigrid):
		return n.polynomial(ctx, dst, r, w)
	}
	if n.hierarchy == nil {
		if n.hierarchy, err = newHierarchy(ctx, n.laplacian, n.system, nil, false); err != nil {
			return err
		}
	}
	switch {
	case n.loops != nil: // Heavy loops may scale the residuals beyond float32.
		n.loops.Mul(r, 1, r)
		n.cycler.cycle(n.hierarchy, 0, dst, r, true)
		n.loops.Mul(dst, 1, dst)
	case len(n.hierarchy.levels) == 1:
		n.cycler.cycle(n.hierarchy, 0, dst, r, true)
	default:
		n.runMixedPrecisionKCycle(dst, r)
	}
	return nil
}

// runMixedPrecisionKCycle is a K-cycle that does more on the finest level, in float32: an
// iteration costs much more than a cycle, and needs no symmetry.
func (n *normalized) runMixedPrecisionKCycle(dst, r []float64) {
	fine := &n.hierarchy.levels[0]
	coarseB, coarseX := n.cycler.coarseVectors(n.hierarchy, 0)
	n.coarse = memory.Resize(n.coarse, len(coarseB)/2)
	b, x, scratch := n.narrowPanels(dst)
	panel.Narrow(b, 1, r)
	fine.forward(x, b, true)
	fine.restrictResidual(n.coarse, x, b, scratch)
	panel.Widen(coarseB, n.coarse)
	n.cycler.correct(n.hierarchy, 1, coarseX, coarseB)
	panel.Narrow(n.coarse, 1, coarseX)
	fine.addCorrection(x, overCorrectionFactor, n.coarse)
	for range backwardSweeps {
		fine.backward(x, b)
	}
	panel.Widen(dst, x)
}

// polynomial runs Chebyshev iteration on (A − θI) dst = r, with each vector's own
// Ritz value θ, for the spectrum above them all. Adding dst to the Ritz vector
// then filters it, and for a correction float32 is precise enough.
func (n *normalized) polynomial(ctx context.Context, dst, r []float64, w solve.Window) error {
	low, high := w.Low(), w.High()
	end := max(spectrumEnd, high+narrowestInterval)
	degree := min(max(marginFactor*math.Sqrt(end/max(high, 0)), minDegree), maxDegree)
	margin := marginFactor / degree
	begin := high + (end-high)*margin*margin
	begin = max(begin, min(w.Next, high+maxMarginFactor*(begin-high), (high+end)/2))
	degree = max(1, min(degree, math.Acosh(maxAmplification)/math.Acosh((end+begin)/(end-begin))))

	n.runChebyshev(ctx, dst, r, w.Values, blockamg.Chebyshev{Degree: int(degree), Low: begin, High: end, Top: low})
	return ctx.Err()
}

// filter sets x to q(A)x, given its residual r. The rounding errors of float32 are then
// relative to the residual, and not to x.
func (n *normalized) filter(ctx context.Context, x, r []float64, values panel.Scalars, q blockamg.Chebyshev) error {
	n.correction = memory.Resize(n.correction, len(x))
	panel.Combine(x, n.runChebyshev(ctx, n.correction, r, values, q), x, panel.All(-1), n.correction)
	return ctx.Err()
}

// runChebyshev sets dst to (q(θ) − q(A))(A − θI)⁻¹r for the polynomial q and each vector's
// value θ, and returns q(θ). The iterate follows q's recurrence, with q(θ)·r added.
func (n *normalized) runChebyshev(ctx context.Context, dst, r []float64, values panel.Scalars, polynomial blockamg.Chebyshev) panel.Scalars {
	b, z, previous := n.narrowPanels(dst)
	panel.Narrow(b, 1, r)
	step, q, qBefore := 0, panel.All(1), panel.All(0)
	polynomial.Steps(ctx, func(alpha, beta, gamma float64) {
		added := sliced.Term{Factor: -alpha, Of: b, Lanes: &q}
		switch step++; step {
		case 1:
			panel.Narrow(previous, -alpha, r)
		case 2: // The iteration started from zero.
			n.offset.Mul(previous, alpha, z, added, times(alpha+beta, z))
		default:
			n.offset.Mul(previous, alpha, z, added, times(alpha+beta, z), times(gamma, previous))
		}
		n.projectProduct(previous)
		z, previous = previous, z
		for lane, theta := range values {
			q[lane], qBefore[lane] = (alpha*theta+beta)*q[lane]+gamma*qBefore[lane], q[lane]
		}
	})
	panel.Widen(dst, z)
	return q
}
