package shard

import (
	"slices"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/sbm"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxBetweenGain, in nats for each edge between clusters, lies above what block models leave
	// there, 0.01, and below the 0.25 to 2 of networks and meshes.
	maxBetweenGain = 0.08
	// Below minFitResolution, modularity has no resolution limit that a fit would overcome.
	minFitResolution = 2
	// Smaller clusters of a sample are fragments that the sampling has cut off.
	minSampleClusterSize = 8
)

// selection is a partition of a level, with the resolution that suits it.
type selection struct {
	graph.Partition
	structure  detect.Structure
	resolution float64
}

// clusterOnDriver runs the full pipeline on a contracted level. The pipeline's tests ignore loops, and so
// cannot see groups that are single aggregates. The description length does, and decides beside them.
func (l *level) clusterOnDriver() (selection, error) {
	adjacency, err := l.gatherStrongEdges()
	if err != nil {
		return selection{}, err
	}
	// The weight of the edges that were left out becomes loops, which keeps the degrees.
	g := graph.New(adjacency, subtractWeights(l.degrees, adjacency.RowSums()))
	result, err := l.runPipeline(g, l.opts.Resolution)
	if err != nil {
		return selection{}, err
	}
	selected, byModularity := selection{result.Partition, result.Structure, l.search.Resolution}, result
	if result.Structure == detect.BlockModel {
		selected.resolution = result.Resolution
	}
	leavesOnlyNoise := result.Structure == detect.Random || result.Structure == detect.BlockModel
	if leavesOnlyNoise {
		if byModularity, err = l.runPipeline(g, 1); err != nil {
			return selection{}, err
		}
	}
	fallback := selection{byModularity.Partition, detect.Multiscale, l.search.Resolution}
	if l.opts.Resolution != 0 || !l.hasPower {
		return fallback, nil
	}
	model := l.newModel(adjacency)
	fit := model.SearchResolutions(l.search, model.Graph, byModularity.Partition)
	resolution := objective.EstimateResolution(model.Graph.ComputeClusterStats(fit))
	switch {
	case fit.K == 1, leavesOnlyNoise && fit.K <= selected.K: // faint groups do not shorten the description
		return selected, nil
	case (leavesOnlyNoise || resolution > minFitResolution) && l.isRandomBetween(model, fit):
		return selection{fit, detect.BlockModel, resolution}, nil
	case result.Structure == detect.Random:
		return fallback, nil
	}
	return selected, nil
}

func (d *driver) runPipeline(g *graph.Graph, resolution float64) (*detect.Result, error) {
	d.opts.reportProgress("clustering on the driver: %d vertices, %d edges", g.Vertices(), g.Edges())
	return detect.Cluster(d.ctx, g, detect.Options{Resolution: resolution, Seed: d.opts.Seed})
}

// subtractWeights returns total − part, which rounding must not make negative.
func subtractWeights(total, part []float64) []float64 {
	rest := make([]float64, len(total))
	for v := range rest {
		rest[v] = max(total[v]-part[v], 0)
	}
	return rest
}

// newModel returns the input's block model, which has no loops, on the level's graph.
func (l *level) newModel(adjacency *sparse.Matrix) *sbm.Model {
	g := graph.New(adjacency, subtractWeights(l.loops, l.inputLoops)).AsContraction(l.sizes, subtractWeights(l.degrees, l.inputLoops))
	return &sbm.Model{Graph: g, CountScale: 1 / l.edgeWeight, EdgeWeight: l.edgeWeight}
}

// isRandomBetween reports whether the edges between the clusters of p have no groups of their own.
func (d *driver) isRandomBetween(model *sbm.Model, p graph.Partition) bool {
	between := graph.New(model.Graph.Contract(p).Adjacency(), nil)
	if between.Edges() == 0 {
		return true
	}
	groups := d.search.RunLouvain(between.Normalized()).Partition
	return model.ComputeGain(between.ComputeClusterStats(groups)) < maxBetweenGain*model.CountScale*between.Volume()/2
}

// clusterSample runs the full pipeline on a sample of the level. If that is a block model, it
// spreads the groups to the other vertices. Otherwise it returns the zero selection.
func (l *level) clusterSample() (selection, error) {
	adjacency, vertices, err := l.gatherSample()
	if err != nil || len(vertices) == 0 {
		return selection{}, err
	}
	result, err := l.runPipeline(graph.New(adjacency, nil).Subgraph(vertices), 0)
	if err != nil || result.Structure != detect.BlockModel {
		return selection{}, err
	}
	k, sizes := result.Partition.K, result.Partition.Sizes()
	labels := slices.Repeat([]int32{int32(k)}, l.getVertexCount())
	for index, label := range result.Partition.Labels {
		if sizes[label] >= minSampleClusterSize {
			labels[vertices[index]] = label
		}
	}
	selected := selection{structure: detect.BlockModel, resolution: 1}
	selected.Partition, err = l.moveVertices(graph.Compact(labels, labels, k+1),
		moveOptions{resolution: 1, maxPasses: maxRefiningPasses, minGain: minCoarseningGain, hasUnlabelled: slices.Contains(labels, int32(k))})
	return selected, err
}
