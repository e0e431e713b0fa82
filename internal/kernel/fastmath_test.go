package kernel

import (
	"math"
	"testing"
)

func TestFastMathAgainstTheStandardLibrary(t *testing.T) {
	for x := -60.0; x < 60; x += 0.0137 {
		if actual := float64(FastExp(float32(x))); math.Abs(actual/math.Exp(x)-1) > 1e-4 {
			t.Fatalf("FastExp(%v) = %v, expected %v", x, actual, math.Exp(x))
		}
		if actual := float64(FastLog(float32(math.Exp(x)))); math.Abs(actual-x) > 1e-4 {
			t.Fatalf("FastLog(exp(%v)) = %v", x, actual)
		}
	}
}
