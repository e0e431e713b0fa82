package shard

import (
	"cmp"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/sparse"
)

// Edges are ranked from 0 to rankCount − 1, and the driver gets as many of the first ranks as fit.
// Ranks by strength fall by one for each factor of 2^(1/ranksPerOctave).
const rankCount, ranksPerOctave = 256, 4

// gatherStrongEdges ranks an edge by its strength: its weight over the lower of its ends' degrees.
func (l *level) gatherStrongEdges() (*sparse.Matrix, error) {
	task := arrays.File{}
	arrays.Set(task, "degrees", l.degrees)
	adjacency, _, err := l.gatherEdges(task)
	return adjacency, err
}

// gatherSample returns vertices drawn in proportion to their neighbour counts, and all edges among
// them. That keeps more of a block model's signal than a sample of the edges would.
func (l *level) gatherSample() (adjacency *sparse.Matrix, vertices []int32, err error) {
	vertices = graph.Singletons(l.getVertexCount()).Labels
	priorities, stream := make([]float64, len(vertices)), l.search.NextStream()
	for v, length := range l.rowLengths {
		priorities[v] = stream.Float(v) / float64(length+1)
	}
	slices.SortFunc(vertices, func(u, v int32) int { return cmp.Compare(priorities[u], priorities[v]) })
	ranks, entryCount := make([]int32, len(vertices)), 0
	for _, v := range vertices {
		ranks[v] = int32(entryCount * rankCount / (2*l.edgeCount + 1))
		entryCount += int(l.rowLengths[v])
	}
	task := arrays.File{}
	arrays.Set(task, "ranks", ranks)
	adjacency, rankLimit, err := l.gatherEdges(task)
	return adjacency, slices.DeleteFunc(vertices, func(v int32) bool { return int(ranks[v]) >= rankLimit }), err
}

// gatherEdges returns the edges whose rank under task is below rankLimit: at most Options.MaxCoarseEdges.
func (l *level) gatherEdges(task arrays.File) (adjacency *sparse.Matrix, rankLimit int, err error) {
	rankLimit = rankCount
	if l.edgeCount > l.opts.MaxCoarseEdges {
		arrays.SetScalar(task, "operation", countOperation)
		results, err := l.executor.Map(l.dataset, task)
		if err != nil {
			return nil, 0, err
		}
		for edgeCount, rank := 0, 0; edgeCount <= l.opts.MaxCoarseEdges; rank++ {
			for _, result := range results {
				edgeCount += arrays.Get[int](result, "counts")[rank]
			}
			rankLimit = rank
		}
	}
	arrays.SetScalar(task, "operation", selectOperation)
	arrays.SetScalar(task, "rank_limit", rankLimit)
	results, err := l.executor.Map(l.dataset, task)
	if err != nil {
		return nil, 0, err
	}
	var parts []sparse.Triplets
	for _, result := range results {
		parts = append(parts, getTriplets(result, outgoing))
	}
	adjacency, err = sparse.Builder{Rows: l.getVertexCount(), Cols: l.getVertexCount(), Mirror: true}.Build(l.ctx, parts...)
	return adjacency, rankLimit, err
}

// forEachEdge visits the edges whose lower end is a row of s, with their rank under task.
func (s *shard) forEachEdge(task arrays.File, visit func(u, v int32, weight float64, rank int)) {
	degrees, ranks := selectElements(arrays.Get[float64](task, "degrees"), s.vertices), selectElements(arrays.Get[int32](task, "ranks"), s.vertices)
	s.forEachEntry(func(row int, column int32, weight float64) {
		switch u, v := s.vertices[row], s.vertices[column]; {
		case u > v:
		case ranks != nil:
			visit(u, v, weight, int(max(ranks[row], ranks[column])))
		default:
			visit(u, v, weight, int(min(max(ranksPerOctave*math.Log2(min(degrees[row], degrees[column])/weight), 0), rankCount-1)))
		}
	})
}

func countEdgesByRank(task arrays.File, s *shard) []arrays.File {
	counts, result := make([]int, rankCount), arrays.File{}
	s.forEachEdge(task, func(_, _ int32, _ float64, rank int) { counts[rank]++ })
	arrays.Set(result, "counts", counts)
	return []arrays.File{result}
}

func selectEdgesByRank(task arrays.File, s *shard) []arrays.File {
	var edges sparse.Triplets
	rankLimit, result := arrays.GetScalar[int](task, "rank_limit"), arrays.File{}
	s.forEachEdge(task, func(u, v int32, weight float64, rank int) {
		if rank < rankLimit {
			edges.Add(int(u), int(v), weight)
		}
	})
	setTriplets(result, outgoing, edges)
	return []arrays.File{result}
}
