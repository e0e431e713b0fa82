package main

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/report"
)

type blocksSummary struct {
	RowClusters      int           `json:"row_clusters"`
	ColClusters      int           `json:"col_clusters"`
	RowModularity    report.Number `json:"row_modularity"`
	ColModularity    report.Number `json:"col_modularity"`
	StructuralRank   int           `json:"structural_rank"`
	TriangularBlocks int           `json:"triangular_blocks"`
	TotalSupport     bool          `json:"total_support"`
	Dominant         int           `json:"dominant_entries"`
	ScalingError     report.Number `json:"scaling_error"`
	Notes            []string      `json:"notes"`
}

func (a *app) blocksCommand() *cobra.Command {
	var opts detect.BlockOptions
	var permutedPath string
	cmd := &cobra.Command{
		Use:   "blocks MATRIX",
		Short: "Find the row and column blocks of a sparse matrix",
		Long: `Find the row and column clusters of any sparse matrix: signed, unsymmetric,
singular or rectangular. The result has a line for each row and each column,
with its cluster, its position in the permuted matrix (from 0), its block of the
triangular form and its scaling factor. With -v the rounds are shown.`,
		Example: `  smoothcut blocks matrix.mtx -o blocks.tsv --permuted permuted.mtx

  # The method of Duff et al., on singular vectors, round by round.
  smoothcut blocks matrix.mtx --embedding eigen -v --json`,
		Args: takes("MATRIX"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			if opts.Vectors > embed.MaxDim {
				return usagef("--vectors is at most %d", embed.MaxDim)
			}
			if err := checkEmbeddingFlags(opts.Embedding, opts.Stages, opts.Tau); err != nil {
				return err
			}
			return a.blocks(cmd.Context(), args[0], permutedPath, opts)
		}),
	}
	choiceFlag(cmd, &opts.Embedding, "embedding", "the `METHOD` that gives the vectors", embed.Methods())
	cmd.Flags().Var(atLeast(&opts.Vectors, 1), "vectors", "read `N` vectors in each round (default 8)")
	addStagesFlag(cmd, &opts.Stages, "stages", "run `N` bootstrap stages (default: as many as the search needs)")
	addTauFlag(cmd, &opts.Tau)
	a.entriesFlag(cmd)
	a.addSymmetrizeFlag(cmd)
	a.outputFlag(cmd, &permutedPath, "permuted", "write the permuted matrix to `FILE`.mtx", graphio.ToMTX)
	a.resultFlags(cmd, "write the clusters, permutations and scaling to `FILE`: .tsv, .csv, .parquet or .json", graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToJSON)
	a.addArraysFlag(cmd)
	a.reportFlags(cmd)
	a.graphFlags(cmd)
	return cmd
}

func (a *app) blocks(ctx context.Context, path, permutedPath string, opts detect.BlockOptions) error {
	m, err := a.readMatrix(ctx, path)
	if err != nil {
		return err
	}
	opts.Seed, opts.Progress = a.seed, a.progress
	b, err := detect.Blocks(ctx, m.Matrix, opts)
	if err != nil {
		return err
	}
	if permutedPath != "" {
		permuted := m.Matrix.Select(b.RowOrder, b.ColOrder)
		if err := a.writeFile(permutedPath, func(w io.Writer) error { return graphio.WriteMatrix(w, permuted) }); err != nil {
			return err
		}
	}
	d := b.Decomposition
	summary := blocksSummary{
		RowClusters: b.Rows.K, ColClusters: b.Cols.K, RowModularity: report.Number(b.RowModularity), ColModularity: report.Number(b.ColModularity),
		StructuralRank: d.Transversal.Size, TriangularBlocks: d.Blocks, TotalSupport: d.HasTotalSupport(),
		Dominant: b.Dominant, ScalingError: report.Number(b.ScalingError), Notes: append([]string{}, slices.Concat(m.Notes, b.Notes)...),
	}
	axes := [...]axis{
		newAxis("row", m.RowIDs, b.Rows.Labels, b.RowOrder, d.RowBlock, b.RowScale),
		newAxis("col", m.ColIDs, b.Cols.Labels, b.ColOrder, d.ColBlock, b.ColScale),
	}
	if err := a.writeResult(summary, func(w io.Writer, form graphio.Output) error { return writeAxes(w, form, axes[:]) }); err != nil {
		return err
	}
	if err := a.writeArrays(func(file arrays.File) {
		for _, x := range axes {
			setIDs(file, x.name+"_ids", x.ids)
			arrays.Set(file, x.name+"_labels", x.clusters)
			arrays.Set(file, x.name+"_positions", x.positions)
			arrays.Set(file, x.name+"_blocks", x.blocks)
			arrays.Set(file, x.name+"_scales", x.scales)
		}
	}); err != nil {
		return err
	}
	a.describeBlocks(summary, b)
	return a.writeReport(path, func() *report.Page { return report.BlocksPage(m, b) })
}

