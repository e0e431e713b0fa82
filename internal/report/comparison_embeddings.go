package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/embed"
)

// maxUnexplainedAngle, in degrees, is the largest angle between amg and eigen that gets no note.
const maxUnexplainedAngle = 10

// Spectra get a logarithmic axis if they span minLogRatio, unless rounding error is among them.
const minLogRatio, minLogValue = 50, 1e-12

const anglesLegend = "Principal angles between the spans of two embeddings, in degrees: all are 0 where one contains the other."

type embeddingJSON struct {
	Name              string    `json:"name"`
	Dimension         int       `json:"dimension"`
	Seconds           Number    `json:"seconds"`
	Tau               Number    `json:"tau"`
	RayleighQuotients []float64 `json:"rayleigh_quotients"`
	RitzValues        []float64 `json:"ritz_values"`
	Residuals         []float64 `json:"residuals"`
	EdgePrecision     Number    `json:"edge_precision"`
	ClassAccuracy     Number    `json:"class_accuracy"`
	Error             *string   `json:"error"`
}

func newEmbeddingJSON(e *compare.EmbeddingScores) embeddingJSON {
	return embeddingJSON{e.Name, e.Dim, Number(e.Seconds), Number(e.Tau), e.RayleighQuotients, e.RitzValues, e.Residuals,
		Number(e.EdgePrecision), Number(e.ClassAccuracy), getErrorText(e.Err)}
}

// describeProblem names the eigenproblem on which the embeddings are measured.
func (c Comparison) describeProblem() string {
	if tau := *cmp.Or(c.Options.Tau, new(0.0)); tau > 0 {
		return fmt.Sprintf("the problem with τ = %g", tau)
	}
	return "L x = λ D x"
}

func (c Comparison) getEmbeddingsLegend() string {
	legend := fmt.Sprintf("The embeddings, for the first seed. Mean λ is the mean Rayleigh quotient of an orthonormal basis in %s: lower is smoother, "+
		"and more dimensions raise it. The residual is the largest in that problem. Edge precision is the fraction of a vertex's nearest points that it has an edge to.",
		c.describeProblem())
	if c.hasTruth() {
		legend += " Class accuracy is that of a vote of the ten nearest."
	}
	return legend
}

func (c Comparison) newEmbeddingsTable(form Form) *Table {
	table := NewTable("embedding", "dimension", "seconds", "τ", "mean λ", "residual", "edge precision")
	if c.hasTruth() {
		table.Header = append(table.Header, "class accuracy")
	}
	for _, e := range c.Embeddings {
		if e.Err != nil {
			addFailure(table, getDisplayName(e.Name, form), e.Err, form)
			continue
		}
		row := []Cell{Text(getDisplayName(e.Name, form)), Int(e.Dim), Fixed(e.Seconds, 3), Significant(e.Tau, 3), Significant(stat.Mean(e.RitzValues, nil), 4),
			Significant(floats.Max(e.Residuals), 2), Fixed(e.EdgePrecision, 3), Fixed(e.ClassAccuracy, 3)}
		table.Add(row[:len(table.Header)]...)
	}
	return table
}

// newAnglesTable has a row for each pair, or is nil without one.
func (c Comparison) newAnglesTable(form Form) *Table {
	table := NewTable("embedding", "other embedding", "smallest angle", "median", "largest")
	c.visitPairs(func(a, b *compare.EmbeddingScores, angles []float64) {
		table.Add(Text(getDisplayName(a.Name, form)), Text(getDisplayName(b.Name, form)),
			Fixed(angles[0], 2), Fixed((angles[(len(angles)-1)/2]+angles[len(angles)/2])/2, 2), Fixed(angles[len(angles)-1], 2))
	})
	if len(table.Rows) == 0 {
		return nil
	}
	return table
}

