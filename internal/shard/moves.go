package shard

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/search"
)

// An aggregate with minCoverage of its volume inside does not move unless an edge has minStrength
// of that weight. Otherwise modularity would merge small groups over single random edges.
const minCoverage, minStrength = 0.25, 0.025

// moveOptions configure moveVertices.
type moveOptions struct {
	resolution float64
	// The passes end after maxPasses, or once one gains less than minGain of the total weight.
	maxPasses int
	minGain   float64
	// hasUnlabelled tells that the last cluster holds the vertices that have no label yet.
	hasUnlabelled bool
}

// moveVertices runs local moving from p. All shards move at once, and see each other's moves
// in the next pass. It overwrites p.Labels.
func (l *level) moveVertices(p graph.Partition, opts moveOptions) (graph.Partition, error) {
	task := l.newTask(moveOperation)
	arrays.SetScalar(task, "volume", l.volume)
	arrays.SetScalar(task, "resolution", opts.resolution)
	arrays.SetScalar(task, "seed", int64(l.search.NextStream()))
	task.SetFlag("is_contracted", !l.isInput())
	for pass := range opts.maxPasses {
		volumes := p.SumByCluster(l.degrees)
		if opts.hasUnlabelled {
			volumes[p.K-1] = 2 * l.volume / opts.resolution // which outweighs any vertex's edges
		}
		arrays.Set(task, "labels", p.Labels)
		arrays.Set(task, "volumes", volumes)
		arrays.SetScalar(task, "pass", pass)
		results, err := l.executor.Map(l.dataset, task)
		if err != nil {
			return p, err
		}
		gain := 0.0
		for _, moves := range results {
			gain += arrays.GetScalar[float64](moves, "gain")
			labels := arrays.Get[int32](moves, "labels")
			for index, v := range arrays.Get[int32](moves, "vertices") {
				p.Labels[v] = labels[index]
			}
		}
		opts.hasUnlabelled = opts.hasUnlabelled && slices.Contains(p.Labels, int32(p.K-1))
		p = graph.Compact(p.Labels, p.Labels, p.K)
		l.opts.reportProgress("  moved vertices: %d clusters", p.K)
		if pass > 0 && 2*gain < opts.minGain*l.volume {
			break
		}
	}
	if opts.hasUnlabelled {
		p = splitLastCluster(p)
	}
	return p, nil
}

// splitLastCluster makes each vertex of p's last cluster a singleton, in place.
func splitLastCluster(p graph.Partition) graph.Partition {
	last := int32(p.K - 1)
	p.K--
	for v, label := range p.Labels {
		if label == last {
			p.Labels[v] = int32(p.K)
			p.K++
		}
	}
	return p
}

// moveRows is one pass of moveVertices on one shard. It returns the rows that moved, with their new labels.
func moveRows(task arrays.File, s *shard) []arrays.File {
	volumes, loops := arrays.Get[float64](task, "volumes"), s.scaleLoops(task)
	labels, clusters := s.localizeLabels(arrays.Get[int32](task, "labels"), len(volumes))
	view := search.Shard{Adjacency: s.matrix, Degrees: s.matrix.RowSums(), ClusterVolumes: selectElements(volumes, clusters),
		Volume: arrays.GetScalar[float64](task, "volume") / s.unit}
	floats.Scale(1/s.unit, view.ClusterVolumes)
	floats.Add(view.Degrees[:len(loops)], loops)

	stream, pass := random.Stream(arrays.GetScalar[int64](task, "seed")), arrays.GetScalar[int](task, "pass")
	isContracted := task.HasFlag("is_contracted")
	var activeRows []int32
	for row, loop := range loops {
		if s.matrix.RowLength(row) == 0 || !isScheduled(stream, pass, s.vertices[row]) {
			continue
		}
		if isGroup := isContracted && loop >= minCoverage*view.Degrees[row] && s.findMaxWeight(row) < minStrength*loop; !isGroup {
			activeRows = append(activeRows, int32(row))
		}
	}
	newLabels, gain := search.New(context.Background(), arrays.GetScalar[float64](task, "resolution"), stream.Bits(pass)).MoveInShard(view, labels, activeRows)

	movedRows, moves := slices.DeleteFunc(activeRows, func(row int32) bool { return newLabels[row] == labels[row] }), arrays.File{}
	arrays.Set(moves, "vertices", selectElements(s.vertices, movedRows))
	arrays.Set(moves, "labels", selectElements(clusters, selectElements(newLabels, movedRows)))
	arrays.SetScalar(moves, "gain", gain*s.unit)
	return []arrays.File{moves}
}

// findMaxWeight returns the heaviest weight of a row that is not empty, in multiples of s.unit.
func (s *shard) findMaxWeight(row int) float64 {
	if s.weights == nil {
		return 1
	}
	return slices.Max(s.weights[s.offsets[row]:s.offsets[row+1]])
}

// isScheduled selects a random half of the vertices for an even pass, and the others for the
// next. If all moved at once, neighbours in different shards would swap their clusters.
func isScheduled(stream random.Stream, pass int, v int32) bool {
	return int(stream.Fork(pass/2).Bits(int(v))&1) == pass%2
}
