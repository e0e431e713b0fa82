package graph

import (
	"sync/atomic"

	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// Components returns the connected components, numbered by their first vertex.
func (g *Graph) Components() Partition {
	if g.Validate() != nil {
		return newInvalidPartition()
	}
	found := g.adjacency.BreadthFirst()
	return Partition{found.Labels(), found.Count()}
}

// SplitDisconnectedClusters returns the connected components of p's clusters, numbered by their first
// vertex.
func (g *Graph) SplitDisconnectedClusters(p Partition) Partition {
	if g.Validate() != nil || len(p.Labels) != g.Vertices() {
		return newInvalidPartition()
	}
	sets := forest(Singletons(g.Vertices()).Labels)
	offsets, columns := g.rows.Offsets, g.rows.Columns
	var buffers parallel.Local[[]edge]
	g.adjacency.Runs().For(func(worker, _, lo, hi int) {
		// The edges are sifted in loops without a branch, so that their cache misses overlap.
		edges, count := parallel.GetBuffer(&buffers, worker, offsets[hi]-offsets[lo]), 0
		for v := lo; v < hi; v++ {
			for _, u := range columns[offsets[v]:offsets[v+1]] {
				edges[count] = edge{int32(v), u}
				count += branchless.One(int(u) < v)
			}
		}
		edges, count = edges[:count], 0
		for _, e := range edges {
			edges[count] = e
			count += branchless.One(p.Labels[e.earlier] == p.Labels[e.later])
		}
		sets.joinAll(edges[:count])
	})
	return sets.partition()
}

// DisconnectedClusters counts the clusters of p that fall into several components.
// It returns -1 for invalid arguments.
func (g *Graph) DisconnectedClusters(p Partition) int {
	if !g.isPartitionedBy(p) {
		return -1
	}
	components := g.SplitDisconnectedClusters(p)
	componentCounts := make([]int, p.K)
	next, count := int32(0), 0
	for v, component := range components.Labels {
		if component == next {
			next++
			if componentCounts[p.Labels[v]]++; componentCounts[p.Labels[v]] == 2 {
				count++
			}
		}
	}
	return count
}

// forest is a lock-free union-find. A parent is never larger than its child,
// so each root is its set's first vertex whatever order the threads ran in.
type forest []int32

func (f forest) root(v int32) int32 {
	parent := atomic.LoadInt32(&f[v])
	for {
		grandparent := atomic.LoadInt32(&f[parent])
		if grandparent == parent {
			return parent
		}
		atomic.StoreInt32(&f[v], grandparent)
		v, parent = parent, grandparent
	}
}

// join returns the root of the union.
func (f forest) join(u, v int32) int32 {
	for {
		u, v = f.root(u), f.root(v)
		if u == v || atomic.CompareAndSwapInt32(&f[max(u, v)], max(u, v), min(u, v)) {
			return min(u, v)
		}
	}
}

type edge struct{ later, earlier int32 }

// joinAll joins the ends of edges that are sorted by their later end. It uses them up.
func (f forest) joinAll(edges []edge) {
	for at, e := range edges {
		edges[at].earlier = atomic.LoadInt32(&f[e.earlier])
	}
	var last edge
	for _, e := range edges {
		if e != last { // most neighbours of a vertex have one parent
			last = edge{e.later, f.join(e.later, e.earlier)}
		}
	}
}

// partition turns the forest into labels, in place.
func (f forest) partition() Partition {
	k := 0
	for v, parent := range f {
		if int(parent) == v {
			f[v] = int32(k)
			k++
		} else {
			f[v] = f[parent]
		}
	}
	return Partition{f, k}
}
