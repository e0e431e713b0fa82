package sparse_test

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/sparse"
)

func ExampleFromGonum() {
	m, _ := sparse.FromGonum(mat.NewDense(2, 3, []float64{0, 2, 0, -1, 0, 4}))
	var gram mat.Dense
	gram.Mul(m, m.T())
	fmt.Println(m.Nonzeros(), gram.RawMatrix().Data)
	// Output: 3 [4 0 0 17]
}

func TestFromGonumKeepsEveryEntry(t *testing.T) {
	data := []float64{1, 2, 0, 4, 0, -6, 7, 8, 9}
	own, _ := sparse.FromGonum(mat.NewDense(3, 3, data))
	for _, want := range []mat.Matrix{
		mat.NewDense(3, 3, data).T(), mat.NewSymDense(3, data), mat.NewTriDense(3, mat.Lower, data),
		mat.NewBandDense(3, 4, 1, 1, data), mat.NewSymBandDense(3, 2, data), mat.NewDiagDense(9, data), own,
	} {
		if got, err := sparse.FromGonum(want); err != nil || !mat.Equal(got, want) {
			t.Errorf("%T: got %v, %v", want, got, err)
		}
	}
}
