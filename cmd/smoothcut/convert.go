package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

const graphOutputUsage = "write the graph to `FILE`: .tsv, .csv, .parquet, .mtx, .graphml or .smc"

var graphFormats = []graphio.Output{graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToMTX, graphio.ToGraphML, graphio.ToSMC}

type convertSummary struct {
	Vertices int      `json:"vertices"`
	Edges    int      `json:"edges"`
	Notes    []string `json:"notes"`
}

func (a *app) convertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert GRAPH",
		Short: "Write a graph in another format",
		Long: `Read a graph as the other commands would, and write it in the format that the
extension of -o names. The binary format .smc is mapped into memory and not
parsed, so convert a large graph that you will read more than once.`,
		Example: `  smoothcut convert edges.txt.gz -o graph.smc
  smoothcut convert links.csv --directed -o links.smc
  smoothcut convert network.gml --name-attribute label -o edges.parquet`,
		Args: takes("GRAPH"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			network, err := a.readGraph(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			g := network.Graph
			summary := convertSummary{g.Vertices(), g.Edges(), append([]string{}, network.Notes...)}
			return a.writeResult(summary, func(w io.Writer, form graphio.Output) error {
				if a.output != "" && a.output != standardStream {
					a.progress("writing", 0)
				}
				return graphio.WriteGraph(w, form, network.IDs, g)
			})
		}),
	}
	cmd.Flags().BoolVar(&a.reading.Directed, "directed", false, "keep the direction of the edges")
	a.resultFlags(cmd, graphOutputUsage, graphFormats...)
	a.graphFlags(cmd)
	return cmd
}
