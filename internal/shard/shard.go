// Package shard clusters a graph whose edges are spread over machines. [Cluster] runs on the
// driver and holds a few values for each vertex. [RunWorker] computes on one shard at a time.
// An [Executor], such as Spark, stores the shards and moves the messages between the two.
//
// Every message depends only on the graph and the options, so neither the partitioning of the
// input nor a repeated task changes the result. Messages are files of package arrays.
package shard

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

// shard has the edges of a range of vertices, its rows. It numbers the vertices locally, so
// that a task needs memory only for the shard: first the rows, and then their other neighbours.
type shard struct {
	// vertices has the global index of each local vertex.
	vertices []int32
	// The rows, with local columns. Where all weights are equal, weights is nil and they are unit.
	offsets []int
	columns []int32
	weights []float64
	unit    float64
	// loops is the diagonal: twice the weight of each row's loop.
	loops []float64
	// isMirrored tells that each edge of the rows was given in both directions with equal weight.
	isMirrored bool
	// matrix, which decodeShard builds, is square on the local vertices, in multiples of unit.
	matrix *sparse.Matrix
}

func (s *shard) encode() arrays.File {
	file := arrays.File{}
	arrays.Set(file, "vertices", s.vertices)
	arrays.Set(file, "offsets", s.offsets)
	arrays.Set(file, "columns", s.columns)
	arrays.Set(file, "weights", s.weights)
	arrays.Set(file, "loops", s.loops)
	arrays.SetScalar(file, "unit", s.unit)
	file.SetFlag("is_mirrored", s.isMirrored)
	return file
}

func decodeShard(file arrays.File) (s *shard, err error) {
	s = &shard{vertices: arrays.Get[int32](file, "vertices"), offsets: arrays.Get[int](file, "offsets"),
		columns: arrays.Get[int32](file, "columns"), weights: arrays.Get[float64](file, "weights"),
		loops: arrays.Get[float64](file, "loops"), unit: arrays.GetScalar[float64](file, "unit"), isMirrored: file.HasFlag("is_mirrored")}
	offsets := memory.Reserve[int](len(s.vertices) + 1)
	for index := copy(offsets, s.offsets); index < len(offsets); index++ {
		offsets[index] = len(s.columns)
	}
	s.matrix, err = sparse.New(len(s.vertices), len(s.vertices), offsets, s.columns, s.weights)
	return s, err
}

func (s *shard) getRowCount() int { return len(s.loops) }

// forEachEntry calls visit with each entry's row, its local column and its weight.
func (s *shard) forEachEntry(visit func(row int, column int32, weight float64)) {
	for row := range s.getRowCount() {
		for index := s.offsets[row]; index < s.offsets[row+1]; index++ {
			if s.weights == nil {
				visit(row, s.columns[index], s.unit)
			} else {
				visit(row, s.columns[index], s.weights[index])
			}
		}
	}
}

// scaleLoops returns the diagonal of the rows, in multiples of s.unit.
func (s *shard) scaleLoops(task arrays.File) []float64 {
	return floats.ScaleTo(make([]float64, len(s.loops)), arrays.GetScalar[float64](task, "loop_scale")/s.unit, s.loops)
}

// localizeLabels returns the label of each local vertex as an index into clusters, which
// lists those of the global labels that the shard touches.
func (s *shard) localizeLabels(labels []int32, clusterCount int) (local, clusters []int32) {
	local = memory.Reserve[int32](len(s.vertices))
	for index, v := range s.vertices {
		local[index] = labels[v]
	}
	return local, replaceByRanks(local, clusterCount)
}

// replaceByRanks replaces each of values, which are below limit, by its index among the
// distinct ones, and returns those in ascending order.
func replaceByRanks(values []int32, limit int) (distinct []int32) {
	const wordBits = 32
	words := make([]struct{ set, rank uint32 }, limit/wordBits+1)
	for _, value := range values {
		words[uint32(value)/wordBits].set |= 1 << (uint32(value) % wordBits)
	}
	count := 0
	for index := range words {
		words[index].rank, count = uint32(count), count+bits.OnesCount32(words[index].set)
	}
	distinct = slices.Grow(distinct, count)
	for index, word := range words {
		for set := word.set; set != 0; set &= set - 1 {
			distinct = append(distinct, int32(index*wordBits+bits.TrailingZeros32(set)))
		}
	}
	for index, value := range values {
		word := words[uint32(value)/wordBits]
		values[index] = int32(word.rank) + int32(bits.OnesCount32(word.set&(1<<(uint32(value)%wordBits)-1)))
	}
	return distinct
}
