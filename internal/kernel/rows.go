package kernel

import (
	"math"
	"unsafe"
)

// MultiplyRows sets dst to the product of x with the compressed rows that offsets
// delimits. Nil weights are ones; others are capped at maxWeight >= 0.
// Like the assembly, it does not check the columns.
func MultiplyRows(dst []float32, offsets []int, columns []int32, weights []float32, maxWeight float32, x []float32) {
	base, maxBits := unsafe.Pointer(unsafe.SliceData(x)), int32(math.Float32bits(maxWeight))
	load := func(column int32) float32 { return *(*float32)(unsafe.Add(base, 4*int(column))) }
	for i := range dst {
		row := columns[offsets[i]:offsets[i+1]]
		var even, odd float32
		if weights != nil {
			for index, weight := range weights[offsets[i]:offsets[i+1]][:len(row)] {
				capped := min(int32(math.Float32bits(weight)), maxBits) // integers need no branch
				even, odd = odd, even+math.Float32frombits(uint32(capped))*load(row[index])
			}
		} else {
			index := 0
			for ; index+4 <= len(row); index += 4 {
				group := (*[4]int32)(unsafe.Pointer(&row[index]))
				even += load(group[0]) + load(group[1])
				odd += load(group[2]) + load(group[3])
			}
			for _, column := range row[index:] {
				even += load(column)
			}
		}
		dst[i] = even + odd
	}
}
