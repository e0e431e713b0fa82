package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/sliced"
	"github.com/smoothcut/smoothcut/internal/validate"
)

const (
	// leadingTolerance bounds the residual of a leading eigenvector, as a fraction of the
	// matrix's norm. Under a loose one its smallest entries get the wrong sign.
	leadingTolerance = 1e-9
	// minSplitGain keeps rounding errors from counting as a gain in modularity.
	minSplitGain = 1e-12
	// The Lanczos steps may pass maxPassCount times over the graph, or over minWorkLimit vertices
	// and edges in all. Where each split only peels off a few vertices, the time is quadratic.
	maxPassCount, minWorkLimit = 4000, 800_000_000
	// setupStepCount is what building a cluster's matrix costs, in Lanczos steps.
	setupStepCount = 30
)

// SplitByLeadingEigenvector is Newman's method (2006), without its moves of
// vertices. From the components on, it splits each cluster by the signs of the
// leading eigenvector of its modularity matrix, while that raises the
// modularity at the resolution. It ignores the directions of edges, and gives up with
// an error where its time grows much faster than the graph.
func SplitByLeadingEigenvector(ctx context.Context, g *graph.Graph, resolution float64, seed uint64) (graph.Partition, error) {
	if err := cmp.Or(g.Validate(), validate.CheckNonNegative("resolution", resolution)); err != nil {
		return graph.Partition{}, err
	}
	return splitWithinLimit(ctx, g, resolution, seed, max(minWorkLimit, maxPassCount*float64(g.Vertices()+g.Edges())))
}

// bisection is the split of one cluster, and its work in vertices and edges times steps.
type bisection struct {
	halves [2][]int32
	work   float64
	err    error
}

func splitWithinLimit(ctx context.Context, g *graph.Graph, resolution float64, seed uint64, remainingWork float64) (graph.Partition, error) {
	workPerVertex := 1 + float64(g.Edges())/float64(g.Vertices())
	g = g.WithNetOutDegrees(nil).Rescaled()
	p := g.Components()
	var clusters [][]int32
	for c, groups := 0, p.Groups(); c < p.K; c++ {
		clusters = append(clusters, groups.Of(c))
	}
	for len(clusters) > 0 {
		bisections := parallel.Map(len(clusters), 1, func(_, c, _ int) bisection {
			stepWork := workPerVertex * float64(len(clusters[c]))
			halves, stepCount, err := bisectCluster(ctx, g, clusters[c], resolution, seed, int(min(remainingWork/stepWork, math.MaxInt32)))
			return bisection{halves, stepWork * float64(setupStepCount+stepCount), err}
		})
		if err := ctx.Err(); err != nil {
			return graph.Partition{}, err
		}
		clusters = nil
		for _, b := range bisections {
			if b.err != nil {
				return graph.Partition{}, fmt.Errorf("gave up at %d clusters: its splits take too long on this graph", p.K)
			}
			if remainingWork -= b.work; computeSplitGain(g, b.halves, resolution) > minSplitGain {
				for _, v := range b.halves[1] {
					p.Labels[v] = int32(p.K)
				}
				p.K, clusters = p.K+1, append(clusters, b.halves[:]...)
			}
		}
	}
	return p, nil
}

// computeSplitGain returns what the modularity gains if a cluster falls into the halves.
func computeSplitGain(g *graph.Graph, halves [2][]int32, resolution float64) float64 {
	cut := 0.0
	for _, v := range halves[0] {
		neighbors, weights := g.Neighbors(int(v))
		for index, u := range neighbors {
			if _, isCut := slices.BinarySearch(halves[1], u); isCut {
				cut += weights[index]
			}
		}
	}
	return 2 * (resolution*sumDegrees(g, halves[0])*sumDegrees(g, halves[1])/g.Volume() - cut) / g.Volume()
}

func sumDegrees(g *graph.Graph, vertices []int32) (sum float64) {
	for _, v := range vertices {
		sum += g.Degrees()[v]
	}
	return sum
}

// bisectCluster splits a cluster's members, which ascend, by the signs of the lowest eigenvector of
// −B = L + γ(d dᵀ − vol·diag(d))/2m. L is the Laplacian of the cluster alone; d and its sum vol
// are degrees in the whole graph.
func bisectCluster(ctx context.Context, g *graph.Graph, members []int32, resolution float64, seed uint64, maxStepCount int) (halves [2][]int32, stepCount int, err error) {
	if len(members) < 2 {
		return halves, 0, nil
	}
	adjacency := g.Adjacency().Select(members, members)
	layout, diagonal, volumeFraction := sliced.NewLayout(adjacency), adjacency.RowSums(), sumDegrees(g, members)/g.Volume()
	rankOneVector, start, norm := make([]float64, layout.Size()), make([]float64, layout.Size()), 1.0
	for i, v := range members {
		degree := g.Degrees()[v]
		norm = max(norm, 2*diagonal[i], resolution*volumeFraction*degree)
		diagonal[i] -= resolution * volumeFraction * degree
		rankOneVector[layout.Place[i]], start[layout.Place[i]] = degree*math.Sqrt(resolution/g.Volume()), random.Stream(seed).Signed(int(v))
	}
	sparsePart := layout.Scaled(adjacency, -1, slices.Repeat([]float64{1}, len(members)), diagonal)
	// The constant vector has the eigenvalue 0. If that is the lowest, no split gains.
	vector, stepCount, err := findLowestEigenvector(ctx, func(dst, x []float64) {
		sparsePart.Mul(dst, 1, x, sliced.Term{Factor: panel.Dot(rankOneVector, x), Of: rankOneVector})
	}, start, leadingTolerance*norm, maxStepCount)
	if err != nil {
		return halves, stepCount, err
	}
	for i, v := range members {
		side := 0
		if vector[layout.Place[i]] < 0 {
			side = 1
		}
		halves[side] = append(halves[side], v)
	}
	return halves, stepCount, nil
}
