package graph

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// labelGrain is the chunk of a parallel loop that does little for each vertex.
const labelGrain = 1 << 14

// Partition gives every vertex one of K labels, from 0, and uses them all. It
// stands for clusters, aggregates, components and blocks alike.
//
// Given invalid arguments, a function without an error result returns nil, NaN, or
// a partition with K = -1, which fails Validate.
type Partition struct {
	Labels []int32
	K      int
}

// NewPartition takes over labels that are not negative, and renumbers them from
// 0 in order of first appearance.
func NewPartition(labels []int32) Partition {
	if len(labels) == 0 {
		return Partition{}
	}
	limit := int(slices.Max(labels)) + 1
	if !validate.AreLabels(labels, limit) {
		return renumberSparseLabels(labels)
	}
	renamed := memory.Make[int32](limit) // counts from 1
	k := int32(0)
	for v, c := range labels {
		if renamed[c] == 0 {
			k++
			renamed[c] = k
		}
		labels[v] = renamed[c] - 1
	}
	return Partition{labels, int(k)}
}

// renumberSparseLabels is NewPartition for labels that are too large to index an array.
func renumberSparseLabels(labels []int32) Partition {
	if slices.Min(labels) < 0 {
		return newInvalidPartition()
	}
	renamed := map[int32]int32{}
	for v, label := range labels {
		if _, found := renamed[label]; !found {
			renamed[label] = int32(len(renamed))
		}
		labels[v] = renamed[label]
	}
	return Partition{labels, len(renamed)}
}

// Compact renumbers labels below limit from 0, in their order and without gaps.
// It writes them to dst, which the partition takes over.
func Compact(dst, labels []int32, limit int) Partition {
	if len(dst) != len(labels) || !validate.AreLabels(labels, limit) {
		return newInvalidPartition()
	}
	renamed, k := memory.Make[int32](limit), int32(0)
	parallel.For(len(labels), parallel.GetKeyGrain(limit), func(_, lo, hi int) {
		if hi-lo == len(labels) { // one chunk needs no atomic stores, which are slow for many labels
			for _, c := range labels {
				renamed[c] = 1
			}
			return
		}
		for _, c := range labels[lo:hi] {
			if atomic.LoadInt32(&renamed[c]) == 0 {
				atomic.StoreInt32(&renamed[c], 1)
			}
		}
	})
	for c, used := range renamed {
		renamed[c] = k
		k += used
	}
	rename(dst, labels, renamed)
	return Partition{dst, int(k)}
}

func rename(dst, labels, names []int32) {
	parallel.For(len(labels), labelGrain, func(_, lo, hi int) {
		dst := dst[lo:hi]
		for at, c := range labels[lo:hi] {
			dst[at] = names[c]
		}
	})
}

// Singletons puts each of n vertices in a cluster of its own.
func Singletons(n int) Partition {
	if !isVertexCount(n) {
		return newInvalidPartition()
	}
	labels := memory.Reserve[int32](n)
	parallel.For(n, labelGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			labels[v] = int32(v)
		}
	})
	return Partition{labels, n}
}

// NewSingleCluster puts n vertices in one cluster.
func NewSingleCluster(n int) Partition {
	if !isVertexCount(n) {
		return newInvalidPartition()
	}
	return Partition{make([]int32, n), min(n, 1)}
}

// Clone returns a copy with its own labels.
func (p Partition) Clone() Partition { return Partition{memory.Clone(p.Labels), p.K} }

// Sizes returns the number of vertices in each cluster.
func (p Partition) Sizes() []int {
	if !p.hasValidLabels() {
		return nil
	}
	return parallel.SumByKey(len(p.Labels), p.K, func(sizes []int, lo, hi int) {
		for _, c := range p.Labels[lo:hi] {
			sizes[c]++
		}
	})
}

// Entropy returns that of the cluster of a random vertex, in nats.
func (p Partition) Entropy() (entropy float64) {
	if !p.hasValidLabels() {
		return math.NaN()
	}
	for _, size := range p.Sizes() {
		if share := float64(size) / float64(len(p.Labels)); size > 0 {
			entropy -= share * math.Log(share)
		}
	}
	return entropy
}

