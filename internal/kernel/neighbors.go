package kernel

import "math"

// LeafSize is the number of points in a leaf: two AVX2 registers of float64. A
// leaf stores coordinate j of point i at j*LeafSize + i.
const LeafSize = 8

// Nearest keeps the nearest candidates of the points of one leaf, side by side.
//
// A key is a squared distance whose bits in IndexMask have been replaced by the
// candidate's index, so that minimum and maximum sort both at once.
type Nearest struct {
	Queries []float64 // a leaf
	// Keys has the r-th least key of query i at r*LeafSize + i.
	Keys      []float64
	IndexMask uint64
}

// Offer takes the first count points of a leaf as candidates, with indices from first.
func (s *Nearest) Offer(leaf []float64, first, count int) {
	if useSIMD {
		offerSIMD(s.Keys, s.Queries, leaf, s.IndexMask, first, count)
		return
	}
	for i := range LeafSize {
		for c := range count {
			squared := 0.0
			for j := 0; j < len(s.Queries); j += LeafSize {
				step := s.Queries[j+i] - leaf[j+c]
				squared += step * step
			}
			key := math.Float64frombits(math.Float64bits(squared)&^s.IndexMask | uint64(first+c))
			at := len(s.Keys) - LeafSize + i
			if key >= s.Keys[at] {
				continue
			}
			for ; at >= LeafSize && key < s.Keys[at-LeafSize]; at -= LeafSize {
				s.Keys[at] = s.Keys[at-LeafSize]
			}
			s.Keys[at] = key
		}
	}
}

// Reaches reports whether a box is nearer to some query than its last key. The
// box has the least and the greatest value of each coordinate in turn.
func (s *Nearest) Reaches(box []float64) bool {
	last := s.Keys[len(s.Keys)-LeafSize:]
	if useSIMD {
		return reachesSIMD(last, s.Queries, box, s.IndexMask)
	}
	for i, key := range last {
		squared := 0.0
		for j := range len(box) / 2 {
			q := s.Queries[j*LeafSize+i]
			step := max(0, box[2*j]-q, q-box[2*j+1])
			squared += step * step
		}
		if squared < math.Float64frombits(math.Float64bits(key)&^s.IndexMask) {
			return true
		}
	}
	return false
}

// ScreenRows is the number of queries that Screen takes: their sums fill twelve
// of the sixteen AVX2 registers.
const ScreenRows = 6

// Screen looks for the first panel with a point y for which bias(y) − ⟨q, y⟩ is
// under the limit of some query q, and returns its number, or else −1. It sets bit i
// of hits[r] if that holds for point i and query r.
//
// The queries are ScreenRows rows of dim values. A panel holds Lanes points:
// first their biases, and then each of their dim coordinates.
func Screen(hits *[ScreenRows]uint16, limits *[ScreenRows]float32, queries, panels []float32, dim int) int {
	size := (dim + 1) * Lanes
	if useSIMD {
		return screenSIMD(hits[:], limits[:], queries[:ScreenRows*dim], panels, dim, len(panels)/size)
	}
	for p := range len(panels) / size {
		*hits = [ScreenRows]uint16{}
		for r, limit := range limits {
			sums := *panelAt(panels, p*size)
			for j, q := range queries[r*dim:][:dim] {
				addScaled(&sums, -q, panelAt(panels, p*size+(j+1)*Lanes))
			}
			for i, sum := range sums {
				if sum < limit {
					hits[r] |= 1 << i
				}
			}
		}
		if *hits != [ScreenRows]uint16{} {
			return p
		}
	}
	return -1
}

// Difference sets dst to x − y, and returns |x − y|² in full precision.
func Difference(dst []float32, x, y []float64) (squared float64) {
	if useSIMD {
		return differenceSIMD(dst[:len(x)], x, y[:len(x)])
	}
	for j := range x {
		step := x[j] - y[j]
		dst[j], squared = float32(step), squared+step*step
	}
	return squared
}
