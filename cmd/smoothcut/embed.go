package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/report"
)

// shownValues is how much of the spectrum the summary shows without --verbose.
const shownValues = 8

type embedSummary struct {
	Values []float64 `json:"values"`
	// Residuals are in the order of Values.
	Residuals []float64 `json:"residuals"`
	Tau       float64   `json:"tau"`
	Singular  []float64 `json:"singular_values,omitempty"`
	Stages    int       `json:"stages"`
	Seconds   float64   `json:"seconds"`
	Notes     []string  `json:"notes"`
}

func (a *app) embedCommand() *cobra.Command {
	var opts embed.Options
	var scaling detect.Scaling
	var idsPath string
	cmd := &cobra.Command{
		Use:   "embed GRAPH",
		Short: "Give every vertex of a graph coordinates",
		Long: `Give every vertex of a graph coordinates in which clusters lie apart, the
smoothest first. The summary shows the spectrum, and --json prints all of it.
A .npy file has no ids; --row-ids writes those of its rows.`,
		Example: `  smoothcut embed graph.txt.gz -d 16 -o coordinates.tsv

  # Converged eigenvectors of L x = λ D x, with their eigenvalues.
  smoothcut embed mesh.mtx --embedding eigen -d 8 --tol 1e-10 -o vectors.npy --json

  # The bootstrap of Cutillo, D'Ambra and Vassilevski, with ρ after each stage.
  smoothcut embed graph.mtx --embedding paper -v -o vectors.csv`,
		Args: takes("GRAPH"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			switch {
			case opts.Tol >= 1:
				return usagef("--tol must lie under 1")
			case opts.Method == embed.AMG && opts.Tol > 0:
				return usagef("--tol is for --embedding eigen or paper; amg takes --stages")
			}
			if err := checkEmbeddingFlags(opts.Method, opts.Stages, opts.Tau); err != nil {
				return err
			}
			return a.embed(cmd.Context(), args[0], idsPath, scaling, opts)
		}),
	}
	flags := cmd.Flags()
	addDimensionsFlag(cmd, &opts.Dim, "give each vertex `N` coordinates (default: as the method sees fit)")
	choiceFlag(cmd, &opts.Method, "embedding", "the `METHOD` that gives the vectors", embed.Methods())
	choiceFlag(cmd, &scaling, "scaling", "`HOW` to scale the weights first", detect.Scalings())
	addStagesFlag(cmd, &opts.Stages, "stages", "run `N` bootstrap stages; 0 only relaxes (default: until they gain no more)")
	addTauFlag(cmd, &opts.Tau)
	choiceFlag(cmd, &opts.Components, "components", "`WHICH` components to embed, while the others lie at the origin", []embed.Components{embed.LargeComponents, embed.AllComponents})
	flags.Var(positive(&opts.Tol), "tol", "stop eigen at the residual `T`, and paper at that convergence factor (default 1e-6)")
	cmd.Flags().BoolVar(&a.reading.Directed, "directed", false, "keep the direction of the edges, and give the vectors that cluster --directed uses")
	a.resultFlags(cmd, "write the coordinates to `FILE`: .tsv, .csv, .parquet or .npy", append(slices.Clip(tableFormats), graphio.ToNPY)...)
	a.outputFlag(cmd, &idsPath, "row-ids", "write the id of each row to `FILE`: .tsv, .csv or .parquet", tableFormats...)
	a.addArraysFlag(cmd)
	a.reportFlags(cmd)
	a.graphFlags(cmd)
	return cmd
}

