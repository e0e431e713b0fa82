package knn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// widthRank is the neighbour whose distance is a point's local scale.
	widthRank = 7
	// Weights are rounded to whole multiples of 1/weightSteps, which keeps files
	// short, and are at least that, which keeps an outlier's edges.
	weightSteps = 1e6
)

// Graph links two rows of data if either is among the other's nearest
// neighbours. The weights are self-tuning, after Zelnik-Manor and Perona (2004):
// exp(−d²/σᵢσⱼ) to six decimals and never zero, where σᵢ is the distance from
// point i to its seventh distinct neighbour, or its last if it has fewer.
// Under Cosine, orthogonal neighbours get the minimum weight: a sparse point that
// shares a feature with few others ties with all the rest, so the choice is arbitrary.
//
// The first of some equal points is also linked to its nearest distinct ones, so
// that no point becomes an island by being frequent.
func Graph(ctx context.Context, data mat.Matrix, opts Options) (*graph.Graph, *Neighbors, error) {
	if err := validateInput(data, opts, listEntryBytes+graphEntryBytes); err != nil {
		return nil, nil, err
	}
	r, err := Search(ctx, data, opts)
	if err != nil {
		return nil, nil, err
	}
	n := len(r.widths)
	edges := parallel.Map(n, pointGrain, func(_, lo, hi int) sparse.Triplets {
		if ctx.Err() != nil {
			return sparse.Triplets{}
		}
		return r.edges(lo, hi)
	})
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	g, err := graph.Build(ctx, n, append(edges, r.bridges)...)
	return g, r, err
}

// edges lists those of the points from lo up to hi, mutual ones from their lower end.
func (r *Neighbors) edges(lo, hi int) sparse.Triplets {
	room := (hi - lo) * r.K
	t := sparse.Triplets{Rows: make([]int32, 0, room), Cols: make([]int32, 0, room), Values: make([]float64, 0, room)}
	for i := lo; i < hi; i++ {
		for at := i * r.K; at < (i+1)*r.K; at++ {
			j := int(r.Index[at])
			if j != NoNeighbor && (j > i || !r.lists(j, i)) {
				t.Add(i, j, r.computeWeight(i, j, r.Distance[at]))
			}
		}
	}
	return t
}

// lists reports whether j is among the neighbours of i.
func (r *Neighbors) lists(i, j int) bool { return slices.Contains(r.Index[i*r.K:][:r.K], int32(j)) }

// bridge sets the bridges, given the distances among the distinct points and the
// copies of each.
func (r *Neighbors) bridge(found lists, copies sparse.Groups) {
	for own := range len(found.index) / found.k {
		i := int(copies.Of(own)[0])
		index, distances := found.of(own)
		for rank, other := range index {
			j := int(copies.Of(int(other))[0])
			if r.lists(i, j) || r.lists(j, i) {
				continue
			}
			if theirs, _ := found.of(int(other)); j > i || !slices.Contains(theirs, int32(own)) {
				r.bridges.Add(i, j, r.computeWeight(i, j, distances[rank]))
			}
		}
	}
}

func (r *Neighbors) computeWeight(i, j int, distance float64) float64 {
	if r.isCosine && math.Abs(distance-math.Sqrt2) <= distanceTolerance {
		return 1 / weightSteps
	}
	return weight(distance, r.widths[i], r.widths[j])
}

func weight(distance, width, otherWidth float64) float64 {
	if distance == 0 {
		return 1
	}
	return max(1, math.Round(weightSteps*math.Exp(-(distance/width)*(distance/otherWidth)))) / weightSteps
}
