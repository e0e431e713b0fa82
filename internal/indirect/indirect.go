// Package indirect has the scalar loops that follow a matrix's columns into other arrays. Each has
// a reference in plain Go, and amd64 assembly with half the instructions, which also prefetches.
// Both give the same bits. Neither checks bounds: call them on valid matrices, a chunk at a time.
package indirect

import "unsafe"

// Rows are compressed rows.
type Rows struct {
	Offsets []int
	Columns []int32
	Values  Values
}

// GetElement returns the address of element index of the array that starts at first.
func GetElement[T any, Index int | int32 | uint32](first *T, index Index) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(first), uintptr(index)*unsafe.Sizeof(*first)))
}

// PrefetchLabelled starts to load elements[labels[j]] into the cache for each of the columns j.
func PrefetchLabelled[T any](columns, labels []int32, elements []T) {
	prefetchLabelled(columns, labels, unsafe.Pointer(unsafe.SliceData(elements)), unsafe.Sizeof(elements[0]))
}
