package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/sliced"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// PanelWidth is the number of vectors that Eigen hands to an operator at a time.
// Such a panel is row-major: entry i of vector j is x[i*PanelWidth+j].
const PanelWidth = panel.Width

const (
	// guardVectors is the fewest vectors carried beyond the requested ones, which
	// keep a close next eigenvalue from slowing the last of them.
	guardVectors = 8
	// maxDenseDimension is the dimension up to which a basis of everything beats iterating.
	maxDenseDimension = 96
	// refreshEvery is the number of iterations after which the basis is
	// orthonormalized anew, before its rounding errors can grow.
	refreshEvery = 16
	// maxStagnantIterations is the number of iterations without progress that mean stagnation.
	maxStagnantIterations = 200
	// minRelativeTol keeps a relative tolerance from asking for more than
	// rounding allows where the eigenvalues are all but zero.
	minRelativeTol = 1e-12
)

// EigenProblem is a symmetric operator, or its restriction to a subspace.
type EigenProblem struct {
	// Size is the length of the vectors.
	Size int
	// Apply sets the panel dst to the operator times the panel x.
	Apply func(dst, x []float64)
	// Project, if not nil, projects a panel orthogonally onto a subspace whose
	// dimension is Size − Constraints. Apply must map that subspace to itself.
	Project     func(x []float64)
	Constraints int
	// Precondition, if not nil, sets dst to roughly (A − σI)⁻¹r, for a σ at or
	// under each residual's Ritz value. It may overwrite r.
	Precondition func(dst, r []float64, w Window) error
	// Filter, if not nil, lets Eigen compute many vectors by subspace iteration.
	Filter *Filter
}

// Window tells a preconditioner where the iteration stands. It is zero for the
// random vectors at the start.
type Window struct {
	// Values are the Ritz values whose residuals are in the panel.
	Values [PanelWidth]float64
	// MaxRequested is the highest of the requested Ritz values.
	MaxRequested float64
	// Next is the lowest Ritz value above those of the panel, or 0 if there is none.
	Next float64
}

// Low returns the lowest of the values.
func (w Window) Low() float64 { return slices.Min(w.Values[:]) }

// High returns the highest of the values.
func (w Window) High() float64 { return slices.Max(w.Values[:]) }

// EigenSettings steer Eigen. The zero value takes the defaults of Settings.
type EigenSettings struct {
	// Settings.Tol bounds ‖A x − λ x‖ for each requested vector of length 1.
	Settings
	// Relative, if not 0, also bounds those residuals by this fraction of the
	// highest requested eigenvalue, as long as they keep falling: small eigenvalues
	// need smaller residuals.
	Relative float64
	Seed     uint64
	// Start, if not nil, has Size rows, and columns that approximate requested vectors.
	Start *mat.Dense
}

// Eigenpairs are converged eigenvalues, ascending, with orthonormal vectors.
type Eigenpairs struct {
	Values []float64
	// Vectors has a column for each value.
	Vectors    *mat.Dense
	Iterations int
	// Residuals has each vector's ‖A x − λ x‖.
	Residuals []float64
}

// Eigen returns the k lowest eigenpairs, by the locally optimal block
// preconditioned conjugate gradient method (LOBPCG). It improves a panel of the
// lowest unconverged vectors at a time; for many vectors [Filter] comes first. If
// they do not converge it returns an error and no vectors.
func Eigen(ctx context.Context, p EigenProblem, k int, settings EigenSettings) (*Eigenpairs, error) {
	var err error
	if settings.Settings, err = settings.withDefaults(); err != nil {
		return nil, err
	}
	if err := p.validate(k, settings); err != nil {
		return nil, err
	}
	e := &lobpcg{EigenProblem: p, EigenSettings: settings, requestedCount: k, residuals: slices.Repeat([]float64{math.Inf(1)}, k)}
	r, w := e.newPanel(), e.newPanel()
	e.space = subspace{ctx: ctx, apply: e.apply, project: e.project, product: r, newPanel: e.newPanel}
	e.capacity = parallel.Chunks(k+guardVectors, PanelWidth) * PanelWidth
	panels, iterations, err := e.iterateSubspace(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case e.converged():
		e.space.panels = panels
		return e.result(iterations, w), nil
	}
	if err := e.start(ctx, r, append(panels, e.splitStartVectors()...)); err != nil {
		return nil, err
	}
	best, bestIteration := math.Inf(1), 0
	for iteration := 0; ; iteration++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e.measure(r, 0)
		refresh := (iteration+1)%refreshEvery == 0
		if e.firstPanelConverged() && e.confirmed(w) {
			if refresh = e.violatesConstraints(w); !refresh {
				return e.result(iteration, w), nil
			}
			e.residuals = slices.Repeat([]float64{math.Inf(1)}, k)
		}
		if progress := e.progress(); progress < best {
			best, bestIteration = progress, iteration
		}
		switch stalled := iteration > 2*bestIteration+maxStagnantIterations; {
		case stalled && e.tolerance() < e.Tol:
			e.Relative, bestIteration = 0, iteration
		case stalled || iteration >= e.MaxIterations:
			return nil, e.failure(iteration)
		}
		if err := e.precondition(w, r, e.window()); err != nil {
			return nil, err
		}
		if refresh {
			e.space.refresh()
		}
		if err := e.rotate(e.space.extend(w, min(reorthogonalizationThreshold, max(minSafeNovelty, rankTolerance/e.Tol)))); err != nil {
			return nil, err
		}
	}
}

