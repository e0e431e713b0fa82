package canny

import (
	"context"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// cutSampleSize is the approximate number of cut edges on which a merge is evaluated.
	// Reading every edge for every vector would dominate the run time on a large graph.
	cutSampleSize = 1 << 18
	// One vertex in pilotStride is read to estimate the total weight of the cut edges.
	pilotStride = 16
	// minWeightThreshold is below every weight of a normalized graph.
	minWeightThreshold = 1e-20
)

// An Affinity is the weighted graph, explicit or implicit, on which clusters are merged and scored.
type Affinity interface {
	// FinishMerging makes the merges that a ContractFunc has missed, down to
	// minClusterCount clusters, and returns the exact modularity.
	FinishMerging(ctx context.Context, p graph.Partition, resolution float64, minClusterCount int) (graph.Partition, float64, error)
	// NewContractFunc returns a ContractFunc that is valid for every coarsening of
	// the intersection of cuts.
	NewContractFunc(cuts []graph.Partition, stream random.Stream) (ContractFunc, error)
}

// A ContractFunc returns the graph of a partition's clusters.
type ContractFunc func(graph.Partition) (*graph.Graph, error)

// graphAffinity is the Affinity of an explicit graph.
type graphAffinity struct{ *graph.Graph }

// FinishMerging reads every edge, since a sample misses those of the smallest aggregates.
func (g graphAffinity) FinishMerging(ctx context.Context, p graph.Partition, resolution float64, minClusterCount int) (graph.Partition, float64, error) {
	contracted := g.Contract(p)
	merged, err := MergeAggregates(ctx, contracted, resolution, minClusterCount)
	return p.ComposeWith(merged), contracted.Modularity(merged, resolution), err
}

func (g graphAffinity) NewContractFunc(cuts []graph.Partition, stream random.Stream) (ContractFunc, error) {
	if g.Edges() <= cutSampleSize {
		return func(p graph.Partition) (*graph.Graph, error) { return g.Contract(p), nil }, nil
	}
	sample := g.sampleCutEdges(hashLabels(cuts), stream)
	return func(p graph.Partition) (*graph.Graph, error) { return g.contractSample(sample, p) }, nil
}

// hashLabels returns a hash of each vertex's labels in all the partitions.
func hashLabels(partitions []graph.Partition) []uint32 {
	const multiplier = 0x9e3779b1 // odd, with well mixed bits
	hashes := memory.Make[uint32](len(partitions[0].Labels))
	parallel.For(len(hashes), rowChunkSize, func(_, lo, hi int) {
		for _, p := range partitions {
			for v := lo; v < hi; v++ {
				hashes[v] = hashes[v]*multiplier + uint32(p.Labels[v])
			}
		}
	})
	return hashes
}

// sampleCutEdges samples the edges whose endpoints have different hashes. An edge
// below a common weight threshold is either dropped or raised to it, which keeps
// every sum of weights unbiased. If few edges are cut, as on a mesh, all are kept.
func (g graphAffinity) sampleCutEdges(hashes []uint32, stream random.Stream) []sparse.Triplets {
	n, grain := g.Vertices(), g.Adjacency().Grain()
	pilotWeight := parallel.Sum(parallel.Chunks(n, pilotStride), grain, func(lo, hi int) (cut float64) {
		for i := lo; i < hi; i++ {
			v := min(i*pilotStride+int(stream.Bits(-i)%pilotStride), n-1)
			neighbors, weights := g.GetEdges(v)
			for index, u := range neighbors {
				if hashes[u] != hashes[v] {
					cut += weights.At(index)
				}
			}
		}
		return cut
	})
	threshold := max(pilotWeight*pilotStride/2/cutSampleSize, minWeightThreshold)
	return parallel.Map(n, 16*grain, func(_, lo, hi int) (sample sparse.Triplets) {
		// Systematic sampling: draws are threshold apart in the cumulative weight.
		weightToNextDraw := threshold * stream.Float(lo+1)
		for v := lo; v < hi; v++ {
			neighbors, weights := g.GetEdges(v)
			for index, u := range neighbors {
				// An edge counts at its higher endpoint; the sign bit avoids an unpredictable branch.
				weight := weights.At(index)
				if weightToNextDraw -= min(weight, threshold) * float64(uint32(u-int32(v))>>31); weightToNextDraw < 0 {
					if weightToNextDraw += threshold; hashes[u] != hashes[v] {
						sample.Add(v, int(u), max(weight, threshold))
					}
				}
			}
		}
		return sample
	})
}

// contractSample returns the graph of p's clusters, with exact volumes and with
// edge weights estimated from sample.
func (g graphAffinity) contractSample(sample []sparse.Triplets, p graph.Partition) (*graph.Graph, error) {
	cutEdges := parallel.Map(len(sample), 1, func(_, chunk, _ int) sparse.Triplets {
		triplets, size := sample[chunk], len(sample[chunk].Rows)
		cut := sparse.Triplets{Rows: make([]int32, 0, size), Cols: make([]int32, 0, size), Values: make([]float64, 0, size)}
		for index, v := range triplets.Rows {
			if c, d := p.Labels[v], p.Labels[triplets.Cols[index]]; c != d {
				cut.Add(int(c), int(d), triplets.Values[index])
			}
		}
		return cut
	})
	withoutLoops, err := graph.FromEdges(p.K, cutEdges...)
	if err != nil {
		return nil, err
	}
	internalWeights := p.SumByCluster(g.Degrees())
	for c, externalWeight := range withoutLoops.Degrees() {
		internalWeights[c] = max(internalWeights[c]-externalWeight, 0)
	}
	contracted := graph.New(withoutLoops.Adjacency(), internalWeights)
	if g.GetNetOutDegrees() != nil {
		contracted = contracted.WithNetOutDegrees(p.SumByCluster(g.GetNetOutDegrees()))
	}
	return contracted, nil
}
