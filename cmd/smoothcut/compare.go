package main

import (
	"cmp"
	"context"
	"encoding"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/report"
)

type compareFlags struct {
	opts compare.Options
	// embeddings is nil unless --embedding is given.
	embeddings                []embeddingChoice
	truthPath, partitionsPath string
	form                      report.Form
	// fileNames maps the Python package's temporary paths to the caller's names for them.
	fileNames map[string]string
}

func (f compareFlags) getFileName(path string) string {
	return cmp.Or(f.fileNames[path], inputName(path))
}

func (a *app) compareCommand() *cobra.Command {
	var f compareFlags
	opts := &f.opts
	cmd := &cobra.Command{
		Use:   "compare GRAPH [PARTITION...]",
		Short: "Run many methods on a graph, side by side",
		Long: `Run the default method, every embedding with k-means, Canny and Canny on the
doubly stochastic scaling, and the baselines. Each is scored before and after
refinement, beside any partition files from other tools. A second table compares
the embeddings themselves. A method that may take minutes on the graph runs only
if it is named.`,
		Example: `  smoothcut compare graph.csv --truth classes.csv --report out.html
  smoothcut compare graph.txt infomap.clu leiden.csv -o scores.md
  smoothcut compare mesh.mtx -k 16 --embedding amg,eigen --detector kmeans --repeat 5
  smoothcut compare graph.csv --embedding amg,eigen,node2vec.emb -d 16 --tau 3`,
		Args: func(cmd *cobra.Command, args []string) error { return takes("GRAPH")(cmd, args[:min(len(args), 1)]) },
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			return a.compare(cmd.Context(), args[0], args[1:], f)
		}),
	}
	cmd.Flags().VarP(atLeast(&opts.K, 1), "clusters", "k", "make exactly `N` clusters, except in the baselines (default: find the number)")
	addListFlag(cmd, &f.embeddings, a.parseEmbeddingChoice, "embedding", "the `A,B` that give the vectors: files of coordinates, none, or", embed.Methods())
	addDimensionsFlag(cmd, &opts.Dim, "compute `N` vectors in each embedding (default: as the method sees fit)")
	addStagesFlag(cmd, &opts.Stages, "stages", "run `N` stages of each bootstrap (default: as the method sees fit)")
	addTauFlag(cmd, &opts.Tau)
	cmd.Flags().Var(positive(&opts.Resolution), "resolution", "maximize and score modularity at the resolution `G`")
	a.outputFlag(cmd, &f.partitionsPath, "save-partitions", "write each method's clusters, as a column, to `FILE`: .tsv, .csv or .parquet", tableFormats...)
	addEnumListFlag(cmd, &opts.Scalings, "scaling", "the `A,B` to combine with every detector", detect.Scalings())
	addEnumListFlag(cmd, &opts.Detectors, "detector", "the `A,B` that turn vectors into clusters", detect.Detectors())
	addEnumListFlag(cmd, &opts.Baselines, "baseline", "the `A,B` to measure against, or none", compare.Baselines())
	cmd.Flags().Var(atLeast(&opts.Repeat, 1), "repeat", "give the mean and the standard deviation over `N` seeds")
	cmd.Flags().Func("file-names", "a `JSON` object from paths to names", func(text string) error { return json.Unmarshal([]byte(text), &f.fileNames) })
	cmd.Flags().Lookup("file-names").Hidden = true
	a.addArraysFlag(cmd)
	a.directedFlag(cmd)
	a.tableFlags(cmd, &f.form)
	a.reportFlags(cmd)
	a.truthFlags(cmd, &f.truthPath)
	a.graphFlags(cmd)
	return cmd
}

