package balance

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// startingSweeps of Sinkhorn's method remove gross differences of scale, which
	// bounded Newton steps would take long over.
	startingSweeps = 5
	// The change of a factor's logarithm in one step is bounded, because Newton's
	// quadratic model holds only nearby. The bound grows from firstBound while steps
	// succeed: across a mesh with a drift, the factors span hundreds of decades.
	firstBound, lastBound = 3.0, 200.0
	// An inner solve may leave the share forcing of its residual, or less once the
	// model is as accurate as that; but it aims no lower than overshoot times Tol.
	forcing, overshoot = 0.1, 0.3
	// mostHalvings of a step that gains nothing show that rounding or overflow has
	// ended all progress.
	mostHalvings = 20
)

// newton minimizes a system's potential less Σ target·log x.
type newton struct {
	system
	opts            Options
	target, x, sums []float64
	// value is what is minimized, worst the largest relative error in a sum, and
	// squares the sum of the squared errors.
	value, worst, squares float64
	products              int
	bound                 float64

	step, residual, direction, image, pivot []float64
}

// findScaling returns the column factors that give the target sums, starting from x.
func findScaling(ctx context.Context, s system, x, target []float64, opts Options) (*Scaling, error) {
	vector := func() []float64 { return make([]float64, len(x)) }
	n := &newton{
		system: s, opts: opts.withDefaults(), target: target, x: x, sums: vector(), bound: firstBound,
		step: vector(), residual: vector(), direction: vector(), image: vector(), pivot: vector(),
	}
	n.evaluate()
	for sweep := 0; sweep < startingSweeps && n.unfinished() && ctx.Err() == nil; sweep++ {
		for j := range x {
			x[j] = s.sweep(x[j], target[j]/n.sums[j])
		}
		n.evaluate()
	}
	if !n.finite() {
		return nil, errors.New("the entries span too wide a range to be scaled")
	}
	// The Hessian of a symmetric system is well conditioned unless its graph is nearly bipartite.
	if g, isGeneral := s.(*general); !isGeneral || n.runDiagonalSteps(ctx, maxDiagonalProducts) && !n.runMultilevelSteps(ctx, g) {
		n.runDiagonalSteps(ctx, n.opts.MaxProducts)
	}
	return &Scaling{Col: x, Error: n.worst, Products: n.products, Converged: n.worst <= n.opts.Tol}, ctx.Err()
}

// runDiagonalSteps iterates with the diagonal preconditioner up to a total of maxProducts. It
// reports false if a step gained nothing.
func (n *newton) runDiagonalSteps(ctx context.Context, maxProducts int) bool {
	for n.unfinished() && n.products < maxProducts && ctx.Err() == nil {
		bounded := n.findStep(ctx, maxProducts)
		length := n.takeStep()
		if length == 0 {
			return false
		}
		if bounded && length == 1 {
			length = 2
		}
		n.bound = min(max(length*n.bound, firstBound), lastBound)
	}
	return true
}

func (n *newton) unfinished() bool { return n.worst > n.opts.Tol && n.products < n.opts.MaxProducts }

func (n *newton) finite() bool { return !math.IsNaN((n.value + n.squares) * 0) }

func (n *newton) evaluate() {
	n.products++
	n.value, n.worst, n.squares = n.moveTo(n.x, n.sums), 0, 0
	for j, target := range n.target {
		miss := math.Abs(n.sums[j]/target - 1)
		n.value -= target * math.Log(n.x[j])
		n.worst, n.squares = max(n.worst, miss), n.squares+miss*miss
	}
}

// findStep solves Newton's equation roughly, by conjugate gradients, and stops
// early where the step would leave its bounds. It reports whether it did.
func (n *newton) findStep(ctx context.Context, maxProducts int) bool {
	step, r, p, q := n.step, n.residual, n.direction, n.image
	n.pivots(n.pivot, n.x, n.sums)
	for j := range step {
		step[j], r[j], p[j], q[j], n.pivot[j] = 0, n.target[j]-n.sums[j], 0, 0, 1/n.pivot[j]
	}
	rho, squares := n.advance(0)
	fraction, beta := max(min(forcing, n.worst), overshoot*n.opts.Tol/n.worst), 0.0
	for enough := fraction * fraction * squares; squares > enough && n.unfinished() && n.products < maxProducts && ctx.Err() == nil; {
		parallel.For(len(p), vectorGrain, func(_, lo, hi int) { floats.AddScaledTo(p[lo:hi], q[lo:hi], beta, p[lo:hi]) })
		n.products++
		n.hessian(q, p, n.x, n.sums)
		curvature := parallel.Sum(len(p), vectorGrain, func(lo, hi int) float64 { return floats.Dot(p[lo:hi], q[lo:hi]) })
		alpha := rho / curvature
		if !(curvature > 0) {
			alpha = math.MaxFloat64
		}
		if room := n.room(alpha); room < alpha {
			n.advance(room)
			return true
		}
		previous := rho
		rho, squares = n.advance(alpha)
		beta = rho / previous
	}
	return false
}

// room returns how far, up to alpha, the step may go along the direction.
func (n *newton) room(alpha float64) float64 {
	return slices.Min(parallel.Map(len(n.step), vectorGrain, func(_, lo, hi int) float64 {
		room, step := alpha, n.step[lo:hi]
		for j, p := range n.direction[lo:hi] {
			if math.Abs(step[j]+room*p) > n.bound {
				room = (math.Copysign(n.bound, p) - step[j]) / p
			}
		}
		return room
	}))
}

// advance goes alpha along the direction, and puts the preconditioned residual in
// place of the image. It returns the residual's products with that and with itself.
func (n *newton) advance(alpha float64) (rho, squares float64) {
	for _, part := range parallel.Map(len(n.step), vectorGrain, func(_, lo, hi int) [2]float64 {
		r, q := n.residual[lo:hi], n.image[lo:hi]
		floats.AddScaled(n.step[lo:hi], alpha, n.direction[lo:hi])
		floats.AddScaled(r, -alpha, q)
		return [2]float64{floats.Dot(r, floats.MulTo(q, r, n.pivot[lo:hi])), floats.Dot(r, r)}
	}) {
		rho, squares = rho+part[0], squares+part[1]
	}
	return rho, squares
}

// takeStep moves along the step, halved until it gains, and returns the share of
// it that it took.
func (n *newton) takeStep() float64 {
	from, value, squares := n.residual, n.value, n.squares
	copy(from, n.x)
	for halvings := range mostHalvings {
		length := math.Ldexp(1, -halvings)
		for j := range n.x {
			n.x[j] = from[j] * math.Exp(length*n.step[j])
		}
		n.evaluate()
		// Near the solution the gain in value drowns in rounding, but the errors still tell.
		if n.finite() && (n.value < value || n.squares < squares/2) {
			return length
		}
	}
	copy(n.x, from)
	n.evaluate()
	return 0
}
