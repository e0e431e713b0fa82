package amg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/solve"
)

const (
	// testIterations is how often the composite is applied to a random error, as
	// published: by then its slowest part prevails.
	testIterations = 15
	// vanished is the energy, from 1, under which an error is gone, and what is
	// left of it rounding noise.
	vanished = 1e-290
)

// bootstrap is the loop of D'Ambra and Vassilevski: build a hierarchy on a smooth
// vector, see what error the composite of all hierarchies leaves, and make that
// the next smooth vector. It goes on as long as more says so. The first smooth
// vector is w, or constant if w is nil.
func (s *Solver) bootstrap(ctx context.Context, w []float64, published bool, seed uint64, more func(smooth []float64, rho float64) (bool, error)) error {
	probe := newProbe(s)
	for stage := 0; ; stage++ {
		if err := s.grow(ctx, w, published); err != nil {
			return err
		}
		smooth, rho, err := probe.slowestError(ctx, random.Stream(seed).Fork(stage))
		if err != nil {
			return err
		}
		s.Rho = append(s.Rho, rho)
		if goOn, err := more(smooth, rho); !goOn || err != nil {
			return err
		}
		w = floored(smooth)
	}
}

// floored returns w over its largest entry, with no entry too close to zero.
func floored(w []float64) []float64 {
	largest, out := floats.Norm(w, math.Inf(1)), memory.Make[float64](len(w))
	if largest == 0 {
		return nil
	}
	for i, v := range w {
		out[i] = math.Copysign(max(math.Abs(v)/largest, smoothFloor), v)
	}
	return out
}

// probe runs a solver on A x = 0, where x is its own error.
type probe struct {
	*Solver
	x, before, ax, zero []float64
	// blocks are the matrix's connected blocks by place, with one more for padding.
	blocks graph.Partition
	// null is the constant vector on each block where that is a null vector, of
	// length 1 there, and zero on the others; or nil if it is on none.
	null []float64
}

func newProbe(s *Solver) *probe {
	p := &probe{Solver: s}
	for _, v := range []*[]float64{&p.x, &p.before, &p.ax, &p.zero} {
		*v = memory.Make[float64](s.fine.Size())
	}
	components := s.a.entries.BreadthFirst()
	blocks := graph.Partition{Labels: components.Labels(), K: components.Count()}
	p.blocks = graph.Partition{Labels: slices.Repeat([]int32{int32(blocks.K)}, s.fine.Size()), K: blocks.K + 1}
	sums, lengths, singular := s.a.entries.RowSums(), blocks.SumByCluster(s.a.diagonal), slices.Repeat([]bool{true}, blocks.K)
	for i, block := range blocks.Labels {
		p.blocks.Labels[s.fine.Place[i]] = block
		sum := s.a.sign * sums[i]
		if s.a.extra != nil {
			sum += s.a.extra[i]
		}
		singular[block] = singular[block] && math.Abs(sum) <= cancelled*s.a.diagonal[i] && lengths[block] > 0
	}
	if slices.Contains(singular, true) {
		p.null = memory.Make[float64](s.fine.Size())
		for i, block := range blocks.Labels {
			if singular[block] {
				p.null[s.fine.Place[i]] = math.Sqrt(s.a.diagonal[i] / lengths[block])
			}
		}
	}
	return p
}

// products returns the inner product of x and y on each block.
func (p *probe) products(x, y []float64) []float64 {
	sums := make([]float64, p.blocks.K)
	if p.blocks.K == 2 {
		sums[0] = panel.Dot(x, y)
		return sums
	}
	for place, block := range p.blocks.Labels {
		sums[block] += x[place] * y[place]
	}
	return sums
}

