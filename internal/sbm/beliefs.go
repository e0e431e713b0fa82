package sbm

import (
	"context"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	beliefWidth = kernel.BeliefWidth
	// certainMargin is the lead in log-probability from which a belief counts as
	// certain. Such a vertex is skipped until a neighbour changes its label.
	certainMargin = 6
	// Sweeps end after maxSweepCount, or once one relabels at most minMoveFraction of the vertices.
	maxSweepCount, minMoveFraction = 6, 0.01
	// A cluster whose size changes by more than maxSizeChange gets up to as many sweeps again.
	maxSizeChange = 0.05
	// overfitFraction of the mean uncertainty is taken off the contrast between the rates.
	overfitFraction = 0.6
	// roundCount rounds make a sweep. The vertices of a round do not see each other's
	// updates, and too many at once would make the cluster volumes oscillate.
	roundCount = 16
	// maxChunkSize vertices make a chunk of a round.
	maxChunkSize = 256
	// maxLogCoupling keeps the exponential within float32.
	maxLogCoupling = 30
	// vertexGrain is the chunk of a parallel loop that does little for each vertex.
	vertexGrain = 1 << 13
)

// belief has a vertex's most probable clusters, in descending order. Unused entries
// have the probability 0.
type belief struct {
	labels        [beliefWidth]int32
	probabilities [beliefWidth]float32
}

// clusterTerms are what a cluster adds to the log-probability of joining it: logPrior,
// logRateRatio for each unit of weight to it, and −degreePenalty for each unit of degree.
type clusterTerms struct{ logPrior, logRateRatio, coupling, degreePenalty float32 }

// propagation is the state of belief propagation. Messages are reconstructed from the
// beliefs of an edge's two ends, so that none are stored.
type propagation struct {
	countScale float64
	// The vertices that are updated have degrees, and come first. On one machine they are all.
	adjacency *sparse.Matrix
	rows      indirect.Rows
	degrees   []float64
	// volume and vertexCount are those of the whole graph.
	volume, vertexCount float64
	beliefs             []belief
	// states has the most probable label, complemented unless it is certain, so
	// that a certain neighbour costs one small load.
	states   []int32
	isActive []bool
	// stats describes the most probable labels, and the expected sums the beliefs.
	stats                          graph.ClusterStats
	expectedSizes, expectedVolumes []float64
	rateGaps                       []float64
	terms                          []clusterTerms
	// maxTerms bounds the score of any cluster.
	maxTerms          clusterTerms
	keepsClusterCount bool
	// messageIterationCount is 1 where only the most probable labels matter.
	messageIterationCount int
	moveCount             int // in the current sweep
	// totalUncertainty sums the probabilities that the most probable labels are wrong.
	totalUncertainty float64
	updates          [][]beliefUpdate // of the current round, by chunk
	workspaces       parallel.Local[workspace]
}

// workspace is one worker's scratch space. Its fields by cluster are zero between vertices.
type workspace struct {
	clusters     []clusterScratch
	touched      []int32
	batch        kernel.MessageBatch
	senderLabels [beliefWidth][kernel.MessageBatchSize]int32
}

type clusterScratch struct{ field, ownProbability float32 }

type beliefUpdate struct {
	vertex int32
	belief
}

// PropagateBeliefs runs belief propagation from p, re-estimating the rates after each
// sweep, and returns each vertex's most probable cluster. With keepsClusterCount no
// cluster is emptied. The result does not depend on the number of threads.
func (m *Model) PropagateBeliefs(ctx context.Context, p Fit, keepsClusterCount bool) Fit {
	return m.propagateBeliefs(ctx, p, slices.Repeat([]bool{true}, len(p.Labels)), keepsClusterCount)
}

// propagateAfterChange is PropagateBeliefs from those clusters of p that previous does not have.
func (m *Model) propagateAfterChange(ctx context.Context, p, previous Fit) Fit {
	sizes, previousSizes, isActive := p.Stats.Size, previous.Stats.Size, make([]bool, len(p.Labels))
	parallel.For(len(isActive), vertexGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			isActive[v] = sizes[p.Labels[v]] != previousSizes[previous.Labels[v]]
		}
	})
	return m.propagateBeliefs(ctx, p, isActive, false)
}

