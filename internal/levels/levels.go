package levels

import (
	"cmp"
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// A cluster falls apart at a resolution of about its edge rate. leafResolutionFactor multiplies
	// that for the leaves, and leafResolutionStep further until there are enough of them.
	leafResolutionFactor, leafResolutionStep = 3, 16
	// Under minMeanLeafSize the clusters fall into single vertices, as a star does, and have no finer level.
	minMeanLeafSize = 2
	// After maxLeafRounds the vertices themselves are the leaves.
	maxLeafRounds = 3
	// refinementPassCount passes correct the boundaries that a finer level inherits from the leaves.
	refinementPassCount = 3
)

// Request describes the levels to find around a partition.
type Request struct {
	// Graph is normalized.
	Graph     *graph.Graph
	Partition graph.Partition
	// Aggregates, unless empty, are small groups of similar vertices, which save a pass over the graph.
	Aggregates graph.Partition
	// Counts are the numbers of clusters, ascending. Without them, levels are those that stand out.
	Counts []int
	// IsFinest tells that the clusters have no structure within them.
	IsFinest bool
	Seed     uint64
}

// Level is one of the nested partitions.
type Level struct {
	Partition  graph.Partition
	Modularity float64
	// Support is 1 − γ₀/γ₁, if the level is about the best cut of the dendrogram for the
	// resolutions from γ₀ to γ₁.
	Support float64
}

// Hierarchy holds levels, from coarse to fine. Each is the cut through Dendrogram at its number
// of clusters, and the clusters of Leaves are that dendrogram's leaves.
type Hierarchy struct {
	Levels     []Level
	Dendrogram *graph.Dendrogram
	Leaves     graph.Partition
}

// builder is the state of Build.
type builder struct {
	Request
	search *search.Search
	// clusterGraph is the graph of the partition's clusters, and isSmall marks its small components.
	clusterGraph *graph.Graph
	isSmall      []bool
}

// Build returns levels that are nested with the request's partition: the coarser ones merge its
// clusters, and the finer ones split them.
func Build(ctx context.Context, r Request) (*Hierarchy, error) {
	b := &builder{Request: r, search: search.New(ctx, 1, r.Seed)}
	leaves, leafGraph, leafResolution := b.findLeaves()
	if r.Counts == nil && leaves.K > r.Partition.K && minMeanLeafSize*leaves.K > len(leaves.Labels) {
		b.IsFinest = true
		leaves, leafGraph, leafResolution = b.findLeaves()
	}
	t, clusters := newTree(leafGraph), r.Partition.RestrictTo(leaves)
	b.clusterGraph = leafGraph.Contract(clusters)
	b.isSmall = findSmallComponents(b.clusterGraph)
	t.addTier(leafGraph, clusters)
	b.addCoarseTiers(t)
	cuts := measureCuts(t, leafResolution)
	counts := r.Counts
	if counts == nil {
		counts = cuts.selectCounts(r.Partition.K, b.countLargeComponentVertices())
	}

	// The finer levels are refined from the top down, so the tree is then built anew from them.
	tiers := []graph.Partition{r.Partition}
	for _, k := range counts {
		if k > r.Partition.K {
			tiers = append(tiers, b.refineLevel(leaves.ComposeWith(t.GetLevel(k)), tiers[len(tiers)-1], cuts.getResolution(k)))
		}
	}
	h, tierGraph := &Hierarchy{Leaves: tiers[len(tiers)-1]}, b.clusterGraph
	if len(tiers) > 1 {
		tierGraph = r.Graph.Contract(h.Leaves)
	}
	t, leafGraph = newTree(tierGraph), tierGraph
	for index := len(tiers) - 1; index > 0; index-- {
		parents := tiers[index-1].RestrictTo(tiers[index])
		t.addTier(tierGraph, parents)
		tierGraph = tierGraph.Contract(parents)
	}
	b.addCoarseTiers(t)
	h.Dendrogram = &t.Dendrogram
	for _, k := range counts {
		p := t.GetLevel(k)
		h.Levels = append(h.Levels, Level{h.Leaves.ComposeWith(p), leafGraph.Modularity(p, 1), cuts.getSupport(k)})
	}
	return h, ctx.Err()
}

