// Package sbm fits a degree-corrected block model with an edge rate inside each
// cluster and one between all, and tests whether it leaves only noise.
package sbm

import (
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// weightCapFactor × Σw²/Σw caps the weights, so that a few heavy edges do not
	// dominate the variance.
	weightCapFactor = 2
	// A weight below rowNormCapFactor × the norm of a row cannot hold an eigenvector, and so is not
	// capped. In a dense graph the heavy minority of the edges may be the groups.
	rowNormCapFactor = 1.0 / 3
	// Weights within maxCapExcess of that cap are not worth a graph of their own.
	maxCapExcess = 1.5
	// minBranching keeps τ positive on trees and cycles.
	minBranching = 1.1
	// varianceMargin allows for the fluctuation of the bulk edge in small dense graphs.
	varianceMargin = 1.25
	// minVarianceFraction keeps the counts of a nearly constant matrix finite.
	minVarianceFraction = 0.05
)

// Model is a graph whose weights are read as edge counts.
type Model struct {
	// Graph has no loops, and capped weights.
	Graph *graph.Graph
	// CountScale converts weights to counts, whose variance equals their mean.
	CountScale float64
	// EdgeWeight is Σw²/Σw, the weight of a typical edge.
	EdgeWeight float64
	// tau is that of the Bethe Hessian, and bulkEdge the largest eigenvalue of
	// (D + τI)^-½ W (D + τI)^-½ in a random graph with these degrees.
	tau, bulkEdge float64
}

// NewModel returns the model of an undirected graph with at least one edge. Its
// Graph is g itself unless g has loops or outlying weights.
func NewModel(g *graph.Graph) *Model {
	if limit := findWeightCap(g); !math.IsInf(limit, 1) || g.HasLoops() {
		g = g.CapWeights(limit)
	}
	return newUncappedModel(g)
}

func newUncappedModel(g *graph.Graph) *Model {
	_, squaredWeights := sumCappedWeights(g, math.Inf(1))
	squaredDegrees := parallel.Sum(g.Vertices(), vertexGrain, func(lo, hi int) (sum float64) {
		for _, degree := range g.Degrees()[lo:hi] {
			sum += degree * degree
		}
		return sum
	})
	weight, neighborDegree := squaredWeights/g.Volume(), squaredDegrees/g.Volume()
	branching := max(min(neighborDegree-weight, g.Volume()/float64(g.Vertices())), minBranching*weight)
	// In a dense graph the mean accounts for part of the squared weights. Hubs make neighborDegree
	// overstate that part, so only the mean degree can show that it is more than half.
	varianceFraction := max(1-neighborDegree*neighborDegree/squaredWeights, 0.5)
	varianceFraction = min(varianceFraction, computeVarianceFraction(g, squaredWeights))
	variance := squaredWeights * max(varianceFraction, minVarianceFraction)
	return &Model{Graph: g, CountScale: g.Volume() / variance, EdgeWeight: weight, tau: branching - weight, bulkEdge: math.Sqrt(weight / branching)}
}

// NarrowBulk returns m with the bulk of a dense random graph, in which only the weights' deviations
// from their mean are noise. That matters where most pairs have an edge, as in a matrix of similarities.
func (m *Model) NarrowBulk() *Model {
	narrow := *m
	narrow.bulkEdge *= math.Sqrt(min(varianceMargin*computeVarianceFraction(m.Graph, m.EdgeWeight*m.Graph.Volume()), 1))
	return &narrow
}

// computeVarianceFraction returns the variance of all entries of g's matrix over their mean square.
func computeVarianceFraction(g *graph.Graph, squaredWeights float64) float64 {
	meanDegree := g.Volume() / float64(g.Vertices())
	return 1 - meanDegree*meanDegree/squaredWeights
}

// findWeightCap iterates the limit on the capped weights. It returns
// +Inf if no weight is far above that.
func findWeightCap(g *graph.Graph) float64 {
	const maxIterations, tolerance = 30, 0.98
	limit, maxWeight := math.Inf(1), g.Adjacency().GetRows().Values.FindMax()
	for range maxIterations {
		sum, squares := sumCappedWeights(g, limit)
		next := max(weightCapFactor*squares/sum, rowNormCapFactor*math.Sqrt(squares/float64(g.Vertices())))
		if next >= min(maxWeight, tolerance*limit) {
			break
		}
		limit = next
	}
	if maxCapExcess*limit >= maxWeight {
		return math.Inf(1)
	}
	return limit
}

func sumCappedWeights(g *graph.Graph, limit float64) (sum, squares float64) {
	weights := g.Adjacency().GetRows().Values.WithLimit(float32(limit))
	if !weights.IsStored() {
		return float64(2 * g.Edges()), float64(2 * g.Edges())
	}
	for _, part := range parallel.Map(weights.Len(), 1<<15, func(_, lo, hi int) [2]float64 {
		var sum, squares float64
		for index := lo; index < hi; index++ {
			weight := weights.At(index)
			sum, squares = sum+weight, squares+weight*weight
		}
		return [2]float64{sum, squares}
	}) {
		sum, squares = sum+part[0], squares+part[1]
	}
	return sum, squares
}

// ComputeGain returns by how many nats a partition shortens the graph's description.
func (m *Model) ComputeGain(stats graph.ClusterStats) float64 {
	description := objective.NewDescriptionLength(stats, m.CountScale)
	return description.ComputeGain()
}
