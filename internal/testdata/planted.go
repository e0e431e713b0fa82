package testdata

import (
	"math"
	"math/rand/v2"
	"sort"
)

// Planted is a simple graph with its true groups. Edges lists each edge once.
type Planted struct {
	Edges  [][2]int32
	Labels []int32
}

func (p *Planted) addEdge(seen map[[2]int32]bool, u, v int) {
	if edge := [2]int32{int32(min(u, v)), int32(max(u, v))}; u != v && !seen[edge] {
		seen[edge], p.Edges = true, append(p.Edges, edge)
	}
}

// GenerateBlockModel draws a degree-corrected block model. mixing is the fraction of the edges
// that ignore the groups, and pareto the shape of the degrees' tail, or 0 for even degrees.
func GenerateBlockModel(seed uint64, sizes []int, degree, mixing, pareto float64) Planted {
	const maxPropensity = 100
	rng, p := rand.New(rand.NewPCG(seed, 0)), Planted{}
	cumulative, bounds := []float64{0}, []float64{0}
	for c, size := range sizes {
		for range size {
			propensity := 1.0
			if pareto > 0 {
				propensity = min(math.Pow(1-rng.Float64(), -1/pareto), maxPropensity)
			}
			p.Labels, cumulative = append(p.Labels, int32(c)), append(cumulative, cumulative[len(p.Labels)]+propensity)
		}
		bounds = append(bounds, cumulative[len(p.Labels)])
	}
	drawVertex := func(first, end int32) int {
		return sort.SearchFloat64s(cumulative[1:], bounds[first]+(bounds[end]-bounds[first])*rng.Float64())
	}
	seen := map[[2]int32]bool{}
	for range int(float64(len(p.Labels)) * degree / 2) {
		u := drawVertex(0, int32(len(sizes)))
		first, end := p.Labels[u], p.Labels[u]+1
		if rng.Float64() < mixing {
			first, end = 0, int32(len(sizes))
		}
		p.addEdge(seen, u, drawVertex(first, end))
	}
	return p
}

// GenerateNestedBlocks draws groups of the given size within parents. degrees are those within
// a group, within a parent and at random.
func GenerateNestedBlocks(seed uint64, parentCount, childCount, size int, degrees [3]float64) Planted {
	rng, n, p, seen := rand.New(rand.NewPCG(seed, 0)), parentCount*childCount*size, Planted{}, map[[2]int32]bool{}
	for level, span := range []int{size, size * childCount, n} {
		for range int(float64(n) * degrees[level] / 2) {
			u := rng.IntN(n)
			p.addEdge(seen, u, u/span*span+rng.IntN(span))
		}
	}
	for v := range n {
		p.Labels = append(p.Labels, int32(v/size))
	}
	return p
}
