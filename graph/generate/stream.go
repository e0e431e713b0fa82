package generate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// defaultShardEdges is the expected number of edges in a shard. Changing it changes the graphs of several shards.
	defaultShardEdges = 3 << 22
	// maxBatchEdges bounds a batch that grows to amortize its cost for each vertex.
	maxBatchEdges = 1 << 25
)

// sampler is a drawn graph whose edges are computed on demand.
type sampler struct {
	vertexCount       int
	expectedEdgeCount float64
	truth             graph.Partition
	// shards each return the same edges at every call, without loops. An edge may be
	// repeated within a shard, but belongs to no other.
	shards []shard
}

type shard func(ctx context.Context) []sparse.Triplets

// StreamOptions says how a Stream numbers its vertices.
type StreamOptions struct {
	// Shuffle and DropIsolated number the vertices as [Benchmark.Shuffled] and [Benchmark.WithoutIsolated] do.
	Shuffle, DropIsolated bool
	// Progress is told what fraction of a pass over the edges is done.
	Progress func(phase string, done float64)
}

// Stream is a benchmark whose edges need not fit in memory. It holds a few numbers for each vertex.
type Stream struct {
	sampler
	numbering     []int32 // the index of each of the model's vertices; nil for the identity
	isolatedCount int
	shardEdges    int
	progress      func(phase string, done float64)
}

// NewStream returns the graph that model.Generate would. With DropIsolated it draws
// the edges until every vertex has one.
func NewStream(ctx context.Context, model Model, seed uint64, opts StreamOptions) (*Stream, error) {
	if validate.IsNil(model) {
		return nil, errors.New("generate: the model is nil")
	}
	return newStream(ctx, model, seed, opts, defaultShardEdges)
}

func newStream(ctx context.Context, model Model, seed uint64, opts StreamOptions, shardEdges int) (*Stream, error) {
	drawn, err := model.newSampler(seed, shardEdges)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	s := &Stream{sampler: *drawn, shardEdges: shardEdges, progress: opts.Progress}
	if !opts.Shuffle && !opts.DropIsolated {
		return s, nil
	}
	order := graph.Singletons(s.vertexCount).Labels
	if opts.Shuffle {
		shuffleVertices(order, seed)
	}
	if opts.DropIsolated {
		hasEdge := s.markEndpoints(ctx)
		order = slices.DeleteFunc(order, func(v int32) bool { return !hasEdge[v] })
	}
	if s.isolatedCount = s.vertexCount - len(order); opts.Shuffle || s.isolatedCount > 0 {
		s.numbering = memory.Make[int32](s.vertexCount)
		for index, v := range order {
			s.numbering[v] = int32(index)
		}
		s.vertexCount, s.truth = len(order), selectTruth(s.truth, order)
	}
	return s, ctx.Err()
}

// markEndpoints reports for each vertex whether it has an edge.
func (s *Stream) markEndpoints(ctx context.Context) []bool {
	// A bitset stays in cache, and each worker needs its own.
	bitsets := make([][]uint64, parallel.MaxWorkers)
	hasEdge := memory.Make[bool](s.vertexCount)
	for index := 0; index < len(s.shards) && ctx.Err() == nil && slices.Contains(hasEdge, false); index++ {
		parts := s.drawShard(ctx, "finding isolated vertices", index)
		parallel.For(len(parts), 1, func(worker, part, _ int) {
			if bitsets[worker] == nil {
				bitsets[worker] = make([]uint64, s.vertexCount/64+1)
			}
			for _, ends := range [][]int32{parts[part].Rows, parts[part].Cols} {
				for _, v := range ends {
					bitsets[worker][v>>6] |= 1 << (v & 63)
				}
			}
		})
		parallel.For(s.vertexCount, drawGrain, func(_, lo, hi int) {
			for _, bitset := range bitsets {
				for v := lo; v < hi && bitset != nil; v++ {
					hasEdge[v] = hasEdge[v] || bitset[v>>6]>>(v&63)&1 != 0
				}
			}
		})
	}
	return hasEdge
}

// drawShard returns the edges of a shard in the stream's numbering.
func (s *Stream) drawShard(ctx context.Context, phase string, index int) []sparse.Triplets {
	if s.progress != nil {
		s.progress(phase, float64(index)/float64(len(s.shards)))
	}
	parts := s.shards[index](ctx)
	if s.numbering != nil {
		parallel.For(len(parts), 1, func(_, part, _ int) {
			for _, ends := range [][]int32{parts[part].Rows, parts[part].Cols} {
				for position, v := range ends {
					ends[position] = s.numbering[v]
				}
			}
		})
	}
	return parts
}