// SumByCluster adds up a value of each vertex, such as its degree, by cluster.
func (p Partition) SumByCluster(values []float64) []float64 {
	if len(values) != len(p.Labels) || !p.hasValidLabels() {
		return nil
	}
	return sumValues(p, values)
}

func sumValues[T int | float64](p Partition, values []T) []T {
	return parallel.SumByKey(len(p.Labels), p.K, func(totals []T, lo, hi int) {
		values := values[lo:hi]
		for index, c := range p.Labels[lo:hi] {
			totals[c] += values[index]
		}
	})
}

// Groups lists the vertices of each cluster.
func (p Partition) Groups() sparse.Groups { return sparse.GroupBy(p.Labels, p.K) }

// ComposeWith follows p by a partition of p's clusters: it carries a partition of the
// contracted graph back to the vertices.
func (p Partition) ComposeWith(coarse Partition) Partition {
	if p.K < 0 || !validate.AreIndices(p.Labels, len(coarse.Labels)) {
		return newInvalidPartition()
	}
	labels := memory.Reserve[int32](len(p.Labels))
	rename(labels, p.Labels, coarse.Labels)
	return Partition{labels, coarse.K}
}

// IntersectWith returns the common refinement: two vertices share a cluster if they
// do so in both p and q.
func (p Partition) IntersectWith(q Partition) Partition {
	if len(p.Labels) != len(q.Labels) || !p.hasValidLabels() || !q.hasValidLabels() {
		return newInvalidPartition()
	}
	labels := memory.Make[int32](len(p.Labels))
	latest := make([]int32, q.K) // for each cluster of q, its newest piece, from 1
	groups, k := p.Groups(), int32(0)
	for c := range p.K {
		before := k
		for _, v := range groups.Of(c) {
			if latest[q.Labels[v]] <= before {
				k++
				latest[q.Labels[v]] = k
			}
			labels[v] = latest[q.Labels[v]] - 1
		}
	}
	return Partition{labels, int(k)}
}

// LargestFirst renumbers the clusters by falling size, and equal ones by their
// first vertex, so that equal partitions get equal labels.
func (p Partition) LargestFirst() Partition {
	if p.K < 0 || !validate.AreIndices(p.Labels, sparse.MaxDim) {
		return newInvalidPartition()
	}
	if !p.hasValidLabels() {
		p = NewPartition(slices.Clone(p.Labels))
	}
	sizes, usedCount := p.Sizes(), 0
	for _, size := range sizes {
		usedCount += min(size, 1)
	}
	// The clusters in the order of their first vertices, which are usually among the first few.
	order, rank := make([]int32, 0, usedCount), make([]int32, p.K)
	for v := 0; len(order) < usedCount; v++ {
		if c := p.Labels[v]; rank[c] == 0 {
			order, rank[c] = append(order, c), 1
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(sizes[b], sizes[a]) })
	for index, c := range order {
		rank[c] = int32(index)
	}
	return p.ComposeWith(Partition{rank, usedCount})
}

// RestrictTo returns p as a partition of the clusters of fine, each of which
// must lie within one cluster of p. It is the inverse of ComposeWith.
func (p Partition) RestrictTo(fine Partition) Partition {
	if len(p.Labels) != len(fine.Labels) || !fine.hasValidLabels() {
		return newInvalidPartition()
	}
	labels := memory.Make[int32](fine.K)
	for v, c := range fine.Labels {
		labels[c] = p.Labels[v]
	}
	return Partition{labels, p.K}
}

// ScatterInto writes p, a partition of the listed vertices, into labels, which
// has an entry for every vertex. The result takes over labels.
func (p Partition) ScatterInto(labels, vertices []int32) Partition {
	if len(p.Labels) != len(vertices) || !validate.AreIndices(vertices, len(labels)) {
		return newInvalidPartition()
	}
	parallel.For(len(vertices), labelGrain, func(_, lo, hi int) {
		for index, v := range vertices[lo:hi] {
			labels[v] = p.Labels[lo+index]
		}
	})
	return Partition{labels, p.K}
}