// findLeaves returns subclusters of the partition, at least as many as the finest level needs, with
// their graph and the resolution up to which they hold together.
func (b *builder) findLeaves() (leaves graph.Partition, leafGraph *graph.Graph, resolution float64) {
	g, minCount := b.Graph, slices.Max(append([]int{0}, b.Counts...))
	needsSplits := minCount > b.Partition.K || b.Counts == nil && !b.IsFinest && g.Edges() > 0
	aggregates := b.Partition
	if needsSplits && b.Aggregates.K > 0 {
		aggregates = b.Aggregates.IntersectWith(b.Partition)
	}
	coarse, parents := g.Contract(aggregates), b.Partition.RestrictTo(aggregates)
	if resolution, _ = objective.EstimateRates(coarse.ComputeClusterStats(parents)); !(resolution > 1) {
		resolution = 1
	}
	if !needsSplits {
		return b.Partition, coarse, resolution
	}
	resolution *= leafResolutionFactor
	if aggregates.K > b.Partition.K {
		if p := b.search.WithResolution(resolution).FindSubclusters(coarse, parents); p.K >= minCount {
			return aggregates.ComposeWith(p), coarse.Contract(p), resolution
		}
	}
	for round := 0; round < maxLeafRounds && g.Edges() > 0; round++ {
		if leaves = b.search.WithResolution(resolution).FindSubclusters(g, b.Partition); leaves.K >= minCount {
			return leaves, g.Contract(leaves), resolution
		}
		resolution *= leafResolutionStep
	}
	return graph.Singletons(g.Vertices()), g, resolution
}

// findSmallComponents marks the clusters that have no edge to another and too little volume for
// modularity to have split them. It never marks the heaviest.
func findSmallComponents(clusterGraph *graph.Graph) []bool {
	volumes, isSmall := clusterGraph.Degrees(), make([]bool, clusterGraph.Vertices())
	maxVolume := slices.Max(volumes)
	for c, volume := range volumes {
		// The graph is normalized, so a typical edge weighs 1.
		isSmall[c] = clusterGraph.Adjacency().RowLength(c) == 0 && volume*volume < 4*clusterGraph.Volume() && volume < maxVolume
	}
	return isSmall
}

func (b *builder) countLargeComponentVertices() (count int) {
	for c, size := range b.Partition.Sizes() {
		if !b.isSmall[c] {
			count += size
		}
	}
	return count
}

// addCoarseTiers merges the partition's clusters into one. Where counts are given, small components
// first join the lightest other cluster, so that they do not use up a level's clusters.
func (b *builder) addCoarseTiers(t *tree) {
	g := b.clusterGraph
	if b.Counts != nil && slices.Contains(b.isSmall, true) {
		large := slices.DeleteFunc(graph.Singletons(g.Vertices()).Labels, func(c int32) bool { return b.isSmall[c] })
		sortByKey(large, func(c int32) float64 { return g.Degrees()[c] })
		t.addTier(g, graph.Singletons(len(large)).ScatterInto(make([]int32, g.Vertices()), large))
		g = g.Subgraph(large)
	}
	t.addTier(g, graph.NewSingleCluster(g.Vertices()))
}

// refineLevel nests p in parents, from whose earlier boundaries it was cut, and moves its vertices within them.
func (b *builder) refineLevel(p, parents graph.Partition, resolution float64) graph.Partition {
	k, subclusters := p.K, p.IntersectWith(parents)
	if subclusters.K > k {
		subclusters = mergeSmallestSubclusters(subclusters, parents, k)
	}
	if b.Graph.Edges() == 0 {
		return subclusters
	}
	return b.search.WithResolution(resolution).MoveWithinParents(b.Graph, subclusters, parents, refinementPassCount)
}

// mergeSmallestSubclusters leaves k subclusters, by joining the smallest to the largest subcluster of their parent.
func mergeSmallestSubclusters(subclusters, parents graph.Partition, k int) graph.Partition {
	sizes, subclusterParents, order := subclusters.Sizes(), parents.RestrictTo(subclusters).Labels, graph.Singletons(subclusters.K).Labels
	sortByKey(order, func(subcluster int32) float64 { return float64(sizes[subcluster]) })
	largest, targets, excess := make([]int32, parents.K), graph.Singletons(subclusters.K).Labels, subclusters.K-k
	for _, subcluster := range order {
		largest[subclusterParents[subcluster]] = subcluster
	}
	for _, subcluster := range order {
		if target := largest[subclusterParents[subcluster]]; excess > 0 && target != subcluster {
			targets[subcluster], excess = target, excess-1
		}
	}
	return subclusters.ComposeWith(graph.NewPartition(targets))
}

func sortByKey(items []int32, getKey func(int32) float64) {
	slices.SortStableFunc(items, func(a, b int32) int { return cmp.Compare(getKey(a), getKey(b)) })
}
