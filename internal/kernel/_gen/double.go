package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// doubleRow is the size in bytes of sixteen float64 values.
const doubleRow = 128

// narrowRow is that of sixteen float32 values.
const narrowRow = 64

// doubles is sixteen float64 values in four registers.
type doubles [4]reg.VecVirtual

func (a asm) zeroDoubles() (d doubles) {
	for q := range d {
		d[q] = a.YMM()
		a.VXORPD(d[q], d[q], d[q])
	}
	return d
}

func (a asm) loadDoubles(from operand.Mem) (d doubles) {
	for q := range d {
		d[q] = a.YMM()
		a.VMOVUPD(from.Offset(32*q), d[q])
	}
	return d
}

func (a asm) storeDoubles(d doubles, to operand.Mem) {
	for q, y := range d {
		a.VMOVUPD(y, to.Offset(32*q))
	}
}

func (a asm) broadcastDouble(from operand.Mem) reg.VecVirtual {
	y := a.YMM()
	a.VBROADCASTSD(from, y)
	return y
}

// broadcastRounded fills a register with a float64 value as a float32.
func (a asm) broadcastRounded(from operand.Mem) reg.VecVirtual {
	y := a.YMM()
	a.VMOVSD(from, y.AsX())
	a.VCVTSD2SS(y.AsX(), y.AsX(), y.AsX())
	a.VBROADCASTSS(y.AsX(), y)
	return y
}

func (a asm) signed32(from operand.Mem) reg.GPVirtual {
	r := a.GP64()
	a.MOVLQSX(from, r)
	return r
}

func (a asm) doubleBytes(count reg.Register) reg.Register {
	a.SHLQ(operand.U8(3), count)
	return count
}

func double(a asm) {
	slicedProduct(a, "slicedVectorSIMD", 8, sliceOfVector)
	slicedProduct(a, "slicedPanelSIMD", doubleRow, sliceOfPanel)
	slicedProduct(a, "slicedNarrowSIMD", narrowRow, sliceOfNarrow)
	laneDots(a)
	laneCombine(a)
	panelProduct(a, "panelProductSIMD", 32, a.YMM)
}

// avx512 is a family of its own, since arm64 has no counterpart.
func avx512(a asm) { panelProduct(a, "panelProductAVX512", 64, a.ZMM) }

// slice holds the registers of the walk through one slice.
type slice struct {
	asm
	x, columns, values, entry, end reg.Register
	// finish adds the terms to sum and stores it, at an offset into the slice's rows.
	finish func(sum reg.VecVirtual, offset int)
}

func slicedProduct(a asm, name string, rowBytes int, body func(slice)) {
	a.routine(name, "func(dst, x, u, v, w, factors []float64, slices [][3]int32, columns []int32, values []float64)")
	dst, terms := a.base("dst"), []reg.Register{a.base("u"), a.base("v"), a.base("w")}
	for _, term := range terms {
		a.SUBQ(dst, term)
	}
	broadcast, multiply, addProduct := a.broadcastDouble, a.VMULPD, a.VFMADD231PD
	if rowBytes == narrowRow {
		broadcast, multiply, addProduct = a.broadcastRounded, a.VMULPS, a.VFMADD231PS
	}
	factors, from := doubles{}, a.base("factors")
	for q := range factors {
		factors[q] = broadcast(at(from).Offset(8 * q))
	}
	s := slice{asm: a, columns: a.base("columns"), values: a.base("values")}
	s.finish = func(sum reg.VecVirtual, offset int) {
		multiply(factors[0], sum, sum)
		for t, term := range terms {
			factor := factors[t+1]
			if t == 0 && rowBytes == narrowRow {
				factor = a.YMM()
				a.VMOVUPS(at(from).Offset(8*len(factors)+offset%narrowRow), factor)
			}
			addProduct(indexed(dst, term, 1).Offset(offset), factor, sum)
		}
		a.VMOVUPD(sum, at(dst).Offset(offset))
	}
	slices, x := a.base("slices"), a.base("x")
	a.times("slice", a.length("slices"), func() {
		s.entry, s.end, s.x = a.signed32(at(slices)), a.signed32(at(slices).Offset(4)), a.signed32(at(slices).Offset(8))
		a.IMUL3Q(operand.U32(rowBytes), s.x, s.x)
		a.ADDQ(x, s.x)
		body(s)
		a.ADDQ(operand.U8(12), slices)
		a.ADDQ(operand.U32(4*rowBytes), dst)
	})
	a.done()
}

// sliceOfVector loads the values one by one, which beats the gather instruction.
func sliceOfVector(s slice) {
	sum := s.YMM()
	s.VXORPD(sum, sum, sum)
	s.while("entry", s.entry, s.end, func() {
		halves := [2]reg.VecVirtual{s.YMM(), s.YMM()}
		for h, y := range halves {
			column := indexed(s.columns, s.entry, 4).Offset(8 * h)
			s.VMOVSD(indexed(s.x, s.signed32(column), 8), y.AsX())
			s.VMOVHPD(indexed(s.x, s.signed32(column.Offset(4)), 8), y.AsX(), y.AsX())
		}
		s.VINSERTF128(operand.U8(1), halves[1].AsX(), halves[0], halves[0])
		s.VFMADD231PD(indexed(s.values, s.entry, 8), halves[0], sum)
		s.ADDQ(operand.U8(4), s.entry)
	})
	s.finish(sum, 0)
}

