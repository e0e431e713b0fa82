package memory

import "runtime"

// minUnmappedBytes keeps the system call's cost small beside that of clearing the array.
const minUnmappedBytes = 1 << 20

// MakeZeros is Make for an array that will only be read. On Linux a large one takes no memory.
func MakeZeros(n int) []float64 {
	if runtime.GOOS != "linux" || 8*n < minUnmappedBytes {
		return make([]float64, n)
	}
	zeros := Reserve[float64](n)
	Release(zeros)
	// Released pages read as zeros, but Release is only a hint, and leaves partial pages.
	for index, value := range zeros {
		if value != 0 {
			zeros[index] = 0
		}
	}
	return zeros
}
