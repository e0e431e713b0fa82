package detect_test

import (
	"context"
	"fmt"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/sparse"
)

func ExampleBlocks() {
	// Even rows lie mostly in the first three columns, and odd rows in the others.
	var entries sparse.Triplets
	for i := range 6 {
		for j := range 6 {
			if i%2 == j/3 {
				entries.Add(i, j, -5)
			} else {
				entries.Add(i, j, 0.1)
			}
		}
	}
	a, _ := sparse.FromTriplets(6, 6, entries)
	b, _ := detect.Blocks(context.Background(), a, detect.BlockOptions{})
	fmt.Println(b.RowOrder, b.ColOrder)
	fmt.Printf("%d × %d clusters, Q_r = %.3f\n", b.Rows.K, b.Cols.K, b.RowModularity)
	// Output:
	// [0 2 4 1 3 5] [0 1 2 3 4 5]
	// 2 × 2 clusters, Q_r = 0.462
}
