package shard

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/sbm"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// The resolution of coarsening lets an aggregate grow to about maxAggregateSize vertices, and starts
	// at no less than minResolutionFactor times that of the result, as on one machine.
	maxAggregateSize, minResolutionFactor = 1000, 16
	// A level that would keep more than maxCoarseningRatio of the vertices is not built.
	maxCoarseningRatio = 0.8
	// Where a lower resolution keeps convergedRatio of the aggregates, they are groups already.
	convergedRatio = 0.99
	// A pass costs as much however few vertices move, so these end the passes early.
	maxCoarseningPasses, minCoarseningGain = 8, 0.01
	maxRefiningPasses, minRefiningGain     = 12, 2e-4
)

// InputDataset is the dataset that an Executor starts with. Each of its records has the int64 arrays
// "sources" and "targets" of keys, and perhaps the float64 array "weights", finite and not negative.
const InputDataset = 0

// Executor stores datasets of records on its workers, and runs tasks on them by [RunWorker].
type Executor interface {
	// Map returns the output of task for each shard of a dataset, in their order.
	Map(dataset int, task arrays.File) ([]arrays.File, error)
	// Shuffle stores shardCount shards as the dataset target. scatter turns each record of source
	// into a message for every shard, and build turns the messages for one into that shard.
	Shuffle(source, target, shardCount int, scatter, build arrays.File) error
}

// Vertices describes the ends of the input's edges.
type Vertices struct {
	// Keys are distinct and ascending, and EdgeCounts tells how often each occurs.
	Keys       []int64
	EdgeCounts []int32
	MaxWeight  float64
}

// Options configure Cluster.
type Options struct {
	// Resolution and Seed are as in detect.Options.
	Resolution float64
	Seed       uint64
	// ShardEdges is about half the entries of a shard, which holds an edge for each of its ends.
	ShardEdges int
	// MaxCoarseEdges bounds the edges of a graph on the driver.
	MaxCoarseEdges int
	// Progress, unless nil, is told of each step.
	Progress func(message string)
}

func (o Options) reportProgress(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(fmt.Sprintf(format, args...))
	}
}

// driver is the state of one call of Cluster.
type driver struct {
	ctx          context.Context
	executor     Executor
	opts         Options
	search       *search.Search
	datasetCount int
	// edgeWeight and hasPower are those of the input's sbm.Model.
	edgeWeight float64
	hasPower   bool
	// canSample tells that a block model is an answer, and that no sample has been tried.
	canSample bool
}

// Cluster returns a cluster for each of the vertices, numbered from the largest. The shards form
// aggregates and contract them, until their graph fits on the driver. That clusters it, and the
// shards refine the result level by level.
func Cluster(ctx context.Context, executor Executor, vertices Vertices, opts Options) (graph.Partition, error) {
	d := newDriver(ctx, executor, opts)
	input, err := d.buildInputLevel(vertices)
	if err != nil {
		return graph.Partition{}, err
	}
	if input.edgeCount == 0 {
		return graph.Singletons(input.getVertexCount()), nil
	}
	degrees := floats.SubTo(make([]float64, len(input.degrees)), input.degrees, input.loops)
	d.edgeWeight = input.squaredWeights / sumValues(degrees)
	d.hasPower = sbm.HasPower(degrees, input.edgeCount, d.edgeWeight)
	selected, err := input.findClusters(math.Inf(1))
	return selected.LargestFirst(), err
}

func newDriver(ctx context.Context, executor Executor, opts Options) *driver {
	return &driver{ctx: ctx, executor: executor, opts: opts, canSample: opts.Resolution == 0, search: search.New(ctx, cmp.Or(opts.Resolution, 1), opts.Seed)}
}

// findClusters forms aggregates at up to maxFactor times the resolution.
func (l *level) findClusters(maxFactor float64) (selected selection, err error) {
	n := l.getVertexCount()
	if !l.isInput() && l.edgeCount <= l.opts.MaxCoarseEdges {
		return l.clusterOnDriver()
	}
	// Such aggregates are mostly noise, and further levels would mix the groups of a block model.
	if !l.isInput() && l.canSample && sumValues(l.loops) < minCoverage*l.volume {
		l.canSample = false
		if selected, err = l.clusterSample(); err != nil || selected.K > 0 {
			return selected, err
		}
	}
	aggregates, factor, err := l.formAggregates(min(maxFactor, max(float64(n)/maxAggregateSize, minResolutionFactor)))
	if err != nil {
		return selected, err
	}
	if !l.isWorthContracting(aggregates) {
		return l.clusterOnDriver()
	}
	coarse, err := l.contract(aggregates)
	if err != nil {
		return selected, err
	}
	if selected, err = coarse.findClusters(factor); err != nil {
		return selected, err
	}
	selected.Partition = aggregates.ComposeWith(selected.Partition)
	return l.refineSelection(selected)
}

// formAggregates moves the vertices from singletons at factor times the resolution. It lowers
// factor while the aggregates are too many and that still merges some, and returns the last one.
func (l *level) formAggregates(factor float64) (aggregates graph.Partition, _ float64, err error) {
	opts := moveOptions{maxPasses: maxCoarseningPasses, minGain: minCoarseningGain}
	if l.edgeCount <= l.opts.MaxCoarseEdges { // larger aggregates would only mix faint groups
		opts.maxPasses = 1
	}
	aggregates = graph.Singletons(l.getVertexCount())
	for previousCount := math.Inf(1); ; factor = max(factor/4, 1) {
		opts.resolution = factor * l.search.Resolution
		aggregates, err = l.moveVertices(aggregates, opts)
		if err != nil || l.isWorthContracting(aggregates) || factor == 1 || float64(aggregates.K) > convergedRatio*previousCount {
			return aggregates, factor, err
		}
		previousCount = float64(aggregates.K)
	}
}

// isWorthContracting always holds for the input, whose edges never go to the driver.
func (l *level) isWorthContracting(aggregates graph.Partition) bool {
	return l.isInput() || float64(aggregates.K) < maxCoarseningRatio*float64(l.getVertexCount())
}

func (l *level) refineSelection(selected selection) (_ selection, err error) {
	if selected.structure == detect.Random {
		return selected, nil
	}
	l.opts.reportProgress("refining %d vertices", l.getVertexCount())
	if l.isInput() && selected.structure == detect.BlockModel {
		selected.Partition, err = l.propagateBeliefs(selected.Partition)
		return selected, err
	}
	selected.Partition, err = l.moveVertices(selected.Partition, moveOptions{resolution: selected.resolution, maxPasses: maxRefiningPasses, minGain: minRefiningGain})
	return selected, err
}
