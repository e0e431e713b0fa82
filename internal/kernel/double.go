package kernel

import "unsafe"

// The routines of this file work in float64, on vectors and on panels: Lanes
// vectors side by side, row-major.

// SliceRows is the number of rows in a slice: the float64 values of an AVX2 register.
const SliceRows = 4

// NarrowWidth is the width of a narrow panel, whose rows have Lanes values in
// float32, two in the storage of each float64.
const NarrowWidth = Lanes / 2

// Singles returns the values of a narrow panel.
func Singles(narrow []float64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(narrow))), 2*len(narrow))
}

// Sliced holds rows of a sparse matrix in slices of SliceRows rows, whose
// entries are interleaved and padded with zeros to one length. Short rows then
// cost no mispredicted branch each.
type Sliced struct {
	// Slices has for each slice the start and the end of its entries, and the
	// base that its columns count from. Slices may share entries.
	Slices  [][3]int32
	Columns []int32
	Values  []float64
}

// Factors are the f₀ to f₃ of a product. A narrow panel has an f₁ for each lane
// instead, in the narrow row that follows them.
type Factors [4 + NarrowWidth]float64

// Lanes returns those factors.
func (f *Factors) Lanes() []float32 { return Singles(f[4:]) }

// Product sets dst = f₀·S·x + f₁·u + f₂·v + f₃·w, where a row of each has the
// width 1, NarrowWidth or Lanes. The terms may be dst itself.
func (s *Sliced) Product(dst, x, u, v, w []float64, f *Factors, width int) {
	switch {
	case !useSIMD && width == NarrowWidth:
		slicedProductGo(s, Singles(dst), Singles(x), Singles(u), Singles(v), Singles(w), f, f.Lanes(), Lanes)
	case !useSIMD:
		slicedProductGo(s, dst, x, u, v, w, f, f[1:2], width)
	case width == NarrowWidth:
		slicedNarrowSIMD(dst, x, u, v, w, f[:], s.Slices, s.Columns, s.Values)
	case width == 1:
		slicedVectorSIMD(dst, x, u, v, w, f[:], s.Slices, s.Columns, s.Values)
	default:
		slicedPanelSIMD(dst, x, u, v, w, f[:], s.Slices, s.Columns, s.Values)
	}
}

func slicedProductGo[T float32 | float64](s *Sliced, dst, x, u, v, w []T, f *Factors, f1 []T, width int) {
	out := 0
	for _, slice := range s.Slices {
		start, end, base := int(slice[0]), int(slice[1]), int(slice[2])
		for row := range SliceRows {
			for lane := range width {
				var sum T
				for at := start + row; at < end; at += SliceRows {
					sum += T(s.Values[at]) * x[(base+int(s.Columns[at]))*width+lane]
				}
				dst[out] = T(f[0])*sum + f1[lane%len(f1)]*u[out] + T(f[2])*v[out] + T(f[3])*w[out]
				out++
			}
		}
	}
}

// LaneDots returns the sums of x[i]·y[i], gathered by i modulo Lanes.
func LaneDots(x, y []float64) (sums [Lanes]float64) {
	done := 0
	if useSIMD {
		done = len(x) / Lanes * Lanes
		laneDotsSIMD(sums[:], x[:done], y[:done])
	}
	for i := done; i < len(x); i++ {
		sums[i%Lanes] += x[i] * y[i]
	}
	return sums
}

// LaneCombine sets dst[i] = alpha·x[i] + beta·y[i], with the factors of the
// lane i modulo Lanes.
func LaneCombine(dst []float64, alpha *[Lanes]float64, x []float64, beta *[Lanes]float64, y []float64) {
	done := 0
	if useSIMD {
		done = len(x) / Lanes * Lanes
		laneCombineSIMD(dst[:done], alpha[:], x[:done], beta[:], y[:done])
	}
	for i := done; i < len(x); i++ {
		dst[i] = alpha[i%Lanes]*x[i] + beta[i%Lanes]*y[i]
	}
}

// PanelProduct adds L·right to dst. Both are panels, dst with whole slices of
// rows, and Lᵢₖ is left[i·rowStride + k·stepStride]. So left may be a panel or
// the transpose of one.
func PanelProduct(dst, left []float64, rowStride, stepStride int, right []float64) {
	if useSIMD && useAVX512 {
		panelProductAVX512(dst, left, rowStride, stepStride, right)
		return
	}
	if useSIMD {
		panelProductSIMD(dst, left, rowStride, stepStride, right)
		return
	}
	for i := range len(dst) / Lanes {
		sums := (*[Lanes]float64)(dst[i*Lanes:])
		for k := range len(right) / Lanes {
			factor := left[i*rowStride+k*stepStride]
			for lane, value := range (*[Lanes]float64)(right[k*Lanes:]) {
				sums[lane] += factor * value
			}
		}
	}
}
