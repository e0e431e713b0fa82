package search

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/heap"
)

// maxScanPerMerge bounds the edges scanned for each merge into a node, so that a
// node which absorbs its neighbours one by one does not take quadratic time.
const maxScanPerMerge = 256

// Linkage scores the merge of the nodes a and b of stats, between which the edges
// have the given weight. −∞ forbids the merge.
type Linkage func(stats *graph.ClusterStats, a, b int32, weight float64) float64

// dendrogramBuilder keeps each unmerged node in a queue, keyed by its best merge.
type dendrogramBuilder struct {
	graph.Dendrogram
	linkage Linkage
	parents []int32
	leaves  *graph.Graph
	// edges may name nodes that have since been merged, and name them repeatedly. Those of a leaf
	// are nil until getEdges copies them, so that few exist twice.
	edges [][]weightedEdge
	// unscannedMerges counts the merges into a node since its edges were last scanned.
	unscannedMerges []int
	positions       []int32 // scratch for compactEdges, from 1
	queue           *heap.Min
}

type weightedEdge struct {
	node   int32
	weight float64
}

// BuildDendrogram merges adjacent vertices of g greedily, by the highest linkage.
func BuildDendrogram(g *graph.Graph, linkage Linkage) *graph.Dendrogram {
	n := g.Vertices()
	b := &dendrogramBuilder{Dendrogram: graph.Dendrogram{LeafCount: n, Stats: g.ComputeClusterStats(graph.Singletons(n))}, linkage: linkage, leaves: g,
		parents: graph.Singletons(2 * n).Labels, edges: make([][]weightedEdge, 2*n), unscannedMerges: make([]int, 2*n),
		positions: make([]int32, 2*n), queue: heap.New(2 * n)}
	b.Stats.NetOutDegree = nil
	scores := make([]float64, n)
	g.Adjacency().Runs().For(func(_, _, lo, hi int) {
		var edges []weightedEdge
		for v := int32(lo); v < int32(hi); v++ {
			edges = b.appendLeafEdges(edges[:0], v)
			_, scores[v] = b.findBestEdge(v, edges)
		}
	})
	for v, score := range scores {
		b.enqueue(int32(v), score)
	}
	for b.queue.Len() > 0 {
		b.drainQueue()
		for node, count := range b.unscannedMerges {
			if count > 0 && b.parents[node] == int32(node) {
				b.queue.Set(int32(node), math.Inf(-1))
			}
		}
	}
	return &b.Dendrogram
}

func (b *dendrogramBuilder) appendLeafEdges(edges []weightedEdge, leaf int32) []weightedEdge {
	neighbors, weights := b.leaves.GetEdges(int(leaf))
	edges = slices.Grow(edges, len(neighbors))
	for index, u := range neighbors {
		edges = append(edges, weightedEdge{u, weights.At(index)})
	}
	return edges
}

func (b *dendrogramBuilder) getEdges(node int32) []weightedEdge {
	if b.edges[node] == nil && int(node) < b.LeafCount {
		b.edges[node] = b.appendLeafEdges(nil, node)
	}
	return b.edges[node]
}

func (b *dendrogramBuilder) enqueue(node int32, score float64) {
	if score > math.Inf(-1) {
		b.queue.Set(node, -score)
	}
}

// drainQueue merges until no queued node has a merge left. Keys may be outdated,
// so each is recomputed before its merge.
func (b *dendrogramBuilder) drainQueue() {
	for b.queue.Len() > 0 {
		node, key := b.queue.Pop()
		if b.parents[node] != node {
			continue
		}
		b.compactEdges(node)
		if best, score := b.findBestEdge(node, b.edges[node]); score >= -key {
			b.mergeNodes(node, best)
		} else {
			b.enqueue(node, score)
		}
	}
}

// AppendMerge joins the nodes a and b of d, between which the edges have the given weight, and returns the new node.
func AppendMerge(d *graph.Dendrogram, a, b int32, weight float64) int32 {
	d.Merges = append(d.Merges, graph.Merge{Children: [2]int32{a, b}, Weight: weight})
	stats := &d.Stats
	stats.Size = append(stats.Size, stats.Size[a]+stats.Size[b])
	stats.Volume = append(stats.Volume, stats.Volume[a]+stats.Volume[b])
	stats.InternalWeight = append(stats.InternalWeight, stats.InternalWeight[a]+stats.InternalWeight[b]+weight)
	return int32(len(stats.Size) - 1)
}

func (b *dendrogramBuilder) mergeNodes(node int32, edge weightedEdge) {
	small, large := node, edge.node
	if len(b.getEdges(small)) > len(b.getEdges(large)) {
		small, large = large, small
	}
	union := AppendMerge(&b.Dendrogram, small, large, edge.weight)
	b.parents[small], b.parents[large] = union, union
	b.edges[union] = append(b.edges[large], b.edges[small]...)
	b.edges[small], b.edges[large] = nil, nil
	b.unscannedMerges[union] = b.unscannedMerges[small] + b.unscannedMerges[large] + 1
	if min(len(b.edges[union]), b.LeafCount-len(b.Merges)) <= maxScanPerMerge*b.unscannedMerges[union] {
		b.queue.Set(union, math.Inf(-1))
	}
}

// compactEdges leaves node with one edge to each neighbouring unmerged node.
func (b *dendrogramBuilder) compactEdges(node int32) {
	edges := b.getEdges(node)[:0]
	for _, edge := range b.edges[node] {
		for b.parents[edge.node] != edge.node {
			b.parents[edge.node] = b.parents[b.parents[edge.node]]
			edge.node = b.parents[edge.node]
		}
		if position := b.positions[edge.node]; position > 0 {
			edges[position-1].weight += edge.weight
		} else if edge.node != node {
			edges = append(edges, edge)
			b.positions[edge.node] = int32(len(edges))
		}
	}
	for _, edge := range edges {
		b.positions[edge.node] = 0
	}
	b.edges[node], b.unscannedMerges[node] = edges, 0
}

func (b *dendrogramBuilder) findBestEdge(node int32, edges []weightedEdge) (best weightedEdge, maxScore float64) {
	maxScore = math.Inf(-1)
	for _, edge := range edges {
		if score := b.linkage(&b.Stats, node, edge.node, edge.weight); score > maxScore {
			best, maxScore = edge, score
		}
	}
	return best, maxScore
}
