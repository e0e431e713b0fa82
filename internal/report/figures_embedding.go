package report

import (
	"fmt"
	"strings"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
)

// spectrumFigures shows the eigenvalues and, for the published bootstrap, the
// singular values that its rule reads. The result is the clustering made from them, or nil.
func spectrumFigures(e *embed.Embedding, result *detect.Result) []Figure {
	// The constant vector comes first, so that the K-th value is the last below the gap.
	values := Chart{
		X: Axis{Label: "eigenvalue number", Whole: true}, Y: Axis{Label: "λ"},
		Series: []Series{{X: Sequence(2, len(e.Values)), Y: e.Values, Style: Dots}},
	}
	what := "Estimates of the lowest eigenvalues of the normalized Laplacian, after the trivial first."
	switch {
	case e.Method == embed.External:
		what = "The Ritz values of the coordinates' span in L x = λ D x: the lower, the smoother."
	case e.Method == embed.Eigen && e.Tau == 0:
		what = "The lowest eigenvalues of L x = λ D x, after the trivial first."
	case e.Method == embed.Paper:
		values.X.Label, values.Series[0].X = "vector", Sequence(1, len(e.Values))
		singular := Chart{
			X: Axis{Label: "singular value number", Whole: true}, Y: Axis{Label: "σ", Log: true},
			Series: []Series{{X: Sequence(1, len(e.Singular)), Y: e.Singular, Style: Dots}},
		}
		return []Figure{
			{"singular-values", "Singular values", "Of the bootstrap's smooth vectors. " + markGap(&singular, e.Gap, result), singular},
			{"spectrum", "Smoothness", "The Rayleigh quotient of each left singular vector: the lower, the smoother.", values},
		}
	case e.Tau > 0:
		what = fmt.Sprintf("Estimates of the lowest eigenvalues after the trivial first, regularized by adding τ = %.3g to every degree.", e.Tau)
	}
	return []Figure{{"spectrum", "Spectrum", what + " " + markGap(&values, e.Gap, result), values}}
}

// markGap draws the gap into the chart, and returns a sentence on it. Where a clustering did
// not take its K from the gap, it draws that K instead.
func markGap(chart *Chart, gap embed.Gap, result *detect.Result) string {
	count, label, text := 0, "", sentence(gap.Reason)
	if result != nil && !strings.HasPrefix(result.KReason, gap.Reason) {
		count, label, text = result.Partition.K, fmt.Sprintf("K = %d", result.Partition.K), "K was not read from these values."
	} else if gap.IsSignificant {
		count, label = gap.Candidates[0], fmt.Sprintf("the gap after %d eigenvalues", gap.Candidates[0])
	}
	if count > 0 && count <= len(chart.Series[0].Y) {
		chart.Marks = []Mark{{At: float64(count) + 0.5, Label: label}}
	}
	return text
}

// convergenceFigure shows what the bootstrap itself watches: the mean Ritz
// value, or the convergence factor of the published method.
func convergenceFigure(method embed.Method, stages []embed.Stage, marks ...Mark) Figure {
	numbers := each(stages, func(s embed.Stage) float64 { return float64(s.Number) })
	chart := Chart{X: stageAxis, Marks: marks}
	if method == embed.Paper {
		chart.Y = Axis{Label: "ρ", Log: true}
		chart.Series = []Series{{X: numbers, Y: each(stages, func(s embed.Stage) float64 { return s.Rho })}}
		return Figure{"convergence", "Convergence factor", "The share of the error that one step of the composite solver leaves.", chart}
	}
	chart.Y = Axis{Label: "mean λ", Log: true}
	chart.Series = []Series{{X: numbers, Y: each(stages, func(s embed.Stage) float64 { return s.MeanRitz })}}
	return Figure{"convergence", "Mean Ritz value", "Lower means smoother vectors. It rises in a stage that adds vectors.", chart}
}

var stageAxis = Axis{Label: "bootstrap stage", Whole: true}

// each maps items to values.
func each[T, V any](items []T, value func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}
