package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
)

// fact is one thing that info says. The value is nil where it is undefined.
type fact struct {
	key   string
	value any
}

func (a *app) infoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "info FILE",
		Short: "Say what a graph or matrix file holds",
		Long: `Read a file as the other commands would, and say what it holds: its format, its
vertices, edges and components, and for a matrix its shape. Notes say what was
merged, dropped or assumed. Edges are counted without loops and repeats.`,
		Example: `  smoothcut info graph.csv
  smoothcut info mail.txt.gz --weight-column none --json`,
		Args: takes("FILE"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			a.progress("reading", 0)
			contents, err := readFile(cmd.Context(), args[0], a.reading, graphio.Inspect)
			if err == nil {
				err = a.checkFormatFlags(contents.Format)
			}
			if err != nil {
				return err
			}
			a.notes(contents.Notes...)
			facts, summary := factsOf(contents), map[string]any{"notes": append([]string{}, contents.Notes...)}
			for _, f := range facts {
				summary[f.key] = f.value
			}
			return a.writeResult(summary, func(w io.Writer, form graphio.Output) error {
				if form == graphio.ToJSON {
					return report.WriteJSON(w, summary)
				}
				return writeFacts(w, facts)
			})
		}),
	}
	cmd.Flags().BoolVar(&a.reading.Directed, "directed", false, "keep the direction of the edges, and count the arcs")
	a.resultFlags(cmd, "write the facts to `FILE`: .tsv or .json", graphio.ToTSV, graphio.ToJSON)
	a.graphFlags(cmd)
	return cmd
}

func factsOf(contents *graphio.Contents) []fact {
	facts := []fact{{"format", contents.Format}}
	if m := contents.Matrix; m != nil {
		rows, cols := m.Matrix.Dims()
		facts = append(facts, fact{"rows", rows}, fact{"cols", cols}, fact{"nonzeros", m.Matrix.Nonzeros()})
	}
	if contents.Network == nil {
		return append(facts, fact{key: "vertices"}, fact{key: "edges"}, fact{key: "total_weight"}, fact{key: "components"})
	}
	facts = append(facts, graphFacts(contents.Network.Graph)...)
	if arcs := contents.Network.Arcs; arcs != nil {
		facts = append(facts, fact{"arcs", arcs.Nonzeros()})
	}
	return facts
}

func graphFacts(g *graph.Graph) []fact {
	_, _, weights := g.Adjacency().Raw()
	weighted, loops, isolated := weights != nil, 0, 0
	for v, self := range g.Self() {
		if self != 0 {
			loops++
			weighted = weighted || self != 2
		}
		if g.Adjacency().RowLength(v) == 0 {
			isolated++
		}
	}
	components := g.Components()
	return []fact{
		{"vertices", g.Vertices()}, {"edges", g.Edges()}, {"loops", loops}, {"weighted", weighted}, {"total_weight", g.Volume() / 2},
		{"components", components.K}, {"largest_component", slices.Max(components.Sizes())}, {"isolated", isolated},
		{"max_neighbors", g.Adjacency().LongestRow()},
	}
}

func writeFacts(w io.Writer, facts []fact) error {
	var table strings.Builder
	for _, f := range facts {
		if x, ok := f.value.(float64); ok {
			fmt.Fprintf(&table, "%s\t%.12g\n", f.key, x)
		} else if f.value != nil {
			fmt.Fprintf(&table, "%s\t%v\n", f.key, f.value)
		}
	}
	_, err := io.WriteString(w, table.String())
	return err
}
