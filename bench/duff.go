package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/report"
	"github.com/smoothcut/smoothcut/sparse"
)

// graphsPerMixing is the number of graphs behind each point of the paper's figures.
const graphsPerMixing = 100

var (
	duffMixings = []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}
	duffRecipes = []struct {
		name string
		opts detect.Options
	}{
		{"published recipe", detect.Options{Embedding: embed.Eigen, Scaling: detect.Stochastic, Detector: detect.Canny, NoRefine: true}},
		{"smooth vectors", detect.Options{Detector: detect.Canny, NoRefine: true}},
	}
	duffPeers = []string{"Louvain", "Walktrap", "FastGreedy", "leading eigenvector"}
)

// duffExperiments repeats Table 7.1 and Figures 8.4 and 8.6 to 8.8 of Duff et al.
func duffExperiments(b *bench) error {
	for _, experiment := range []func(*bench) error{duffRounds, blockPreconditioners, duffDirected} {
		if err := experiment(b); err != nil {
			return err
		}
	}
	if err := duffFigure(b, "newman-girvan", "Figure 8.6: Newman-Girvan, 128 vertices", func(mixing float64) generate.Model {
		return generate.NewmanGirvan{Mixing: mixing}
	}); err != nil {
		return err
	}
	// The paper gives only the size. Degrees and communities reach a tenth of it.
	return duffFigure(b, "lfr", "Figure 8.7: LFR, 482 vertices", func(mixing float64) generate.Model {
		return generate.LFR{Vertices: 482, MaxDegree: 48, MaxSize: 49, Mixing: mixing}
	})
}

func duffRounds(b *bench) error {
	if !b.wants("rbsb480") {
		return nil
	}
	if b.data == "" {
		log.Println("left out rbsb480:", errNoData)
		return nil
	}
	path := filepath.Join(b.data, "matrices", "rbsb480.mtx")
	cell := func(q detect.Quality) string { return strconv.Itoa(q.K) + ", " + fixed(q.Modularity, 4) }
	found, err := b.blocks(path, detect.BlockOptions{Embedding: embed.Eigen, Vectors: 1})
	if err != nil {
		return err
	}
	table("Table 7.1: `blocks rbsb480.mtx --embedding eigen --vectors 1`. Cells are clusters, then modularity.",
		"round", "rows before merging", "rows after", "columns before merging", "columns after")
	for at, rows := range found.RowTrace.Rounds {
		cols := found.ColTrace.Rounds[at]
		row(strconv.Itoa(at+1), cell(rows.Overlaid), cell(rows.Kept), cell(cols.Overlaid), cell(cols.Kept))
	}
	const rowTarget, colTarget = 0.555, 0.49
	table(fmt.Sprintf("The same with 8 vectors a round. Target: modularity %v and %v.", rowTarget, colTarget), "embedding", "rows", "columns", "target")
	for _, method := range embed.Methods() {
		if found, err = b.blocks(path, detect.BlockOptions{Embedding: method}); err != nil {
			return err
		}
		row(method.String(), cell(detect.Quality{K: found.Rows.K, Modularity: found.RowModularity}),
			cell(detect.Quality{K: found.Cols.K, Modularity: found.ColModularity}),
			verdict(found.RowModularity >= rowTarget && found.ColModularity >= colTarget))
	}
	return nil
}

// duffDirected repeats Figure 8.8: two groups, with more arcs from the first to the
// second than inside either.
func duffDirected(b *bench) error {
	const size, graphs, target = 100, 20, 0.95
	if !b.wants("directed") {
		return nil
	}
	names := []string{duffRecipes[0].name, duffRecipes[1].name, "default", "Louvain on A + Aᵀ"}
	recipes, means := []detect.Options{duffRecipes[0].opts, duffRecipes[1].opts, {}}, make([]float64, len(names))
	for seed := range graphs {
		rng, truth := random.Stream(seed).Rand(), graph.Partition{Labels: make([]int32, 2*size), K: 2}
		var arcs sparse.Triplets
		for v := range truth.Labels {
			truth.Labels[v] = int32(v % 2)
			for u := range truth.Labels {
				if u != v && rng.Float64() < [2][2]float64{{0.3, 0.6}, {0.01, 0.3}}[v%2][u%2] {
					arcs.Add(v, u, 1)
				}
			}
		}
		a, err := sparse.FromTriplets(2*size, 2*size, arcs)
		if err != nil {
			return err
		}
		g, err := graph.FromArcs(a)
		if err != nil {
			return err
		}
		for at, opts := range recipes {
			result, err := detect.Cluster(b.ctx, g, opts)
			if err != nil {
				return err
			}
			means[at] += compare.Agree(result.Partition, truth).NMI / graphs
		}
		blind, err := detect.Louvain(b.ctx, g.WithNetOutDegrees(nil), 1, 0)
		if err != nil {
			return err
		}
		means[len(recipes)] += compare.Agree(blind, truth).NMI / graphs
	}
	table(fmt.Sprintf("Figure 8.8: mean NMI over %d directed graphs. Target: %v with `--directed`.", graphs, target), append(names, "target")...)
	var cells []string
	for _, mean := range means {
		cells = append(cells, fixed(mean, 2))
	}
	row(append(cells, verdict(slices.Min(means[:len(recipes)]) >= target))...)
	return nil
}

