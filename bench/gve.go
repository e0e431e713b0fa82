package main

import (
	"fmt"
	"io"
	"log"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// The targets for the speed against GVE-Leiden. The second holds from largeEdges up.
const (
	gveMeanSpeedup = 2
	gveMinSpeedup  = 1
)

var gveGraphs = []string{
	"github-devs", "soc-Epinions1", "facebook-pages", "wiki-Vote", "email-Enron", "com-dblp", "com-dblp-weighted", "web-NotreDame",
	"usroads", "mdual", "delaunay-1m", "noisy-sbm", "dcsbm-100k", "dcsbm-1m", "lfr-dense", "lfr-100k", "lfr-1m",
}

// gveOutputPattern captures the thread count, and the milliseconds and modularity of the Leiden run.
var gveOutputPattern = regexp.MustCompile(`(?s:OMP_NUM_THREADS=(\d+).*)\{([0-9.]+)ms,.* (\S+) modularity,.*\} leidenStaticOmp`)

// compareWithGVELeiden times detect.Cluster beside the program of -gve.
func compareWithGVELeiden(b *bench) error {
	if b.gveLeiden == "" {
		log.Println("skipped the suite gve: it needs -gve BINARY")
		return nil
	}
	table(fmt.Sprintf("Seconds from the graph in memory to the labels: the default `detect.Cluster` with its allocations, and the time that "+
		"GVE-Leiden prints, which in its published program excludes them. Targets: %d× its speed in the geometric mean, and %d× from %d edges up.",
		gveMeanSpeedup, gveMinSpeedup, largeEdges),
		"graph", "edges", "seconds", "GVE-Leiden's seconds", "speed", "modularity", "GVE-Leiden's modularity")
	var speedups []float64
	err := b.eachGraph(gveGraphs, func(name, path string) error {
		network, err := readFile(b.ctx, path, graphio.ReadGraph)
		if err != nil {
			return err
		}
		g := network.Graph
		runPeer, err := b.newGVELeidenRun(name, g)
		if err != nil {
			return err
		}
		results := b.race(func() (sample, error) {
			debug.FreeOSMemory() // so that every run pays for its page faults
			return b.newLibraryRun(g)()
		}, runPeer)
		own, peer, target := results[0], results[1], 0.0
		if g.Edges() >= largeEdges {
			target = gveMinSpeedup
		}
		speedups = append(speedups, peer.seconds/own.seconds)
		row(name, strconv.Itoa(g.Edges()), own.time(), peer.time(), speedup(target, own, peer), fixed(modularity(own), 4), fixed(modularity(peer), 4))
		return nil
	})
	if err == nil && len(speedups) > 0 {
		mean := stat.GeometricMean(speedups, nil)
		row("geometric mean", "", "", "", fixed(mean, 2)+"× "+verdict(mean >= gveMeanSpeedup), "", "")
	}
	return err
}

// newGVELeidenRun writes both triangles of g in Matrix Market format, unless an earlier run has.
func (b *bench) newGVELeidenRun(name string, g *graph.Graph) (contender, error) {
	path := b.path(name + ".symmetric.mtx")
	if !exists(path) {
		if err := writeFile(path, func(w io.Writer) error { return graphio.WriteMatrix(w, g.Adjacency()) }); err != nil {
			return nil, err
		}
	}
	isSymmetric, isWeighted := "1", "0"
	if _, variant := splitVariant(name); variant != nil && variant.isWeighted {
		isWeighted = "1"
	}
	return func() (sample, error) {
		s, err := b.measure(b.gveLeiden, path, isSymmetric, isWeighted)
		if err != nil {
			return s, err
		}
		return parseGVEOutput(string(s.stdout))
	}, nil
}

func parseGVEOutput(output string) (sample, error) {
	match := gveOutputPattern.FindStringSubmatch(output)
	if match == nil {
		return sample{}, fmt.Errorf("-gve: the output lacks the thread count or the line leidenStaticOmp: %s", output)
	}
	var threadCount int
	var milliseconds, peerModularity float64
	if _, err := fmt.Sscan(match[1]+" "+match[2]+" "+match[3], &threadCount, &milliseconds, &peerModularity); err != nil {
		return sample{}, fmt.Errorf("-gve: %w", err)
	}
	if expected := runtime.GOMAXPROCS(0); threadCount != expected {
		return sample{}, fmt.Errorf("-gve: the binary has MAX_THREADS=%d, expected %d as in GOMAXPROCS", threadCount, expected)
	}
	return newModularitySample(milliseconds/1000, peerModularity), nil
}
