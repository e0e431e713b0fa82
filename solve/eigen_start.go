package solve

import (
	"cmp"
	"context"
	"errors"

	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

// splitStartVectors returns the columns of Start as panels.
func (e *lobpcg) splitStartVectors() (panels [][]float64) {
	for left := 0; e.Start != nil && left < e.Start.RawMatrix().Cols; left += PanelWidth {
		x := e.newPanel()
		for i := range e.Size {
			copy(x[i*PanelWidth:][:PanelWidth], e.Start.RawRowView(i)[left:])
		}
		e.project(x)
		panels = append(panels, x)
	}
	return panels
}

// randomize fills the lanes of the panel x from firstLane on with random vectors of the subspace.
func (e *lobpcg) randomize(x []float64, firstLane int, stream random.Stream) {
	parallel.For(e.Size*PanelWidth, vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if i%PanelWidth >= firstLane {
				x[i] = stream.Signed(i)
			}
		}
	})
	e.project(x)
}

// start makes the basis the given panels and, up to the requested number, preconditioned
// random vectors; plain ones where those lack rank or the whole space is to be spanned.
// The guard vectors come from the first iteration.
func (e *lobpcg) start(ctx context.Context, r []float64, panels [][]float64) error {
	for _, x := range panels {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.space.add(x)
	}
	minCount, preconditionedCount := e.requestedCount, e.capacity/PanelWidth
	if dim := e.Size - e.Constraints; e.isSpaceSmall() {
		e.capacity, minCount, preconditionedCount = dim, dim, 0
	}
	for round := 0; len(e.space.live) < minCount; round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		before := len(e.space.live)
		e.randomize(r, 0, random.Stream(e.Seed).Fork(round))
		newVectors := e.newPanel()
		if round >= preconditionedCount {
			panel.Copy(newVectors, r)
		} else if err := e.precondition(newVectors, r, Window{}); err != nil {
			return err
		}
		if e.space.add(newVectors); round >= preconditionedCount && len(e.space.live) == before {
			return cmp.Or(ctx.Err(), errors.New("the operator gives values that are not finite, or its subspace is smaller than stated"))
		}
	}
	return e.rotate(e.space.asIs())
}

func (e *lobpcg) isSpaceSmall() bool {
	return e.Size-e.Constraints <= max(maxDenseDimension, 2*e.capacity)
}
