package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/report"
)

// minConsumedEdges is the size from which a second copy of the graph shows in the peak memory.
const minConsumedEdges = 1 << 18

type clusterSummary struct {
	scores
	Stages  int    `json:"stages"`
	KReason string `json:"k_reason"`
	Seconds struct {
		Read   float64 `json:"read"`
		Embed  float64 `json:"embed"`
		Detect float64 `json:"detect"`
		Refine float64 `json:"refine"`
		Total  float64 `json:"total"`
	} `json:"seconds"`
	Detector   detect.Detector `json:"detector"`
	Resolution report.Number   `json:"resolution"`
	// Structure is null where the flags bypass the model selection.
	Structure  *detect.Structure        `json:"structure"`
	Candidates []detect.CandidateScores `json:"candidates"`
	Levels     []levelSummary           `json:"levels,omitempty"`
	Notes      []string                 `json:"notes"`
}

func (a *app) clusterCommand() *cobra.Command {
	var values clusterFlags
	opts, embedding := &values.opts, &values.embedding
	cmd := &cobra.Command{
		Use:   "cluster GRAPH",
		Short: "Give every vertex of a graph a cluster",
		Long: `Give every vertex of a graph a cluster, and find the number of clusters unless
-k sets it. The result is a table of id and cluster, with the largest cluster
numbered 0 unless labels are given. A summary goes to standard error.`,
		Example: `  smoothcut cluster graph.txt.gz -o clusters.tsv
  smoothcut cluster mesh.mtx -k 16 -o mesh.part
  smoothcut cluster edges.csv --truth classes.csv --json
  smoothcut cluster edges.csv --levels auto --confidence -o clusters.csv
  smoothcut cluster edges.csv --vertex-table people.csv --cluster-stats stats.csv
  smoothcut cluster today.csv --initial-labels yesterday.tsv -o today.tsv
  smoothcut cluster edges.csv --embedding node2vec.emb --detector kmeans -k 8

  # The method of Cutillo, D'Ambra and Vassilevski, and that of Duff et al.
  smoothcut cluster graph.mtx --embedding paper --detector kmeans --no-refine
  smoothcut cluster graph.mtx --embedding eigen --scaling stochastic --detector canny --no-refine`,
		Args: takes("GRAPH"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			if err := checkEmbeddingFlags(embedding.method, opts.Stages, opts.Tau); err != nil {
				return err
			}
			if err := a.checkColumnFlags(); err != nil {
				return err
			}
			return a.runCluster(cmd.Context(), args[0], values)
		}),
	}
	flags := cmd.Flags()
	flags.VarP(atLeast(&opts.K, 1), "clusters", "k", "make exactly `N` clusters (default: find the number)")
	addChoices(cmd, parsed[embeddingChoice]{embedding, a.parseEmbeddingChoice}, "embedding", "a file of coordinates, or the `METHOD` that gives the vectors", embed.Methods())
	choiceFlag(cmd, &opts.Scaling, "scaling", "`HOW` to scale the weights first", detect.Scalings())
	choiceFlag(cmd, &opts.Detector, "detector", "the `METHOD` that turns vectors into clusters", detect.Detectors())
	flags.BoolVar(&opts.NoRefine, "no-refine", false, "keep the detector's clusters as they are")
	addStagesFlag(cmd, &opts.Stages, "stages", "run `N` bootstrap stages; 0 only relaxes (default: as many as the detector needs)")
	addTauFlag(cmd, &opts.Tau)
	flags.Var(positive(&opts.Resolution), "resolution", "maximize modularity at the resolution `G`; higher gives smaller clusters (default: select a model)")
	flags.Var(atLeast(&opts.Iterations, 1), "iterations", "iterate the search `N` times, for a higher modularity, or a lower cut of balanced parts")
	flags.Var(atLeast(&opts.MinSize, 1), "min-size", "give every cluster at least `N` vertices")
	flags.Var(atLeast(&opts.MaxSize, 1), "max-size", "give every cluster at most `N` vertices")
	a.inputFlag(cmd, &values.initialLabelsPath, "initial-labels", "start from the partition in `FILE`; clusters that persist keep their labels")
	a.inputFlag(cmd, &values.fixedLabelsPath, "fixed-labels", "keep the labels in `FILE`, and assign the other vertices around them")
	cmd.MarkFlagsMutuallyExclusive("fixed-labels", "min-size")
	cmd.MarkFlagsMutuallyExclusive("fixed-labels", "max-size")
	flags.Var(levelsFlag{opts}, "levels", "add columns of nested partitions, with the numbers of clusters in `LIST`, or auto")
	flags.BoolVar(&opts.Confidence, "confidence", false, "add the columns confidence and second_cluster")
	a.inputFlag(cmd, &values.vertexTablePath, "vertex-table", "add the vertices and attributes in `FILE` to the output and the statistics")
	a.outputFlag(cmd, &values.statsPath, "cluster-stats", "write a row for each cluster to `FILE`: .tsv, .csv, .parquet or .json", recordFormats...)
	a.outputFlag(cmd, &values.contingencyPath, "contingency-table", "write the counts of clusters against the classes of --truth to `FILE`", recordFormats...)
	a.directedFlag(cmd)
	a.resultFlags(cmd, "write the clusters to `FILE`: .tsv, .csv, .parquet, .part, .clu, .graphml or .json", partitionForms...)
	a.addArraysFlag(cmd)
	a.reportFlags(cmd)
	a.truthFlags(cmd, &values.truthPath)
	a.graphFlags(cmd)
	return cmd
}

