package report

import (
	"slices"
	"time"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// EmbedPage reports on an embedding of the network.
func EmbedPage(network *graphio.Network, e *embed.Embedding, notes []string, elapsed time.Duration) *Page {
	page := &Page{Title: "Embedding", Notes: notes}
	page.Facts = append(graphFacts(network.Graph), Fact{"method", e.Method.String()}, Fact{"vectors", Grouped(e.Dim())},
		Fact{"τ", Significant(e.Tau, 3).Text}, Fact{"largest residual", Significant(slices.Max(e.Residuals), 2).Text}, Fact{"seconds to embed", Seconds(elapsed).Text})
	page.add(Section{Title: "The coordinates", Figures: coordinateScatters(network, e)})
	figures := spectrumFigures(e, nil)
	if len(e.Stages) > 1 {
		figures = append(figures, convergenceFigure(e.Method, e.Stages))
	}
	page.add(Section{Title: "The spectrum", Figures: figures})
	return page
}
