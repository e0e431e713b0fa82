package search

import (
	"context"
	"math/bits"
	"sort"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxPasses ends moves that oscillate between lanes.
	maxPasses = 30
	// minGainPerEdge, in mean edge weights gained for each edge read, ends moves that
	// converge slowly, as in a random graph.
	minGainPerEdge = 5e-4
	// minGain, relative to the weights compared, keeps rounding from making a vertex oscillate.
	minGain = 1e-9
	// minRounds is how many rounds a pass has at least. Vertices of one round do not
	// see each other move across lanes, so few must share one.
	minRounds = 8
	// maxLanes bounds the threads that moves can use.
	maxLanes = 32
	// A chunk has enough edges to hide the wait at the end of its round, and few
	// enough to undo its moves within the cache.
	minChunkWork, maxChunkWork = 1 << 11, 1 << 14
	// vertexWork is what a vertex costs, in edges.
	vertexWork = 4
)

// Constraints limit local moving. The zero value allows them all.
type Constraints struct {
	// MaxPasses bounds the passes over the vertices; 0 means maxPasses.
	MaxPasses int
	// KeepClusterCount forbids emptying a cluster and creating one.
	KeepClusterCount bool
	// parentLabels has a label for each vertex, which joins only neighbours with the same.
	parentLabels []int32
	// initialActiveVertices are visited in the first pass; nil means all.
	initialActiveVertices bitset
	// minPassGain, for each edge, ends the passes sooner than minGainPerEdge.
	minPassGain float64
	// fixedVertices keep their labels.
	fixedVertices bitset
	// isPairing fixes a vertex for the first pass once another has joined it.
	// On a path of rising weights each would otherwise leave its partner for the next.
	isPairing bool
}

// Solution is a partition with a superset of its boundary vertices.
type Solution struct {
	graph.Partition
	boundary bitset
}

// RunLocalMoving takes each vertex to the neighbouring cluster that raises modularity
// most, and then revisits its neighbours in other clusters. It overwrites p.Labels.
//
// The result does not depend on the threads. A pass cuts the active vertices
// into lanes, and each round takes one chunk from every lane. A chunk sees its
// own moves at once, and those of the other chunks after the round.
func (s *Search) RunLocalMoving(g *graph.Graph, p graph.Partition, constraints Constraints) Solution {
	m := s.newMover(g, p, constraints)
	m.sumPenalties(p)
	passes := constraints.MaxPasses
	if passes == 0 {
		passes = maxPasses
	}
	for ; passes > 0; passes-- {
		m.isLastPass = passes == 1 && constraints.MaxPasses > 0
		if gain, work := m.runPass(); gain <= max(m.minPassGain, minGainPerEdge)*float64(work) {
			break
		}
		m.isPairing = false
	}
	m.collectActivated(0, len(m.activeVertices))
	for word, set := range m.activeVertices {
		m.boundary[word] |= set
	}
	final := m.getReplica(0).labels
	return Solution{graph.Compact(p.Labels, final, len(m.penalties)), m.boundary}
}

// mover is the state of one call of RunLocalMoving.
type mover struct {
	*Search
	Constraints
	g weightedRows
	// scale is a vertex's degree in fixed point, and penaltyScale is scale·γ/2m.
	scale, penaltyScale float64
	salt                uint32 // breaks ties
	// isLastPass spares the activation of neighbours where Constraints.MaxPasses ends the moves.
	isLastPass bool

	// The partition at the start, and the moves since. The last label stands for a
	// new cluster. netOutDegrees is nil for an undirected graph.
	labels        []int32
	penalties     []int64
	netOutDegrees []float64
	log           [][]vertexMove

	sizes      []int // only with KeepClusterCount
	labelCount int   // the number of labels in use
	// workerReplicas has the replicas that this mover has set up, by worker.
	workerReplicas           [maxLanes]*replica
	activeVertices, boundary bitset
	workBefore               []int // for each word of activeVertices
}

// weightedRows is what local moving reads of a graph, or of a Shard.
type weightedRows interface {
	Adjacency() *sparse.Matrix
	Degrees() []float64
	Volume() float64
	GetNetOutDegrees() []float64
}

// vertexMove is the move of one vertex.
type vertexMove struct{ vertex, from, to int32 }

func (s *Search) newMover(g weightedRows, p graph.Partition, constraints Constraints) *mover {
	n := len(p.Labels)
	scale := min(maxScale, maxPenalty/s.Resolution)
	m := &mover{Search: s, Constraints: constraints, g: g, scale: scale, penaltyScale: scale * s.Resolution / g.Volume(), salt: uint32(s.NextStream().Bits(0)),
		labels: p.Labels, labelCount: p.K,
		activeVertices: constraints.initialActiveVertices, boundary: newBitset(n)}
	if m.activeVertices == nil {
		m.activeVertices = newFullBitset(n)
	}
	m.workBefore = make([]int, len(m.activeVertices)+1)
	return m
}

