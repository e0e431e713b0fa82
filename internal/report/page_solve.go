package report

import (
	"time"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/solve"
)

// maxCurvePoints bounds the size of a page after very many iterations.
const maxCurvePoints = 2000

// SolvePage reports on the solution of a system with the matrix m, to the
// tolerance tol. The method is named as in "CG with amg".
func SolvePage(m *graphio.Matrix, method string, result *solve.Result, tol float64, setup, iterating time.Duration) *Page {
	rows, _ := m.Matrix.Dims()
	page := &Page{Title: "Linear system", Notes: m.Notes, Verdict: method + " converged.", Facts: []Fact{
		{"unknowns", Grouped(rows)}, {"nonzeros", Grouped(m.Matrix.Nonzeros())},
		{"iterations", Grouped(result.Iterations)}, {"backward error", Significant(result.BackwardError, 2).Text},
		{"relative residual", Significant(result.Residual, 2).Text},
		{"seconds to set up", Seconds(setup).Text}, {"seconds to solve", Seconds(iterating).Text},
	}}
	if err := result.Err(); err != nil {
		page.Verdict = sentence(method + ", " + err.Error())
	}
	history := Series{Style: Line}
	if len(result.History) <= maxBars {
		history.Style = LineDots
	}
	for i, residual := range result.History {
		if i%(1+len(result.History)/maxCurvePoints) == 0 || i == len(result.History)-1 {
			history.X, history.Y = append(history.X, float64(i)), append(history.Y, residual)
		}
	}
	page.add(Section{Title: "Convergence", Figures: []Figure{
		{"residuals", "Residual history", "The iteration's estimate of ‖b − A x‖/‖b‖. The figure at the top of the page is computed afresh from x.", Chart{
			X: Axis{Label: "iteration", Whole: true}, Y: Axis{Label: "relative residual", Log: true}, Height: float64(squareHeight),
			Series: []Series{history}, Marks: []Mark{{At: tol, Horizontal: true, Label: "tolerance"}}}},
		{"matrix", "The matrix", "A mark for each nonzero, whatever its size.",
			spy{matrix: m.Matrix, rows: spyAxis{label: "row"}, cols: spyAxis{label: "column"}}},
	}})
	return page
}
