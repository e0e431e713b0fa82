package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
)

func (a *app) tuneCommand() *cobra.Command {
	var opts compare.TuneOptions
	var truthPath string
	var form report.Form
	cmd := &cobra.Command{
		Use:   "tune GRAPH",
		Short: "Show what each bootstrap stage or resolution buys",
		Long: `Cluster the graph after every bootstrap stage, for several seeds, and recommend
--stages: the fewest that are not measurably worse than the best, in VI to the
truth or else in modularity. Where that gains nothing, it says to keep the
default. With several resolutions it gives a row for each of those instead. With
--embedding paper the detector is kmeans unless one is named, as in the
published method.`,
		Example: `  smoothcut tune graph.txt --report stages.html
  smoothcut tune mesh.mtx -k 16 --detector kmeans
  smoothcut tune graph.csv --embedding paper --max-stages 20 --truth classes.csv
  smoothcut tune graph.txt --resolution 0.25,0.5,1,2,4 --repeat 5`,
		Args: takes("GRAPH"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			switch tunesStages := len(opts.Resolutions) <= 1; {
			case tunesStages && opts.Embedding == embed.Eigen:
				return usagef("--embedding eigen has no stages to tune: take amg or paper")
			case tunesStages && opts.Stages != 0:
				return usagef("--stages needs several values of --resolution; --max-stages limits the stages to tune")
			case !tunesStages && opts.MaxStages != 0:
				return usagef("with several values of --resolution the stages are not tuned: give --stages, not --max-stages")
			}
			if err := checkEmbeddingFlags(opts.Embedding, cmp.Or(opts.MaxStages, opts.Stages), opts.Tau); err != nil {
				return err
			}
			if opts.Embedding == embed.Paper && !cmd.Flags().Changed("detector") {
				opts.Detector = detect.KMeans
			}
			return a.tune(cmd.Context(), args[0], truthPath, opts, form)
		}),
	}
	cmd.Flags().VarP(atLeast(&opts.K, 1), "clusters", "k", "make exactly `N` clusters (default: find the number)")
	addStagesFlag(cmd, &opts.MaxStages, "max-stages", "stop after stage `N` (default: 8, and 40 for paper)")
	cmd.Flags().Var(atLeast(&opts.Repeat, 1), "repeat", "average over `N` seeds (default: 8, and fewer on a large graph)")
	cmd.Flags().Var(newListValue(&opts.Resolutions, func(text string) (resolution float64, err error) {
		err = positive(&resolution).Set(text)
		return resolution, err
	}), "resolution", "give a row for each of the resolutions `G1,G2`")
	cmd.Flags().Lookup("resolution").DefValue = ""
	addStagesFlag(cmd, &opts.Stages, "stages", "run `N` bootstrap stages at each resolution")
	addTauFlag(cmd, &opts.Tau)
	cmd.Flags().BoolVar(&opts.NoRefine, "no-refine", false, "tune for the detector's clusters as they are")
	choiceFlag(cmd, &opts.Embedding, "embedding", "the bootstrap `METHOD`", []embed.Method{embed.AMG, embed.Paper})
	choiceFlag(cmd, &opts.Scaling, "scaling", "`HOW` to scale the weights first", detect.Scalings())
	choiceFlag(cmd, &opts.Detector, "detector", "the `METHOD` that turns vectors into clusters", detect.Detectors())
	a.directedFlag(cmd)
	a.tableFlags(cmd, &form)
	a.reportFlags(cmd)
	a.truthFlags(cmd, &truthPath)
	a.graphFlags(cmd)
	return cmd
}

// listGraphFlags returns the flags that change what the input's edges mean.
func (a *app) listGraphFlags() (flags []string) {
	if a.reading.Directed {
		flags = append(flags, "--directed")
	}
	if a.reading.Bipartite {
		flags = append(flags, "--bipartite")
	}
	if a.reading.Weights != (graphio.Options{}).Weights {
		flags = append(flags, "--weights", a.reading.Weights.String())
	}
	return flags
}

func (a *app) tune(ctx context.Context, path, truthPath string, opts compare.TuneOptions, form report.Form) error {
	if err := a.checkTableName(); err != nil {
		return err
	}
	network, err := a.readGraph(ctx, path)
	if err != nil {
		return err
	}
	if opts.Truth, err = a.readPartition(ctx, truthPath, network.IDs); err != nil {
		return err
	}
	opts.Seed, opts.Progress = a.seed, a.progress
	stages, err := compare.Tune(ctx, network.Graph, opts)
	if err != nil {
		return err
	}
	tuning := report.Tuning{Tuning: stages, Options: opts, GraphFlags: a.listGraphFlags()}
	a.notes(tuning.Notes()...)
	if err := a.writeTables(form, tuning); err != nil {
		return err
	}
	return a.writeReport(path, func() *report.Page { return tuning.Page(network) })
}
