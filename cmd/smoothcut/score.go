package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
)

// scores are the JSON keys that score and cluster share.
type scores struct {
	K            int           `json:"k"`
	Modularity   report.Number `json:"modularity"`
	Disconnected int           `json:"disconnected_clusters"`
	*agreement
}

type agreement struct {
	VI  report.Number `json:"vi"`
	NMI report.Number `json:"nmi"`
	ARI report.Number `json:"ari"`
}

// agreeWith scores p against the truth, and is nil if there is none.
func agreeWith(truth, p graph.Partition) *agreement {
	if truth.Labels == nil {
		return nil
	}
	scored := compare.Agree(p, truth)
	return &agreement{report.Number(scored.VI), report.Number(scored.NMI), report.Number(scored.ARI)}
}

type scoreSummary struct {
	scores
	Conductance   report.Number `json:"conductance"`
	EdgeCut       report.Number `json:"edge_cut"`
	NormalizedCut report.Number `json:"normalized_cut"`
	Imbalance     report.Number `json:"imbalance"`
}

func (a *app) scoreCommand() *cobra.Command {
	var truthPath string
	resolution := 1.0
	cmd := &cobra.Command{
		Use:   "score [GRAPH] PARTITION",
		Short: "Score a partition of a graph, or compare two partitions",
		Long: `Score a partition from any tool: its modularity, mean conductance, disconnected
clusters, edge cut, normalized cut and imbalance, and with --truth its VI, NMI
and ARI to known classes.
Files are joined to the graph by id, unless they have no ids. Without a graph,
the partition is only compared with --truth.`,
		Example: `  smoothcut score graph.txt clusters.tsv
  smoothcut score graph.csv leiden.csv --truth classes.csv --json
  smoothcut score clusters.tsv --truth leiden.csv`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && truthPath != "" {
				return nil
			}
			return takes("GRAPH", "PARTITION")(cmd, args)
		},
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return a.comparePartitions(cmd, args[0], truthPath)
			}
			network, err := a.readGraph(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			p, err := a.readPartition(cmd.Context(), args[1], network.IDs)
			if err != nil {
				return err
			}
			if v := slices.Index(p.Labels, graphio.Unlabeled); v >= 0 {
				return fmt.Errorf("%s gives vertex %q no cluster, and modularity needs one for every vertex", inputName(args[1]), network.IDs.Name(v))
			}
			truth, err := a.readPartition(cmd.Context(), truthPath, network.IDs)
			if err != nil {
				return err
			}
			g := network.Graph
			cut := compare.ComputeCutScores(g, p)
			summary := scoreSummary{
				scores{p.K, report.Number(g.Modularity(p, resolution)), g.DisconnectedClusters(p), agreeWith(truth, p)},
				report.Number(compare.Conductance(g, p)),
				report.Number(cut.EdgeCut), report.Number(cut.NormalizedCut), report.Number(cut.Imbalance),
			}
			return writeScores(a, summary, summary.listScores())
		}),
	}
	cmd.Flags().Var(positive(&resolution), "resolution", "the resolution `G` of modularity")
	a.directedFlag(cmd)
	a.resultFlags(cmd, "write the scores to `FILE`: .tsv, .csv, .parquet or .json", graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToJSON)
	a.truthFlags(cmd, &truthPath)
	a.graphFlags(cmd)
	return cmd
}

// comparePartitions is score without a graph.
func (a *app) comparePartitions(cmd *cobra.Command, path, truthPath string) error {
	for name := range strings.FieldsSeq("resolution directed bipartite weights format header source-column target-column weight-column name-attribute") {
		if cmd.Flags().Changed(name) {
			return usagef("--%s needs a graph: score GRAPH PARTITION", name)
		}
	}
	labeling, err := a.readLabeling(cmd.Context(), path, graphio.ReadLabels)
	if err != nil {
		return err
	}
	truth, err := a.readPartition(cmd.Context(), truthPath, labeling.IDs)
	if err != nil {
		return err
	}
	p := graph.Partition{Labels: labeling.Labels, K: len(labeling.Names)}
	summary := struct {
		K int `json:"k"`
		*agreement
	}{p.K, agreeWith(truth, p)}
	return writeScores(a, summary, append([]namedScore{{"k", float64(p.K), 0}}, summary.listScores()...))
}

// scoreDecimals is the precision of a score in text.
const scoreDecimals = 9

// namedScore is a row of score's table. A NaN is undefined, and is written as an empty cell.
type namedScore struct {
	name     string
	value    float64
	decimals int
}

func (s scoreSummary) listScores() []namedScore {
	return slices.Concat([]namedScore{
		{"k", float64(s.K), 0},
		{"modularity", float64(s.Modularity), scoreDecimals},
		{"conductance", float64(s.Conductance), scoreDecimals},
		{"disconnected_clusters", float64(s.Disconnected), 0},
	}, s.agreement.listScores(), []namedScore{
		{"edge_cut", float64(s.EdgeCut), scoreDecimals},
		{"normalized_cut", float64(s.NormalizedCut), scoreDecimals},
		{"imbalance", float64(s.Imbalance), scoreDecimals},
	})
}

func (s *agreement) listScores() []namedScore {
	if s == nil {
		return nil
	}
	return []namedScore{{"vi", float64(s.VI), scoreDecimals}, {"nmi", float64(s.NMI), scoreDecimals}, {"ari", float64(s.ARI), scoreDecimals}}
}

// writeScores writes the summary as JSON, or else the rows as a table.
func writeScores[T any](a *app, summary T, rows []namedScore) error {
	return a.writeResult(summary, func(w io.Writer, form graphio.Output) error {
		switch form {
		case graphio.ToJSON:
			return report.WriteJSON(w, summary)
		case graphio.ToParquet:
			return graphio.WriteTable(w, form, len(rows),
				graphio.Column{Name: "score", GetText: func(row int) []byte { return []byte(rows[row].name) }},
				graphio.Column{Name: "value", GetFloat: func(row int) float64 { return rows[row].value }})
		}
		records := [][]string{{"score", "value"}}
		for _, row := range rows {
			records = append(records, []string{row.name, ""})
			if !math.IsNaN(row.value) {
				records[len(records)-1][1] = report.Number(row.value).Fixed(row.decimals)
			}
		}
		writer := csv.NewWriter(w)
		if form == graphio.ToTSV {
			writer.Comma = '\t'
		}
		return writer.WriteAll(records)
	})
}
