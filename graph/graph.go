// Package graph has undirected weighted graphs, partitions of their vertices,
// and what joins the two: contraction, components and modularity.
package graph

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// Graph is an immutable undirected graph with positive weights on vertices
// numbered from 0. Its weight matrix is W = Adjacency + diag(Self), and its
// degrees are the row sums of W. Never write to a slice that it returns.
//
// Given invalid arguments, a method without an error result returns nil, NaN, a
// partition with K = -1, or an empty graph whose Validate gives the cause.
type Graph struct {
	adjacency     *sparse.Matrix
	rows          indirect.Rows // of adjacency, so that GetEdges is inlined
	self          []float64
	degrees       []float64
	volume        float64
	hasLoops      bool
	arcs          *sparse.Matrix // see Arcs
	netOutDegrees []float64      // see GetNetOutDegrees
	// sizes counts the vertices that each one was contracted from; nil means ones.
	sizes []int
	// lacksWeakEdges marks a result of ContractStrong, whose degrees may exceed its row sums.
	lacksWeakEdges bool
	// normalized marks a result of Normalized.
	normalized bool
	err        error // see Validate
}

// New returns the graph with the weight matrix adjacency + diag(self), and takes
// over both without a copy. A nil self means no loops. Unless adjacency is
// symmetric with an empty diagonal, and all weights are finite and not negative,
// Validate of the result returns an error.
func New(adjacency *sparse.Matrix, self []float64) *Graph {
	if err := checkAdjacency(adjacency, self); err != nil {
		return newInvalidGraph(err)
	}
	return assemble(adjacency, self)
}

// assemble is New for a matrix that is valid by construction.
func assemble(adjacency *sparse.Matrix, self []float64) *Graph {
	degrees, hasLoops := adjacency.RowSums(), slices.ContainsFunc(self, func(weight float64) bool { return weight != 0 })
	if !hasLoops {
		self = memory.MakeZeros(len(degrees))
	}
	// A plain loop: gonum's sum rounds differently with the slice's alignment.
	volume := parallel.Sum(len(degrees), labelGrain, func(lo, hi int) (volume float64) {
		if hasLoops {
			floats.Add(degrees[lo:hi], self[lo:hi])
		}
		for _, degree := range degrees[lo:hi] {
			volume += degree
		}
		return volume
	})
	return &Graph{adjacency: adjacency, rows: adjacency.GetRows(), self: self, degrees: degrees, volume: volume, hasLoops: hasLoops}
}

// Vertices returns the number of vertices.
func (g *Graph) Vertices() int { return len(g.degrees) }

// Edges returns the number of edges between two different vertices.
func (g *Graph) Edges() int {
	if g.adjacency == nil {
		return 0
	}
	return g.adjacency.Nonzeros() / 2
}

// Neighbors returns the other ends of v's edges and their weights, without loops.
func (g *Graph) Neighbors(v int) (neighbors []int32, weights []float64) {
	if g.adjacency == nil {
		return nil, nil
	}
	return g.adjacency.Row(v)
}

// GetEdges is Neighbors with the weights in their stored precision; see Normalized.
func (g *Graph) GetEdges(v int) (neighbors []int32, weights indirect.Values) {
	if uint(v) >= uint(len(g.degrees)) {
		return
	}
	lo, hi := g.rows.Offsets[v], g.rows.Offsets[v+1]
	return g.rows.Columns[lo:hi], g.rows.Values.Slice(lo, hi)
}

// IsWeighted reports whether the edges between different vertices have stored weights.
func (g *Graph) IsWeighted() bool {
	return g.rows.Values.Len() > 0
}

// Adjacency returns the weight matrix without its diagonal.
func (g *Graph) Adjacency() *sparse.Matrix { return g.adjacency }

// Self returns the diagonal of the weight matrix: twice the weight of each
// vertex's loop, since a loop counts twice in the degree.
func (g *Graph) Self() []float64 { return g.self }

// HasLoops reports whether any entry of Self is positive.
func (g *Graph) HasLoops() bool { return g.hasLoops }

