package embed

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/span"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// FromCoordinates makes coordinates from elsewhere an embedding of g, which has no isolated
// vertex. Vertex v has the row rows[v] of x. The coordinates are shifted to the mean 0 and
// scaled by one factor, so distances keep their ratios. Values and Residuals are those of the
// Ritz vectors in their span, and the gap is read from those values.
func FromCoordinates(ctx context.Context, g *graph.Graph, x mat.Matrix, rows []int32) (*Embedding, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if validate.IsNil(x) {
		return nil, errors.New("embed: the coordinates are nil")
	}
	rowCount, dim := x.Dims()
	if dim < 1 || dim > MaxDim {
		return nil, fmt.Errorf("an embedding has from 1 to %d dimensions, got %d", MaxDim, dim)
	}
	if len(rows) != g.Vertices() || len(rows) == 0 {
		return nil, fmt.Errorf("embed: got %d row indices for %d vertices", len(rows), g.Vertices())
	}
	for v, row := range rows {
		if row < 0 || int(row) >= rowCount || g.Degrees()[v] == 0 {
			return nil, fmt.Errorf("embed: vertex %d needs an edge and one of the %d rows, got degree %g and row %d", v, rowCount, g.Degrees()[v], row)
		}
	}
	centered, err := span.Center(x, rows, g.Degrees())
	if err != nil {
		return nil, err
	}
	smoothness, err := span.Problem{Graph: g}.MeasureSpan(ctx, centered)
	if err != nil {
		return nil, err
	}
	return &Embedding{Method: External, Vectors: singlePrecision(centered), Values: smoothness.Values, Residuals: smoothness.Residuals,
		Gap: findUnregularizedGap(g, smoothness.Values)}, nil
}
