package search

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
)

const (
	// maxScale is a vertex's degree in fixed point, unless the resolution is so high that a
	// penalty would exceed maxPenalty.
	maxScale, maxPenalty = 1 << 40, 1 << 59
	// The base of a scan rises by baseStep, and restarts at maxBase.
	baseStep, maxBase = 2 * maxScale, 1 << 60
	// forbiddenPenalty outweighs any weight.
	forbiddenPenalty = 1 << 61
	minScore         = math.MinInt64
	// tiebreakMask has the random bits of a penalty. A move must gain more than they can.
	tiebreakMask = 1<<11 - 1
	// minPrefetchedClusters fill the cache of a core twice.
	minPrefetchedClusters = 1 << 16
)

// replica is one worker's copy of the partition. Replaying the others' moves
// costs less than sharing cache lines with them.
type replica struct {
	labels             []int32
	clusters           []cluster
	netOutDegrees      []float64
	base               int64  // of the latest scan
	replayedCount      int    // entries of the log
	nextActiveVertices bitset // the vertices that are active in the next pass

	moves []vertexMove // of the current chunk
	// The edges of one vertex within its parent cluster.
	siblings       []int32
	siblingWeights []float32
}

// getPenalty returns what a vertex adds to the penalty of its cluster, which is never 0.
func (m *mover) getPenalty(degree float64) int64 { return int64(degree*m.penaltyScale) + 1 }

func (m *mover) getTiebreak(label int32) int64 { return int64((uint32(label) ^ m.salt) & tiebreakMask) }

func (m *mover) replayMoves(r *replica, moves []vertexMove) {
	degrees := m.g.Degrees()
	for _, move := range moves {
		r.applyMove(move, m.getPenalty(degrees[move.vertex]))
	}
	if netOutDegree := m.g.GetNetOutDegrees(); netOutDegree != nil {
		for _, move := range moves {
			r.netOutDegrees[move.from] -= netOutDegree[move.vertex]
			r.netOutDegrees[move.to] += netOutDegree[move.vertex]
		}
	}
}

func (r *replica) applyMove(move vertexMove, penalty int64) {
	r.labels[move.vertex] = move.to
	r.clusters[move.from].penalty -= penalty
	r.clusters[move.to].penalty += penalty
}

// undoMoves reverts the chunk's moves, so that the next chunk finds the same state on any worker.
func (m *mover) undoMoves(r *replica) {
	degrees := m.g.Degrees()
	for _, move := range r.moves {
		r.applyMove(vertexMove{move.vertex, move.to, move.from}, m.getPenalty(degrees[move.vertex]))
	}
	r.moves = r.moves[:0]
}

// advanceBase returns a base above the weights of all clusters.
func (r *replica) advanceBase() int64 {
	if r.base == maxBase {
		for c := range r.clusters {
			r.clusters[c].weight = 0
		}
		r.base = 0
	}
	r.base += baseStep
	return r.base
}

// proposal holds the moves of one chunk.
type proposal struct {
	moves         []vertexMove
	gain          float64 // in edge weight
	hasNewCluster bool    // some move is to a new cluster
}

