package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
)

const (
	// gonumSpeedup is the target.
	gonumSpeedup = 2
	// smallRunVertices over the vertex count multiplies -repeat, since short runs vary more.
	smallRunVertices = 1000
)

var smallGraphFamilies = []struct {
	name     string
	newModel func(vertexCount int) generate.Model
}{
	{"blocks", func(n int) generate.Model {
		return generate.DCSBM{Vertices: n, Blocks: int(math.Cbrt(float64(n))), Degree: 8, Mixing: 0.2}
	}},
	{"hubs", func(n int) generate.Model {
		return generate.DCSBM{Vertices: n, Blocks: int(math.Cbrt(float64(n))), Degree: 6, Mixing: 0.5, SizeRatio: 4, Pareto: 1.5}
	}},
	{"lfr", func(n int) generate.Model {
		return generate.LFR{Vertices: n, Degree: 6, MaxDegree: min(60, n/3), MinSize: 8, MaxSize: min(200, n/2), Mixing: 0.2}
	}},
	{"mesh", func(n int) generate.Model {
		side := int(math.Sqrt(float64(n)))
		return generate.Grid{Shape: []int{side, n / side}, Triangulated: true}
	}},
	{"random", func(n int) generate.Model { return generate.DCSBM{Vertices: n, Blocks: 1, Degree: 6} }},
}

// compareWithGonum times detect.Cluster beside gonum's Louvain method.
func compareWithGonum(b *bench) error {
	table(fmt.Sprintf("The default `detect.Cluster` and gonum's `community.Modularize`, each from its own graph type in memory. Target: %d× its speed.", gonumSpeedup),
		"graph", "edges", "milliseconds", "gonum's milliseconds", "speed", "modularity", "gonum's modularity")
	repeats := b.repeats
	for _, family := range smallGraphFamilies {
		for _, vertexCount := range []int{30, 150, 1000, 5000} {
			name := fmt.Sprintf("%s-%d", family.name, vertexCount)
			if !b.wants(name) {
				continue
			}
			benchmark, err := shuffled(family.newModel(vertexCount))(b)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			g := benchmark.Graph
			b.repeats = repeats * (1 + smallRunVertices/vertexCount)
			results := b.race(b.newLibraryRun(g), newGonumRun(g))
			own, peer := results[0], results[1]
			row(name, strconv.Itoa(g.Edges()), fixed(1000*own.seconds, 2), fixed(1000*peer.seconds, 2), speedup(gonumSpeedup, own, peer),
				fixed(modularity(own), 4), fixed(modularity(peer), 4))
		}
	}
	return nil
}

func newGonumRun(g *graph.Graph) contender {
	copied := simple.NewWeightedUndirectedGraph(0, 0)
	g.CopyTo(copied)
	return func() (sample, error) {
		start := time.Now()
		communities := community.Modularize(copied, 1, rand.NewPCG(graphSeed, 0)).Communities()
		seconds := time.Since(start).Seconds()
		return newModularitySample(seconds, community.Q(copied, communities, 1)), nil
	}
}
