package sbm

import (
	"context"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

// beliefWords is the length of a belief in Beliefs.Uncertain.
const beliefWords = 2 * beliefWidth

// Beliefs are those of some vertices, in a form that is small where most are certain.
type Beliefs struct {
	// States has a certain vertex's label, and for another the complement of its index in Uncertain.
	States    []int32
	Uncertain []int32
}

func (b Beliefs) getBelief(v int32) belief {
	if state := b.States[v]; state < 0 {
		return castSlice[belief](b.Uncertain)[^state]
	}
	return newCertainBelief(b.States[v])
}

// GetLabel returns the most probable label of v.
func (b Beliefs) GetLabel(v int) int32 { return b.getBelief(int32(v)).labels[0] }

func (b *Beliefs) appendBelief(next belief) {
	if next.probabilities[0] == 1 {
		b.States = append(b.States, next.labels[0])
		return
	}
	b.States = append(b.States, ^int32(len(b.Uncertain)/beliefWords))
	b.Uncertain = append(b.Uncertain, castSlice[int32]([]belief{next})...)
}

// Append adds the beliefs of further vertices.
func (b *Beliefs) Append(more Beliefs) {
	for v := range more.States {
		b.appendBelief(more.getBelief(int32(v)))
	}
}

// Totals are what a sweep needs of all vertices, for each cluster.
type Totals struct {
	// Stats give the rates.
	Stats                          graph.ClusterStats
	ExpectedSizes, ExpectedVolumes []float64
	Uncertainty                    float64
}

// SumBeliefs returns the totals of k clusters, without the internal weights.
func SumBeliefs(beliefs Beliefs, degrees []float64, k int) Totals {
	totals := Totals{Stats: graph.ClusterStats{Size: make([]int, k), Volume: make([]float64, k), InternalWeight: make([]float64, k)},
		ExpectedSizes: make([]float64, k), ExpectedVolumes: make([]float64, k)}
	for v, degree := range degrees {
		current := beliefs.getBelief(int32(v))
		totals.Stats.Size[current.labels[0]]++
		totals.Stats.Volume[current.labels[0]] += degree
		totals.Uncertainty += 1 - float64(current.probabilities[0])
		for t, c := range current.labels {
			totals.ExpectedSizes[c] += float64(current.probabilities[t])
			totals.ExpectedVolumes[c] += float64(current.probabilities[t]) * degree
		}
	}
	return totals
}

// Shard is a part of a model's graph. The first RowCount of its Vertices have their edges in
// Adjacency, which has them in multiples of Unit.
type Shard struct {
	Adjacency  *sparse.Matrix
	Vertices   []int32
	RowCount   int
	Unit       float64
	CountScale float64
}

// RunSweep updates the beliefs of the rows that isActive selects, and returns those of all rows. It also
// returns the rows' part of the internal weights before the sweep. It overwrites totals.
func (s Shard) RunSweep(beliefs Beliefs, totals Totals, isActive func(v int32) bool) (updated Beliefs, internalWeights []float64) {
	for _, values := range [][]float64{totals.Stats.Volume, totals.Stats.InternalWeight, totals.ExpectedVolumes} {
		floats.Scale(1/s.Unit, values)
	}
	b := &propagation{countScale: s.CountScale * s.Unit, adjacency: s.Adjacency, degrees: s.Adjacency.RowSums()[:s.RowCount],
		vertexCount: float64(len(beliefs.States)), stats: totals.Stats, totalUncertainty: totals.Uncertainty,
		expectedSizes: totals.ExpectedSizes, expectedVolumes: totals.ExpectedVolumes,
		beliefs: memory.Make[belief](len(s.Vertices)), states: memory.Make[int32](len(s.Vertices)), isActive: make([]bool, len(s.Vertices))}
	b.allocateTerms()
	for _, volume := range totals.Stats.Volume {
		b.volume += volume
	}
	for index, v := range s.Vertices {
		if b.states[index] = beliefs.States[v]; b.states[index] < 0 || index < s.RowCount { // the others' are never read
			b.beliefs[index] = beliefs.getBelief(v)
		}
	}
	labels := make([]int32, len(s.Vertices))
	for index, state := range b.states {
		if labels[index] = state; state < 0 {
			labels[index], b.states[index] = b.beliefs[index].labels[0], ^b.beliefs[index].labels[0]
		}
	}
	internalWeights = make([]float64, len(b.terms))
	for row, v := range s.Vertices[:s.RowCount] {
		internalWeights[labels[row]] += b.rows.SumLabelled(row, labels, labels[row]) * s.Unit / 2
		b.isActive[row] = isActive(v)
	}
	if slices.Contains(b.isActive, true) {
		b.runSweep(context.Background(), b.computeContrast())
	}
	for _, next := range b.beliefs[:s.RowCount] {
		updated.appendBelief(next)
	}
	return updated, internalWeights
}

func castSlice[To, From int32 | belief](values []From) []To {
	data := memory.AsBytes(values)
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data))/unsafe.Sizeof(*new(To)))
}