func (a *app) describeBlocks(s blocksSummary, b *detect.BlockStructure) {
	a.summary("%s (Q_r %s), %s (Q_c %s), %.2f s", counted(s.RowClusters, "row cluster", "row clusters"), s.RowModularity.Fixed(4),
		counted(s.ColClusters, "column cluster", "column clusters"), s.ColModularity.Fixed(4), time.Since(a.started).Seconds())
	a.notes(b.Notes...)
	a.detail("structural rank %d, %s in the triangular form, %s set aside, sums within %.1g", s.StructuralRank,
		counted(s.TriangularBlocks, "block", "blocks"), counted(s.Dominant, "dominant entry", "dominant entries"), b.ScalingError)
	a.detailRounds([]string{"r_C", "Q_r", "c_C", "Q_c"}, b.RowTrace, b.ColTrace)
}

// detailRounds shows the rounds of the Canny detector with --verbose.
func (a *app) detailRounds(columns []string, sides ...detect.Trace) {
	if len(sides[0].Rounds) == 0 {
		return
	}
	var text strings.Builder
	_ = report.RoundsTable(columns, sides...).WriteText(&text) // a Builder cannot fail
	a.detail("%s", strings.TrimRight(text.String(), "\n"))
}

// axis is what blocks found for the rows, or for the columns.
type axis struct {
	name                        string
	ids                         graphio.IDs
	clusters, positions, blocks []int32
	scales                      []float64
}

func newAxis(name string, ids graphio.IDs, clusters, order, blocks []int32, scales []float64) axis {
	positions := make([]int32, len(order))
	for position, i := range order {
		positions[i] = int32(position)
	}
	return axis{name, ids, clusters, positions, blocks, scales}
}

// writeAxes writes a table row, or a JSON record, for each row and each column.
func writeAxes(w io.Writer, form graphio.Output, axes []axis) error {
	records := axisRecords(axes)
	if form == graphio.ToJSON {
		return report.WriteJSON(w, records)
	}
	return graphio.WriteTable(w, form, len(records),
		graphio.Column{Name: "axis", GetText: func(i int) []byte { return []byte(records[i].Axis) }},
		graphio.Column{Name: "id", GetText: func(i int) []byte { return []byte(records[i].ID) }},
		graphio.Column{Name: "cluster", GetInteger: func(i int) int64 { return int64(records[i].Cluster) }},
		graphio.Column{Name: "position", GetInteger: func(i int) int64 { return int64(records[i].Position) }},
		graphio.Column{Name: "block", GetInteger: func(i int) int64 { return int64(records[i].Block) }},
		graphio.Column{Name: "scale", GetFloat: func(i int) float64 { return records[i].Scale }},
	)
}

type axisRecord struct {
	Axis     string  `json:"axis"`
	ID       string  `json:"id"`
	Cluster  int32   `json:"cluster"`
	Position int32   `json:"position"`
	Block    int32   `json:"block"`
	Scale    float64 `json:"scale"`
}

func axisRecords(axes []axis) []axisRecord {
	records := []axisRecord{}
	for _, x := range axes {
		for i := range x.clusters {
			records = append(records, axisRecord{x.name, x.ids.Name(i), x.clusters[i], x.positions[i], x.blocks[i], x.scales[i]})
		}
	}
	return records
}
