package shard

import (
	"maps"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/sparse"
)

// localExecutor keeps its datasets in memory.
type localExecutor struct {
	datasets  map[int][]arrays.File
	passCount int
	// gatheredEdgeCount is the most edges that one Map has returned.
	gatheredEdgeCount int
}

// newLocalExecutor cuts edges into records of recordLength, with each vertex's index as its key.
func newLocalExecutor(edges sparse.Triplets, recordLength int) (*localExecutor, Vertices) {
	e, counts, vertices := &localExecutor{datasets: map[int][]arrays.File{}}, map[int64]int32{}, Vertices{}
	for lo := 0; lo < len(edges.Rows); lo += recordLength {
		hi, record := min(lo+recordLength, len(edges.Rows)), arrays.File{}
		for name, ends := range map[string][]int32{"sources": edges.Rows, "targets": edges.Cols} {
			var keys []int64
			for _, v := range ends[lo:hi] {
				keys = append(keys, int64(v))
				counts[int64(v)]++
			}
			arrays.Set(record, name, keys)
		}
		if edges.Values != nil {
			arrays.Set(record, "weights", slices.Clone(edges.Values[lo:hi]))
			vertices.MaxWeight = max(vertices.MaxWeight, slices.Max(edges.Values[lo:hi]))
		}
		e.datasets[InputDataset] = append(e.datasets[InputDataset], record)
	}
	vertices.Keys = slices.Sorted(maps.Keys(counts))
	for _, key := range vertices.Keys {
		vertices.EdgeCounts = append(vertices.EdgeCounts, counts[key])
	}
	return e, vertices
}

// listEdges lists each edge once, and a loop for every vertex, so that none is missing.
func listEdges(g *graph.Graph) (edges sparse.Triplets) {
	for v := range g.Vertices() {
		edges.Add(v, v, g.Self()[v]/2)
		neighbors, weights := g.Neighbors(v)
		for index, u := range neighbors {
			if int(u) > v {
				edges.Add(v, int(u), weights[index])
			}
		}
	}
	return edges
}

func (e *localExecutor) Map(dataset int, task arrays.File) (results []arrays.File, err error) {
	e.passCount++
	edgeCount := 0
	for _, record := range e.datasets[dataset] {
		outputs, err := newOperation(task)([]arrays.File{record})
		if err != nil {
			return nil, err
		}
		results, edgeCount = append(results, outputs[0]), edgeCount+len(getTriplets(outputs[0], outgoing).Rows)
	}
	e.gatheredEdgeCount = max(e.gatheredEdgeCount, edgeCount)
	return results, nil
}

func (e *localExecutor) Shuffle(source, target, shardCount int, scatter, build arrays.File) error {
	messages, scatterRecord := make([][]arrays.File, shardCount), newOperation(scatter)
	for _, record := range e.datasets[source] {
		outputs, err := scatterRecord([]arrays.File{record})
		if err != nil {
			return err
		}
		for shard, message := range outputs {
			messages[shard] = append(messages[shard], message)
		}
	}
	for _, inputs := range messages {
		outputs, err := newOperation(build)(inputs)
		if err != nil {
			return err
		}
		e.datasets[target] = append(e.datasets[target], outputs[0])
	}
	return nil
}