type lobpcg struct {
	EigenProblem
	EigenSettings
	space          subspace
	requestedCount int
	kept, capacity int       // how many Ritz vectors the basis has, and may have
	values         []float64 // the Ritz values, ascending
	order          []int     // for each column of the basis, its index among the values
	residuals      []float64 // of the requested vectors, as last measured
}

// newPanel pads the rows as the dense products need.
func (e *lobpcg) newPanel() []float64 {
	return memory.Make[float64](sliced.Padded(e.Size) * PanelWidth)
}

func (e *lobpcg) unpadded(x []float64) []float64 { return x[:e.Size*PanelWidth] }

func (e *lobpcg) apply(dst, x []float64) { e.Apply(e.unpadded(dst), e.unpadded(x)) }

func (e *lobpcg) project(x []float64) {
	if e.Project != nil {
		e.Project(e.unpadded(x))
	}
}

func (e *lobpcg) precondition(dst, r []float64, w Window) error {
	if e.Precondition == nil {
		panel.Copy(dst, r)
	} else if err := e.Precondition(e.unpadded(dst), e.unpadded(r), w); err != nil {
		return err
	}
	e.project(dst)
	return nil
}

// rotate makes the lowest Ritz vectors the basis, with the unconverged ones first.
func (e *lobpcg) rotate(trial trialSpace) (err error) {
	size, _ := trial.projected.Dims()
	e.kept = max(e.requestedCount, min(size, e.capacity))
	var open, settled []int
	for j := range e.kept {
		if j < e.requestedCount && e.residuals[j] <= e.tolerance() {
			settled = append(settled, j)
		} else {
			open = append(open, j)
		}
	}
	e.order = append(open, settled...)
	e.values, err = e.space.rayleighRitz(trial, e.order)
	return err
}

func (e *lobpcg) tolerance() float64 {
	if e.Relative == 0 || e.values == nil {
		return e.Tol
	}
	// Whoever asks for a rough Tol does not want to wait for the last digits.
	floor := max(minRelativeTol, e.Tol*e.Tol*e.Tol)
	return min(e.Tol, max(e.Relative*math.Abs(e.values[e.requestedCount-1]), floor))
}

// columns returns the indices among the values of the vectors in one panel.
func (e *lobpcg) columns(p int) []int { return e.order[p*PanelWidth : min((p+1)*PanelWidth, e.kept)] }

// measure sets r to the residuals of one panel of the basis, and notes their lengths.
func (e *lobpcg) measure(r []float64, p int) {
	var values panel.Scalars
	for lane, j := range e.columns(p) {
		values[lane] = e.values[j]
	}
	norms := e.computeResidual(r, e.space.panels[p], values)
	for lane, j := range e.columns(p) {
		if j < e.requestedCount {
			e.residuals[j] = norms[lane]
		}
	}
}

// computeResidual sets the panel r to A x − λ x, and returns the lengths of its vectors.
func (e *lobpcg) computeResidual(r, x []float64, values panel.Scalars) (norms panel.Scalars) {
	e.apply(r, x)
	floats.Scale(-1, values[:])
	panel.Combine(r, panel.All(1), r, values, x)
	for lane, square := range panel.Dots(r, r, PanelWidth) {
		norms[lane] = math.Sqrt(square)
	}
	return norms
}

