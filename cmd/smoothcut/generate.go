package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
	"github.com/smoothcut/smoothcut/sparse"
)

// The defaults at which the planted groups are plain to see but not trivial.
const (
	defaultMixing = 0.3
	defaultPareto = 2.5
)

type generateSummary struct {
	Vertices int `json:"vertices"`
	Edges    int `json:"edges"`
	// K and Modularity are those of the planted partition.
	K          *int           `json:"k"`
	Modularity *report.Number `json:"modularity"`
}

func (a *app) generateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate MODEL",
		Short: "Make a benchmark graph with its true partition",
		Example: `  smoothcut generate lfr -n 100000 --mixing 0.4 -o lfr.tsv --truth classes.tsv
  smoothcut generate grid --shape 300,300 --triangulated -o mesh.mtx`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("generate needs a model: dcsbm, lfr, ng or grid")
			}
			return fmt.Errorf("%q is not one of the models dcsbm, lfr, ng, grid", args[0])
		},
	}
	cmd.AddCommand(a.dcsbmCommand(), a.lfrCommand(), a.newmanGirvanCommand(), a.gridCommand())
	return cmd
}

func (a *app) dcsbmCommand() *cobra.Command {
	m := generate.DCSBM{Vertices: 1000, Blocks: 4, Degree: 20, SizeRatio: 1}
	dense := generate.DenseDCSBM{InsideMin: 0.3, InsideMax: 0.7}
	cmd := &cobra.Command{
		Use:   "dcsbm",
		Short: "A degree-corrected stochastic block model",
		Long: `A degree-corrected stochastic block model. It is sparse and given by --degree and
--mixing. With --between it is given by edge probabilities instead, as in the
experiments of Cutillo, D'Ambra and Vassilevski.`,
		Example: `  smoothcut generate dcsbm -n 100000 -k 16 --size-ratio 2 -o sbm.tsv --truth classes.tsv
  smoothcut generate dcsbm -n 2000 -k 8 --between 0.02 -o dense.mtx`,
	}
	flags := cmd.Flags()
	flags.VarP(atLeast(&m.Vertices, 2), "vertices", "n", "make `N` vertices")
	flags.VarP(atLeast(&m.Blocks, 1), "blocks", "k", "plant `N` blocks")
	flags.Var(positive(&m.Degree), "degree", "the mean degree `D`")
	flags.Float64Var(&m.Mixing, "mixing", defaultMixing, "the `SHARE` of the edges placed without regard to the blocks")
	flags.Var(positive(&m.SizeRatio), "size-ratio", "the `RATIO` of the largest block to the smallest")
	flags.Float64Var(&m.Pareto, "pareto", defaultPareto, "the `SHAPE` of the degrees' Pareto tail, or 0 for even degrees")
	flags.Float64Var(&dense.Between, "between", 0, "the probability `P` of an edge between two blocks")
	flags.Var(positive(&dense.InsideMin), "inside-min", "with --between, the least probability `P` of an edge inside a block")
	flags.Var(positive(&dense.InsideMax), "inside-max", "with --between, the greatest probability `P` of an edge inside a block")
	for _, sparseOnly := range []string{"degree", "mixing", "size-ratio"} {
		cmd.MarkFlagsMutuallyExclusive("between", sparseOnly)
	}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("between") && (flags.Changed("inside-min") || flags.Changed("inside-max")) {
			return errors.New("--inside-min and --inside-max need --between")
		}
		return nil
	}
	return a.modelCommand(cmd, func() generate.Model {
		if !flags.Changed("between") {
			return m
		}
		dense.Vertices, dense.Blocks, dense.Pareto = m.Vertices, m.Blocks, m.Pareto
		return dense
	})
}

func (a *app) lfrCommand() *cobra.Command {
	m := generate.LFR{Vertices: 1000, Degree: 20, DegreeExponent: 2, SizeExponent: 1}
	cmd := &cobra.Command{
		Use:     "lfr",
		Short:   "The benchmark of Lancichinetti, Fortunato and Radicchi",
		Example: "  smoothcut generate lfr -n 100000 --mixing 0.4 -o lfr.tsv --truth classes.tsv",
	}
	flags := cmd.Flags()
	flags.VarP(atLeast(&m.Vertices, 2), "vertices", "n", "make `N` vertices")
	flags.Var(positive(&m.Degree), "degree", "the mean degree `D`")
	flags.Var(atLeast(&m.MaxDegree, 1), "max-degree", "the largest degree `N` (default: 10 times the mean, at most n/10)")
	flags.Float64Var(&m.Mixing, "mixing", defaultMixing, "the `SHARE` of each vertex's edges that leave its community")
	flags.Var(atLeast(&m.MinSize, 1), "min-size", "the smallest community size `N` (default: the mean degree)")
	flags.Var(atLeast(&m.MaxSize, 1), "max-size", "the largest community size `N` (default: 1000, at most n/5)")
	flags.Var(positive(&m.DegreeExponent), "degree-exponent", "the exponent `X` of the degrees' power law")
	flags.Var(positive(&m.SizeExponent), "size-exponent", "the exponent `X` of the sizes' power law")
	return a.modelCommand(cmd, func() generate.Model { return m })
}

