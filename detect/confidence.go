package detect

import (
	"context"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/sbm"
)

// addConfidence fills in the result's confidence and second clusters.
func (c *clustering) addConfidence(ctx context.Context, opts Options) error {
	opts.reportProgress("measuring confidence", (iteratedFraction+1)/2)
	g, p := c.normalizedGraph, c.Partition
	var internalFractions []float64
	internalFractions, c.SecondCluster = findSecondClusters(g, p)
	if c.Structure != BlockModel || p.K == 1 {
		c.Confidence = computeReturnProbabilities(g, p, internalFractions)
	} else {
		c.Confidence = sbm.NewModel(g.BalanceFlow()).ComputePosteriors(ctx, p, c.SecondCluster)
	}
	for v, label := range opts.FixedLabels {
		if label >= 0 {
			c.Confidence[v] = 1
		}
	}
	return ctx.Err()
}

// findSecondClusters returns for each vertex the fraction of its edges' weight that lies within its
// cluster, and the other cluster that it is most strongly linked to, or −1.
func findSecondClusters(g *graph.Graph, p graph.Partition) (internalFractions []float64, secondClusters []int32) {
	internalFractions, secondClusters = memory.Make[float64](g.Vertices()), memory.Make[int32](g.Vertices())
	type workspace struct {
		clusterWeights []float64
		labels         []int32
	}
	workspaces := parallel.Local[workspace]{New: func() *workspace { return &workspace{clusterWeights: make([]float64, p.K)} }}
	g.Adjacency().Runs().For(func(worker, _, lo, hi int) {
		w := workspaces.Get(worker)
		for v := lo; v < hi; v++ {
			neighbors, weights := g.GetEdges(v)
			w.labels = memory.Resize(w.labels, len(neighbors))
			for index, u := range neighbors { // a loop of its own, so that its cache misses overlap
				w.labels[index] = p.Labels[u]
			}
			totalWeight := 0.0
			for index, label := range w.labels {
				w.clusterWeights[label] += weights.At(index)
				totalWeight += weights.At(index)
			}
			internalFractions[v], secondClusters[v] = 1, -1
			if totalWeight > 0 {
				internalFractions[v] = w.clusterWeights[p.Labels[v]] / totalWeight
			}
			w.clusterWeights[p.Labels[v]] = 0
			maxWeight := 0.0
			for _, label := range w.labels {
				if w.clusterWeights[label] > maxWeight {
					secondClusters[v], maxWeight = label, w.clusterWeights[label]
				}
				w.clusterWeights[label] = 0
			}
		}
	})
	return internalFractions, secondClusters
}

// computeReturnProbabilities returns for each vertex the probability that a random walk of two
// steps from it stays within its cluster. Loops take no part.
func computeReturnProbabilities(g *graph.Graph, p graph.Partition, internalFractions []float64) []float64 {
	probabilities := memory.Make[float64](g.Vertices())
	g.Adjacency().Runs().For(func(_, _, lo, hi int) {
		for v := lo; v < hi; v++ {
			neighbors, weights := g.GetEdges(v)
			stayingWeight, totalWeight := 0.0, 0.0
			for index, u := range neighbors {
				stayingWeight += branchless.ZeroUnless(p.Labels[u] == p.Labels[v], weights.At(index)*internalFractions[u])
				totalWeight += weights.At(index)
			}
			if probabilities[v] = 1; totalWeight > 0 {
				probabilities[v] = stayingWeight / totalWeight
			}
		}
	})
	return probabilities
}
