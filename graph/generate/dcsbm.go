package generate

import (
	"cmp"
	"context"

	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// DCSBM is a sparse degree-corrected block model, given by its mean degree. The
// ends of each edge are drawn in proportion to the vertices' propensities.
// Loops and repeats are dropped, so a dense graph falls short of Degree.
type DCSBM struct {
	// Vertices is 1000, Blocks 4 and Degree 20 if left 0.
	Vertices, Blocks int
	Degree           float64
	// Mixing is the share of the edges placed without regard to the blocks.
	Mixing float64
	// SizeRatio is the size of the largest block over the smallest; 0 means 1.
	SizeRatio float64
	// Pareto is the shape of the propensities' distribution: the smaller, the
	// larger the hubs. 0 gives all vertices the same propensity.
	Pareto float64
}

// Generate draws a graph.
func (m DCSBM) Generate(ctx context.Context, seed uint64) (*Benchmark, error) {
	return generateGraph(ctx, m, seed)
}

func (m DCSBM) newSampler(seed uint64, shardEdges int) (*sampler, error) {
	n, k, ratio := cmp.Or(m.Vertices, 1000), cmp.Or(m.Blocks, 4), cmp.Or(m.SizeRatio, 1)
	degree := cmp.Or(m.Degree, 20)
	if err := cmp.Or(
		checkBlocks(n, k, ratio, m.Pareto),
		within("the mean degree", degree, 0, float64(n-1)),
		within("the mixing", m.Mixing, 0, 1),
		checkGraphSize(float64(n), float64(n)*degree/2),
	); err != nil {
		return nil, err
	}
	stream, starts := random.Stream(seed), gradedBlocks(n, k, ratio)
	d := &edgeDraws{count: int(float64(n) * degree / 2), mixing: m.Mixing, stream: stream.Fork(1),
		starts: starts, urn: newUrn(starts.propensities(m.Pareto, stream.Fork(0)))}
	truth := starts.partition()
	for v := 0; v < n; v += labelStride {
		d.sampledLabels = append(d.sampledLabels, truth.Labels[v])
	}
	return &sampler{n, float64(d.count), truth, splitIntoShards(n, float64(d.count), shardEdges, d.drawShard)}, nil
}

// edgeDraws are the count independent draws of an edge that make a DCSBM.
type edgeDraws struct {
	urn
	count  int
	mixing float64
	stream random.Stream
	starts blocks
	// sampledLabels has the block of every labelStride-th vertex, and unlike all labels stays in cache.
	sampledLabels []int32
}

const labelStride = 64

func (d *edgeDraws) findBlock(v int) int {
	block := int(d.sampledLabels[v/labelStride])
	for d.starts[block+1] <= v {
		block++
	}
	return block
}

// drawShard returns the edges whose smaller end is from first up to end. It draws only sources in
// that range. A target in a later shard is as likely to be the source, and so gets a second round.
func (d *edgeDraws) drawShard(ctx context.Context, first, end int) (parts []sparse.Triplets) {
	n := len(d.ends)
	getFirstDraw := func(v int) int { return int(float64(d.count) * (d.getStart(v) / float64(n))) }
	var buffers parallel.Local[drawBuffers]
	for round, minTarget := range []int{first, end} {
		if firstDraw := round*d.count + getFirstDraw(first); minTarget < n {
			parts = append(parts, parallel.Map(getFirstDraw(end)-getFirstDraw(first), drawGrain, func(worker, lo, hi int) (part sparse.Triplets) {
				if ctx.Err() == nil {
					part = d.drawEdges(buffers.Get(worker), firstDraw+lo, hi-lo, first, end, minTarget)
				}
				return part
			})...)
		}
	}
	return parts
}

type drawBuffers struct {
	sources, targets [drawGrain]float64 // points on the urn's line
}

// drawEdges draws count edges with sources from first up to end, and keeps those with targets from minTarget on.
func (d *edgeDraws) drawEdges(b *drawBuffers, firstDraw, count, first, end, minTarget int) sparse.Triplets {
	lo, hi, minPoint, n := d.getStart(first), d.getStart(end), d.getStart(minTarget), len(d.ends)
	keptCount := 0
	for index := range count {
		source := lo + d.stream.Float(3*(firstDraw+index))*(hi-lo)
		block := d.findBlock(min(int(source), n-1))
		isInternal := branchless.One(d.stream.Float(3*(firstDraw+index)+1) >= d.mixing)
		start, length := isInternal*d.starts[block], n+isInternal*(d.starts[block+1]-d.starts[block]-n)
		point := float64(start) + d.stream.Float(3*(firstDraw+index)+2)*float64(length)
		b.sources[keptCount], b.targets[keptCount] = source, point
		keptCount += branchless.One(point >= minPoint)
	}
	sources, targets := d.findVertices(b.sources[:keptCount], first, end), d.findVertices(b.targets[:keptCount], minTarget, n)
	edgeCount := 0
	for index, u := range sources {
		sources[edgeCount], targets[edgeCount] = u, targets[index]
		edgeCount += branchless.One(u != targets[index])
	}
	return sparse.Triplets{Rows: sources[:edgeCount], Cols: targets[:edgeCount]}
}

// urn draws vertices in proportion to their propensities. It lays those end to
// end on a line, where a mean of 1 lets each block span its own vertex numbers.
type urn struct {
	ends  []float64
	guide []int32 // the vertex that covers each whole number
}

func newUrn(propensities []float64) urn {
	u := urn{ends: propensities, guide: memory.Make[int32](len(propensities) + 1)}
	sum, point := 0.0, 0
	for v, weight := range propensities {
		sum += weight
		u.ends[v] = sum
		for ; point < len(u.guide) && (float64(point) < sum || v == len(propensities)-1); point++ {
			u.guide[point] = int32(v)
		}
	}
	return u
}

// getStart returns the point at which vertex v starts, or the end of the line.
func (u urn) getStart(v int) float64 {
	if v == 0 || v == len(u.ends) {
		return float64(v)
	}
	return min(u.ends[v-1], float64(len(u.ends)))
}

// findVertices returns the vertex that covers each point, clamped to the range from first up to end.
// The first two loops over a batch have no branches, so that their cache misses overlap.
func (u urn) findVertices(points []float64, first, end int) []int32 {
	const batchSize = 256 // its cache lines stay in the first-level cache
	vertices := make([]int32, len(points))
	for start := 0; start < len(points); start += batchSize {
		batch, found := points[start:min(start+batchSize, len(points))], vertices[start:]
		for index, point := range batch {
			found[index] = u.guide[int(point)]
		}
		for index, point := range batch {
			found[index] += int32(branchless.One(u.ends[found[index]] < point))
		}
		for index, point := range batch {
			v := min(max(int(found[index]), first), end-1)
			for v < end-1 && u.ends[v] < point {
				v++
			}
			found[index] = int32(v)
		}
	}
	return vertices
}