func (a *app) newmanGirvanCommand() *cobra.Command {
	m := generate.NewmanGirvan{Vertices: 128, Blocks: 4, Degree: 16}
	cmd := &cobra.Command{
		Use:     "ng",
		Short:   "The Newman-Girvan benchmark of equal groups",
		Example: "  smoothcut generate ng --mixing 0.4 --seed 7 -o ng.tsv --truth classes.tsv",
	}
	flags := cmd.Flags()
	flags.VarP(atLeast(&m.Vertices, 4), "vertices", "n", "make `N` vertices")
	flags.VarP(atLeast(&m.Blocks, 2), "blocks", "k", "plant `N` groups")
	flags.Var(positive(&m.Degree), "degree", "the expected degree `D`")
	flags.Float64Var(&m.Mixing, "mixing", defaultMixing, "the `SHARE` of a vertex's edges that leave its group")
	return a.modelCommand(cmd, func() generate.Model { return m })
}

func (a *app) gridCommand() *cobra.Command {
	var m generate.Grid
	cmd := &cobra.Command{
		Use:   "grid",
		Short: "A path, cycle, grid, torus or triangulated mesh",
		Example: `  smoothcut generate grid --shape 1000,1000 --triangulated --shuffle -o mesh.tsv
  smoothcut generate grid --shape 50,50,50 --periodic -o torus.mtx`,
	}
	flags := cmd.Flags()
	flags.IntSliceVar(&m.Shape, "shape", []int{100, 100}, "the numbers of vertices `X,Y,...` along the sides")
	flags.BoolVar(&m.Periodic, "periodic", false, "join opposite faces")
	flags.BoolVar(&m.Triangulated, "triangulated", false, "cut each cell of a plane grid by a random diagonal")
	return a.modelCommand(cmd, func() generate.Model { return m })
}

// modelCommand completes the command of one model.
func (a *app) modelCommand(cmd *cobra.Command, model func() generate.Model) *cobra.Command {
	var truthPath string
	shuffle := cmd.Flags().Bool("shuffle", false, "number the vertices at random")
	a.resultFlags(cmd, graphOutputUsage, graphFormats...)
	if _, isGrid := model().(generate.Grid); !isGrid {
		a.outputFlag(cmd, &truthPath, "truth", "write the true partition to `FILE`", partitionForms...)
	}
	cmd.Args = takes()
	cmd.RunE = a.run(func(cmd *cobra.Command, _ []string) error {
		return a.generate(cmd.Context(), model(), *shuffle, truthPath)
	})
	return cmd
}

func (a *app) generate(ctx context.Context, model generate.Model, shuffle bool, truthPath string) error {
	format := formOf(a.output)
	stream, err := generate.NewStream(ctx, model, a.seed, generate.StreamOptions{Shuffle: shuffle, DropIsolated: slices.Contains(tableFormats, format), Progress: a.progress})
	if err != nil {
		return usageError{err}
	}
	vertexCount, isolatedCount := stream.GetVertexCounts()
	if isolatedCount > 0 {
		a.notes("left out " + counted(isolatedCount, "vertex", "vertices") + " without edges, which an edge list cannot hold")
	}
	ids, truth := graphio.Numbered(vertexCount, 0), stream.GetTruth()
	if format == graphio.ToMTX {
		ids = graphio.Numbered(vertexCount, 1)
	}
	var (
		g      *graph.Graph // nil if the edges are streamed
		result generate.Summary
	)
	if format != graphio.ToTSV && format != graphio.ToCSV || formOf(truthPath) == graphio.ToGraphML {
		benchmark, err := stream.Build(ctx)
		if err != nil {
			return err
		}
		g = benchmark.Graph
	}
	if truthPath != "" {
		if err := a.writeFile(truthPath, func(w io.Writer) error {
			return graphio.WritePartition(w, formOf(truthPath), ids, truth.LargestFirst(), g)
		}); err != nil {
			return err
		}
	}
	if g == nil {
		result, err = a.streamEdges(ctx, stream)
	} else {
		result = generate.Summary{Edges: g.Edges(), Modularity: g.Modularity(truth, 1)}
		err = a.writeGraphFile(func(w io.Writer) error { return graphio.WriteGraph(w, format, ids, g) })
	}
	if err != nil {
		return err
	}
	summary := generateSummary{Vertices: vertexCount, Edges: result.Edges}
	a.summary("%s, %s", counted(vertexCount, "vertex", "vertices"), counted(result.Edges, "edge", "edges"))
	if truth.K > 0 {
		summary.K, summary.Modularity = &truth.K, new(report.Number(result.Modularity))
		a.summary("%s, modularity %s", counted(truth.K, "true cluster", "true clusters"), summary.Modularity.Fixed(4))
	}
	if !a.json {
		return nil
	}
	return a.writeFile(standardStream, func(w io.Writer) error { return report.WriteJSON(w, summary) })
}

// writeGraphFile writes to -o, or to standard output unless --json takes that.
func (a *app) writeGraphFile(write func(io.Writer) error) error {
	if a.json && a.output == "" {
		return nil
	}
	return a.writeFile(a.output, write)
}

// streamEdges writes an edge list without holding the graph.
func (a *app) streamEdges(ctx context.Context, stream *generate.Stream) (summary generate.Summary, err error) {
	isComplete, isFirst := false, true
	err = a.writeGraphFile(func(w io.Writer) (err error) {
		summary, err = stream.VisitBatches(ctx, func(edges sparse.Triplets) error {
			defer func() { isFirst = false }()
			return graphio.WriteEdgeBatch(w, formOf(a.output), edges, isFirst)
		})
		isComplete = err == nil
		return err
	})
	if err != nil || isComplete {
		return summary, err
	}
	if !a.json { // the reader has closed the pipe, and counting the other edges would keep it waiting
		a.endProgress()
		a.quiet = true
		return summary, nil
	}
	return stream.VisitBatches(ctx, func(sparse.Triplets) error { return nil })
}