// GetVertexCounts returns the number of vertices, and how many more DropIsolated has removed.
func (s *Stream) GetVertexCounts() (vertexCount, isolatedCount int) {
	return s.vertexCount, s.isolatedCount
}

// GetTruth returns the planted partition, as in [Benchmark].
func (s *Stream) GetTruth() graph.Partition { return s.truth }

// Build returns the whole graph.
func (s *Stream) Build(ctx context.Context) (*Benchmark, error) {
	const edgeBytes = 8 // a column index in each of two rows
	if err := checkMemory(float64(s.vertexCount), s.expectedEdgeCount, edgeBytes); err != nil {
		return nil, err
	}
	var parts []sparse.Triplets
	for index := 0; index < len(s.shards) && ctx.Err() == nil; index++ {
		parts = append(parts, s.drawShard(ctx, "generating", index)...)
	}
	g, err := graph.Builder{Vertices: s.vertexCount, Pattern: true, Consume: true}.Build(ctx, parts...)
	if err != nil {
		return nil, err
	}
	return &Benchmark{Graph: g, Truth: s.truth}, nil
}

// Summary describes the edges of a Stream.
type Summary struct {
	Edges int
	// Modularity is that of the truth, or NaN without one.
	Modularity float64
}

// VisitBatches calls visit at least once, with every edge in exactly one batch. A batch is
// sorted, has the smaller end of each edge in Rows, and is valid only during the call.
func (s *Stream) VisitBatches(ctx context.Context, visit func(edges sparse.Triplets) error) (summary Summary, err error) {
	if visit == nil {
		return summary, errors.New("generate: visit is nil")
	}
	stats := graph.ClusterStats{Volume: make([]float64, s.truth.K), InternalWeight: make([]float64, s.truth.K)}
	for next := 0; next < len(s.shards); {
		var parts []sparse.Triplets
		for count := 0; next < len(s.shards) && count < max(s.shardEdges, min(s.vertexCount, maxBatchEdges)); next++ {
			for _, part := range s.drawShard(ctx, "generating", next) {
				parts, count = append(parts, part), count+len(part.Rows)
			}
		}
		parallel.For(len(parts), 1, func(_, part, _ int) { orderEnds(parts[part]) })
		batch, err := sparse.Builder{Rows: s.vertexCount, Cols: s.vertexCount, Pattern: true, Consume: true}.Build(ctx, parts...)
		if err != nil {
			return summary, err
		}
		edges := batch.ToTriplets()
		summary.Edges += len(edges.Rows)
		if s.truth.K > 0 {
			addClusterStats(stats, s.truth.Labels, edges)
		}
		if err := visit(edges); err != nil {
			return summary, err
		}
	}
	summary.Modularity = objective.ComputeModularity(stats, 1)
	return summary, nil
}

func orderEnds(edges sparse.Triplets) {
	for index, u := range edges.Rows {
		edges.Rows[index], edges.Cols[index] = min(u, edges.Cols[index]), max(u, edges.Cols[index])
	}
}

// addClusterStats adds whole numbers, so the order of the workers does not matter.
func addClusterStats(stats graph.ClusterStats, labels []int32, edges sparse.Triplets) {
	type edgeCounts struct{ ends, internal int }
	counts := make([][]edgeCounts, parallel.MaxWorkers)
	var buffers parallel.Local[[drawGrain]int32]
	parallel.For(len(edges.Rows), drawGrain, func(worker, lo, hi int) {
		if counts[worker] == nil {
			counts[worker] = make([]edgeCounts, len(stats.Volume))
		}
		targetLabels := buffers.Get(worker)
		for index, v := range edges.Cols[lo:hi] { // a loop of its own, so that the cache misses overlap
			targetLabels[index] = labels[v]
		}
		for index, u := range edges.Rows[lo:hi] {
			source := &counts[worker][labels[u]]
			source.ends, source.internal = source.ends+1, source.internal+branchless.One(labels[u] == targetLabels[index])
			counts[worker][targetLabels[index]].ends++
		}
	})
	for _, workerCounts := range counts {
		for c, count := range workerCounts {
			stats.Volume[c] += float64(count.ends)
			stats.InternalWeight[c] += float64(count.internal)
		}
	}
}
