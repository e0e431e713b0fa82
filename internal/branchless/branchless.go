// Package branchless turns conditions into arithmetic, for loops over a graph's
// edges in which a branch would often be mispredicted.
package branchless

import "math"

// One is 1 if the condition holds and otherwise 0. It compiles to a flag instruction.
func One(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// ZeroUnless is x if the condition holds and otherwise 0.
func ZeroUnless(condition bool, x float64) float64 {
	return math.Float64frombits(math.Float64bits(x) & -uint64(One(condition)))
}
