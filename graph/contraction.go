package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/indirect"
)

// AsContraction returns g as a result of ContractStrong that was computed elsewhere: its vertices
// stand for sizes vertices each, and have these degrees, which also count the edges that g lacks.
// It takes over both slices.
func (g *Graph) AsContraction(sizes []int, degrees []float64) *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	coarse := *g
	coarse.sizes, coarse.degrees, coarse.volume, coarse.lacksWeakEdges = sizes, degrees, 0, true
	for _, degree := range degrees {
		coarse.volume += degree
	}
	if len(sizes) != g.Vertices() || len(degrees) != g.Vertices() || checkWeights(indirect.NewValues(degrees)) != nil || math.IsInf(coarse.volume, 0) ||
		slices.ContainsFunc(sizes, func(size int) bool { return size < 1 }) {
		return newInvalidGraph(fmt.Errorf("graph: AsContraction needs a size >= 1 and a finite degree >= 0 for each of %d vertices", g.Vertices()))
	}
	return &coarse
}