// sumPenalties sets up the clusters of p, and room for new ones.
func (m *mover) sumPenalties(p graph.Partition) {
	g, n := m.g, len(p.Labels)
	capacity := min(n, p.K+p.K/8+64)
	if m.KeepClusterCount {
		m.sizes, capacity = p.Sizes(), p.K
	} else if m.parentLabels != nil {
		capacity = p.K
	}
	p.K = capacity + 1
	m.penalties = parallel.SumByKey(n, p.K, func(penalties []int64, lo, hi int) {
		labels := p.Labels[lo:hi]
		for index, degree := range g.Degrees()[lo:hi] {
			penalties[labels[index]] += m.getPenalty(degree)
		}
	})
	m.penalties[capacity] = forbiddenPenalty // no vertex follows a vertex into a cluster that has no label yet
	if g.GetNetOutDegrees() != nil {
		m.netOutDegrees = p.SumByCluster(g.GetNetOutDegrees())
	}
}

// collectActivated gathers the vertices that the workers activated, for a range of words.
func (m *mover) collectActivated(lo, hi int) {
	for _, r := range m.workerReplicas {
		for word := lo; r != nil && word < hi; word++ {
			if set := r.nextActiveVertices[word]; set != 0 {
				m.activeVertices[word], r.nextActiveVertices[word] = m.activeVertices[word]|set, 0
			}
		}
	}
}

// planPass distributes the active vertices evenly among lanes and rounds. Chunk number
// lane·rounds + round has the words from its bound up to the next.
func (m *mover) planPass() (lanes, rounds int, bounds []int) {
	m.collectActivated(0, len(m.activeVertices))
	offsets := m.g.Adjacency().GetRows().Offsets
	work := 0
	for word, set := range m.activeVertices {
		if set != 0 {
			edges := offsets[min(wordBits*(word+1), len(m.labels))] - offsets[wordBits*word]
			work += bits.OnesCount64(set) * (edges/wordBits + vertexWork)
		}
		m.workBefore[word+1] = work
	}
	lanes = min(max(1, min(work/minChunkWork, len(m.activeVertices))/minRounds), maxLanes)
	lanes = 1 << (bits.Len(uint(lanes)) - 1) // which divides evenly among threads
	rounds = max(min(minRounds, parallel.Chunks(work, minChunkWork)), work/lanes/maxChunkWork)
	bounds = make([]int, lanes*rounds+1)
	for chunk := 1; chunk < len(bounds); chunk++ {
		bounds[chunk] = sort.SearchInts(m.workBefore, chunk*work/(lanes*rounds))
	}
	return lanes, rounds, bounds
}

// runPass visits the active vertices, and returns the weight gained and the edges read.
func (m *mover) runPass() (gain float64, work int) {
	lanes, rounds, bounds := m.planPass()
	for round := 0; round < rounds && m.ctx.Err() == nil; round++ {
		for lane := range lanes {
			m.collectActivated(bounds[lane*rounds+round], bounds[lane*rounds+round+1])
		}
		for _, p := range parallel.Map(lanes, 1, func(worker, lane, _ int) proposal {
			return m.proposeMoves(m.getReplica(worker), bounds[lane*rounds+round], bounds[lane*rounds+round+1])
		}) {
			m.commitMoves(p)
			gain += p.gain
		}
	}
	return gain, m.workBefore[len(m.activeVertices)]
}

// commitMoves labels new clusters, drops the moves that the constraints forbid,
// and logs the others.
func (m *mover) commitMoves(p proposal) {
	if newLabel := int32(len(m.penalties) - 1); p.hasNewCluster || m.KeepClusterCount {
		allowed := p.moves[:0]
		for _, move := range p.moves {
			switch {
			case move.to == newLabel && m.labelCount == int(newLabel), m.KeepClusterCount && m.sizes[move.from] == 1:
				continue
			case move.to == newLabel:
				move.to = int32(m.labelCount)
				m.labelCount++
			case m.KeepClusterCount:
				m.sizes[move.from]--
				m.sizes[move.to]++
			}
			allowed = append(allowed, move)
		}
		p.moves = allowed
	}
	if len(p.moves) > 0 {
		m.log = append(m.log, p.moves)
	}
}

// getReplica returns the worker's replica, brought up to date with the log.
func (m *mover) getReplica(worker int) *replica {
	r := m.workerReplicas[worker]
	if r == nil {
		r = m.replicas.Get(worker)
		r.labels, r.clusters = memory.Resize(r.labels, len(m.labels)), memory.Resize(r.clusters, len(m.penalties))
		r.nextActiveVertices, r.netOutDegrees = memory.Resize(r.nextActiveVertices, len(m.activeVertices)), append(r.netOutDegrees[:0], m.netOutDegrees...)
		copy(r.labels, m.labels)
		for c, penalty := range m.penalties {
			r.clusters[c] = cluster{penalty: penalty + m.getTiebreak(int32(c))}
		}
		m.workerReplicas[worker], r.replayedCount, r.base = r, 0, 0
	}
	for ; r.replayedCount < len(m.log); r.replayedCount++ {
		m.replayMoves(r, m.log[r.replayedCount])
	}
	return r
}

// MoveVertices returns a copy of p after local moving on g, which need not be normalized.
func MoveVertices(ctx context.Context, g *graph.Graph, p graph.Partition, resolution float64) (graph.Partition, error) {
	return New(ctx, resolution, 0).RunLocalMoving(g.Normalized(), p.Clone(), Constraints{}).Partition, ctx.Err()
}
