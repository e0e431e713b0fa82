package shard

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/sbm"
)

// A sweep takes two passes. Sweeps end after maxSweepCount, or once one relabels at most minMoveFraction of the vertices.
const maxSweepCount, minMoveFraction = 10, 0.01

func setBeliefs(file arrays.File, beliefs sbm.Beliefs) {
	arrays.Set(file, "states", beliefs.States)
	arrays.Set(file, "uncertain", beliefs.Uncertain)
}

func getBeliefs(file arrays.File) sbm.Beliefs {
	return sbm.Beliefs{States: arrays.Get[int32](file, "states"), Uncertain: arrays.Get[int32](file, "uncertain")}
}

// propagateBeliefs refines a block model of the input level. A pass measures the internal weights
// of the labels that it is given, so the rates are one pass old, and the first pass only measures.
func (l *level) propagateBeliefs(p graph.Partition) (graph.Partition, error) {
	degrees, beliefs, task := subtractWeights(l.degrees, l.loops), sbm.Beliefs{States: p.Labels}, newTask(sweepOperation)
	arrays.SetScalar(task, "count_scale", 1/l.edgeWeight)
	arrays.SetScalar(task, "seed", int64(l.search.NextStream()))
	var previous sbm.Totals
	moveCount := 0
	for pass := range 1 + 2*maxSweepCount {
		totals := sbm.SumBeliefs(beliefs, degrees, p.K)
		if pass == 0 {
			previous = totals
		}
		setBeliefs(task, beliefs)
		arrays.SetScalar(task, "pass", pass)
		arrays.SetScalar(task, "uncertainty", previous.Uncertainty)
		arrays.Set(task, "sizes", previous.Stats.Size)
		arrays.Set(task, "volumes", previous.Stats.Volume)
		arrays.Set(task, "internal_weights", previous.Stats.InternalWeight)
		arrays.Set(task, "expected_sizes", totals.ExpectedSizes)
		arrays.Set(task, "expected_volumes", totals.ExpectedVolumes)
		results, err := l.executor.Map(l.dataset, task)
		if err != nil {
			return p, err
		}
		beliefs, previous = sbm.Beliefs{States: make([]int32, 0, len(degrees))}, totals
		for _, result := range results {
			beliefs.Append(getBeliefs(result))
			floats.Add(totals.Stats.InternalWeight, arrays.Get[float64](result, "internal_weights"))
		}
		for v, label := range p.Labels {
			if p.Labels[v] = beliefs.GetLabel(v); p.Labels[v] != label {
				moveCount++
			}
		}
		if pass == 0 || pass%2 == 1 {
			continue
		}
		l.opts.reportProgress("  propagated beliefs: %d vertices moved", moveCount)
		if float64(moveCount) <= minMoveFraction*float64(len(degrees)) {
			break
		}
		moveCount = 0
	}
	return graph.Compact(p.Labels, p.Labels, p.K), nil
}

// sweepRows is one pass of propagateBeliefs on one shard.
func sweepRows(task arrays.File, s *shard) []arrays.File {
	getCopy := func(name string) []float64 { return slices.Clone(arrays.Get[float64](task, name)) }
	totals := sbm.Totals{Stats: graph.ClusterStats{Size: slices.Clone(arrays.Get[int](task, "sizes")), Volume: getCopy("volumes"), InternalWeight: getCopy("internal_weights")},
		ExpectedSizes: getCopy("expected_sizes"), ExpectedVolumes: getCopy("expected_volumes"), Uncertainty: arrays.GetScalar[float64](task, "uncertainty")}
	view := sbm.Shard{Adjacency: s.matrix, Vertices: s.vertices, RowCount: s.getRowCount(), Unit: s.unit, CountScale: arrays.GetScalar[float64](task, "count_scale")}
	pass, stream := arrays.GetScalar[int](task, "pass"), random.Stream(arrays.GetScalar[int64](task, "seed"))
	beliefs, internalWeights := view.RunSweep(getBeliefs(task), totals, func(v int32) bool { return pass > 0 && isScheduled(stream, pass-1, v) })
	result := arrays.File{}
	setBeliefs(result, beliefs)
	arrays.Set(result, "internal_weights", internalWeights)
	return []arrays.File{result}
}