// Degrees returns the weighted degrees.
func (g *Graph) Degrees() []float64 { return g.degrees }

// Volume returns the sum of the degrees: twice the total weight.
func (g *Graph) Volume() float64 { return g.volume }

// Contract returns the graph with one vertex for each cluster of p. Edges
// inside a cluster become its loop, so all [ClusterStats] are kept.
func (g *Graph) Contract(p Partition) *Graph { return g.ContractStrong(p, nil) }

// ContractStrong is Contract without the edges that weigh less than the thresholds of both their
// clusters. Those still count in the degrees, also after further contractions. Nil thresholds keep all.
func (g *Graph) ContractStrong(p Partition, thresholds []float64) *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	var loops []float64
	if g.hasLoops {
		loops = g.self
	}
	adjacency, self := g.adjacency.ContractStrong(loops, p.Labels, p.K, thresholds)
	if err := adjacency.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	coarse := assemble(adjacency, self)
	if thresholds != nil || g.lacksWeakEdges {
		coarse.degrees, coarse.volume, coarse.lacksWeakEdges = p.SumByCluster(g.degrees), g.volume, true
	}
	coarse.sizes = g.sumSizes(p)
	if g.netOutDegrees != nil {
		coarse.netOutDegrees = p.SumByCluster(g.netOutDegrees)
	}
	return coarse
}

// Subgraph returns the graph on the listed vertices, numbered in that order.
func (g *Graph) Subgraph(vertices []int32) *Graph {
	return g.selectVertices(vertices, (*sparse.Matrix).Select)
}

// Extract is Subgraph for a graph that is no longer needed. It returns the memory of g's edges
// to the system as it goes, so neither g nor a graph that shares them may be used afterwards.
func (g *Graph) Extract(vertices []int32) *Graph {
	return g.selectVertices(vertices, (*sparse.Matrix).Extract)
}

// selectFunc is a matrix's Select or Extract.
type selectFunc func(m *sparse.Matrix, rows, cols []int32) *sparse.Matrix

func (g *Graph) selectVertices(vertices []int32, selectEntries selectFunc) *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	adjacency := selectEntries(g.adjacency, vertices, vertices)
	if err := adjacency.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	var self []float64
	if g.HasLoops() {
		self = memory.Reserve[float64](len(vertices))
		for index, v := range vertices {
			self[index] = g.self[v]
		}
	}
	sub := assemble(adjacency, self).withDirectionsOf(g, vertices, selectEntries)
	if g.sizes != nil {
		sub.sizes = make([]int, len(vertices))
		for index, v := range vertices {
			sub.sizes[index] = g.sizes[v]
		}
	}
	sub.normalized = g.normalized && (sub.Edges() == g.Edges() || sub.Edges() > 0 && !g.IsWeighted())
	return sub
}

// NewClusterSelector returns a function that gives the undirected subgraph of one of
// p's clusters, without loops, in time proportional to its edges.
func (g *Graph) NewClusterSelector(p Partition) (selectCluster func(cluster int) *Graph) {
	selectBlock := g.adjacency.NewBlockSelector(p.Labels, p.K)
	return func(cluster int) *Graph {
		adjacency := selectBlock(cluster)
		if err := cmp.Or(g.Validate(), adjacency.Validate()); err != nil {
			return newInvalidGraph(err)
		}
		return assemble(adjacency, nil)
	}
}

// Unweighted returns the undirected graph with g's edges at weight 1, without loops.
func (g *Graph) Unweighted() *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	return assemble(g.adjacency.WithValues(nil), nil)
}

// CapWeights returns the undirected graph with g's edges, without loops. Stored weights become
// float32 and at most limit > 0; those of a normalized g are shared, and capped as they are read.
func (g *Graph) CapWeights(limit float64) *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	if !(limit > 0) {
		return newInvalidGraph(fmt.Errorf("graph: CapWeights needs limit > 0, got %v", limit))
	}
	return assemble(g.adjacency.WithStoredValues(g.rows.Values.WithLimit(float32(limit))), nil)
}
