package search

import (
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

// Shard is a part of an undirected graph: the edges of some vertices, and the clusters at their ends.
type Shard struct {
	// Adjacency and Degrees cover all those ends, but only the active rows are read.
	Adjacency *sparse.Matrix
	Degrees   []float64
	// ClusterVolumes and Volume are those of the whole graph.
	ClusterVolumes []float64
	Volume         float64
}

type shardRows struct{ shard Shard }

func (r shardRows) Adjacency() *sparse.Matrix   { return r.shard.Adjacency }
func (r shardRows) Degrees() []float64          { return r.shard.Degrees }
func (r shardRows) Volume() float64             { return r.shard.Volume }
func (r shardRows) GetNetOutDegrees() []float64 { return nil }

// MoveInShard is one pass of RunLocalMoving over the active rows, which creates no cluster.
// It returns the new labels, valid until s moves again, and the weight gained.
func (s *Search) MoveInShard(shard Shard, labels, activeRows []int32) (newLabels []int32, gain float64) {
	activeVertices, k := newBitset(len(labels)), len(shard.ClusterVolumes)
	for _, row := range activeRows {
		activeVertices.add(int(row))
	}
	m := s.newMover(shardRows{shard}, graph.Partition{Labels: labels, K: k}, Constraints{initialActiveVertices: activeVertices})
	m.isLastPass, m.penalties = true, memory.Reserve[int64](k+1)
	for cluster, volume := range shard.ClusterVolumes {
		m.penalties[cluster] = m.getPenalty(volume)
	}
	m.penalties[k] = forbiddenPenalty
	gain, _ = m.runPass()
	return m.getReplica(0).labels, gain
}
