package kernel

// SubtractColumns subtracts M·c from y. Column k of M starts at m[k*stride].
func SubtractColumns(y, m []float64, stride int, c []float64) {
	if useSIMD {
		subtractColumnsSIMD(y, m, stride, c)
		return
	}
	for k, factor := range c {
		for i := range y {
			y[i] -= factor * m[k*stride+i]
		}
	}
}

// DotColumns sets c to Mᵀ·y. Column k of M starts at m[k*stride].
func DotColumns(c, m []float64, stride int, y []float64) {
	if useSIMD {
		dotColumnsSIMD(c, m, stride, y)
		return
	}
	for k := range c {
		sum := 0.0
		for i, v := range y {
			sum += v * m[k*stride+i]
		}
		c[k] = sum
	}
}