func (m *Model) propagateBeliefs(ctx context.Context, p Fit, isActive []bool, keepsClusterCount bool) Fit {
	if p.K == 1 {
		return p
	}
	b, n := m.newPropagation(p, isActive, keepsClusterCount), float64(len(p.Labels))
	for sweep := 1; sweep <= 2*maxSweepCount; sweep++ {
		previousSizes := slices.Clone(b.stats.Size)
		b.runSweep(ctx, b.computeContrast())
		isConverged := sweep >= maxSweepCount || sweep > 1 && float64(b.moveCount) <= minMoveFraction*n
		if !b.activateChangedClusters(previousSizes, isConverged) && isConverged {
			break
		}
	}
	parallel.For(len(b.states), vertexGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			b.states[v] = b.getLabel(int32(v))
		}
	})
	fit := Fit{Partition: graph.Compact(b.states, b.states, p.K)}
	for c, size := range b.stats.Size {
		if size > 0 {
			fit.Stats.Size, fit.Stats.Volume = append(fit.Stats.Size, size), append(fit.Stats.Volume, max(b.stats.Volume[c], 0))
			fit.Stats.InternalWeight = append(fit.Stats.InternalWeight, max(b.stats.InternalWeight[c], 0))
		}
	}
	return fit
}

// newPropagation starts with every vertex certain of its cluster in p.
func (m *Model) newPropagation(p Fit, isActive []bool, keepsClusterCount bool) *propagation {
	b := &propagation{countScale: m.CountScale, adjacency: m.Graph.Adjacency(), degrees: m.Graph.Degrees(),
		volume: m.Graph.Volume(), vertexCount: float64(len(p.Labels)), keepsClusterCount: keepsClusterCount,
		beliefs: memory.Make[belief](len(p.Labels)), states: memory.Clone(p.Labels), isActive: isActive, expectedSizes: make([]float64, p.K)}
	b.allocateTerms()
	b.stats = graph.ClusterStats{Size: slices.Clone(p.Stats.Size), Volume: slices.Clone(p.Stats.Volume), InternalWeight: slices.Clone(p.Stats.InternalWeight)}
	b.expectedVolumes = slices.Clone(b.stats.Volume)
	for c, size := range b.stats.Size {
		b.expectedSizes[c] = float64(size)
	}
	parallel.For(len(p.Labels), vertexGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			b.beliefs[v] = newCertainBelief(p.Labels[v])
		}
	})
	return b
}

func (b *propagation) allocateTerms() {
	k := len(b.expectedSizes)
	b.rows, b.rateGaps, b.terms, b.messageIterationCount = b.adjacency.GetRows(), make([]float64, k), make([]clusterTerms, k), 1
}

// computeContrast allows for uncertain beliefs, whose most probable labels overstate the contrast between the rates.
func (b *propagation) computeContrast() float64 {
	return 1 - overfitFraction*b.totalUncertainty/b.vertexCount
}

// runSweep updates the active vertices. The rates are those of the most probable labels, with their
// differences from a random graph's multiplied by contrast.
func (b *propagation) runSweep(ctx context.Context, contrast float64) {
	n := len(b.degrees)
	chunkSize := min(maxChunkSize, parallel.Chunks(n, roundCount))
	if b.updates == nil {
		b.updates = make([][]beliefUpdate, parallel.Chunks(n, roundCount*chunkSize))
	}
	b.estimateRates(contrast)
	b.moveCount = 0
	for round := 0; round < roundCount && ctx.Err() == nil; round++ {
		b.updatePenalties()
		parallel.For(len(b.updates), 1, func(worker, index, _ int) {
			lo := min(n, (index*roundCount+round)*chunkSize)
			b.updates[index] = b.updateChunk(b.getWorkspace(worker), b.updates[index][:0], lo, min(n, lo+chunkSize))
		})
		for _, chunk := range b.updates {
			b.commitUpdates(chunk)
		}
	}
}

