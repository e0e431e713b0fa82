package kernel

import "math"

// Partners scores the edges of a graph by their compatible weight
//
//	max(0, wᵢⱼ − Chance·dᵢ·dⱼ) · ⟨xᵢ, xⱼ⟩ / (eᵢ + eⱼ)
//
// on the first Lanes columns of X, and finds each vertex's two best.
type Partners struct {
	// Offsets, Columns and Weights are the adjacency; nil Weights are ones.
	Offsets []int
	Columns []int32
	Weights []float32
	// Terms has two numbers for each vertex: eᵢ > 0 and dᵢ.
	Terms  []float32
	X      []float32
	Stride int
	Chance float32
}

// Rows writes, for each row from lo up to hi, the keys of its best and its
// second best edge to keys. Only positive scores count; 0 stands for no edge.
func (p *Partners) Rows(lo, hi int, keys []uint64) {
	if !useSIMD {
		p.rowsGo(lo, hi, keys)
		return
	}
	rows := partnersWeightedSIMD
	if p.Weights == nil {
		rows = partnersPatternSIMD
	}
	offsets := p.Offsets[lo : hi+1]
	rows(keys[:2*(hi-lo)], p.X[lo*p.Stride:], p.X, p.Stride, offsets, p.Columns, p.Weights, safeLookahead(offsets, p.Columns),
		p.Terms[2*lo:], p.Terms, p.Chance)
}

// SplitKey returns the score of a key, and the edge's position in its row.
func SplitKey(key uint64) (score float32, position int) {
	return math.Float32frombits(uint32(key >> 32)), int(uint32(key))
}

func (p *Partners) rowsGo(lo, hi int, keys []uint64) {
	for i := lo; i < hi; i++ {
		var best, second uint64
		for at := p.Offsets[i]; at < p.Offsets[i+1]; at++ {
			j := int(p.Columns[at])
			var dot float32
			xj := panelAt(p.X, j*p.Stride)
			for l, xi := range panelAt(p.X, i*p.Stride) {
				dot += xi * xj[l]
			}
			surplus := max(0, weightAt(p.Weights, at)-p.Chance*p.Terms[2*i+1]*p.Terms[2*j+1])
			if score := surplus * dot / (p.Terms[2*i] + p.Terms[2*j]); score > 0 {
				key := uint64(math.Float32bits(score))<<32 | uint64(at-p.Offsets[i])
				best, second = max(best, key), max(second, min(best, key))
			}
		}
		keys[2*(i-lo)], keys[2*(i-lo)+1] = best, second
	}
}
