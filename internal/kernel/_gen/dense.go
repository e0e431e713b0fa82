package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// depth is how many panels a product keeps in registers: eight independent
// sums hide the latency of the multiply-add.
const depth = 4

func dense(a asm) {
	gram(a)
	addProduct(a)
	squaredNorms(a)
	addRows(a)
	argMax(a)
}

// addOuter adds the scalar at from times p to sum.
func (a asm) addOuter(sum panel, from operand.Mem, p panel) {
	scalar := a.broadcast(from)
	for h := range sum {
		a.VFMADD231PS(scalar, p[h], sum[h])
	}
}

// loadPanels loads count panels that lie stride apart.
func (a asm) loadPanels(from, stride reg.Register, count int) []panel {
	from = a.copyOf(from)
	panels := make([]panel, count)
	for i := range panels {
		panels[i] = a.loadPanel(at(from))
		a.ADDQ(stride, from)
	}
	return panels
}

// storePanels stores panels stride apart, and moves to past them.
func (a asm) storePanels(panels []panel, to, stride reg.Register) {
	for _, p := range panels {
		a.storePanel(p, at(to))
		a.ADDQ(stride, to)
	}
}

func gram(a asm) {
	a.routine("gramSIMD", "func(dst, x []float32, xStride int, y []float32, yStride int, weights []float32)")
	dst, xStride, yStride := a.base("dst"), a.floatBytes("xStride"), a.floatBytes("yStride")
	for first := 0; first < 16; first += depth {
		sums := a.loadPanels(dst, yStride, depth)
		x, y, weights := a.base("x"), a.base("y"), a.base("weights")
		a.times(fmt.Sprint("row", first), a.length("weights"), func() {
			w, weighted := a.broadcast(at(weights)), panel{a.YMM(), a.YMM()}
			for h := range weighted {
				a.VMULPS(at(y).Offset(32*h), w, weighted[h])
			}
			for i, sum := range sums {
				a.addOuter(sum, at(x).Offset(4*(first+i)), weighted)
			}
			a.ADDQ(xStride, x)
			a.ADDQ(yStride, y)
			a.ADDQ(operand.U8(4), weights)
		})
		a.storePanels(sums, dst, yStride)
	}
	a.done()
}

func addProduct(a asm) {
	a.routine("addProductSIMD", "func(dst []float32, stride int, x []float32, xStride int, c []float32, rows, inner int)")
	dst, stride, x, xStride := a.base("dst"), a.floatBytes("stride"), a.base("x"), a.floatBytes("xStride")
	rowsAtOnce := func(count int) {
		sums := a.loadPanels(dst, stride, count)
		rows := make([]reg.Register, count)
		for i := range rows {
			rows[i] = a.copyOf(x)
			a.ADDQ(xStride, x)
		}
		c, k := a.base("c"), a.GP64()
		a.XORQ(k, k)
		a.while(fmt.Sprint("inner", count), k, a.argument("inner"), func() {
			coefficients := a.loadPanel(at(c))
			for i, sum := range sums {
				a.addOuter(sum, indexed(rows[i], k, 4), coefficients)
			}
			a.ADDQ(stride, c)
			a.INCQ(k)
		})
		a.storePanels(sums, dst, stride)
	}
	groups := a.integer("rows")
	a.SHRQ(operand.U8(2), groups)
	a.times("group", groups, func() { rowsAtOnce(depth) })
	rest := a.integer("rows")
	a.ANDQ(operand.U8(depth-1), rest)
	a.times("rest", rest, func() { rowsAtOnce(1) })
	a.done()
}

// eachPanel runs body for the byte offsets 0, 64, … below width.
func (a asm) eachPanel(label string, width reg.Register, body func(offset reg.Register)) {
	offset := a.GP64()
	a.XORQ(offset, offset)
	a.while(label, offset, width, func() {
		body(offset)
		a.ADDQ(operand.U8(64), offset)
	})
}

