package knn

import (
	"context"
	"math"
	"math/bits"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	leafSize = kernel.LeafSize
	// leafGrain leaves are worth handing to another thread.
	leafGrain = 64
	// axisSample points are enough to tell a node's widest coordinate.
	axisSample = 32
)

// tree is a balanced k-d tree in flat arrays. The node of the leaves from lo up
// to hi is followed by its left child, and its right one is 2·(mid − lo) further.
type tree struct {
	*points
	order  []int32   // the points, leaf after leaf
	keys   []float64 // scratch beside order
	leaves []float64 // as kernel.Nearest takes them
	boxes  []float64 // of each node
	axes   []uint8   // along which each node is cut
}

// searchTree finds exact neighbours. The eight points of a leaf go down the tree together.
func searchTree(ctx context.Context, p *points, found lists) error {
	count := parallel.Chunks(p.n, leafSize)
	t := &tree{
		points: p, order: graph.Singletons(p.n).Labels, keys: memory.Make[float64](p.n),
		leaves: memory.Make[float64](count * leafSize * p.dim), boxes: memory.Make[float64](4 * count * p.dim), axes: make([]uint8, 2*count),
	}
	t.build(ctx, 0, 0, count)
	parallel.For(count, leafGrain, func(_, lo, hi int) {
		s := kernel.Nearest{Keys: make([]float64, (found.k+1)*leafSize), IndexMask: 1<<bits.Len(uint(p.n)) - 1}
		for leaf := lo; leaf < hi && ctx.Err() == nil; leaf++ {
			s.Queries = t.leaf(leaf)
			for at := range s.Keys {
				s.Keys[at] = math.MaxFloat64
			}
			t.descend(&s, leaf, 0, 0, count)
			t.collect(&s, leaf, found)
		}
	})
	return ctx.Err()
}

func (t *tree) leaf(i int) []float64 { return t.leaves[i*leafSize*t.dim:][:leafSize*t.dim] }

func (t *tree) box(node int) []float64 { return t.boxes[2*node*t.dim:][:2*t.dim] }

func (t *tree) build(ctx context.Context, node, lo, hi int) {
	if ctx.Err() != nil {
		return
	}
	members := t.order[lo*leafSize : min(hi*leafSize, t.n)]
	if hi-lo == 1 {
		t.enclose(t.box(node), members, 1)
		leaf := t.leaf(lo)
		for i := range leafSize { // the last leaf repeats its last point
			for j, x := range t.row(int(members[min(i, len(members)-1)])) {
				leaf[j*leafSize+i] = x
			}
		}
		return
	}
	box, axis := t.box(node), 0
	t.enclose(box, members, 1+len(members)/axisSample)
	for j := range t.dim {
		if box[2*j+1]-box[2*j] > box[2*axis+1]-box[2*axis] {
			axis = j
		}
	}
	keys := t.keys[lo*leafSize:][:len(members)]
	for at, i := range members {
		keys[at] = t.data[int(i)*t.dim+axis]
	}
	mid := (lo + hi) / 2
	selectRank(keys, members, (mid-lo)*leafSize)
	left, right := node+1, node+2*(mid-lo)
	if hi-lo > leafGrain {
		parallel.Do(func() { t.build(ctx, left, lo, mid) }, func() { t.build(ctx, right, mid, hi) })
	} else {
		t.build(ctx, left, lo, mid)
		t.build(ctx, right, mid, hi)
	}
	t.axes[node] = uint8(axis)
	for j, first, second := 0, t.box(left), t.box(right); j < len(box); j += 2 {
		box[j], box[j+1] = min(first[j], second[j]), max(first[j+1], second[j+1])
	}
}

// enclose sets box to the bounds of every step-th member.
func (t *tree) enclose(box []float64, members []int32, step int) {
	for j := range t.dim {
		low, high := math.Inf(1), math.Inf(-1)
		for at := 0; at < len(members); at += step {
			x := t.data[int(members[at])*t.dim+j]
			low, high = min(low, x), max(high, x)
		}
		box[2*j], box[2*j+1] = low, high
	}
}

// selectRank reorders keys and members alike, so that no key before the given
// rank is larger than one from it on.
func selectRank(keys []float64, members []int32, rank int) {
	for round := 0; rank > 0 && rank < len(keys); round++ {
		pick := func(i int) float64 {
			at, _ := bits.Mul64(random.Stream(round).Bits(i), uint64(len(keys)))
			return keys[at]
		}
		a, b, c := pick(0), pick(1), pick(2)
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(keys, members, pivot)
		if below == 0 { // the pivot is the least key: set its equals aside
			if below = partition(keys, members, math.Nextafter(pivot, math.Inf(1))); below >= rank {
				return
			}
		}
		if rank < below {
			keys, members = keys[:below], members[:below]
		} else {
			keys, members, rank = keys[below:], members[below:], rank-below
		}
	}
}

// partition moves the keys under the pivot to the front, without a branch to
// mispredict, and counts them.
func partition(keys []float64, members []int32, pivot float64) (below int) {
	members = members[:len(keys)]
	for at, key := range keys {
		keys[at], keys[below] = keys[below], key
		members[at], members[below] = members[below], members[at]
		step := 0
		if key < pivot {
			step = 1
		}
		below += step
	}
	return below
}

// descend offers s the leaves under a node that it can reach, the nearer first.
func (t *tree) descend(s *kernel.Nearest, own, node, lo, hi int) {
	inside := lo <= own && own < hi
	if !inside && !s.Reaches(t.box(node)) {
		return
	}
	if hi-lo == 1 {
		s.Offer(t.leaf(lo), lo*leafSize, min(leafSize, t.n-lo*leafSize))
		return
	}
	mid, axis := (lo+hi)/2, int(t.axes[node])
	left, right := node+1, node+2*(mid-lo)
	if inside && own < mid || !inside && s.Queries[axis*leafSize] < t.box(right)[2*axis] {
		t.descend(s, own, left, lo, mid)
		t.descend(s, own, right, mid, hi)
	} else {
		t.descend(s, own, right, mid, hi)
		t.descend(s, own, left, lo, mid)
	}
}

// collect files the neighbours of a leaf's points. Each has found itself too.
func (t *tree) collect(s *kernel.Nearest, leaf int, found lists) {
	for lane, i := range t.order[leaf*leafSize : min((leaf+1)*leafSize, t.n)] {
		index, squared := found.of(int(i))
		for at, rank := lane, 0; rank < found.k; at += leafSize {
			key := math.Float64bits(s.Keys[at])
			if j := t.order[key&s.IndexMask]; j != i {
				index[rank], squared[rank] = j, math.Float64frombits(key&^s.IndexMask)
				rank++
			}
		}
	}
}
