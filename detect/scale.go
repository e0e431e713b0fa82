package detect

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blocks"
	"github.com/smoothcut/smoothcut/sparse"
	"github.com/smoothcut/smoothcut/sparse/balance"
)

// addedDiagonal, in mean edge weights, gives every graph total support. With the
// 1e-8 of Duff et al. the scaling of a graph with hubs does not converge.
const addedDiagonal = 1

// scaler returns the graph to embed and, if there is something to say, a note.
type scaler func(ctx context.Context, g *graph.Graph) (scaled *graph.Graph, note string, err error)

var scalers = map[Scaling]scaler{
	Unscaled:   func(_ context.Context, g *graph.Graph) (*graph.Graph, string, error) { return g, "", nil },
	Stochastic: scaleStochastic,
}

// Apply returns the graph to embed for g under the scaling, with any notes on how
// that went. For a directed g it has the flow evened out, as in [Cluster].
func (s Scaling) Apply(ctx context.Context, g *graph.Graph) (scaled *graph.Graph, notes []string, err error) {
	if err := g.Validate(); err != nil {
		return nil, nil, err
	}
	if scalers[s] == nil {
		return nil, nil, fmt.Errorf("unknown scaling %v", s)
	}
	if s == Unscaled && g.Arcs() == nil || g.Edges() == 0 {
		return g, nil, nil
	}
	scaled, note, err := scalers[s](ctx, g.Rescaled())
	if err != nil {
		return nil, nil, err
	}
	if note != "" {
		notes = []string{note}
	}
	return scaled.BalanceFlow(), notes, ctx.Err()
}

// scaleStochastic is the scaling Stochastic, of a normalized graph.
func scaleStochastic(ctx context.Context, g *graph.Graph) (*graph.Graph, string, error) {
	if g.Arcs() != nil {
		return scaleArcs(ctx, g.Arcs())
	}
	self := slices.Clone(g.Self())
	for v := range self {
		self[v] += addedDiagonal
	}
	adjacency := g.Adjacency().ToFloat64()
	s, err := balance.Symmetric(ctx, adjacency, self, balance.Options{})
	if err != nil {
		return nil, "", err
	}
	for v, factor := range s.Row {
		self[v] *= factor * factor
	}
	scaled, err := s.Apply(adjacency)
	if err != nil {
		return nil, "", err
	}
	return graph.New(scaled, self), strings.Join(blocks.DescribeNonConvergence(s), ""), nil
}

// scaleArcs returns the graph of P + Pᵀ, where P is doubly stochastic on each
// strong component. No scaling keeps an arc between components, yet those alone
// place the vertices outside the main one: they are divided by √(out·in).
func scaleArcs(ctx context.Context, arcs *sparse.Matrix) (*graph.Graph, string, error) {
	strong := graph.StrongComponents(arcs)
	n, sizes := len(strong.Labels), strong.Sizes()
	inside, loops := sparse.Triplets{}, sparse.Triplets{}
	for v, c := range strong.Labels {
		loops.Add(v, v, addedDiagonal)
		heads, weights := arcs.GetRow(v)
		for at, u := range heads {
			if strong.Labels[u] == c {
				inside.Add(v, int(u), weights.At(at))
			}
		}
	}
	supported, err := sparse.FromTriplets(n, n, inside, loops)
	if err != nil {
		return nil, "", err
	}
	s, err := balance.Matrix(ctx, supported, balance.Options{})
	if err != nil {
		return nil, "", err
	}
	out, in := arcs.RowSums(), arcs.ColumnSums()
	p, err := graph.FromArcs(arcs.Map(func(v, u int, weight float64) float64 {
		if c := strong.Labels[v]; strong.Labels[u] == c && sizes[c] > 1 {
			return s.Row[v] * weight * s.Col[u]
		}
		return weight / math.Sqrt(out[v]*in[u])
	}))
	if err != nil {
		return nil, "", err
	}
	self := slices.Clone(p.Self())
	for v, c := range strong.Labels {
		if sizes[c] > 1 {
			self[v] += 2 * addedDiagonal * s.Row[v] * s.Col[v]
		}
	}
	notes := blocks.DescribeNonConvergence(s)
	if strong.K > 1 {
		notes = append(notes, fmt.Sprintf("each of the %d strong components was scaled by itself; the largest has %d of %d vertices",
			strong.K, slices.Max(sizes), n))
	}
	return graph.New(p.Adjacency(), self), strings.Join(notes, "; "), nil
}