// duffFigure prints and draws each method's mean NMI and cluster number ratio
// against the mixing.
func duffFigure(b *bench, name, title string, model func(mixing float64) generate.Model) error {
	if !b.wants(name) {
		return nil
	}
	var methods []string
	for _, recipe := range duffRecipes {
		methods = append(methods, recipe.name)
	}
	methods = append(methods, duffPeers...)
	nmi := report.Chart{Title: title, X: report.Axis{Label: "mixing"}, Y: report.Axis{Label: "mean NMI", Include: []float64{0, 1}}}
	ratio := report.Chart{Title: "Cluster number ratio", X: nmi.X, Y: report.Axis{Label: "clusters found over true ones", Include: []float64{0}}}
	for _, method := range methods {
		nmi.Series = append(nmi.Series, report.Series{Name: method, X: duffMixings})
	}
	ratio.Series = slices.Clone(nmi.Series)

	table(fmt.Sprintf("%s. Cells are the means over %d graphs of NMI, then of clusters found over true ones. Nothing of ours is refined.",
		title, graphsPerMixing), append([]string{"mixing"}, methods...)...)
	for _, mixing := range duffMixings {
		graphs, found, err := duffPartitions(b, model(mixing))
		if err != nil {
			return err
		}
		cells := []string{fixed(mixing, 1)}
		for m, method := range methods {
			var meanNMI, meanRatio float64
			for at, p := range found[method] {
				meanNMI += compare.Agree(p, graphs[at].Truth).NMI / graphsPerMixing
				meanRatio += float64(p.K) / float64(graphs[at].Truth.K) / graphsPerMixing
			}
			nmi.Series[m].Y, ratio.Series[m].Y = append(nmi.Series[m].Y, meanNMI), append(ratio.Series[m].Y, meanRatio)
			cells = append(cells, fixed(meanNMI, 2)+", "+fixed(meanRatio, 2))
		}
		row(cells...)
	}
	return writeFile(filepath.Join(b.figures, "duff-"+name+".svg"), func(w io.Writer) error {
		return report.WriteSVG(w, report.Panels{Pictures: []report.Picture{nmi, ratio}})
	})
}

// duffPartitions draws graphs of a model, and clusters them by every method.
func duffPartitions(b *bench, model generate.Model) ([]*generate.Benchmark, map[string][]graph.Partition, error) {
	graphs := make([]*generate.Benchmark, graphsPerMixing)
	for seed := range graphs {
		made, err := model.Generate(b.ctx, uint64(seed))
		if err != nil {
			return nil, nil, err
		}
		graphs[seed] = made.Shuffled(graphSeed)
	}
	found, err := igraphPartitions(b, graphs)
	if err != nil {
		return nil, nil, err
	}
	for _, recipe := range duffRecipes {
		partitions := make([]graph.Partition, len(graphs))
		errs := parallel.Map(len(graphs), 1, func(_, at, _ int) error {
			result, err := detect.Cluster(b.ctx, graphs[at].Graph, recipe.opts)
			if err == nil {
				partitions[at] = result.Partition
			}
			return err
		})
		if err := errors.Join(errs...); err != nil {
			return nil, nil, err
		}
		found[recipe.name] = partitions
	}
	return graphs, found, nil
}

func igraphPartitions(b *bench, graphs []*generate.Benchmark) (map[string][]graph.Partition, error) {
	listed := make([]struct {
		Vertices int
		Edges    [][2]int
	}, len(graphs))
	for at, made := range graphs {
		listed[at].Vertices = made.Graph.Vertices()
		for v := range made.Graph.Vertices() {
			neighbors, _ := made.Graph.Neighbors(v)
			for _, u := range neighbors {
				if int(u) < v {
					listed[at].Edges = append(listed[at].Edges, [2]int{v, int(u)})
				}
			}
		}
	}
	path := b.path("graphs.json")
	if err := writeFile(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(listed) }); err != nil {
		return nil, err
	}
	printed, err := b.peer("communities.py", path)()
	if err != nil {
		return nil, err
	}
	var labels map[string][][]int32
	if err := json.Unmarshal(printed.stdout, &labels); err != nil {
		return nil, err
	}
	found := map[string][]graph.Partition{}
	for method, all := range labels {
		for _, one := range all {
			found[method] = append(found[method], graph.NewPartition(one))
		}
	}
	return found, nil
}
