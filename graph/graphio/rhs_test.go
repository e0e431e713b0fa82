package graphio_test

import (
	"bytes"
	"testing"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

func FuzzReadRightHandSides(f *testing.F) {
	for _, seed := range []string{"id,b\n2,1\n1,-1\n", "1\n2\n3\n", "1 2 3\n", "3 1\n1 0\n2 -1\n", ",b,c\n0,1,2\n1,1,2\n2,1,2\n"} {
		f.Add([]byte(seed), false)
	}
	f.Fuzz(func(t *testing.T, text []byte, isLaplacian bool) {
		for _, ids := range []graphio.IDs{graphio.Numbered(3, 1), graphio.Named([]string{"a", "2", "c"})} {
			b, err := graphio.ReadRightHandSides(t.Context(), bytes.NewReader(text), ids, isLaplacian, graphio.Options{})
			if err != nil {
				continue
			}
			if rowCount, columnCount := b.Data.Dims(); rowCount != 3 || columnCount == 0 {
				t.Errorf("%d × %d right-hand sides for 3 rows", rowCount, columnCount)
			}
		}
	})
}