// proposeMoves visits the active vertices in a range of words.
func (m *mover) proposeMoves(r *replica, lo, hi int) (p proposal) {
	degrees, newLabel := m.g.Degrees(), int32(len(r.clusters)-1)
	rows := m.g.Adjacency().GetRows()
	// A graph that derives from a normalized one needs no conversion.
	offsets, columns, firstEntry := rows.Offsets, rows.Columns, rows.Offsets[min(wordBits*lo, len(degrees))]
	stored := indirect.ToSlice[float32](rows.Values.Slice(firstEntry, offsets[min(wordBits*hi, len(degrees))]))
	for word := lo; word < hi; word++ {
		if m.fixedVertices != nil {
			m.activeVertices[word] &^= m.fixedVertices[word]
		}
		if len(r.clusters) >= minPrefetchedClusters && bits.OnesCount64(m.activeVertices[word]) > wordBits/2 {
			entries := columns[offsets[wordBits*word]:offsets[min(wordBits*(word+1), len(degrees))]]
			indirect.PrefetchLabelled(entries[:min(len(entries), maxChunkWork)], r.labels, r.clusters)
		}
		boundary := m.boundary[word] &^ m.activeVertices[word]
		for set := m.activeVertices[word]; set != 0; set &= set - 1 {
			bit := bits.TrailingZeros64(set)
			v := wordBits*word + bit
			from, degree := r.labels[v], degrees[v]
			current, penalty := &r.clusters[from], m.getPenalty(degree)
			if m.isPairing && current.penalty-penalty > tiebreakMask || degree == 0 {
				boundary |= 1 << bit
				continue
			}
			neighbors, weights := columns[offsets[v]:offsets[v+1]], stored
			if stored != nil {
				weights = stored[offsets[v]-firstEntry:]
			}
			if m.parentLabels != nil {
				neighbors, weights = r.selectSiblings(neighbors, weights, m.parentLabels, v)
			}
			base, unit := r.advanceBase(), m.scale/degree
			var to int32
			var maxScore, total int64
			if stored == nil {
				to, maxScore = scanPattern(&r.clusters[0], &r.labels[0], neighbors, base, int64(unit))
				total = int64(len(neighbors)) * int64(unit)
			} else {
				to, maxScore, total = scanWeighted(&r.clusters[0], &r.labels[0], neighbors, unsafe.SliceData(weights), base, unit)
			}
			internalWeight := max(current.weight, base)
			boundary |= uint64(branchless.One(internalWeight-base < total)) << bit
			currentScore := internalWeight - current.penalty + penalty
			if m.netOutDegrees != nil {
				to, maxScore, currentScore = m.addDirectedTerms(r, v, neighbors, currentScore)
			}
			if maxScore < base && m.labelCount < int(newLabel) {
				to, maxScore = newLabel, base
			}
			if maxScore <= currentScore+tiebreakMask {
				continue
			}
			move := vertexMove{int32(v), from, to}
			r.moves = append(r.moves, move)
			r.applyMove(move, penalty)
			p.gain, p.hasNewCluster = p.gain+float64(maxScore-currentScore)*degree, p.hasNewCluster || to == newLabel
			boundary |= 1 << bit
			if !m.isLastPass {
				activateNeighbors(&r.nextActiveVertices[0], &r.labels[0], neighbors, to)
			}
		}
		m.boundary[word], m.activeVertices[word] = boundary, 0
	}
	p.moves, p.gain = slices.Clone(r.moves), p.gain/m.scale
	m.undoMoves(r)
	return p
}

// selectSiblings returns the edges of v to vertices with its parent. They are valid until the next call.
func (r *replica) selectSiblings(neighbors []int32, weights []float32, parents []int32, v int) ([]int32, []float32) {
	if len(neighbors) > len(r.siblings) {
		r.siblings, r.siblingWeights = memory.Make[int32](2*len(neighbors)), memory.Make[float32](2*len(neighbors))
	}
	siblings, siblingWeights, parent, count := r.siblings, r.siblingWeights, parents[v], 0
	for index, u := range neighbors {
		siblings[count] = u
		if weights != nil {
			siblingWeights[count] = weights[index]
		}
		count += branchless.One(parents[u] == parent)
	}
	return siblings[:count], siblingWeights[:count]
}

// addDirectedTerms chooses again after a scan, with the extra term of directed modularity.
func (m *mover) addDirectedTerms(r *replica, v int, neighbors []int32, undirectedScore int64) (best int32, maxScore, currentScore int64) {
	from, netOutDegree := r.labels[v], m.g.GetNetOutDegrees()[v]
	factor := m.penaltyScale * netOutDegree / m.g.Degrees()[v]
	maxScore = minScore
	for _, u := range neighbors {
		label := r.labels[u]
		if score := r.clusters[label].weight - r.clusters[label].penalty + int64(factor*r.netOutDegrees[label]); score > maxScore && label != from {
			best, maxScore = label, score
		}
	}
	return best, maxScore, undirectedScore + int64(factor*(r.netOutDegrees[from]-netOutDegree))
}
