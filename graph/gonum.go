package graph

import (
	"cmp"
	"errors"
	"slices"

	gonum "gonum.org/v1/gonum/graph"

	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// FromGonum copies a gonum graph. Vertex v is nodes[v], in ascending order of
// their IDs. Edges weigh 1 unless g is a [gonum.Weighted], and a
// [gonum.Directed] gives a directed graph, as FromArcs does.
func FromGonum(g gonum.Graph) (copied *Graph, nodes []gonum.Node, err error) {
	if validate.IsNil(g) {
		return nil, nil, errors.New("the gonum graph is nil")
	}
	nodes = gonum.NodesOf(g.Nodes())
	slices.SortFunc(nodes, func(a, b gonum.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	vertex := make(map[int64]int, len(nodes))
	for v, node := range nodes {
		vertex[node.ID()] = v
	}
	weighted, isWeighted := g.(gonum.Weighted)
	_, isDirected := g.(gonum.Directed)
	var edges sparse.Triplets
	for u, node := range nodes {
		for others := g.From(node.ID()); others.Next(); {
			other := others.Node().ID()
			if v, weight := vertex[other], 1.0; isDirected || u <= v {
				if isWeighted {
					// Not Weight, which for a loop gives the graph's constant for a node and itself.
					weight = weighted.WeightedEdge(node.ID(), other).Weight()
				}
				edges.Add(u, v, weight)
			}
		}
	}
	if !isDirected {
		copied, err = FromEdges(len(nodes), edges)
		return copied, nodes, err
	}
	arcs, err := sparse.FromTriplets(len(nodes), len(nodes), edges)
	if err != nil {
		return nil, nil, err
	}
	copied, err = FromArcs(arcs)
	return copied, nodes, err
}

// Communities returns the nodes of each cluster, as gonum's community package
// takes them. Vertex v is nodes[v].
func (p Partition) Communities(nodes []gonum.Node) [][]gonum.Node {
	if len(nodes) != len(p.Labels) || !p.hasValidLabels() {
		return nil
	}
	communities := make([][]gonum.Node, p.K)
	for v, cluster := range p.Labels {
		communities[cluster] = append(communities[cluster], nodes[v])
	}
	return communities
}

// CopyTo adds g's vertices and edges to an empty gonum graph, and returns the
// node of each vertex. It leaves out loops, which gonum's simple graphs refuse.
// A dst that is a [gonum.Directed] gets the arcs, or else each edge both ways.
func (g *Graph) CopyTo(dst gonum.WeightedBuilder) []gonum.Node {
	if g.Validate() != nil || validate.IsNil(dst) {
		return nil
	}
	nodes := make([]gonum.Node, g.Vertices())
	for v := range nodes {
		nodes[v] = dst.NewNode()
		dst.AddNode(nodes[v])
	}
	_, isDirected := dst.(gonum.Directed)
	edges := g.adjacency
	if isDirected && g.arcs != nil {
		edges = g.arcs
	}
	for u, node := range nodes {
		others, weights := edges.Row(u)
		for at, v := range others {
			if int(v) > u || isDirected && int(v) < u {
				dst.SetWeightedEdge(dst.NewWeightedEdge(node, nodes[v], weights[at]))
			}
		}
	}
	return nodes
}
