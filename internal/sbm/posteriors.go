package sbm

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// The posteriors are the mean of averagedSweepCount sweeps, which cancels their oscillation, after
	// warmUpSweepCount in which the beliefs leave their certain start.
	warmUpSweepCount, averagedSweepCount = 2, 4
	// Under the mean uncertainty minUncertainty, uncertain vertices are seldom adjacent, and
	// the first sweep is final.
	minUncertainty = 0.005
	// posteriorIterationCount steps remove a vertex's own belief from the messages that it gets.
	posteriorIterationCount = 3
	// echoFactor raises the reduction of the contrast, for what remains of that belief.
	echoFactor = 1.8
	// minContrast keeps the rate within clusters above that between them.
	minContrast = 0.5
	// maxContrastSampleSize vertices give the contrast to about 0.005.
	maxContrastSampleSize = 3000
)

// ComputePosteriors runs belief propagation from p, and returns the probability of each vertex's
// cluster in p. Where another cluster is probable too, it overwrites the vertex's entry of
// secondClusters with the most probable other one.
//
// The rates of p itself would make the beliefs overconfident, since p was fitted to the edges.
// So their contrast is estimated by expectation maximization.
func (m *Model) ComputePosteriors(ctx context.Context, p graph.Partition, secondClusters []int32) []float64 {
	b, posteriors := m.newPropagation(m.NewFit(p), slices.Repeat([]bool{true}, len(p.Labels)), true), memory.Make[float64](len(p.Labels))
	addBeliefs := func(weight float64) {
		for v, belief := range b.beliefs {
			for t, probability := range slices.Backward(belief.probabilities[:]) {
				if label := belief.labels[t]; label == p.Labels[v] {
					posteriors[v] += weight * float64(probability)
				} else if probability > 0 {
					secondClusters[v] = label
				}
			}
		}
	}
	if b.runSweep(ctx, 1); b.totalUncertainty < minUncertainty*float64(len(p.Labels)) {
		addBeliefs(1)
		return posteriors
	}
	b.messageIterationCount = posteriorIterationCount
	for sweep := 1; sweep < warmUpSweepCount+averagedSweepCount; sweep++ {
		for v, state := range b.states {
			b.isActive[v] = b.isActive[v] || state < 0
		}
		if b.runSweep(ctx, 1-echoFactor*(1-b.estimateContrast())); sweep >= warmUpSweepCount {
			addBeliefs(1.0 / averagedSweepCount)
		}
	}
	return posteriors
}

// estimateContrast returns the expected weight within clusters over that which the most probable
// labels give, both in excess of a random graph's.
func (b *propagation) estimateContrast() float64 {
	n := len(b.beliefs)
	stride := parallel.Chunks(n, maxContrastSampleSize)
	var expectedExcess, labelledExcess float64
	for _, part := range parallel.Map(parallel.Chunks(n, stride), maxChunkSize, func(worker, lo, hi int) (part [2]float64) {
		w := b.getWorkspace(worker)
		for v := lo * stride; v < min(hi*stride, n); v += stride {
			neighbors, weights := b.adjacency.GetRow(v)
			label := b.getLabel(int32(v))
			randomWeight := b.degrees[v] * b.stats.Volume[label] / b.volume
			part[0], part[1] = part[0]+b.computeExpectedInternalDegree(w, v)-randomWeight, part[1]-randomWeight
			for index, u := range neighbors {
				if b.getLabel(u) == label {
					part[1] += weights.At(index)
				}
			}
		}
		return part
	}) {
		expectedExcess, labelledExcess = expectedExcess+part[0], labelledExcess+part[1]
	}
	if !(labelledExcess > 0) {
		return 1
	}
	return min(max(expectedExcess/labelledExcess, minContrast), 1)
}

// computeExpectedInternalDegree returns the expected weight of v's edges whose ends share a cluster.
func (b *propagation) computeExpectedInternalDegree(w *workspace, v int) (degree float64) {
	own := &b.beliefs[v]
	w.setOwnBelief(own)
	neighbors, weights := b.adjacency.GetRow(v)
	for index, u := range neighbors {
		b.setEdge(w, 0, &b.beliefs[u], float32(weights.At(index)))
		w.batch.ComputeMessages(1, b.messageIterationCount)
		for t := range beliefWidth {
			coupling, message := w.batch.Coupling[t][0], w.batch.Message[t][0]
			degree += weights.At(index) * float64(w.batch.Receiver[t][0]*(1+coupling)*message/(1+coupling*message))
		}
	}
	w.clearOwnBelief(own)
	return degree
}
