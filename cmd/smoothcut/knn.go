package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/graph/knn"
	"github.com/smoothcut/smoothcut/internal/arrays"
)

// maxListedIDs keeps a note on one line.
const maxListedIDs = 10

type knnSummary struct {
	Points       int     `json:"points"`
	Dimensions   int     `json:"dimensions"`
	Neighbors    int     `json:"neighbors"`
	Edges        int     `json:"edges"`
	Components   int     `json:"components"`
	Duplicates   int     `json:"duplicates"`
	ZeroPoints   int     `json:"zero_points"`
	Standardized bool    `json:"standardized"`
	Exact        bool    `json:"exact"`
	Recall       float64 `json:"recall"`
	Seconds      struct {
		Read   float64 `json:"read"`
		Search float64 `json:"search"`
	} `json:"seconds"`
	Notes []string `json:"notes"`
}

func (a *app) knnCommand() *cobra.Command {
	opts := knn.Options{Neighbors: knn.DefaultNeighbors}
	var transpose bool
	cmd := &cobra.Command{
		Use:   "knn POINTS",
		Short: "Make a similarity graph from a table of feature vectors",
		Long: `Link each row of a table, a .npy array or a sparse matrix, or each cell of a 10x
directory, to its nearest neighbours, with weights that adapt to the local density.
Columns of very unequal scale are standardized first.`,
		Example: `  smoothcut knn points.csv | smoothcut cluster - -o clusters.csv
  smoothcut knn embeddings.npy --metric cosine --neighbors 15 -o graph.mtx
  smoothcut knn filtered_feature_bc_matrix --metric cosine -o cells.tsv`,
		Args: takes("POINTS"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error { return a.knn(cmd.Context(), args[0], transpose, opts) }),
	}
	flags := cmd.Flags()
	flags.Var(atLeast(&opts.Neighbors, 1), "neighbors", "link each point to its `N` nearest")
	choiceFlag(cmd, &opts.Metric, "metric", "measure distance by `NAME`", knn.Metrics())
	choiceFlag(cmd, &opts.Standardize, "standardize", "`WHEN` to divide each column by its standard deviation",
		[]knn.Standardize{knn.IfUnequal, knn.Always, knn.Never})
	flags.BoolVar(&opts.Exact, "exact", false, "search exactly, however many the points and dimensions")
	flags.BoolVar(&transpose, "transpose", false, "take the columns as the points")
	flags.StringVar(&a.reading.ID, "id-column", "", "the `COLUMN` of the ids: a name, a position from 1, or none")
	flags.StringVar(&a.reading.Label, "label-column", "", "a `COLUMN` of classes, which is no feature")
	a.addArraysFlag(cmd)
	a.formatFlags(cmd)
	a.resultFlags(cmd, "write the graph to `FILE`: .tsv, .csv, .parquet, .mtx or .graphml", graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToMTX, graphio.ToGraphML)
	return cmd
}

func (a *app) knn(ctx context.Context, path string, transpose bool, opts knn.Options) error {
	if opts.Neighbors > knn.MaxNeighbors {
		return usagef("--neighbors can be at most %d", knn.MaxNeighbors)
	}
	a.progress("reading", 0)
	points, err := a.readFeatures(ctx, path, transpose)
	if err != nil {
		return err
	}
	var s knnSummary
	s.Points, s.Dimensions = points.Data.Dims()
	s.Seconds.Read = time.Since(a.started).Seconds()
	a.summary("%s: %s in %s", inputName(path), counted(s.Points, "point", "points"), counted(s.Dimensions, "dimension", "dimensions"))
	a.notes(points.Notes...)

	opts.Seed, opts.Progress = a.seed, a.progress
	g, found, err := knn.Graph(ctx, points.Data, opts)
	if err != nil {
		return fmt.Errorf("%s: %w", inputName(path), err)
	}
	s.Seconds.Search = time.Since(a.started).Seconds() - s.Seconds.Read
	s.Neighbors, s.Edges, s.Components = found.K, g.Edges(), g.Components().K
	s.Duplicates, s.Standardized, s.Exact, s.Recall = found.Duplicates, found.Standardized, found.Exact, found.Recall
	notes := slices.Concat(found.Notes, describeZeroPoints(found.ZeroRows, points.RowIDs))
	s.ZeroPoints, s.Notes = len(found.ZeroRows), append(append([]string{}, points.Notes...), notes...)
	a.notes(notes...)
	a.summary("%s each by %v distance: %s, %s", counted(s.Neighbors, "neighbour", "neighbours"), opts.Metric,
		counted(s.Edges, "edge", "edges"), counted(s.Components, "component", "components"))
	if err := a.writeArrays(func(file arrays.File) {
		offsets, indices, weights := g.Adjacency().Raw()
		arrays.Set(file, "row_lengths", collectIndices(g.Vertices(), func(v int) int32 { return int32(offsets[v+1] - offsets[v]) }))
		arrays.Set(file, "indices", indices)
		arrays.Set(file, "weights", weights)
	}); err != nil {
		return err
	}
	return a.writeResult(s, func(w io.Writer, form graphio.Output) error { return graphio.WriteGraph(w, form, points.RowIDs, g) })
}

// readFeatures returns the points of path as rows. With transpose they are the columns
// of the file, as the cells of a 10x matrix are without it too.
func (a *app) readFeatures(ctx context.Context, path string, transpose bool) (*graphio.Features, error) {
	tenX, err := graphio.FindTenXFiles(path)
	if err != nil {
		return nil, err
	}
	var features *graphio.Features
	if tenX.Matrix != "" {
		features, err = graphio.ReadTenX(ctx, tenX, a.reading)
	} else {
		features, err = readFile(ctx, path, a.reading, graphio.ReadFeatures)
	}
	if err == nil {
		err = a.checkFormatFlags(features.Format)
	}
	if err != nil || !transpose || features.IsTransposed {
		return features, err
	}
	if err := features.Transpose(); err != nil {
		return nil, fmt.Errorf("%s: %w", inputName(path), err)
	}
	return features, nil
}

// describeZeroPoints returns a note with the ids of the given rows, or nil if there are none.
func describeZeroPoints(rows []int32, ids graphio.IDs) []string {
	if len(rows) == 0 {
		return nil
	}
	var names []string
	for _, row := range rows[:min(len(rows), maxListedIDs)] {
		names = append(names, ids.Name(int(row)))
	}
	if len(rows) > maxListedIDs {
		names = append(names, "…")
	}
	return []string{fmt.Sprintf("isolated %s of all zeros, for which the cosine is undefined: %s",
		counted(len(rows), "point", "points"), strings.Join(names, ", "))}
}
