package solve

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// rankTolerance is the fraction of its squared length under which what is left of a
	// direction after orthogonalization is rounding noise.
	rankTolerance = 1e-13
	// reorthogonalizationThreshold is the fraction above which one orthogonalization is always enough.
	reorthogonalizationThreshold = 0.1
	// minSafeNovelty is the fraction under which it never is.
	minSafeNovelty = 1e-6
)

// subspace is LOBPCG's orthonormal basis V, with VᵀAV. Knowing both, a step needs
// only the inner products with its new panel.
type subspace struct {
	ctx      context.Context
	apply    func(dst, x []float64)
	project  func(x []float64)
	newPanel func() []float64
	product  []float64 // scratch for A times a panel

	panels    [][]float64
	live      []int      // the columns of the panels that are in use; the others are zero
	projected *mat.Dense // VᵀAV on those
}

// trialSpace is the basis V with a panel W. The vectors V and [V W]·newVectors are
// orthonormal, and projected is A in their coordinates.
type trialSpace struct {
	panels     [][]float64
	newVectors *mat.Dense // nil if W adds nothing
	projected  *mat.Dense
}

func (s *subspace) asIs() trialSpace { return trialSpace{panels: s.panels, projected: s.projected} }

// extend returns the basis with w. It leaves the orthogonalization to the next
// rotation if the fraction enough of every direction is new, and otherwise changes w.
func (s *subspace) extend(w []float64, enough float64) trialSpace {
	panels, basisSize := append(slices.Clip(s.panels), w), len(s.panels)*PanelWidth
	floor := rankTolerance
	for {
		s.apply(s.product, w)
		gram := panel.Gram(panels, [][]float64{w, s.product})
		newVectors, fraction := findNewDirections(s.ctx, gram, floor)
		if newVectors == nil {
			return s.asIs()
		}
		if fraction >= enough {
			return trialSpace{panels, newVectors, s.bordered(dense.Part(gram, 0, basisSize+PanelWidth, PanelWidth, 2*PanelWidth), newVectors)}
		}
		panel.Multiply(s.ctx, [][]float64{w}, panels, padColumns(newVectors, PanelWidth))
		s.project(w) // Scaling up what was left has scaled up its rounding errors too.
		// A true direction is all new by now. What is not came from V's own errors.
		floor = reorthogonalizationThreshold
	}
}

// findNewDirections takes [V W]ᵀW, and returns coefficients that make [V W] into an
// orthonormal basis of what W adds to V, or nil. The fraction is the least part of
// a direction's squared length that is new.
func findNewDirections(ctx context.Context, gram *mat.Dense, floor float64) (newVectors *mat.Dense, fraction float64) {
	rows, _ := gram.Dims()
	basisSize := rows - PanelWidth
	var overlap *mat.Dense
	if basisSize > 0 {
		overlap = dense.Part(gram, 0, basisSize, 0, PanelWidth)
	}
	basis, fraction, err := dense.OrthonormalBasis(ctx, mat.DenseCopyOf(gram.Slice(basisSize, rows, 0, PanelWidth)), overlap, floor)
	if err != nil || basis.RawMatrix().Cols == basisSize {
		return nil, 0
	}
	return dense.Part(basis, 0, rows, basisSize, basis.RawMatrix().Cols), fraction
}

// bordered returns A in the coordinates of V and [V W]·newVectors, given [V W]ᵀAW.
func (s *subspace) bordered(border, newVectors *mat.Dense) *mat.Dense {
	rows, added := newVectors.Dims()
	basisSize, old := rows-PanelWidth, len(s.live)
	whole := mat.NewDense(rows, rows, nil)
	for a, i := range s.live {
		for b, j := range s.live {
			whole.Set(i, j, s.projected.At(a, b))
		}
	}
	dense.Part(whole, basisSize, rows, 0, rows).Copy(border.T())
	dense.Part(whole, 0, rows, basisSize, rows).Copy(border)
	mixed := dense.Multiply(whole, newVectors)
	projected := mat.NewDense(old+added, old+added, nil)
	dense.Part(projected, old, old+added, old, old+added).Mul(newVectors.T(), mixed)
	for a, i := range s.live {
		copy(projected.RawRowView(a), s.projected.RawRowView(a))
		for b, v := range mixed.RawRowView(i) {
			projected.Set(a, old+b, v)
			projected.Set(old+b, a, v)
		}
	}
	return projected
}

