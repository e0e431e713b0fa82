package memory

import (
	"os"
	"strings"
	"unsafe"
)

// Number is an element type without pointers, for which any bytes are a valid value.
type Number interface {
	byte | int32 | int | int64 | float32 | float64
}

// AsBytes returns the memory of s.
func AsBytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(*new(T))))
}

// FromBytes is the inverse of AsBytes. data must be aligned for T. It returns nil if no value fits.
func FromBytes[T Number](data []byte) []T {
	count := len(data) / int(unsafe.Sizeof(T(0)))
	if count == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), count)
}

// Reserve is Make with undefined content, aligned for any Number. A page becomes resident
// only when it is written, whereas make clears the whole array if any part of it was used before.
func Reserve[T Number](n int) []T {
	size := n * int(unsafe.Sizeof(T(0)))
	if size < largeArray {
		return FromBytes[T](AsBytes(make([]int64, size/8+1)))[:n:n]
	}
	guardAllocation(float64(size))
	var builder strings.Builder // the standard library's only allocation that is not cleared
	builder.Grow(size)
	builder.WriteByte(0)
	data := unsafe.Slice(unsafe.StringData(builder.String()), size)
	adviseHugePages(getAddress(data), uintptr(size))
	return FromBytes[T](data)
}

// Release returns the whole pages within s to the system at once, where the garbage
// collector would wait for the whole array. The content of s, which must hold no
// pointers, is then undefined.
func Release[T any](s []T) {
	data, pageSize := AsBytes(s), os.Getpagesize()
	start := int(-getAddress(data) % uintptr(pageSize))
	if size := (len(data) - start) / pageSize * pageSize; size > 0 {
		discardPages(data[start : start+size])
	}
}