func (c Comparison) visitPairs(visit func(a, b *compare.EmbeddingScores, angles []float64)) {
	for i, a := range c.Embeddings {
		for j := i + 1; j < len(c.Embeddings); j++ {
			if angles := c.PrincipalAngles[i][j]; len(angles) > 0 {
				visit(a, c.Embeddings[j], angles)
			}
		}
	}
}

// explainAngles says why amg and eigen span different subspaces, where they do.
func (c Comparison) explainAngles() (notes []string) {
	c.visitPairs(func(a, b *compare.EmbeddingScores, angles []float64) {
		if a.Method == embed.Eigen {
			a, b = b, a
		}
		maxAngle := slices.Max(angles)
		if a.Method != embed.AMG || b.Method != embed.Eigen || maxAngle <= maxUnexplainedAngle {
			return
		}
		note := fmt.Sprintf("the spans of amg and eigen lie up to %.0f° apart", maxAngle)
		if a.Tau != b.Tau {
			note += fmt.Sprintf(": they solve different problems, with τ = %.3g and τ = %.3g. Without τ, eigenvectors tend to localize on small, weakly "+
				"attached parts. --tau %.3g gives both one problem", a.Tau, b.Tau, a.Tau)
		} else {
			note += fmt.Sprintf(" on one problem: amg stopped at a residual of %.2g, which does not separate eigenvalues that lie closer than that. "+
				"More --stages narrow the angles", floats.Max(a.Residuals))
		}
		notes = append(notes, note)
	})
	return notes
}

// getEmbeddingColor gives an embedding one colour in all figures. Given coordinates follow the methods and the default.
func (c Comparison) getEmbeddingColor(method embed.Method, name string) Color {
	if method != embed.External {
		return Nth(int(method))
	}
	return Nth(len(embed.Methods()) + 1 + slices.IndexFunc(c.Options.Coordinates, func(given compare.Coordinates) bool { return given.Name == name }))
}

// newSpanFigures shows the spectra on one plot, and the principal angles on another.
func (c Comparison) newSpanFigures() (figures []Figure) {
	spectra := Chart{X: Axis{Label: "vector", Whole: true}, Y: Axis{Label: "λ"}}
	lowest, highest := math.Inf(1), 0.0
	for _, e := range c.Embeddings {
		if e.Err == nil {
			style := LineDots
			if e.Method == embed.Eigen { // the others may lie on it
				style = LineRings
			}
			spectra.Series = append(spectra.Series, Series{Name: shorten(e.Name, maxNameLength), X: Sequence(1, len(e.RitzValues)), Y: e.RitzValues,
				Style: style, Color: c.getEmbeddingColor(e.Method, e.Name)})
			lowest, highest = min(lowest, e.RitzValues[0]), max(highest, slices.Max(e.RitzValues))
		}
	}
	if spectra.Series == nil {
		return nil
	}
	slices.SortStableFunc(spectra.Series, func(a, b Series) int { return cmp.Compare(b.Style, a.Style) })
	spectra.Y.Log = lowest > minLogValue && highest > minLogRatio*lowest
	figures = append(figures, Figure{"spectra", "Spectra", fmt.Sprintf("The Ritz values of each embedding's span in %s, without the constant vector. "+
		"Lower is smoother, and none can lie under the eigenvalues.", c.describeProblem()), spectra})

	angles := Chart{X: Axis{Label: "direction", Whole: true}, Y: Axis{Label: "degrees", Include: []float64{0, 90}}}
	c.visitPairs(func(a, b *compare.EmbeddingScores, degrees []float64) {
		angles.Series = append(angles.Series, Series{Name: shorten(a.Name, maxNameLength) + " / " + shorten(b.Name, maxNameLength),
			X: Sequence(1, len(degrees)), Y: degrees, Color: Nth(len(palette) - 1 - len(angles.Series)%len(palette))})
	})
	if angles.Series != nil {
		figures = append(figures, Figure{"principal-angles", "Principal angles",
			"Between the spans of two embeddings: a direction at 0° lies in both, and one at 90° in only one.", angles})
	}
	return figures
}
