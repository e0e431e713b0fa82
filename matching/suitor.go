package matching

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// denseDegree is the mean degree above which it pays to sort the suitors. Where
// all want the same few neighbours, each would otherwise displace a long chain.
const denseDegree = 16

// Suitor returns the greedy matching of a symmetric pattern: each vertex's mate,
// or −1. Its weight is at least half the largest. The weights belong to the
// pattern's entries in storage order, and one that is not positive is no edge.
// Ties go to the lower vertex, so the result is the same at any thread count.
// It is nil for invalid arguments.
//
// This is the algorithm of Manne and Halappanavar: every vertex proposes to the
// best neighbour that holds no better offer, and whom it displaces proposes anew.
func Suitor(pattern *sparse.Matrix, weights []float32) []int32 {
	if pattern.CheckSquare() != nil || len(weights) != pattern.Nonzeros() {
		return nil
	}
	n, _ := pattern.Dims()
	offsets, columns := pattern.GetRows().Offsets, pattern.GetRows().Columns
	offers := memory.Make[uint64](n)
	// Long runs of vertices displace fewer of each other's offers.
	grain, order := max(pattern.Grain(), n/parallel.MaxWorkers), []uint64(nil)
	if pattern.Nonzeros() > denseDegree*n {
		grain, order = pattern.Grain(), heaviestFirst(pattern, weights)
	}
	parallel.For(n, grain, func(_, lo, hi int) {
		for at := lo; at < hi; at++ {
			suitor := int32(at)
			if order != nil {
				suitor = offerer(order[at])
			}
			for suitor >= 0 {
				from, to := offsets[suitor], offsets[suitor+1]
				suitor = propose(suitor, columns[from:to], weights[from:to], offers)
			}
		}
	})
	mates := memory.Make[int32](n)
	parallel.For(n, pattern.Grain(), func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			mates[v] = offerer(offers[v])
			if mates[v] >= 0 && int(offerer(offers[mates[v]])) != v {
				mates[v] = -1
			}
		}
	})
	return mates
}

// heaviestFirst returns the best offer that each vertex can make, descending.
func heaviestFirst(pattern *sparse.Matrix, weights []float32) []uint64 {
	offsets := pattern.GetRows().Offsets
	best := memory.Make[uint64](len(offsets) - 1)
	parallel.For(len(best), pattern.Grain(), func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			heaviest := float32(0)
			for _, weight := range weights[offsets[v]:offsets[v+1]] {
				if weight > heaviest {
					heaviest = weight
				}
			}
			best[v] = offer(heaviest, int32(v))
		}
	})
	slices.Sort(best)
	slices.Reverse(best)
	return best
}

// offer packs a positive weight and a vertex so that better offers are larger.
// No offer is 0, whose offerer is −1.
func offer(weight float32, v int32) uint64 {
	return uint64(math.Float32bits(weight))<<32 | uint64(^uint32(v))
}

func offerer(offer uint64) int32 { return int32(^uint32(offer)) }

// propose places v's offer, and returns the vertex that it displaced, or −1.
func propose(v int32, neighbors []int32, weights []float32, offers []uint64) int32 {
	for {
		var best, rival, own uint64
		for at, u := range neighbors {
			if choice := offer(weights[at], u); weights[at] > 0 && choice > best && u != v {
				if held, bid := atomic.LoadUint64(&offers[u]), offer(weights[at], v); bid > held {
					best, rival, own = choice, held, bid
				}
			}
		}
		if best == 0 {
			return -1
		}
		if atomic.CompareAndSwapUint64(&offers[offerer(best)], rival, own) {
			return offerer(rival)
		}
	}
}