func (a *app) compare(ctx context.Context, path string, partitionPaths []string, f compareFlags) error {
	opts := f.opts
	if err := a.checkTableName(); err != nil {
		return err
	}
	network, err := a.readGraph(ctx, path)
	if err != nil {
		return err
	}
	if opts.Truth, err = a.readPartition(ctx, f.truthPath, network.IDs); err != nil {
		return err
	}
	for _, partitionPath := range partitionPaths {
		p, err := a.readPartition(ctx, partitionPath, network.IDs)
		if err != nil {
			return err
		}
		opts.Given = append(opts.Given, compare.Given{Name: f.getFileName(partitionPath), Partition: p})
	}
	if f.embeddings != nil {
		opts.Embeddings = []embed.Method{}
	}
	for index, choice := range f.embeddings {
		if choice.method != embed.External {
			opts.Embeddings = append(opts.Embeddings, choice.method)
		} else if slices.Index(f.embeddings, choice) == index {
			rows, err := a.readCoordinates(ctx, choice.path, network)
			if err != nil {
				return err
			}
			opts.Coordinates = append(opts.Coordinates, compare.Coordinates{Name: f.getFileName(choice.path), Rows: rows})
		}
	}
	opts.Seed, opts.Progress = a.seed, a.progress
	methods, err := compare.Methods(ctx, network.Graph, opts)
	if err != nil {
		return err
	}
	comparison := report.Comparison{Comparison: methods, Options: opts}
	if truth := methods.Truth; truth != nil {
		a.summary("the truth has %s, modularity %s", counted(int(truth.K), "class", "classes"), report.Number(truth.Modularity).Fixed(4))
	}
	a.notes(comparison.Notes()...)
	if err := a.writeTables(f.form, comparison); err != nil {
		return err
	}
	if err := a.savePartitions(f.partitionsPath, network.IDs, methods.Entries); err != nil {
		return err
	}
	return a.writeReport(path, func() *report.Page { return comparison.Page(network) })
}

// savePartitions writes the first seed's final clusters of every method that succeeded,
// to path and to --arrays, where those are given.
func (a *app) savePartitions(path string, ids graphio.IDs, entries []*compare.Entry) error {
	var names []string
	var partitions []graph.Partition
	for _, entry := range entries {
		if entry.Err == nil && !slices.Contains(names, entry.Name) {
			names, partitions = append(names, entry.Name), append(partitions, entry.Final().Partition.LargestFirst())
		}
	}
	err := a.writeArrays(func(file arrays.File) {
		setIDs(file, "ids", ids)
		file.SetStrings("methods", names)
		for index, p := range partitions {
			arrays.Set(file, fmt.Sprint("partition_", index), p.Labels)
		}
	})
	if err != nil || path == "" {
		return err
	}
	return a.writeFile(path, func(w io.Writer) error { return graphio.WritePartitions(w, formOf(path), ids, names, partitions) })
}

// addEnumListFlag is addListFlag for the values of an enumeration.
func addEnumListFlag[E fmt.Stringer, P interface {
	*E
	encoding.TextUnmarshaler
}](cmd *cobra.Command, target *[]E, name, usage string, choices []E) {
	addListFlag(cmd, target, func(text string) (choice E, err error) {
		err = P(&choice).UnmarshalText([]byte(text))
		return choice, err
	}, name, usage, choices)
}

// addListFlag adds a flag that takes values between commas, and may be repeated. "none",
// unless it is a value, makes the list empty but not nil.
func addListFlag[T any, E fmt.Stringer](cmd *cobra.Command, target *[]T, parseItem func(string) (T, error), name, usage string, choices []E) {
	addChoices(cmd, newListValue(target, parseItem), name, usage, choices)
	cmd.Flags().Lookup(name).DefValue = ""
}

func newListValue[T any](target *[]T, parseItem func(string) (T, error)) parsed[[]T] {
	return parsed[[]T]{target, func(text string) ([]T, error) {
		list := append([]T{}, *target...)
		for word := range strings.SplitSeq(text, ",") {
			if item, err := parseItem(strings.TrimSpace(word)); err == nil {
				list = append(list, item)
			} else if word != "none" {
				return nil, err
			}
		}
		return list, nil
	}}
}
