package kernel

import "testing"

func TestSubtractAndDotColumns(t *testing.T) {
	const stride = 30
	m := uniform64(11*stride, -1, 1)
	for _, rows := range []int{1, 4, 27} {
		for _, count := range []int{1, 4, 11} {
			compareWithReference(t, func() []float64 {
				y, c := uniform64(stride, -1, 1), make([]float64, count+1)
				DotColumns(c[:count], m, stride, y[:rows])
				SubtractColumns(y[:rows], m, stride, c[:count])
				return append(y, c...)
			})
		}
	}
}
