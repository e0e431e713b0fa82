package matching

import (
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxAggregate keeps an aggregate small enough to lie inside one cluster.
	maxAggregate = 8
	// slowCoarsening is the share of vertices left above which the cap is lifted,
	// so that hubs do not stall the hierarchy.
	slowCoarsening = 0.7
	// minEnergy keeps the score of two zero rows a number.
	minEnergy = 1e-30
)

// Aggregate groups neighbours on which the smooth vectors x agree. An edge has
// the compatible weight wᵢⱼ⟨xᵢ,xⱼ⟩/(aᵢ|xᵢ|² + aⱼ|xⱼ|²), where aᵢ is the degree
// without the loop. A vertex pairs with a free neighbour, or joins the aggregate
// of a much better one. A positive resolution admits only steps that raise the
// modularity at that resolution. Invalid arguments give K = -1.
func Aggregate(g *graph.Graph, x *sparse.Block, resolution float64) graph.Partition {
	if g.Validate() != nil || x.Validate(g.Vertices()) != nil || math.IsNaN(resolution) {
		return graph.Partition{K: -1}
	}
	chance := resolution / g.Volume()
	choices := bestPartners(g, x, chance)
	aggregates := gather(g, choices, chance, maxAggregate)
	if float64(aggregates.K) > slowCoarsening*float64(g.Vertices()) {
		return gather(g, choices, chance, sparse.MaxDim)
	}
	return aggregates
}

// partner is a neighbour and the weight of the edge to it, which is 0 for none.
type partner struct {
	vertex int32
	weight float32
}

// choice holds a vertex's two best partners.
type choice struct {
	best, second partner
	close        bool // the second scores at least half of what the best does
}

func bestPartners(g *graph.Graph, x *sparse.Block, chance float64) []choice {
	n := g.Vertices()
	scores := kernel.Partners{Terms: memory.Reserve[float32](2 * n), X: x.Data, Stride: x.Stride, Chance: float32(chance)}
	rows := g.Adjacency().GetRows()
	scores.Offsets, scores.Columns, scores.Weights = rows.Offsets, rows.Columns, indirect.ToSlice[float32](rows.Values)
	degrees, self := g.Degrees(), g.Self()
	parallel.For(n, sparse.BlockGrain, func(_, lo, hi int) {
		var norms [sparse.BlockGrain]float32
		kernel.SquaredNorms(norms[:hi-lo], x.Span(lo, hi), x.Stride, kernel.Lanes)
		for v := lo; v < hi; v++ {
			scores.Terms[2*v] = float32(degrees[v]-self[v])*norms[v-lo] + minEnergy
			scores.Terms[2*v+1] = float32(degrees[v])
		}
	})
	choices := memory.Make[choice](n)
	var buffers parallel.Local[[]uint64]
	g.Adjacency().Runs().For(func(worker, _, lo, hi int) {
		keys := parallel.GetBuffer(&buffers, worker, 2*(hi-lo))
		scores.Rows(lo, hi, keys)
		for v := lo; v < hi; v++ {
			neighbors, weights := g.GetEdges(v)
			c := &choices[v]
			best, at := kernel.SplitKey(keys[2*(v-lo)])
			if best > 0 {
				c.best = partner{neighbors[at], float32(weights.At(at))}
			}
			if second, at := kernel.SplitKey(keys[2*(v-lo)+1]); second > 0 {
				c.second, c.close = partner{neighbors[at], float32(weights.At(at))}, 2*second >= best
			}
		}
	})
	return choices
}

// gather takes the vertices in order and grants each free one what it can of
// its choice. It reads no edges, so it is cheap enough to run on one thread.
func gather(g *graph.Graph, choices []choice, chance float64, maxSize int32) graph.Partition {
	type aggregate struct {
		size   int32
		volume float32
	}
	degrees := g.Degrees()
	labels := memory.Make[int32](len(choices)) // counts from 1, so that 0 means free
	aggregates := memory.Make[aggregate](len(choices)/2 + 1)
	count := int32(0)
	take := func(v int, p partner) bool {
		if p.weight == 0 {
			return false
		}
		label := labels[p.vertex]
		if label == 0 {
			count++
			labels[v], labels[p.vertex] = count, count
			aggregates[count] = aggregate{2, float32(degrees[v] + degrees[p.vertex])}
			return true
		}
		a := &aggregates[label]
		// Leaves and links of chains have nowhere else to go.
		full := a.size >= maxSize && g.Adjacency().RowLength(v) > 2
		if full || float64(p.weight) <= chance*degrees[v]*float64(a.volume) {
			return false
		}
		labels[v] = label
		*a = aggregate{a.size + 1, a.volume + float32(degrees[v])}
		return true
	}
	for v, c := range choices {
		if labels[v] != 0 {
			continue
		}
		if c.close && labels[c.best.vertex] != 0 && labels[c.second.vertex] == 0 {
			c.best = c.second
		}
		if !take(v, c.best) {
			take(v, c.second)
		}
	}
	for v, label := range labels {
		if label == 0 {
			count++
			label = count
		}
		labels[v] = label - 1
	}
	return graph.Partition{Labels: labels, K: int(count)}
}