// activateChangedClusters activates the members of clusters whose size, and so whose rates,
// have changed much, and reports whether there are any. With isExclusive it deactivates the rest.
func (b *propagation) activateChangedClusters(previousSizes []int, isExclusive bool) (hasChanged bool) {
	isChanged := make([]bool, len(previousSizes))
	for c, previous := range previousSizes {
		isChanged[c] = math.Abs(float64(b.stats.Size[c]-previous)) > maxSizeChange*float64(previous)+1
		hasChanged = hasChanged || isChanged[c]
	}
	for v := 0; hasChanged && v < len(b.states); v++ {
		b.isActive[v] = isChanged[b.getLabel(int32(v))] || b.isActive[v] && !isExclusive
	}
	return hasChanged
}

func (b *propagation) getLabel(v int32) int32 { return b.states[v] ^ b.states[v]>>31 }

func (b *propagation) estimateRates(contrast float64) {
	_, betweenRate := objective.EstimateRates(b.stats)
	betweenRate = 1 + contrast*(betweenRate-1)
	totalVolume := b.volume
	for c, volume := range b.stats.Volume {
		withinRate := max(1+contrast*(2*b.stats.InternalWeight[c]*totalVolume/max(volume*volume, 1e-18)-1), 1.0001*betweenRate)
		logRateRatio := b.countScale * math.Log(withinRate/betweenRate)
		b.rateGaps[c] = b.countScale * (withinRate - betweenRate) / totalVolume
		b.terms[c] = clusterTerms{logPrior: float32(math.Log(max(b.expectedSizes[c], 1e-9))), logRateRatio: float32(logRateRatio),
			coupling: float32(math.Expm1(min(logRateRatio, maxLogCoupling)))}
	}
}

func (b *propagation) updatePenalties() {
	b.maxTerms = clusterTerms{degreePenalty: math.MaxFloat32}
	for c, gap := range b.rateGaps {
		terms := &b.terms[c]
		terms.degreePenalty = float32(gap * b.expectedVolumes[c])
		b.maxTerms = clusterTerms{logPrior: max(b.maxTerms.logPrior, terms.logPrior), logRateRatio: max(b.maxTerms.logRateRatio, terms.logRateRatio),
			degreePenalty: min(b.maxTerms.degreePenalty, terms.degreePenalty)}
	}
}

func (b *propagation) commitUpdates(updates []beliefUpdate) {
	for _, update := range updates {
		v, degree := update.vertex, b.degrees[update.vertex]
		previous := b.beliefs[v]
		if from, to := previous.labels[0], update.labels[0]; from != to {
			if b.keepsClusterCount && b.stats.Size[from] == 1 {
				continue
			}
			b.moveVertex(int(v), from, to)
		}
		b.totalUncertainty += float64(previous.probabilities[0] - update.probabilities[0])
		for t := range beliefWidth {
			removed, added := float64(previous.probabilities[t]), float64(update.probabilities[t])
			b.expectedSizes[previous.labels[t]] -= removed
			b.expectedVolumes[previous.labels[t]] -= removed * degree
			b.expectedSizes[update.labels[t]] += added
			b.expectedVolumes[update.labels[t]] += added * degree
		}
		b.beliefs[v], b.states[v], b.isActive[v] = update.belief, update.labels[0], update.probabilities[0] < 1
		if b.isActive[v] {
			b.states[v] = ^update.labels[0]
		}
	}
}

// moveVertex updates the statistics for a new label of v, and activates its neighbours.
func (b *propagation) moveVertex(v int, from, to int32) {
	neighbors, weights := b.adjacency.GetRow(v)
	var removedWeight, addedWeight float64
	for index, u := range neighbors {
		label := b.getLabel(u)
		removedWeight += branchless.ZeroUnless(label == from, weights.At(index))
		addedWeight += branchless.ZeroUnless(label == to, weights.At(index))
		b.isActive[u] = true
	}
	stats, degree := b.stats, b.degrees[v]
	b.moveCount++
	stats.Size[from]--
	stats.Size[to]++
	stats.Volume[from] -= degree
	stats.Volume[to] += degree
	stats.InternalWeight[from] -= removedWeight
	stats.InternalWeight[to] += addedWeight
}
