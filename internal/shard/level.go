package shard

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// minShardCount lets a small graph use several executors.
const minShardCount = 4

// level is what the driver knows of a graph in shards: the input's, or a contraction of it.
type level struct {
	*driver
	dataset int
	// degrees include loops, the diagonal of the weight matrix.
	degrees, loops []float64
	rowLengths     []int32
	edgeCount      int
	volume         float64
	squaredWeights float64
	// loopScale multiplies the loops that the shards hold.
	loopScale float64
	// For a contraction, sizes counts each vertex's input vertices, and inputLoops sums their loops.
	sizes      []int
	inputLoops []float64
}

func (d *driver) buildInputLevel(vertices Vertices) (*level, error) {
	task := newTask(scatterOperation)
	arrays.Set(task, "keys", vertices.Keys)
	arrays.SetScalar(task, "max_weight", cmp.Or(vertices.MaxWeight, 1))
	return d.buildLevel(InputDataset, task, vertices.EdgeCounts)
}

// buildLevel shuffles the source dataset by task into shards of about equal rowLengths.
func (d *driver) buildLevel(source int, task arrays.File, rowLengths []int32) (*level, error) {
	bounds := splitRows(rowLengths, 2*d.opts.ShardEdges)
	arrays.Set(task, "bounds", bounds)
	d.datasetCount++
	l := &level{driver: d, dataset: d.datasetCount, loopScale: 1}
	if err := d.executor.Shuffle(source, l.dataset, len(bounds)-1, task, newTask(buildOperation)); err != nil {
		return nil, err
	}
	summaries, err := d.executor.Map(l.dataset, newTask(summarizeOperation))
	if err != nil {
		return nil, err
	}
	l.degrees, l.loops = concatenateArrays[float64](summaries, "row_sums"), concatenateArrays[float64](summaries, "loops")
	l.rowLengths = concatenateArrays[int32](summaries, "row_lengths")
	for _, summary := range summaries {
		l.squaredWeights += arrays.GetScalar[float64](summary, "squared_weights")
	}
	l.edgeCount = int(sumValues(l.rowLengths)) / 2
	// An edge that is given in both directions counts once. Its entries are the sum of both, so the loops are doubled too.
	if source == InputDataset && !slices.ContainsFunc(summaries, func(summary arrays.File) bool { return !summary.HasFlag("is_mirrored") }) {
		l.loopScale = 2
	}
	if sumValues(l.loops) == 0 {
		l.loops = memory.MakeZeros(len(l.loops))
	} else {
		floats.Scale(l.loopScale, l.loops)
		floats.Add(l.degrees, l.loops)
	}
	l.volume = sumValues(l.degrees)
	d.opts.reportProgress("built %d shards: %d vertices, %d edges", len(summaries), l.getVertexCount(), l.edgeCount)
	return l, nil
}

func concatenateArrays[T int32 | float64](files []arrays.File, name string) []T {
	var parts [][]T
	for _, file := range files {
		parts = append(parts, arrays.Get[T](file, name))
	}
	return slices.Concat(parts...)
}

// sumValues adds in order: gonum's sum rounds differently with the slice's alignment.
func sumValues[T int32 | float64](values []T) (sum float64) {
	for _, value := range values {
		sum += float64(value)
	}
	return sum
}

// splitRows returns the first row of each shard, and the number of rows. A row counts as one more entry.
func splitRows(rowLengths []int32, shardEntries int) (bounds []int32) {
	total := int(sumValues(rowLengths)) + len(rowLengths)
	shardEntries = parallel.Chunks(total, max(minShardCount, parallel.Chunks(total, shardEntries)))
	sum := 0
	for row, length := range rowLengths {
		if sum >= len(bounds)*shardEntries {
			bounds = append(bounds, int32(row))
		}
		sum += int(length) + 1
	}
	return append(bounds, int32(len(rowLengths)))
}

func (l *level) getVertexCount() int { return len(l.degrees) }

func (l *level) newTask(operation int) arrays.File {
	task := newTask(operation)
	arrays.SetScalar(task, "loop_scale", l.loopScale)
	return task
}

// contract returns the level with one vertex for each cluster of p.
func (l *level) contract(p graph.Partition) (*level, error) {
	task := l.newTask(contractOperation)
	arrays.Set(task, "labels", p.Labels)
	rowLengths, sizes := make([]int32, p.K), make([]int, p.K)
	for v, cluster := range p.Labels {
		rowLengths[cluster] = int32(min(int(rowLengths[cluster])+int(l.rowLengths[v]), p.K))
		sizes[cluster] += l.getSize(v)
	}
	l.rowLengths = nil // refinement does not need them
	coarse, err := l.buildLevel(l.dataset, task, rowLengths)
	if err == nil {
		coarse.sizes, coarse.inputLoops = sizes, p.SumByCluster(l.getInputLoops())
	}
	return coarse, err
}

func (l *level) isInput() bool { return l.sizes == nil }

func (l *level) getSize(v int) int {
	if l.isInput() {
		return 1
	}
	return l.sizes[v]
}

func (l *level) getInputLoops() []float64 {
	if l.isInput() {
		return l.loops
	}
	return l.inputLoops
}

// summarizeShard returns what the driver needs of each row.
func summarizeShard(_ arrays.File, s *shard) []arrays.File {
	rowSums, rowLengths, squaredWeights := make([]float64, s.getRowCount()), make([]int32, s.getRowCount()), 0.0
	s.forEachEntry(func(row int, _ int32, weight float64) {
		rowSums[row], squaredWeights = rowSums[row]+weight, squaredWeights+weight*weight
		rowLengths[row]++
	})
	summary := arrays.File{}
	arrays.Set(summary, "row_sums", rowSums)
	arrays.Set(summary, "row_lengths", rowLengths)
	arrays.Set(summary, "loops", s.loops)
	arrays.SetScalar(summary, "squared_weights", squaredWeights)
	summary.SetFlag("is_mirrored", s.isMirrored)
	return []arrays.File{summary}
}