// slowestError returns the error that the composite reduces most slowly, of
// A-norm 1, and the factor by which it does so.
func (p *probe) slowestError(ctx context.Context, stream random.Stream) (smooth []float64, rho float64, err error) {
	p.fine.Each(func(i, place int) {
		if p.a.diagonal[i] > 0 {
			p.x[place] = stream.Signed(i)
		}
	})
	for iteration := 0; iteration <= testIterations; iteration++ {
		if iteration > 0 {
			panel.Copy(p.before, p.x)
			if p.improve(ctx, p.x, p.zero, false); ctx.Err() != nil {
				return nil, 0, ctx.Err()
			}
		}
		if rho, err = p.normalize(); err != nil {
			return nil, 0, err
		}
	}
	smooth = memory.Make[float64](p.a.size())
	p.fine.recoverSolution(smooth, p.x)
	floats.Scale(1/math.Sqrt(float64(p.blocks.K-1)), smooth)
	return smooth, rho, nil
}

// normalize scales x to A-norm 1 on each block, lest the blocks that converge
// fast underflow, and returns the largest norm before that. A block whose error
// has vanished keeps the one before.
func (p *probe) normalize() (largest float64, err error) {
	if p.null != nil {
		along := p.products(p.x, p.null)
		for place, block := range p.blocks.Labels {
			p.x[place] -= along[block] * p.null[place]
		}
	}
	p.fine.mul(p.ax, p.x)
	factors, lengths := p.products(p.x, p.ax), p.products(p.x, p.x)
	for block, energy := range factors {
		if energy < -negative*lengths[block] {
			return 0, fmt.Errorf("%w: xᵀAx is negative for a smooth vector", solve.ErrIndefinite)
		}
		if factors[block] = 0; energy > vanished {
			factors[block], largest = 1/math.Sqrt(energy), max(largest, math.Sqrt(energy))
		}
	}
	for place, block := range p.blocks.Labels {
		if p.x[place] *= factors[block]; factors[block] == 0 {
			p.x[place] = p.before[place]
		}
	}
	return largest, nil
}

// PublishedStage is the outcome of one stage of the published bootstrap.
type PublishedStage struct {
	// Vector is the new smooth vector, of norm 1 in the regularized Laplacian.
	Vector []float64
	// Rho is the convergence factor of the composite so far.
	Rho       float64
	Hierarchy *Hierarchy
}

// BootstrapPublished runs the bootstrap of Cutillo, D'Ambra and Vassilevski on
// the Laplacian of g, which has an edge: V-cycles, composed multiplicatively. It
// adds stages as long as more says so.
func BootstrapPublished(ctx context.Context, g *graph.Graph, seed uint64, more func(PublishedStage) (bool, error)) error {
	if err := g.Validate(); err != nil {
		return err
	}
	if g.Edges() == 0 || more == nil {
		return errors.New("amg: BootstrapPublished needs a graph with an edge, and a callback")
	}
	s := newSolver(regularized(g), VCycle, Multiplicative)
	return s.bootstrap(ctx, nil, true, seed, func(smooth []float64, rho float64) (bool, error) {
		return more(PublishedStage{smooth, rho, s.Hierarchies[len(s.Hierarchies)-1]})
	})
}

// regularized returns L + αqqᵀ for one edge of each component, where q is 1 at
// the edge's ends and α is its weight. That makes the Laplacian definite.
func regularized(g *graph.Graph) symmetric {
	a, components := laplacian(g), g.Components()
	partner := slices.Repeat([]int32{-1}, g.Vertices())
	seen := int32(0)
	for v, c := range components.Labels {
		if c < seen {
			continue
		}
		seen++
		if neighbors, weights := g.Neighbors(v); len(neighbors) > 0 {
			u := neighbors[0]
			partner[v], partner[u] = u, int32(v)
			a.diagonal[v] += weights[0]
			a.diagonal[u] += weights[0]
		}
	}
	a.entries = a.entries.Map(func(i, j int, weight float64) float64 {
		if int(partner[i]) == j {
			return 0
		}
		return weight
	})
	return a
}
