package indirect

import (
	"math"
	"slices"
	"unsafe"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// Values are the entries of a matrix or of a row: an array of float64 or of float32, or ones
// that take no memory. Unlike a pair of slices, the four fields stay in registers.
type Values struct {
	first *byte // nil for ones; reflect.DeepEqual would compare an unsafe.Pointer by address
	count int
	// limit caps float32 entries as they are read. It has the bits of a float32 that is not
	// negative, since the minimum of integers needs no branch.
	limit int32
	width uint8 // of a value, in bytes
}

// noLimit has the bits of +Inf.
const noLimit = 0x7f800000

// NewValues shares the array of values. Nil gives ones, in the precision of T.
func NewValues[T float32 | float64](values []T) Values {
	return Values{(*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values), noLimit, uint8(unsafe.Sizeof(T(0)))}
}

// Reserve returns count undefined values in the precision of v, or ones if v is ones.
func (v Values) Reserve(count int) Values {
	switch {
	case !v.IsStored():
		return v
	case v.width == 4:
		return NewValues(memory.Reserve[float32](count))
	}
	return NewValues(memory.Reserve[float64](count))
}

// IsStored reports whether v has an array.
func (v Values) IsStored() bool { return v.first != nil }

// IsFloat32 reports the precision of v. For ones it is the precision of their sums.
func (v Values) IsFloat32() bool { return v.width == 4 }

// Len returns the length of the array.
func (v Values) Len() int { return v.count }

// WithLimit returns the values rounded to float32, and capped at limit >= 0. It shares a float32
// array, and leaves ones as they are.
func (v Values) WithLimit(limit float32) Values {
	values, previousLimit := v.GetFloat32s()
	v = NewValues(values)
	v.limit = int32(math.Float32bits(min(limit, previousLimit)))
	return v
}

// GetFloat32s is ToSlice for a kernel that applies the limit itself, which spares the copy.
func (v Values) GetFloat32s() (values []float32, limit float32) {
	limit, v.limit = math.Float32frombits(uint32(v.limit)), noLimit
	return ToSlice[float32](v), limit
}

// At returns one value. For an index outside the array it returns 1.
func (v Values) At(index int) float64 {
	if uint(index) >= uint(v.count) {
		return 1
	}
	if v.width == 4 {
		return float64(math.Float32frombits(uint32(min(*(*int32)(unsafe.Add(unsafe.Pointer(v.first), 4*index)), v.limit))))
	}
	return *(*float64)(unsafe.Add(unsafe.Pointer(v.first), 8*index))
}

// Set rounds value to the precision of v. For an index outside the array it does nothing.
func (v Values) Set(index int, value float64) {
	switch {
	case uint(index) >= uint(v.count):
	case v.width == 4:
		*(*float32)(unsafe.Add(unsafe.Pointer(v.first), 4*index)) = float32(value)
	default:
		*(*float64)(unsafe.Add(unsafe.Pointer(v.first), 8*index)) = value
	}
}

// Slice returns the values from lo up to hi, as far as they are in the array.
func (v Values) Slice(lo, hi int) Values {
	if v.count = min(hi, v.count) - lo; lo < 0 || v.count <= 0 {
		v.count = 0
	} else {
		v.first = (*byte)(unsafe.Add(unsafe.Pointer(v.first), lo*int(v.width)))
	}
	return v
}

// CopyFrom sets the first values of v to those of source, in any two precisions.
func (v Values) CopyFrom(source Values) {
	switch count := min(v.count, source.count); {
	case v.width == source.width && source.limit == noLimit:
		copy(v.GetBytes(), source.GetBytes())
	case v.width < source.width: // every contraction takes this loop
		rounded := unsafe.Slice((*float32)(unsafe.Pointer(v.first)), count)
		for index, value := range unsafe.Slice((*float64)(unsafe.Pointer(source.first)), count) {
			rounded[index] = float32(value)
		}
	default:
		for index := range count {
			v.Set(index, source.At(index))
		}
	}
}

// AreEqual reports whether all values are the same.
func (v Values) AreEqual() bool {
	for index := range v.count {
		if v.At(index) != v.At(0) {
			return false
		}
	}
	return true
}

// FindMax returns the largest value of the array, and at least 0.
func (v Values) FindMax() float64 {
	const grain = 1 << 15
	return slices.Max(append(parallel.Map(v.count, grain, func(_, lo, hi int) (maxValue float64) {
		for index := lo; index < hi; index++ {
			if value := v.At(index); value > maxValue {
				maxValue = value
			}
		}
		return maxValue
	}), 0))
}

// GetBytes returns the memory of the array.
func (v Values) GetBytes() []byte { return unsafe.Slice(v.first, v.count*int(v.width)) }

// ToSlice returns the array of v if that holds the values as T, and otherwise a copy. Ones give nil.
func ToSlice[T float32 | float64](v Values) []T {
	if v.IsStored() && (uintptr(v.width) != unsafe.Sizeof(T(0)) || v.limit != noLimit) {
		converted := memory.Reserve[T](v.count)
		NewValues(converted).CopyFrom(v)
		return converted
	}
	return unsafe.Slice((*T)(unsafe.Pointer(v.first)), v.count)
}