func (a *app) embed(ctx context.Context, path, idsPath string, scaling detect.Scaling, opts embed.Options) error {
	network, err := a.readGraph(ctx, path)
	if err != nil {
		return err
	}
	start := time.Now()
	a.progress("embedding", 0)
	g, notes, err := scaling.Apply(ctx, network.Graph)
	if err != nil {
		return err
	}
	opts.Seed = a.seed
	opts.OnStage = func(e *embed.Embedding) error {
		a.progress(fmt.Sprintf("embedding, stage %d", e.Stages[len(e.Stages)-1].Number), 1-1/float64(len(e.Stages)+1))
		return nil
	}
	e, err := embed.Compute(ctx, g, opts)
	if err != nil {
		return err
	}
	elapsed := time.Since(start)
	for _, note := range e.Notes {
		notes = append(notes, note+" (see --components)")
	}
	if formOf(a.output) == graphio.ToNPY && idsPath == "" && !areIDsConsecutive(network.IDs) {
		notes = append(notes, "a .npy file has no ids, and the row number does not give them here: --row-ids FILE writes them")
	}
	if e.Dim() < opts.Dim {
		limit := "the graph"
		if opts.Method == embed.Paper && e.Dim() < g.Vertices()-1 {
			limit = "the bootstrap, which makes one a stage,"
		}
		notes = append(notes, fmt.Sprintf("%s gives only %s, not %d", limit, counted(e.Dim(), "vector", "vectors"), opts.Dim))
	}

	summary := embedSummary{Values: slices.Clone(e.Values), Tau: e.Tau, Singular: e.Singular, Seconds: elapsed.Seconds(),
		Notes: append(append([]string{}, network.Notes...), notes...)}
	// The vectors of paper come in the order of their singular values.
	order := make([]int, e.Dim())
	floats.ArgsortStable(summary.Values, order)
	for _, j := range order {
		summary.Residuals = append(summary.Residuals, e.Residuals[j])
	}
	if len(e.Stages) > 0 {
		summary.Stages = e.Stages[len(e.Stages)-1].Number
	}
	if err := a.writeResult(summary, func(w io.Writer, form graphio.Output) error {
		return graphio.WriteEmbedding(w, form, network.IDs, e.Coordinates())
	}); err != nil {
		return err
	}
	if err := a.writeArrays(func(file arrays.File) {
		setIDs(file, "ids", network.IDs)
		if e.Dim() > 0 {
			arrays.Set(file, "coordinates", mat.DenseCopyOf(e.Coordinates()).RawMatrix().Data)
		}
	}); err != nil {
		return err
	}
	if idsPath != "" {
		if err := a.writeFile(idsPath, func(w io.Writer) error { return graphio.WritePartitions(w, formOf(idsPath), network.IDs, nil, nil) }); err != nil {
			return err
		}
	}
	a.summary("%s by %v, %.2f s", counted(e.Dim(), "coordinate", "coordinates"), e.Method, time.Since(a.started).Seconds())
	if e.Tau > 0 {
		a.summary("λ, regularized by τ = %.4g (--tau 0 gives the Laplacian's): %s", e.Tau, a.formatValues(summary.Values, 4))
	} else {
		a.summary("λ, with τ = 0: %s", a.formatValues(summary.Values, 4))
	}
	a.summary("residuals: %s", a.formatValues(summary.Residuals, 2))
	if e.Singular != nil {
		a.summary("σ: %s", a.formatValues(e.Singular, 4))
	}
	a.summary("spectrum: %s", e.Gap.Reason)
	a.notes(notes...)
	a.detailStages(e.Stages)
	return a.writeReport(path, func() *report.Page { return report.EmbedPage(network, e, summary.Notes, elapsed) })
}

// areIDsConsecutive reports whether the ids count up from 0 or 1.
func areIDsConsecutive(ids graphio.IDs) bool {
	first, getID := 0, ids.AsColumn("").GetInteger
	if getID == nil {
		return false
	}
	if getID(0) == 1 {
		first = 1
	}
	for v := range ids.Len() {
		if getID(v) != int64(first+v) {
			return false
		}
	}
	return true
}

// formatValues returns the first few values, or with --verbose all.
func (a *app) formatValues(values []float64, digits int) string {
	var words []string
	for j, value := range values {
		if j == shownValues && !a.verbose {
			words = append(words, "…")
			break
		}
		words = append(words, fmt.Sprintf("%.*g", digits, value))
	}
	return strings.Join(words, " ")
}

// detailStages shows the stages of a bootstrap with --verbose.
func (a *app) detailStages(stages []embed.Stage) {
	for _, stage := range stages {
		kind, rho := "smoothing only", ""
		if stage.Levels > 1 {
			kind = counted(stage.Levels, "level", "levels")
		}
		if stage.Rho > 0 {
			rho = fmt.Sprintf(", ρ %.3g", stage.Rho)
		}
		a.detail("stage %d: %s, %s, mean λ %.4g%s, %.3f s", stage.Number, counted(stage.Vectors, "vector", "vectors"),
			kind, stage.MeanRitz, rho, stage.Elapsed.Seconds())
	}
}