func (a *app) runCluster(ctx context.Context, path string, flags clusterFlags) error {
	inputs, err := a.readClusterInputs(ctx, path, flags)
	if err != nil {
		return err
	}
	network, truth, read := inputs.network, inputs.truth, time.Since(a.started)
	if a.reporting.isRequested() && inputs.opts.Levels == nil {
		inputs.opts.AutoLevels = true // for the map
	}
	g := network.Graph
	inputs.opts.Consume = a.canConsumeGraph(g, flags)
	if inputs.opts.Consume {
		network.Graph, network.Arcs = nil, nil
	}
	result, err := detect.Cluster(ctx, g, inputs.opts)
	if err != nil {
		return err
	}

	p := result.Partition
	summary := clusterSummary{
		scores:  scores{K: p.K, Modularity: report.Number(result.Modularity), agreement: agreeWith(truth, p)},
		KReason: result.KReason, Detector: result.Detector, Resolution: report.Number(result.Resolution),
		Notes: append(append([]string{}, network.Notes...), result.Notes...),
	}
	summary.Candidates = append([]detect.CandidateScores{}, result.Candidates...)
	levels := result.Levels
	if !a.isAnyGiven("levels") { // they are for the report only
		levels = nil
	}
	summary.Levels = summarizeLevels(levels)
	if result.Structure != detect.Untested {
		summary.Structure = &result.Structure
	}
	if len(result.Stages) > 0 {
		summary.Stages = result.Stages[len(result.Stages)-1].Number
	}
	if network.Graph != nil && (a.json || a.verbose) { // it takes a pass over the edges
		summary.Disconnected = network.Graph.DisconnectedClusters(p)
	}
	seconds, timings := &summary.Seconds, result.Timings
	seconds.Read, seconds.Total = read.Seconds(), time.Since(a.started).Seconds()
	seconds.Embed, seconds.Detect, seconds.Refine = timings.Embed.Seconds(), timings.Detect.Seconds(), timings.Refine.Seconds()

	clustering := inputs.newClustering(result)
	if err := a.writeResult(summary, func(w io.Writer, form graphio.Output) error {
		columns := a.appendAttributeColumns(listResultColumns(result, levels, clustering.Names), inputs.attributes)
		return graphio.WriteVertexColumns(w, form, network.IDs, network.Graph, columns...)
	}); err != nil {
		return err
	}
	if err := a.writeArrays(func(file arrays.File) { setClusterArrays(file, clustering, levels) }); err != nil {
		return err
	}
	if err := a.writeClusterTables(flags, clustering); err != nil {
		return err
	}
	a.describeClusters(summary, result)
	if err := a.printContingencyTable(clustering); err != nil {
		return err
	}
	return a.writeClusterReport(ctx, path, clustering, inputs.opts)
}

// canConsumeGraph reports whether g is worth freeing, and no output needs it. Refinement leaves no
// cluster disconnected, unless a flag constrains the clusters.
func (a *app) canConsumeGraph(g *graph.Graph, flags clusterFlags) bool {
	countsDisconnected := (a.json || a.verbose) && a.isAnyGiven("clusters", "no-refine", "min-size", "max-size", "initial-labels", "fixed-labels")
	return g.Edges() >= minConsumedEdges && !countsDisconnected && flags.statsPath == "" && !a.reporting.isRequested() && formOf(a.output) != graphio.ToGraphML
}

func (a *app) describeClusters(s clusterSummary, result *detect.Result) {
	a.summary("%s, modularity %s, %.2f s", counted(s.K, "cluster", "clusters"), s.Modularity.Fixed(4), time.Since(a.started).Seconds())
	if s.Structure != nil {
		a.summary("why: %s (structure: %v)", s.KReason, *s.Structure)
	} else {
		a.summary("why: %s", s.KReason)
	}
	if s.agreement != nil {
		a.summary("against the truth: VI %s, NMI %s, ARI %s", s.VI.Fixed(4), s.NMI.Fixed(4), s.ARI.Fixed(4))
	}
	for index, level := range s.Levels {
		suffix := ""
		if level.IsSelected {
			suffix = " (selected)"
		}
		a.summary("%s: %s, modularity %s, support %s%s", report.FormatLevelName(index), counted(level.K, "cluster", "clusters"),
			level.Modularity.Fixed(4), level.Support.Fixed(2), suffix)
	}
	a.notes(result.Notes...)
	a.detailStages(result.Stages)
	for _, c := range s.Candidates {
		a.detail("candidate %s: K %d, modularity %.4f, gain %.0f nats, normalized cut %.4g", c.Source, c.K, c.Modularity, c.Gain, c.NormalizedCut)
	}
	if result.Trace != nil {
		a.detailRounds([]string{"K", "Q"}, *result.Trace)
	}
	a.detail("detector %v, resolution %.4g, %s", s.Detector, s.Resolution,
		counted(s.Disconnected, "disconnected cluster", "disconnected clusters"))
	a.detail("seconds: read %.3f, embed %.3f, detect %.3f, refine %.3f", s.Seconds.Read, s.Seconds.Embed, s.Seconds.Detect, s.Seconds.Refine)
}
