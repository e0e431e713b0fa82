package kernel

import "math"

// FastLog is the natural logarithm of a positive normal number, within 1e-4.
func FastLog(x float32) float32 {
	const sqrtHalfBits = 0x3f3504f3
	exponent := int32(math.Float32bits(x)-sqrtHalfBits) >> 23
	t := math.Float32frombits(math.Float32bits(x)-uint32(exponent<<23)) - 1
	return float32(exponent)*math.Ln2 + t*(0.999905+t*(-0.499502+t*(0.337927+t*(-0.269478+t*0.166707))))
}

// FastExp is eˣ for |x| < 80, within a relative error of 1e-4.
func FastExp(x float32) float32 {
	y := x*math.Log2E + 127
	exponent := uint32(y)
	t := y - float32(exponent)
	return math.Float32frombits(exponent<<23) * (1 + t*(0.69304+t*(0.24128+t*(0.05224+t*0.01343))))
}