// sliceOfPanel takes two rows at a time, whose sums fill eight registers.
func sliceOfPanel(s slice) {
	for first := 0; first < 4; first += 2 {
		sums, entry := [2]doubles{s.zeroDoubles(), s.zeroDoubles()}, s.copyOf(s.entry)
		s.while(fmt.Sprint("entry", first), entry, s.end, func() {
			for r, sum := range sums {
				j := s.signed32(indexed(s.columns, entry, 4).Offset(4 * (first + r)))
				s.SHLQ(operand.U8(7), j)
				value := s.broadcastDouble(indexed(s.values, entry, 8).Offset(8 * (first + r)))
				for q, y := range sum {
					s.VFMADD231PD(indexed(s.x, j, 1).Offset(32*q), value, y)
				}
			}
			s.ADDQ(operand.U8(4), entry)
		})
		for r, sum := range sums {
			for q, y := range sum {
				s.finish(y, (first+r)*doubleRow+32*q)
			}
		}
	}
}

// sliceOfNarrow takes all four rows at a time, whose sums fill eight registers.
func sliceOfNarrow(s slice) {
	sums := [2]doubles{s.zeroDoubles(), s.zeroDoubles()}
	s.while("entry", s.entry, s.end, func() {
		for r := range 4 {
			j := s.signed32(indexed(s.columns, s.entry, 4).Offset(4 * r))
			s.SHLQ(operand.U8(6), j)
			value := s.broadcastRounded(indexed(s.values, s.entry, 8).Offset(8 * r))
			for half, sum := range sums {
				s.VFMADD231PS(indexed(s.x, j, 1).Offset(32*half), value, sum[r])
			}
		}
		s.ADDQ(operand.U8(4), s.entry)
	})
	for r := range 4 {
		for half, sum := range sums {
			s.finish(sum[r], r*narrowRow+32*half)
		}
	}
}

// eachDoubleRow walks through the slice x, sixteen values at a time.
func (a asm) eachDoubleRow(body func(offset reg.Register)) {
	offset := a.GP64()
	a.XORQ(offset, offset)
	a.while("row", offset, a.doubleBytes(a.length("x")), func() {
		body(offset)
		a.ADDQ(operand.U32(doubleRow), offset)
	})
}

func laneDots(a asm) {
	a.routine("laneDotsSIMD", "func(sums, x, y []float64)")
	x, y, sums := a.base("x"), a.base("y"), a.zeroDoubles()
	a.eachDoubleRow(func(offset reg.Register) {
		for q, v := range a.loadDoubles(indexed(x, offset, 1)) {
			a.VFMADD231PD(indexed(y, offset, 1).Offset(32*q), v, sums[q])
		}
	})
	a.storeDoubles(sums, at(a.base("sums")))
	a.done()
}

func laneCombine(a asm) {
	a.routine("laneCombineSIMD", "func(dst, alpha, x, beta, y []float64)")
	dst, x, y := a.base("dst"), a.base("x"), a.base("y")
	alpha, beta := a.loadDoubles(at(a.base("alpha"))), a.loadDoubles(at(a.base("beta")))
	a.eachDoubleRow(func(offset reg.Register) {
		row := a.loadDoubles(indexed(x, offset, 1))
		for q, v := range row {
			a.VMULPD(alpha[q], v, v)
			a.VFMADD231PD(indexed(y, offset, 1).Offset(32*q), beta[q], v)
		}
		a.storeDoubles(row, indexed(dst, offset, 1))
	})
	a.done()
}

// panelProduct works on so many rows at a time that their sums fill eight
// registers of the given size in bytes.
func panelProduct(a asm, name string, size int, register func() reg.VecVirtual) {
	a.routine(name, "func(dst, left []float64, rowStride, stepStride int, right []float64)")
	perRow := doubleRow / size
	rows := 8 / perRow
	load := func(from reg.Register, count int) (values []reg.VecVirtual) {
		for q := range count {
			values = append(values, register())
			a.VMOVUPD(at(from).Offset(size*q), values[q])
		}
		return values
	}
	dst, left := a.base("dst"), a.base("left")
	rowStride, stepStride := a.doubleBytes(a.integer("rowStride")), a.doubleBytes(a.integer("stepStride"))
	threeRows := a.GP64()
	a.LEAQ(indexed(rowStride, rowStride, 2), threeRows)
	right, end := a.base("right"), a.doubleBytes(a.length("right"))
	a.ADDQ(right, end)
	groups := a.length("dst")
	a.SHRQ(operand.U8(bits.TrailingZeros(uint(16*rows))), groups)
	a.times("group", groups, func() {
		sums, l, r := load(dst, rows*perRow), a.copyOf(left), a.copyOf(right)
		a.while("step", r, end, func() {
			values := load(r, perRow)
			for row, entry := range []operand.Mem{at(l), indexed(l, rowStride, 1), indexed(l, rowStride, 2), indexed(l, threeRows, 1)}[:rows] {
				factor := register()
				a.VBROADCASTSD(entry, factor)
				for q, value := range values {
					a.VFMADD231PD(value, factor, sums[row*perRow+q])
				}
			}
			a.ADDQ(stepStride, l)
			a.ADDQ(operand.U32(doubleRow), r)
		})
		for q, sum := range sums {
			a.VMOVUPD(sum, at(dst).Offset(size*q))
		}
		a.ADDQ(operand.U32(rows*doubleRow), dst)
		a.LEAQ(indexed(left, rowStride, uint8(rows)), left)
	})
	a.done()
}
