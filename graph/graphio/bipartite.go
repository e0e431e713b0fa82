package graphio

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// splitSides makes an edge list rectangular: its sources are the rows, and its targets the columns.
func (c *content) splitSides() {
	ids := c.rowIDs
	for side, sideIDs := range []*IDs{&c.rowIDs, &c.colIDs} {
		getEnds := func(part sparse.Triplets) []int32 { return [2][]int32{part.Rows, part.Cols}[side] }
		indices := make([]int32, ids.count)
		for _, part := range c.parts {
			for _, v := range getEnds(part) {
				indices[v] = 1
			}
		}
		*sideIDs = IDs{}
		var name []byte
		for v, isUsed := range indices {
			if indices[v] = int32(sideIDs.count); isUsed != 0 {
				name = ids.Append(name[:0], v)
				sideIDs.add(name)
			}
		}
		for _, part := range c.parts {
			ends := getEnds(part)
			for index, v := range ends {
				ends[index] = indices[v]
			}
		}
	}
	c.direction, c.hasSeparateSides = directed, true
}

// joinSides makes a vertex of each row and each column. Their ids get the prefixes
// L and R if forcePrefixes is set or any collide, and otherwise have those as aliases.
func (c *content) joinSides(forcePrefixes bool) (isPrefixed bool) {
	var plain, prefixed IDs
	var name []byte
	for side, ids := range []IDs{c.rowIDs, c.colIDs} {
		for v := range ids.count {
			name = ids.Append(append(name[:0], "LR"[side]), v)
			prefixed.add(name)
			plain.add(name[1:])
		}
	}
	for _, part := range c.parts {
		shift(part.Cols, c.rowIDs.count)
	}
	c.sides, plain.aliases = append(make([]byte, c.rowIDs.count), slices.Repeat([]byte{1}, c.colIDs.count)...), &prefixed
	if isPrefixed = forcePrefixes || plain.repeated() != nil; isPrefixed {
		plain = prefixed
	}
	c.rowIDs, c.colIDs, c.direction, c.hasSeparateSides = plain, plain, undirected, false
	return isPrefixed
}

// applyBipartite joins the sides of an edge list or of a general matrix. Other
// formats declare their vertices, whose sides follow from the edges.
func (c *content) applyBipartite(in *input) {
	if c.hasSeparateSides || c.direction == directed && in.Format.holdsMatrix() {
		if c.joinSides(false) {
			in.note("the two sides have ids in common, so the ids start with L and R")
		}
	}
}

// hasSides reports whether g has directions without arcs, as withTwoModeNullModel gives it.
func hasSides(g *graph.Graph) bool { return g.Arcs() == nil && g.GetNetOutDegrees() != nil }

// withTwoModeNullModel directs every edge from the left side to the right. The
// directed modularity is then Barber's: Σ_c [w_c/m − γ·left_c·right_c/m²].
func (c *content) withTwoModeNullModel(g *graph.Graph) (*graph.Graph, error) {
	signs := make([]float64, g.Vertices()) // 1 on the left, -1 on the right
	for v, side := range c.sides {
		signs[v] = 1 - 2*float64(side)
	}
	for root := range signs {
		if signs[root] != 0 {
			continue
		}
		signs[root] = 1
		for queue := []int32{int32(root)}; len(queue) > 0; queue = queue[1:] {
			u := int(queue[0])
			neighbors, _ := g.Neighbors(u)
			if g.Self()[u] != 0 || slices.ContainsFunc(neighbors, func(v int32) bool { return signs[v] == signs[u] }) {
				return nil, fmt.Errorf("the graph is not bipartite: a cycle of odd length passes through vertex %s", textio.Quote(c.rowIDs.Name(u)))
			}
			for _, v := range neighbors {
				if signs[v] == 0 {
					signs[v], queue = -signs[u], append(queue, v)
				}
			}
		}
	}
	floats.Mul(signs, g.Degrees())
	return g.WithNetOutDegrees(signs), nil
}
