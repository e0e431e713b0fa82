package knn

import (
	"math"
	"math/bits"
	"slices"

	"github.com/smoothcut/smoothcut/internal/kernel"
)

// tinyLength is the length under which float32 products underflow.
const tinyLength = 1e-15

// search keeps the nearest points so far of some queries.
type search struct {
	lists
	x             *cells
	queries       []int32
	rows, scratch []float32
}

func (x *cells) newSearch(queries []int32, k int) *search {
	s := &search{newLists(len(queries), k), x, queries, make([]float32, kernel.ScreenRows*x.dim), make([]float32, x.dim)}
	for at := range s.squared {
		s.squared[at] = math.Inf(1)
	}
	return s
}

// last returns the squared distance of a query's last neighbour so far.
func (s *search) last(q int32) float64 { return s.squared[(int(q)+1)*s.k-1] }

// visit offers a cell's members to the chosen queries. The screen errs on the
// safe side, so it passes every point that is nearer than the last neighbour.
func (s *search) visit(c *cell, chosen []int32) {
	x := s.x
	var hits [kernel.ScreenRows]uint16
	var limits [kernel.ScreenRows]float32
	var lengths [kernel.ScreenRows]float64
	limit := func(q int32, length float64) float32 {
		return float32(((1+x.slack)*s.last(q)-(1-x.slack)*length)/2 + tinyLength*tinyLength)
	}
	for batch := range slices.Chunk(chosen, kernel.ScreenRows) {
		for r := range limits {
			limits[r] = minusInfinity
		}
		for r, q := range batch {
			lengths[r] = kernel.Difference(s.rows[r*x.dim:], x.row(int(s.queries[q])), c.centre)
			limits[r] = limit(q, lengths[r])
		}
		for first := 0; ; first += kernel.Lanes {
			panel := kernel.Screen(&hits, &limits, s.rows, c.panels[first*(x.dim+1):], x.dim)
			if panel < 0 {
				break
			}
			first += panel * kernel.Lanes
			for r, q := range batch {
				for lanes := hits[r]; lanes != 0; lanes &= lanes - 1 {
					s.offer(q, c.members[first+bits.TrailingZeros16(lanes)])
					limits[r] = limit(q, lengths[r])
				}
			}
		}
	}
}

func (s *search) offer(q, candidate int32) {
	distance := kernel.Difference(s.scratch, s.x.row(int(s.queries[q])), s.x.row(int(candidate)))
	if distance >= s.last(q) || candidate == s.queries[q] {
		return
	}
	index, squared := s.of(int(q))
	insertNeighbor(index, squared, candidate, distance)
}

// insertNeighbor inserts candidate into a list sorted by distance, and drops the last entry.
func insertNeighbor(neighbors []int32, distances []float64, candidate int32, distance float64) {
	rank := len(neighbors) - 1
	for ; rank > 0 && distance < distances[rank-1]; rank-- {
		neighbors[rank], distances[rank] = neighbors[rank-1], distances[rank-1]
	}
	neighbors[rank], distances[rank] = candidate, distance
}
