package precond_test

import (
	"context"
	"fmt"
	"log"

	"github.com/smoothcut/smoothcut/detect/precond"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

func ExampleNew() {
	// Rows 0 and 2 hardly depend on rows 1 and 3, and the diagonal is zero.
	a, err := sparse.FromTriplets(4, 4, sparse.Triplets{
		Rows:   []int32{0, 0, 2, 2, 1, 1, 3, 3, 0},
		Cols:   []int32{1, 3, 1, 3, 0, 2, 0, 2, 2},
		Values: []float64{3, 2, -2, 3, 4, 3, 3, -4, 0.01},
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	p, err := precond.New(ctx, a, precond.Options{Method: precond.ZS, Blocks: 2})
	if err != nil {
		log.Fatal(err)
	}
	result, err := solve.GMRES(ctx, a, a.RowSums(), p, solve.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("blocks of the rows:", p.Blocks.Labels)
	fmt.Printf("x = %.3f after %d iterations\n", result.X, result.Iterations)
	// Output:
	// blocks of the rows: [0 1 0 1]
	// x = [1.000 1.000 1.000 1.000] after 2 iterations
}
