// Package kernel holds the hot loops. Each has a reference implementation in Go
// that documents it, AVX2 assembly generated from _gen, and nearly all have NEON assembly.
//
// The assembly checks no bounds and cannot be preempted: call it on valid
// matrices, a chunk of rows at a time. Blocks are row-major, and their strides
// are multiples of Lanes.
package kernel

//go:generate go run -C _gen .

// Lanes is the width of the panel of columns that a kernel works on: two AVX2
// or four NEON registers, and one cache line.
const Lanes = 16

// lookahead is how many entries ahead the sparse kernels prefetch: enough to
// cover the latency of main memory.
const lookahead = 48

// safeLookahead keeps the prefetch from reading past the column indices.
func safeLookahead(offsets []int, columns []int32) int {
	return min(lookahead, len(columns)-offsets[len(offsets)-1])
}
