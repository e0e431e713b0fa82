package solve

import (
	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// panelVectors is how many basis vectors are allocated at a time, so that
	// memory follows the iterations that are really run.
	panelVectors = 8
	// basisGrain rows of the new vector stay in the first-level cache while the
	// basis streams past.
	basisGrain = 1 << 10
	// leastKept is the share of its length under which a vector has lost so many
	// digits to Gram-Schmidt that it needs a second pass.
	leastKept = 0.1
)

// basis is a growing list of orthonormal vectors of length n.
type basis struct {
	n      int
	panels [][]float64
}

func (b *basis) vector(j int) []float64 {
	if j == len(b.panels)*panelVectors {
		b.panels = append(b.panels, memory.Make[float64](panelVectors*b.n))
	}
	return b.panels[j/panelVectors][j%panelVectors*b.n:][:b.n]
}

// orthonormalize makes vector j a unit vector orthogonal to those before it, by
// classical Gram-Schmidt. It returns the old vector's coordinates in all j + 1.
func (b *basis) orthonormalize(j int) []float64 {
	w, h := b.vector(j), make([]float64, j+1)
	length := floats.Norm(w, 2)
	if length == 0 {
		return h
	}
	floats.Scale(1/length, w)
	for range 2 {
		overlaps := b.dots(w, j)
		b.subtract(w, overlaps)
		floats.Add(h[:j], overlaps)
		if h[j] = norm(w); h[j] > leastKept {
			break
		}
	}
	if h[j] > 0 {
		floats.Scale(1/h[j], w)
	}
	floats.Scale(length, h)
	return h
}

// dots returns the inner products of w with the first count vectors.
func (b *basis) dots(w []float64, count int) []float64 {
	total := make([]float64, count)
	for _, part := range parallel.Map(b.n, basisGrain, func(_, lo, hi int) []float64 {
		part := make([]float64, count)
		for j := 0; j < count; j += panelVectors {
			kernel.DotColumns(part[j:min(j+panelVectors, count)], b.panels[j/panelVectors][lo:], b.n, w[lo:hi])
		}
		return part
	}) {
		floats.Add(total, part)
	}
	return total
}

// subtract takes a combination of the first vectors from w.
func (b *basis) subtract(w, coefficients []float64) {
	parallel.For(b.n, basisGrain, func(_, lo, hi int) {
		for j := 0; j < len(coefficients); j += panelVectors {
			kernel.SubtractColumns(w[lo:hi], b.panels[j/panelVectors][lo:], b.n, coefficients[j:min(j+panelVectors, len(coefficients))])
		}
	})
}

// combine sets dst to a combination of the first vectors.
func (b *basis) combine(dst, coefficients []float64) {
	clear(dst)
	b.subtract(dst, coefficients)
	floats.Scale(-1, dst)
}
