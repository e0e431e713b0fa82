package main

import (
	"fmt"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/sketch"
)

// The targets.
const (
	clutterSlack = 0.2   // of VI, above that without the clutter
	chainSlack   = 0.003 // of modularity, under Leiden's
)

type namedRecipe struct {
	name string
	recipe
}

func hardGraphs(b *bench) error {
	for _, part := range []func(*bench) error{clutteredGraphs, evenGraphs, growingGraphs} {
		if err := part(b); err != nil {
			return err
		}
	}
	return nil
}

// clutteredGraphs adds to planted groups what draws smooth vectors to itself.
func clutteredGraphs(b *bench) error {
	table(fmt.Sprintf("H has 4 groups of 10,000 vertices, with mean degree 5 inside the groups plus 5 at random; G has 20 clear groups of 1,000. "+
		"VI is taken on their own vertices. Target: within %v of the VI without the clutter, and no cluster across components.", clutterSlack),
		"graph", "VI", "VI without", "clusters", "disconnected", "seconds", "target")
	models := map[string]generate.Model{
		"H": generate.DCSBM{Vertices: 40_000, Blocks: 4, Degree: 10, Mixing: 0.5},
		"G": generate.DCSBM{Vertices: 20_000, Blocks: 20, Degree: 20, Mixing: 0.3},
	}
	const heavy = 100
	b.repeats = 1
	for _, c := range []struct {
		base, clutter string
		count         int
		add           func(s *sketch.Builder, u, v int)
	}{
		{"H", "separate-cliques", 20, func(s *sketch.Builder, _, _ int) { s.Clique(8) }},
		{"H", "attached-cliques", 20, func(s *sketch.Builder, u, _ int) { s.Join(u, s.Clique(8), 1) }},
		{"H", "heavy-edges", 20, func(s *sketch.Builder, u, v int) { s.Join(u, v, heavy) }},
		{"H", "heavy-loops", 40, func(s *sketch.Builder, u, _ int) { s.Join(u, u, heavy) }},
		{"H", "separate-edges", 10_000, func(s *sketch.Builder, _, _ int) { s.Clique(2) }},
		{"G", "separate-triangles", 100_000, func(s *sketch.Builder, _, _ int) { s.Clique(3) }},
	} {
		name := fmt.Sprintf("%s-%d-%s", c.base, c.count, c.clutter)
		if !b.wants(name) {
			continue
		}
		plain, err := b.newScorerFromRecipe(c.base, shuffled(models[c.base]))
		if err != nil {
			return err
		}
		augmented, err := b.newScorerFromRecipe(name, withAddedSubgraphs(plain.Graph, c.count, c.add))
		if err != nil {
			return err
		}
		// The added vertices come last, and have no true cluster.
		if augmented.truth, err = augmented.readPartition(b.path(c.base + ".truth")); err != nil {
			return err
		}
		results := b.race(augmented.ours("--json"), plain.ours())
		with, without, disconnected := results[0], results[1], results[0].value("disconnected_clusters")
		row(name, fixed(variation(with), 3), fixed(variation(without), 3), fixed(with.value("k"), 0), fixed(disconnected, 0), with.time(),
			verdict(variation(with) <= variation(without)+clutterSlack && disconnected == 0))
	}
	return nil
}

// withAddedSubgraphs calls add so many times on a copy of g, with two random vertices.
func withAddedSubgraphs(g *graph.Graph, count int, add func(s *sketch.Builder, u, v int)) recipe {
	return sketched(func(s *sketch.Builder) {
		s.Copy(g)
		rng := random.Stream(graphSeed).Rand()
		for range count {
			add(s, rng.IntN(g.Vertices()), rng.IntN(g.Vertices()))
		}
	})
}

// evenGraphs have no natural number of clusters, or a very large one.
func evenGraphs(b *bench) error {
	table(fmt.Sprintf("Chains and even meshes, with their vertices in order. Cells are modularity, clusters and seconds. "+
		"Target: modularity within %v of Leiden's.", chainSlack), "graph", "smoothcut", "Leiden", "target")
	b.repeats = 1
	for _, c := range []namedRecipe{
		{"cycle-20000", inOrder(generate.Grid{Shape: []int{20_000}, Periodic: true})},
		{"hub-500-legs-of-100", hub(500, func(s *sketch.Builder) int { return s.Chain(100, func(int) float64 { return 1 }) })},
		{"torus-200x200", inOrder(generate.Grid{Shape: []int{200, 200}, Periodic: true})},
		{"cube-40x40x40", inOrder(generate.Grid{Shape: []int{40, 40, 40}})},
		{"sphere-50000", geometric("sphere", 50_000)},
		{"hub-1000-cliques", hub(1000, func(s *sketch.Builder) int { return s.Clique(8) })},
	} {
		if !b.wants(c.name) {
			continue
		}
		scorer, err := b.newScorerFromRecipe(c.name, c.recipe)
		if err != nil {
			return err
		}
		results := b.race(scorer.ours(), scorer.theirs("leiden", 0))
		cell := func(s sample) string {
			return fixed(modularity(s), 4) + ", " + fixed(s.value("k"), 0) + ", " + s.time()
		}
		row(c.name, cell(results[0]), cell(results[1]), verdict(modularity(results[0]) >= modularity(results[1])-chainSlack))
	}
	return nil
}

// growingGraphs stall a careless coarsening.
func growingGraphs(b *bench) error {
	table(fmt.Sprintf("Seconds by the number of vertices. Target: at most %d× the time for 10× the graph.", maxGrowth),
		"graph", "100,000", "1,000,000", "growth")
	for _, c := range []struct {
		name   string
		ofSize func(n int) recipe
	}{
		{"star", func(n int) recipe { return hub(n, func(s *sketch.Builder) int { return s.Clique(1) }) }},
		{"rising-path", func(n int) recipe {
			return sketched(func(s *sketch.Builder) { s.Chain(n, func(i int) float64 { return float64(i) }) })
		}},
		{"erdos-renyi", func(n int) recipe { return inOrder(generate.DCSBM{Vertices: n, Blocks: 1, Degree: 10}) }},
	} {
		if !b.wants(c.name) {
			continue
		}
		var contenders []contender
		for _, n := range []int{100_000, 1_000_000} {
			path, err := b.make(fmt.Sprint(c.name, "-", n), c.ofSize(n))
			if err != nil {
				return err
			}
			contenders = append(contenders, b.cluster(path))
		}
		results := b.race(contenders...)
		row(c.name, results[0].time(), results[1].time(), growth(results[0], results[1]))
	}
	return nil
}

func (b *bench) newScorerFromRecipe(name string, from recipe) (*partitionScorer, error) {
	path, err := b.make(name, from)
	if err != nil {
		return nil, err
	}
	return b.newPartitionScorer(path)
}

func inOrder(model generate.Model) recipe {
	return func(b *bench) (*generate.Benchmark, error) { return model.Generate(b.ctx, graphSeed) }
}

func sketched(draw func(*sketch.Builder)) recipe {
	return func(*bench) (*generate.Benchmark, error) {
		var s sketch.Builder
		draw(&s)
		g, err := s.Graph()
		return &generate.Benchmark{Graph: g}, err
	}
}

func hub(count int, piece func(*sketch.Builder) (first int)) recipe {
	return sketched(func(s *sketch.Builder) { s.Hub(count, func() int { return piece(s) }) })
}
