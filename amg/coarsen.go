package amg

import (
	"context"
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// cancelled is the share of its mass under which a diagonal entry is rounding
	// noise: the row stands for a whole component of a singular matrix.
	cancelled = 1e-13
	// negative is the share of its mass by which a diagonal entry must be negative
	// to prove the matrix indefinite, even if its file rounded the entries.
	negative = 1e-5
	// smoothFloor keeps the entries of a smooth vector, relative to its largest,
	// far enough from zero that their squares and reciprocals are numbers.
	smoothFloor = 1e-50
	// stalledPairs is the share of unmatched rows at which pairs alone stall, as
	// they do around hubs.
	stalledPairs = 0.5
	// strongShare is the share of a row's strongest coupling that ties it to an
	// aggregate. A weaker link inside one leaves an error that no level can reduce.
	strongShare = 0.4
)

// symmetric is the matrix sign·entries + diag(extra), a form that holds a user's
// matrix and a graph's Laplacian without a copy.
type symmetric struct {
	entries *sparse.Matrix
	sign    float64
	extra   []float64 // nil means zeros
	// diagonal is the whole diagonal, and mass the sum of the finest level's
	// diagonal entries that each row stands for.
	diagonal, mass []float64
}

func (a symmetric) size() int { return len(a.diagonal) }

// scale returns the factor that makes row i's diagonal entry 1, or 0 where that
// entry is zero.
func (a symmetric) scale(i int) float64 {
	if a.diagonal[i] <= cancelled*a.mass[i] {
		return 0
	}
	return 1 / math.Sqrt(a.diagonal[i])
}

// indefiniteRow returns a row whose diagonal entry proves a indefinite, or −1.
func (a symmetric) indefiniteRow() int {
	for i, d := range a.diagonal {
		if d < -negative*a.mass[i] {
			return i
		}
	}
	return -1
}

// alongside returns diag(w)·A·diag(w), whose smooth vector is constant if that of
// A is w. Its prolongations then need no weights of their own.
func (a symmetric) alongside(w []float64) symmetric {
	scaled := func(diagonal []float64) []float64 {
		if diagonal == nil {
			return nil
		}
		out := memory.Make[float64](len(diagonal))
		for i, d := range diagonal {
			out[i] = w[i] * d * w[i]
		}
		return out
	}
	entries := a.entries.Map(func(i, j int, value float64) float64 { return w[i] * w[j] * value })
	diagonal := scaled(a.diagonal)
	return symmetric{entries, a.sign, scaled(a.extra), diagonal, diagonal}
}

// contract returns the Galerkin product with the aggregates' indicator vectors.
func (a symmetric) contract(p graph.Partition) symmetric {
	entries, diagonal := a.entries.Contract(nil, p.Labels, p.K)
	mass := memory.Make[float64](p.K)
	for c := range diagonal {
		diagonal[c] *= a.sign
	}
	for i, c := range p.Labels {
		mass[c] += a.mass[i]
		if a.extra != nil {
			diagonal[c] += a.extra[i]
		}
	}
	return symmetric{entries, a.sign, diagonal, diagonal, mass}
}

// coarsener aggregates rows by compatible weighted matching.
type coarsener struct {
	// published keeps to pairs as long as they shrink the matrix, and matches along
	// any edge. Otherwise only edges that are strong for one of their ends count,
	// and a row without a mate joins its best neighbour's pair.
	published bool
	weights   []float32
	// needed is the least coupling that counts as strong for each row.
	needed []float64
}

// coarsen matches twice, which makes aggregates of about four rows.
func (c *coarsener) coarsen(ctx context.Context, a symmetric) (graph.Partition, symmetric, error) {
	c.needed = memory.Make[float64](a.size())
	parallel.For(a.size(), a.entries.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			c.needed[i] = strongShare * a.strongestCoupling(i)
		}
	})
	pairs := c.aggregate(a)
	// The needs stay those of the level's own rows, on which its smoother works.
	needed := memory.Make[float64](pairs.K)
	for i, pair := range pairs.Labels {
		needed[pair] = max(needed[pair], c.needed[i])
	}
	c.needed = needed
	if err := ctx.Err(); err != nil {
		return graph.Partition{}, symmetric{}, err
	}
	half := a.contract(pairs)
	if err := ctx.Err(); err != nil {
		return graph.Partition{}, symmetric{}, err
	}
	quads := c.aggregate(half)
	return pairs.ComposeWith(quads), half.contract(quads), ctx.Err()
}

// strongestCoupling returns the largest −aᵢⱼ of row i, or 0.
func (a symmetric) strongestCoupling(i int) (strongest float64) {
	_, values := a.entries.Row(i) // A diagonal entry among them has the other sign.
	for _, value := range values {
		if coupling := -a.sign * value; coupling > strongest {
			strongest = coupling
		}
	}
	return strongest
}

// weigh returns the compatible weights 1 − 2aᵢⱼwᵢwⱼ/(aᵢᵢwᵢ² + aⱼⱼwⱼ²) for w = 1.
// Leaving out the 1 keeps their order, and drops the edges that weigh less.
func (c *coarsener) weigh(a symmetric) []float32 {
	offsets, _, _ := a.entries.Raw()
	c.weights = memory.Resize(c.weights, a.entries.Nonzeros())
	base, factor := 0.0, -2*a.sign
	if c.published {
		base = 1
	}
	parallel.For(a.size(), a.entries.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			columns, values := a.entries.Row(i)
			weights, own := c.weights[offsets[i]:offsets[i+1]], a.diagonal[i]
			for at, j := range columns {
				weights[at] = float32(base + factor*values[at]/(own+a.diagonal[j]))
				if coupling := -a.sign * values[at]; coupling < c.needed[i] && !c.published && coupling < c.needed[j] {
					weights[at] = 0
				}
			}
		}
	})
	return c.weights
}

// aggregate returns the pairs of one matching, with the other rows joined or alone.
func (c *coarsener) aggregate(a symmetric) graph.Partition {
	weights := c.weigh(a)
	mates := matching.Suitor(a.entries, weights)
	labels, count, unmatched := memory.Make[int32](len(mates)), int32(0), []int32(nil)
	for i, mate := range mates {
		switch {
		case mate < 0:
			unmatched = append(unmatched, int32(i))
		case int(mate) > i:
			labels[i], labels[mate] = count, count
			count++
		}
	}
	join := !c.published || float64(len(unmatched)) > stalledPairs*float64(len(mates))
	// The smoother solves uncoupled rows exactly, so one aggregate serves them all.
	uncoupled := int32(-1)
	for _, i := range unmatched {
		host, coupled := c.bestHost(a, mates, i)
		switch {
		case join && host >= 0:
			labels[i] = labels[host]
		case !coupled && uncoupled >= 0:
			labels[i] = uncoupled
		default:
			if !coupled {
				uncoupled = count
			}
			labels[i] = count
			count++
		}
	}
	return graph.Partition{Labels: labels, K: int(count)}
}

// bestHost returns the matched row with the heaviest edge that is strong for row
// i, or −1, and whether row i has any entry off the diagonal.
func (c *coarsener) bestHost(a symmetric, mates []int32, i int32) (host int32, coupled bool) {
	offsets, _, _ := a.entries.Raw()
	columns, values := a.entries.Row(int(i))
	host, best, weights := -1, float32(0), c.weights[offsets[i]:]
	for at, j := range columns {
		coupled = coupled || j != i
		if weights[at] > best && mates[j] >= 0 && (c.published || -a.sign*values[at] >= c.needed[i]) {
			host, best = j, weights[at]
		}
	}
	return host, coupled
}
