package knn

import (
	"context"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// exactWork is the most multiplications that an exact search may take unasked:
	// those of 2¹⁷ points in 32 dimensions, when no cell can be ruled out.
	exactWork = 1 << 39
	// sampleSize points get their true neighbours: half to set the reach, and half
	// to measure the recall, to about ±0.003.
	sampleSize = 1024
	// sampleGrain queries share one pass over the cells.
	sampleGrain = 16 * kernel.ScreenRows
	// wantedRecall leaves a margin for the sample's error above 0.95.
	wantedRecall = 0.965
)

// sample is some points with their true neighbours.
type sample struct {
	lists
	queries []int32
}

// calibrate returns the reach for searchFrom: 1 if an exact search fits the budget
// of multiplications, and otherwise the least that finds wantedRecall of a sample's
// neighbours. Another sample is returned to check the outcome.
func (x *cells) calibrate(ctx context.Context, k int, budget float64, rng random.Stream) (reach float64, check sample) {
	if float64(x.n)*float64(x.n)*float64(x.dim) <= budget {
		return 1, check
	}
	cellOf := make([]int32, x.n)
	for c := range x.all {
		for _, i := range x.all[c].members {
			cellOf[i] = int32(c)
		}
	}
	tune, check := x.drawSample(ctx, k, rng.Fork(0)), x.drawSample(ctx, k, rng.Fork(1))
	needs := make([]float64, len(tune.index))
	screened := parallel.Sum(len(tune.queries), 1, func(q, _ int) (screened int) {
		if ctx.Err() != nil {
			return 0
		}
		index, squared := tune.of(q)
		gaps, radius := x.gaps(tune.queries[q], int(cellOf[tune.queries[q]])), max(math.Sqrt(squared[k-1]), tinyLength)
		for rank, j := range index {
			needs[q*k+rank] = gaps[cellOf[j]] / radius
		}
		for c, gap := range gaps {
			if gap <= radius {
				screened += len(x.all[c].members)
			}
		}
		return screened
	})
	if float64(screened)/float64(len(tune.queries))*float64(x.n)*float64(x.dim) <= budget {
		return 1, check
	}
	slices.Sort(needs)
	return min(1, max(0, needs[int(wantedRecall*float64(len(needs)))])), check
}

func (x *cells) drawSample(ctx context.Context, k int, rng random.Stream) sample {
	drawn := sample{newLists(sampleSize/2, k), make([]int32, sampleSize/2)}
	for q := range drawn.queries {
		drawn.queries[q] = int32(rng.Bits(q) % uint64(x.n))
	}
	parallel.For(len(drawn.queries), sampleGrain, func(_, lo, hi int) {
		s, everyone := x.newSearch(drawn.queries[lo:hi], k), graph.Singletons(hi-lo).Labels
		for c := 0; c < len(x.all) && ctx.Err() == nil; c++ {
			s.visit(&x.all[c], everyone)
		}
		copy(drawn.index[lo*k:], s.index)
		copy(drawn.squared[lo*k:], s.squared)
	})
	return drawn
}

// gaps returns the least distance from point i of cell own to each cell, as
// searchFrom reckons it.
func (x *cells) gaps(i int32, own int) []float64 {
	gaps, c := make([]float64, len(x.all)), &x.all[own]
	offset := x.offsetsOf(&cell{members: []int32{i}, centre: c.centre})
	x.project(c, offset, graph.Singletons(len(x.all)).Labels, func(other int32, distance float64, products []float32) bool {
		gaps[other] = x.clearance(own, other, distance) - float64(products[0])/max(distance, tinyLength)
		return true
	})
	return gaps
}

// recall is the share of the found neighbours that are as near as the true ones.
func (s sample) recall(found lists) float64 {
	right := 0
	for q, i := range s.queries {
		_, truth := s.of(q)
		_, squared := found.of(int(i))
		for _, distance := range squared {
			if distance <= truth[s.k-1] {
				right++
			}
		}
	}
	return float64(right) / float64(len(s.index))
}
