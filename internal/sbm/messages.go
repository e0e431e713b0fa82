package sbm

import (
	"math"

	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/kernel"
)

func (b *propagation) getWorkspace(worker int) *workspace {
	w := b.workspaces.Get(worker)
	if w.clusters == nil {
		w.clusters, w.touched = make([]clusterScratch, len(b.terms)), make([]int32, len(b.terms)+1)
	}
	return w
}

// setOwnBelief makes own the belief of the vertex that receives the messages, until clearOwnBelief.
func (w *workspace) setOwnBelief(own *belief) {
	for t, c := range own.labels {
		w.clusters[c].ownProbability += own.probabilities[t]
	}
}

func (w *workspace) clearOwnBelief(own *belief) {
	for _, c := range own.labels {
		w.clusters[c].ownProbability = 0
	}
}

// updateChunk appends the changed beliefs of the active vertices from lo up to hi.
func (b *propagation) updateChunk(w *workspace, updates []beliefUpdate, lo, hi int) []beliefUpdate {
	for v := lo; v < hi; v++ {
		if !b.isActive[v] {
			continue
		}
		if b.remainsCertain(v) {
			b.isActive[v] = false
		} else if next := b.computeBelief(w, v); next != b.beliefs[v] {
			updates = append(updates, beliefUpdate{int32(v), next})
		} else {
			b.isActive[v] = false
		}
	}
	return updates
}

// remainsCertain reports whether v is certain, and would be even if all its edges but those to
// certain vertices of its cluster led to one other cluster. That is cheap, and usual.
func (b *propagation) remainsCertain(v int) bool {
	label := b.states[v]
	if label < 0 {
		return false
	}
	internalDegree, degree, terms := b.rows.SumLabelled(v, b.states, label), float32(b.degrees[v]), &b.terms[label]
	score := float32(internalDegree)*terms.logRateRatio + terms.logPrior - degree*terms.degreePenalty
	return score > (degree-float32(internalDegree))*b.maxTerms.logRateRatio+b.maxTerms.logPrior-degree*b.maxTerms.degreePenalty+certainMargin
}

// gatherMessages sums the log-messages to v by cluster, and returns the clusters that got one.
func (b *propagation) gatherMessages(w *workspace, v int) []int32 {
	allNeighbors, allWeights := b.adjacency.GetRow(v)
	clusters, touched, count := &w.clusters[0], &w.touched[0], 0
	add := func(c int32, logMessage float32) {
		field := &indirect.GetElement(clusters, c).field
		*indirect.GetElement(touched, count) = c
		count += branchless.One(math.Float32bits(*field) == 0)
		*field += logMessage + 1e-20
	}
	for lo := 0; lo < len(allNeighbors); lo += kernel.MessageBatchSize {
		hi, edgeCount := min(lo+kernel.MessageBatchSize, len(allNeighbors)), 0
		weights := allWeights.Slice(lo, hi)
		for index, u := range allNeighbors[lo:hi] {
			if c := b.states[u]; c >= 0 {
				add(c, float32(weights.At(index))*b.terms[c].logRateRatio)
			} else {
				b.setEdge(w, edgeCount, &b.beliefs[u], float32(weights.At(index)))
				edgeCount++
			}
		}
		if edgeCount == 0 {
			continue
		}
		w.batch.ComputeMessages(edgeCount, b.messageIterationCount)
		for t := range beliefWidth {
			for edge, c := range w.senderLabels[t][:edgeCount] {
				add(c, w.batch.LogFactor[t][edge])
			}
		}
	}
	return w.touched[:count]
}

// setEdge puts an edge from the sender into the workspace's batch.
func (b *propagation) setEdge(w *workspace, edge int, sender *belief, weight float32) {
	edge &= kernel.MessageBatchSize - 1 // spares the bounds checks
	clusters, terms := &w.clusters[0], &b.terms[0]
	setCluster := func(t int) {
		c := sender.labels[t]
		w.senderLabels[t][edge], w.batch.Sender[t][edge] = c, sender.probabilities[t]
		w.batch.Receiver[t][edge], w.batch.Coupling[t][edge] = indirect.GetElement(clusters, c).ownProbability, indirect.GetElement(terms, c).coupling
	}
	setCluster(0)
	setCluster(1)
	setCluster(2)
	for t := 0; weight != 1 && t < beliefWidth; t++ {
		w.batch.Coupling[t][edge] = kernel.FastExp(min(weight*b.terms[sender.labels[t]].logRateRatio, maxLogCoupling)) - 1
	}
}

func (b *propagation) computeBelief(w *workspace, v int) belief {
	current, degree := &b.beliefs[v], float32(b.degrees[v])
	w.setOwnBelief(current)
	touched := b.gatherMessages(w, v)
	next, untouchedSize := *current, b.vertexCount
	scores := [beliefWidth]float32{-math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32}
	for _, c := range touched {
		cluster, terms := &w.clusters[c], &b.terms[c]
		// The penalty excludes v's own volume.
		cluster.field += terms.logPrior - degree*(terms.degreePenalty-degree*cluster.ownProbability*float32(b.rateGaps[c]))
		untouchedSize -= b.expectedSizes[c]
		for t := beliefWidth - 1; t >= 0 && cluster.field > scores[t]; t-- {
			if t < beliefWidth-1 {
				scores[t+1], next.labels[t+1] = scores[t], next.labels[t]
			}
			scores[t], next.labels[t] = cluster.field, c
		}
	}
	// The clusters without a message are taken together, with the penalty of the best one.
	// Without them a leaf would be certain, and would confirm its neighbour's label.
	best := next.labels[0]
	untouchedScore := kernel.FastLog(float32(max(untouchedSize, 1e-3))) - degree*b.terms[best].degreePenalty
	if len(touched) == 0 || max(scores[1], untouchedScore) < scores[0]-certainMargin {
		next = newCertainBelief(best)
	} else {
		getOdds := func(score float32) float32 { return kernel.FastExp(min(max(score-scores[0], -60), 10)) }
		total := getOdds(untouchedScore)
		for _, c := range touched {
			total += getOdds(w.clusters[c].field)
		}
		next.probabilities = [beliefWidth]float32{}
		for t := range min(beliefWidth, len(touched)) {
			if scores[t] > scores[0]-certainMargin { // the others would cost time and change nothing
				next.probabilities[t] = min(getOdds(scores[t])/total, 0.99999)
			}
		}
	}
	for _, c := range touched {
		w.clusters[c].field = 0
	}
	w.clearOwnBelief(current)
	return next
}

func newCertainBelief(c int32) belief {
	return belief{[beliefWidth]int32{c, c, c}, [beliefWidth]float32{1}}
}
