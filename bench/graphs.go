package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

const graphSeed = 1

// recipe makes a graph.
type recipe func(*bench) (*generate.Benchmark, error)

var recipes = map[string]recipe{
	"immuno":         public("graphs/immuno.mtx"),
	"vt2010":         public("graphs/vt2010.mtx.gz"),
	"usroads":        public("graphs/usroads.mtx.gz"),
	"as-22july06":    public("graphs/as-22july06.graph.gz"),
	"email-Enron":    public("graphs/email-Enron.txt.gz"),
	"com-dblp":       public("graphs/com-dblp.txt.gz"),
	"web-NotreDame":  public("networks/web-NotreDame.edges.gz"),
	"soc-Epinions1":  public("networks/soc-Epinions1.edges.gz"),
	"github-devs":    public("networks/github-devs.edges.gz"),
	"facebook-pages": public("networks/facebook-pages.edges.gz"),
	"wiki-Vote":      public("graphs/wiki-Vote.txt.gz"),
	"mdual":          loadMETISExample("mdual.graph"),
	"delaunay-100k":  geometric("delaunay", 100_000),
	"delaunay-1m":    geometric("delaunay", 1_000_000),
	"noisy-sbm":      shuffled(generate.DCSBM{Vertices: 50_000, Blocks: 20, Degree: 12, Mixing: 0.6, SizeRatio: 2, Pareto: 2.5}),
	"dcsbm-100k":     shuffled(generate.DCSBM{Vertices: 100_000, Blocks: 16, Degree: 20, Mixing: 0.3, SizeRatio: 2, Pareto: 2.5}),
	"dcsbm-1m":       shuffled(generate.DCSBM{Vertices: 1_000_000, Blocks: 16, Degree: 20, Mixing: 0.3, SizeRatio: 2, Pareto: 2.5}),
	"lfr-100k":       shuffled(lfr(100_000)),
	"lfr-1m":         shuffled(lfr(1_000_000)),
	// The size and density of a university's friendship network.
	"lfr-dense": shuffled(generate.LFR{Vertices: 19_000, Degree: 80, MaxDegree: 1000, MinSize: 100, MaxSize: 4000, Mixing: 0.5}),
}

var errNoData = errors.New("it needs -data or -metis-graphs")

func lfr(vertices int) generate.Model {
	return generate.LFR{Vertices: vertices, Degree: 20, MaxDegree: 200, MinSize: 20, MaxSize: min(1000, vertices/4), Mixing: 0.3}
}

func shuffled(model generate.Model) recipe {
	return func(b *bench) (*generate.Benchmark, error) {
		made, err := model.Generate(b.ctx, graphSeed)
		if err != nil {
			return nil, err
		}
		return made.Shuffled(graphSeed), nil
	}
}

// public is a real graph, shuffled and without its weights and loops.
func public(name string) recipe {
	return func(b *bench) (*generate.Benchmark, error) { return b.loadPublicGraph(b.data, name) }
}

// loadMETISExample is public for a file of -metis-graphs.
func loadMETISExample(name string) recipe {
	return func(b *bench) (*generate.Benchmark, error) { return b.loadPublicGraph(b.metisGraphs, name) }
}

func (b *bench) loadPublicGraph(directory, name string) (*generate.Benchmark, error) {
	if directory == "" {
		return nil, errNoData
	}
	return b.plain(filepath.Join(directory, name))
}

// geometric is a graph on random points, which scipy makes.
func geometric(kind string, points int) recipe {
	return func(b *bench) (*generate.Benchmark, error) {
		path := b.path("geometric.tsv")
		defer os.Remove(path)
		if _, err := b.peer("geometric.py", kind, fmt.Sprint(points), path)(); err != nil {
			return nil, err
		}
		return b.plain(path)
	}
}

func (b *bench) plain(path string) (*generate.Benchmark, error) {
	network, err := readFile(b.ctx, path, graphio.ReadGraph)
	if err != nil {
		return nil, err
	}
	unweighted := generate.Benchmark{Graph: network.Graph.Unweighted()}
	return unweighted.Shuffled(graphSeed), nil
}

// edgeList returns the path of a graph of the recipes: an edge list with tabs,
// whose ids run from 0 without gaps.
// A name may end in the suffix of an edgeVariant.
func (b *bench) edgeList(name string) (string, error) {
	if base, variant := splitVariant(name); variant != nil {
		return b.writeVariant(base, variant)
	}
	return b.make(name, recipes[name])
}

// make writes a graph and its truth, unless an earlier run has.
func (b *bench) make(name string, from recipe) (string, error) {
	path := b.path(name + ".edges")
	if exists(path) {
		return path, nil
	}
	made, err := from(b)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	made = made.WithoutIsolated()
	ids := graphio.Numbered(made.Graph.Vertices(), 0)
	if made.Truth.K > 0 {
		if err := writeFile(b.path(name+".truth"), func(w io.Writer) error {
			return graphio.WritePartition(w, graphio.ToTSV, ids, made.Truth, nil)
		}); err != nil {
			return "", err
		}
	}
	return path, writeFile(path, func(w io.Writer) error { return graphio.WriteGraph(w, graphio.ToTSV, ids, made.Graph) })
}

// eachGraph calls run on those of the named graphs that are wanted and can be had.
func (b *bench) eachGraph(names []string, run func(name, path string) error) error {
	for _, name := range names {
		if !b.wants(name) {
			continue
		}
		path, err := b.edgeList(name)
		if errors.Is(err, errNoData) {
			log.Println("left out", err)
			continue
		}
		if err == nil {
			err = run(name, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readFile opens path and hands it to one of graphio's readers.
func readFile[T any](ctx context.Context, path string, read func(context.Context, io.Reader, graphio.Options) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	return read(ctx, file, graphio.Options{Name: path})
}

// writeFile gives a file its name only when it is whole, since a later run trusts it.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
