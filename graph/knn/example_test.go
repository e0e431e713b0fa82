package knn_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph/knn"
)

func ExampleGraph() {
	points := mat.NewDense(6, 2, []float64{0, 0, 0, 1, 1, 0, 8, 8, 8, 9, 9, 8})
	g, _, err := knn.Graph(context.Background(), points, knn.Options{Neighbors: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Edges(), "edges, components", g.Components().Labels)
	// Output: 6 edges, components [0 0 0 1 1 1]
}