func (e *lobpcg) converged() bool { return slices.Max(e.residuals) <= e.tolerance() }

// firstPanelConverged tells that it is time to look at the others. They may have been
// exact from the start, and a step along rounding noise can lead out of the subspace.
func (e *lobpcg) firstPanelConverged() bool {
	return !slices.ContainsFunc(e.columns(0), func(j int) bool { return j < e.requestedCount && !(e.residuals[j] <= e.tolerance()) })
}

// confirmed measures the vectors of the other panels, which rotations may have changed.
func (e *lobpcg) confirmed(scratch []float64) bool {
	for p := 1; p*PanelWidth < e.kept; p++ {
		if slices.Min(e.columns(p)) < e.requestedCount {
			e.measure(scratch, p)
		}
	}
	return e.converged()
}

// violatesConstraints reports whether rounding has let a vector out of the subspace, where
// it may well converge to a lower eigenvalue.
func (e *lobpcg) violatesConstraints(scratch []float64) bool {
	for p := 0; p*PanelWidth < e.kept && e.Project != nil; p++ {
		panel.Copy(scratch, e.space.panels[p])
		e.project(scratch)
		if squares := panel.Dots(scratch, scratch, PanelWidth); slices.Min(squares[:len(e.columns(p))]) < 1-minSafeNovelty {
			return true
		}
	}
	return false
}

// progress is a number that falls as long as any requested residual does.
func (e *lobpcg) progress() (sum float64) {
	for _, r := range e.residuals {
		sum += math.Floor(math.Log2(min(max(r, e.tolerance()), math.MaxFloat64)))
	}
	return sum
}

func (e *lobpcg) window() Window {
	w, active := Window{MaxRequested: e.values[e.requestedCount-1]}, e.columns(0)
	for lane := range w.Values {
		w.Values[lane] = e.values[active[lane%len(active)]]
	}
	if next := slices.Max(active) + 1; next < len(e.values) {
		w.Next = e.values[next]
	}
	return w
}

func (e *lobpcg) failure(iterations int) error {
	worst := math.Inf(1)
	if measured := slices.DeleteFunc(e.residuals, func(r float64) bool { return math.IsInf(r, 1) }); len(measured) > 0 {
		worst = slices.Max(measured)
	}
	return fmt.Errorf("the eigenvectors did not converge: after %d iterations the residual is %.3g, not %.3g", iterations, worst, e.tolerance())
}

func (e *lobpcg) result(iterations int, scratch []float64) *Eigenpairs {
	vectors := mat.NewDense(e.Size, e.requestedCount, memory.Resize(scratch, e.Size*e.requestedCount))
	parallel.For(e.Size, vectorGrain/PanelWidth, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := vectors.RawRowView(i)
			for column, j := range e.order {
				if j < e.requestedCount {
					row[j] = e.space.panels[column/PanelWidth][i*PanelWidth+column%PanelWidth]
				}
			}
		}
	})
	return &Eigenpairs{Values: e.values[:e.requestedCount], Vectors: vectors, Iterations: iterations, Residuals: e.residuals}
}

func (p EigenProblem) validate(k int, settings EigenSettings) error {
	switch {
	case p.Apply == nil || p.Filter != nil && p.Filter.Apply == nil:
		return errors.New("solve: EigenProblem.Apply or Filter.Apply is nil")
	case p.Size > sparse.MaxDim || p.Constraints < 0 || p.Constraints > p.Size:
		return fmt.Errorf("solve: EigenProblem needs 0 <= Constraints <= Size <= %d, got %d and %d", sparse.MaxDim, p.Constraints, p.Size)
	case k < 1 || k > p.Size-p.Constraints:
		return fmt.Errorf("cannot find %d eigenvectors in a space of dimension %d", k, p.Size-p.Constraints)
	case settings.Start != nil && settings.Start.RawMatrix().Rows != p.Size:
		return fmt.Errorf("solve: EigenSettings.Start has %d rows, expected Size = %d", settings.Start.RawMatrix().Rows, p.Size)
	}
	return cmp.Or(validate.CheckNonNegative("solve: EigenSettings.Relative", settings.Relative),
		memory.Check("the eigensolver", bytesPerEntry*float64(p.Size)*float64(k+PanelWidth)))
}
