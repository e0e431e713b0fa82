// Package memory allocates the large arrays of a run, and knows the memory limit.
package memory

import "unsafe"

// largeArray is the size in bytes from which an array's page faults cost more
// than the call that asks for huge pages.
const largeArray = 128 << 10

// Make is make([]T, n), on huge pages where the array is large and the system
// has them. That spares most page faults, and most TLB misses in random access.
func Make[T any](n int) []T {
	guardAllocation(float64(n) * float64(unsafe.Sizeof(*new(T))))
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= largeArray {
		adviseHugePages(getAddress(s), size)
	}
	return s
}

// Resize returns n values of scratch space: the leftovers in s if they are
// enough, and otherwise zeros, with room to grow.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		s = Make[T](max(n, cap(s)+cap(s)/2))
	}
	return s[:n]
}

// Clone is slices.Clone by way of Make.
func Clone[T any](s []T) []T {
	clone := Make[T](len(s))
	copy(clone, s)
	return clone
}