func squaredNorms(a asm) {
	a.routine("squaredNormsSIMD", "func(dst, x []float32, stride, width int)")
	dst, x, stride, width := a.base("dst"), a.base("x"), a.floatBytes("stride"), a.floatBytes("width")
	a.times("row", a.length("dst"), func() {
		sum := a.YMM()
		a.VXORPS(sum, sum, sum)
		a.eachPanel("panel", width, func(offset reg.Register) {
			for _, y := range a.loadPanel(indexed(x, offset, 1)) {
				a.VFMADD231PS(y, y, sum)
			}
		})
		a.VMOVSS(a.fold(a.VADDPS, sum), at(dst))
		a.ADDQ(stride, x)
		a.ADDQ(operand.U8(4), dst)
	})
	a.done()
}

func addRows(a asm) {
	a.routine("addRowsSIMD", "func(dst, x []float32, stride int, labels []int32, weights []float32)")
	dst, x, stride, labels, weights := a.base("dst"), a.base("x"), a.floatBytes("stride"), a.base("labels"), a.base("weights")
	a.times("row", a.length("labels"), func() {
		target := a.GP64()
		a.MOVL(at(labels), target.As32())
		a.IMULQ(stride, target)
		a.ADDQ(dst, target)
		a.eachPanel("panel", stride, func(offset reg.Register) {
			sum := a.loadPanel(indexed(target, offset, 1))
			a.addOuter(sum, at(weights), a.loadPanel(indexed(x, offset, 1)))
			a.storePanel(sum, indexed(target, offset, 1))
		})
		a.ADDQ(stride, x)
		a.ADDQ(operand.U8(4), labels)
		a.ADDQ(operand.U8(4), weights)
	})
	a.done()
}

// argMax finds a row's maximum, then looks for it without a branch on the data.
func argMax(a asm) {
	a.routine("argMaxSIMD", "func(columns []int32, sums, scores, bias []float32)")
	columns, sums, scores, bias, width := a.base("columns"), a.base("sums"), a.base("scores"), a.base("bias"), a.length("bias")
	a.SHLQ(operand.U8(2), width)
	biased := func(offset reg.Register) panel {
		p := a.loadPanel(indexed(scores, offset, 1))
		for h, y := range p {
			a.VADDPS(indexed(bias, offset, 1).Offset(32*h), y, y)
		}
		return p
	}
	a.times("row", a.length("columns"), func() {
		largest := a.YMM()
		a.VMOVUPS(at(scores), largest)
		a.VADDPS(at(bias), largest, largest)
		a.eachPanel("largest", width, func(offset reg.Register) {
			p := biased(offset)
			a.VMAXPS(p[0], p[1], p[0])
			a.VMAXPS(p[0], largest, largest)
		})
		top := a.broadcast(a.fold(a.VMAXPS, largest))
		a.VMOVSS(top.AsX(), at(sums))

		column, offset := a.GP64(), a.copyOf(width)
		a.XORQ(column, column)
		a.Label("search")
		a.SUBQ(operand.U8(64), offset)
		masks := [2]reg.GPVirtual{a.GP64(), a.GP64()}
		for h, y := range biased(offset) {
			a.VCMPPS(operand.U8(0), top, y, y)
			a.VMOVMSKPS(y, masks[h].As32())
		}
		a.SHLQ(operand.U8(8), masks[1])
		a.ORQ(masks[1], masks[0])
		a.TZCNTQ(masks[0], masks[1]) // sets the carry if no lane matches
		a.LEAQ(indexed(offset, masks[1], 4), masks[1])
		a.CMOVQCC(masks[1], column)
		a.TESTQ(offset, offset)
		a.JNZ(operand.LabelRef("search"))

		a.SHRQ(operand.U8(2), column)
		a.MOVL(column.As32(), at(columns))
		a.ADDQ(width, scores)
		a.ADDQ(operand.U8(4), columns)
		a.ADDQ(operand.U8(4), sums)
	})
	a.done()
}