// add takes over the panel w and makes what is new in it part of the basis.
func (s *subspace) add(w []float64) {
	trial := s.extend(w, reorthogonalizationThreshold)
	if trial.newVectors == nil {
		return
	}
	panel.Multiply(s.ctx, [][]float64{w}, trial.panels, padColumns(trial.newVectors, PanelWidth))
	_, added := trial.newVectors.Dims()
	for j := range added {
		s.live = append(s.live, len(s.panels)*PanelWidth+j)
	}
	s.panels, s.projected = trial.panels, trial.projected
}

// refresh builds the basis anew from its own panels.
func (s *subspace) refresh() {
	panels := s.panels
	s.panels, s.live, s.projected = nil, nil, nil
	for _, p := range panels {
		s.project(p)
		s.project(p) // What the first left of a stray vector was mostly its own rounding error.
		s.add(p)
	}
}

// rayleighRitz makes the basis the Ritz vectors of the trial space that order
// lists, followed by the directions in which the first panel of them just moved.
// It returns all Ritz values, ascending.
func (s *subspace) rayleighRitz(trial trialSpace, order []int) ([]float64, error) {
	size, _ := trial.projected.Dims()
	values, vectors, err := dense.SymmetricEigen(s.ctx, trial.projected)
	if err != nil {
		return nil, err
	}
	kept := len(order)
	if size < kept {
		return nil, errors.New("the eigensolver's basis lost its rank")
	}
	moves := min(PanelWidth, size-kept)
	chosen, projected := mat.NewDense(size, kept+moves, nil), mat.NewDense(kept+moves, kept+moves, nil)
	for column, j := range order {
		chosen.SetCol(column, mat.Col(nil, j, vectors))
		projected.Set(column, column, values[j])
	}
	if moves > 0 {
		// The moves are the parts outside the old Ritz vectors, expressed in the Ritz
		// vectors that are let go, which makes them orthogonal to the new ones.
		var coordinates, q, weighted mat.Dense
		coordinates.Mul(vectors.Slice(kept, size, kept, size).T(), chosen.Slice(kept, size, 0, moves))
		var qr mat.QR
		qr.Factorize(&coordinates)
		qr.QTo(&q)
		basis := q.Slice(0, size-kept, 0, moves)
		dense.Part(chosen, 0, size, kept, kept+moves).Mul(vectors.Slice(0, size, kept, size), basis)
		weighted.Apply(func(i, _ int, v float64) float64 { return values[kept+i] * v }, basis)
		dense.Part(projected, kept, kept+moves, kept, kept+moves).Mul(basis.T(), &weighted)
	}
	s.replace(trial, chosen)
	s.projected = projected
	return values, nil
}

// replace makes the basis the vectors with the given coordinates in the trial space.
func (s *subspace) replace(trial trialSpace, coordinates *mat.Dense) {
	size, count := coordinates.Dims()
	c := mat.NewDense(len(trial.panels)*PanelWidth, count, nil)
	if trial.newVectors != nil {
		c.Mul(trial.newVectors, coordinates.Slice(len(s.live), size, 0, count))
	}
	for a, i := range s.live {
		for j, v := range coordinates.RawRowView(a) {
			c.RawRowView(i)[j] += v
		}
	}
	needed := parallel.Chunks(count, PanelWidth)
	s.panels = slices.Clone(s.panels[:min(needed, len(s.panels))])
	for len(s.panels) < needed {
		s.panels = append(s.panels, s.newPanel())
	}
	panel.Multiply(s.ctx, s.panels, trial.panels, padColumns(c, needed*PanelWidth))
	s.live = s.live[:0]
	for j := range count {
		s.live = append(s.live, j)
	}
}

// padColumns pads m with columns of zeros.
func padColumns(m *mat.Dense, cols int) *mat.Dense {
	rows, _ := m.Dims()
	wide := mat.NewDense(rows, cols, nil)
	wide.Copy(m)
	return wide
}
