package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lessThan   = operand.U8(1) // the predicate of VCMPPS and VCMPPD
	leafBytes  = 64            // of one coordinate of a leaf
	screenRows = 6
)

func neighbors(a asm) {
	offer(a)
	reaches(a)
	screen(a)
	difference(a)
}

// leafEnd returns the length of a slice of float64 values in bytes.
func leafEnd(a asm, name string) reg.Register {
	end := a.length(name)
	a.SHLQ(operand.U8(3), end)
	return end
}

// eachLeafRow runs body for the byte offsets of the rows of a leaf or of its keys.
func eachLeafRow(a asm, label string, end reg.Register, body func(offset reg.Register)) {
	offset := a.GP64()
	a.XORQ(offset, offset)
	a.while(label, offset, end, func() {
		body(offset)
		a.ADDQ(operand.U8(leafBytes), offset)
	})
}

// testAnyLess clears the zero flag if one of eight values is under its bound.
func testAnyLess(a asm, values panel, bound func(half int) operand.Op) {
	less := panel{a.YMM(), a.YMM()}
	for h, y := range values {
		a.VCMPPD(lessThan, bound(h), y, less[h])
	}
	a.VORPD(less[0], less[1], less[0])
	a.VTESTPD(less[0], less[0])
}

func offer(a asm) {
	a.routine("offerSIMD", "func(keys, queries, leaf []float64, indexMask uint64, first, count int)")
	keys, keysEnd, queries, queriesEnd := a.base("keys"), leafEnd(a, "keys"), a.base("queries"), leafEnd(a, "queries")
	leaf, mask, index, minusOne := a.base("leaf"), a.YMM(), a.YMM(), a.YMM()
	a.VPBROADCASTQ(a.argument("indexMask"), mask)
	a.VPBROADCASTQ(a.argument("first"), index)
	a.VPCMPEQQ(minusOne, minusOne, minusOne)
	a.times("candidate", a.integer("count"), func() {
		key := a.zeroPanel()
		eachLeafRow(a, "coordinate", queriesEnd, func(offset reg.Register) {
			coordinate, step := a.YMM(), a.YMM()
			a.VBROADCASTSD(indexed(leaf, offset, 1), coordinate)
			for h, sum := range key {
				a.VSUBPD(indexed(queries, offset, 1).Offset(32*h), coordinate, step)
				a.VFMADD231PD(step, step, sum)
			}
		})
		for _, y := range key {
			a.VANDNPD(y, mask, y)
			a.VORPD(index, y, y)
		}
		testAnyLess(a, key, func(h int) operand.Op { return indexed(keys, keysEnd, 1).Offset(32*h - leafBytes) })
		a.JZ(operand.LabelRef("rank_end"))
		eachLeafRow(a, "rank", keysEnd, func(offset reg.Register) {
			held, lesser := a.loadPanel(indexed(keys, offset, 1)), panel{a.YMM(), a.YMM()}
			for h, y := range key {
				a.VMINPD(held[h], y, lesser[h])
				a.VMAXPD(held[h], y, y)
			}
			a.storePanel(lesser, indexed(keys, offset, 1))
		})
		a.VPSUBQ(minusOne, index, index)
		a.ADDQ(operand.U8(8), leaf)
	})
	a.done()
}

func reaches(a asm) {
	a.routine("reachesSIMD", "func(last, queries, box []float64, indexMask uint64) bool")
	last, queries, box, sums := a.base("last"), a.base("queries"), a.base("box"), a.zeroPanel()
	eachLeafRow(a, "coordinate", leafEnd(a, "queries"), func(offset reg.Register) {
		low, high, step := a.YMM(), a.YMM(), a.YMM()
		a.VBROADCASTSD(at(box), low)
		a.VBROADCASTSD(at(box).Offset(8), high)
		for h, q := range a.loadPanel(indexed(queries, offset, 1)) {
			a.VMAXPD(low, q, step)
			a.VMINPD(high, step, step)
			a.VSUBPD(q, step, step)
			a.VFMADD231PD(step, step, sums[h])
		}
		a.ADDQ(operand.U8(16), box)
	})
	mask, answer := a.YMM(), a.GP8()
	a.VPBROADCASTQ(a.argument("indexMask"), mask)
	testAnyLess(a, sums, func(h int) operand.Op {
		bound := a.YMM()
		a.VANDNPD(at(last).Offset(32*h), mask, bound)
		return bound
	})
	a.SETNE(answer)
	a.Store(answer, a.ReturnIndex(0))
	a.done()
}

func screen(a asm) {
	a.routine("screenSIMD", "func(hits []uint16, limits, queries, panels []float32, dim, count int) int")
	limits, queries, panels, stride := a.base("limits"), a.base("queries"), a.base("panels"), a.floatBytes("dim")
	number, sums := a.GP64(), make([]panel, screenRows)
	a.XORQ(number, number)
	a.while("panel", number, a.argument("count"), func() {
		for r := range sums {
			sums[r] = a.loadPanel(at(panels))
		}
		a.ADDQ(operand.U8(64), panels)
		upper, lower := a.copyOf(queries), a.GP64()
		a.LEAQ(indexed(queries, stride, 2), lower)
		a.ADDQ(stride, lower)
		a.times("coordinate", a.integer("dim"), func() {
			points := a.loadPanel(at(panels))
			for r, from := range []operand.Mem{
				at(upper), indexed(upper, stride, 1), indexed(upper, stride, 2),
				at(lower), indexed(lower, stride, 1), indexed(lower, stride, 2),
			} {
				q := a.broadcast(from)
				a.VFNMADD231PS(points[0], q, sums[r][0])
				a.VFNMADD231PS(points[1], q, sums[r][1])
			}
			a.ADDQ(operand.U8(64), panels)
			a.ADDQ(operand.U8(4), upper)
			a.ADDQ(operand.U8(4), lower)
		})
		anyHit := a.YMM()
		a.VXORPS(anyHit, anyHit, anyHit)
		for r, row := range sums {
			limit := a.broadcast(at(limits).Offset(4 * r))
			for _, y := range row {
				a.VCMPPS(lessThan, limit, y, y)
				a.VORPS(y, anyHit, anyHit)
			}
		}
		a.VTESTPS(anyHit, anyHit)
		a.JNZ(operand.LabelRef("hit"))
		a.INCQ(number)
	})
	a.MOVQ(operand.I32(-1), number)
	a.Store(number, a.ReturnIndex(0))
	a.done()

	a.Label("hit")
	hits := a.base("hits")
	for r, row := range sums {
		for h, y := range row {
			bits := a.GP32()
			a.VMOVMSKPS(y, bits)
			a.MOVB(bits.As8(), at(hits).Offset(2*r+h))
		}
	}
	a.Store(number, a.ReturnIndex(0))
	a.done()
}

func difference(a asm) {
	a.routine("differenceSIMD", "func(dst []float32, x, y []float64) float64")
	dst, x, y, length := a.base("dst"), a.base("x"), a.base("y"), a.length("x")
	whole, j, sums := a.copyOf(length), a.GP64(), a.zeroPanel()
	a.ANDQ(operand.I8(-8), whole)
	a.XORQ(j, j)
	a.while("eights", j, whole, func() {
		for h, step := range a.loadPanel(indexed(x, j, 8)) {
			a.VSUBPD(indexed(y, j, 8).Offset(32*h), step, step)
			a.VFMADD231PD(step, step, sums[h])
			a.VCVTPD2PSY(step, step.AsX())
			a.VMOVUPS(step.AsX(), indexed(dst, j, 4).Offset(16*h))
		}
		a.ADDQ(operand.U8(8), j)
	})
	total, step := a.XMM(), a.XMM()
	a.VADDPD(sums[0], sums[1], sums[0])
	a.VEXTRACTF128(operand.U8(1), sums[0], total)
	a.VADDPD(sums[0].AsX(), total, total)
	a.VHADDPD(total, total, total)
	a.while("rest", j, length, func() {
		a.VMOVSD(indexed(x, j, 8), step)
		a.VSUBSD(indexed(y, j, 8), step, step)
		a.VFMADD231SD(step, step, total)
		a.VCVTSD2SS(step, step, step)
		a.VMOVSS(step, indexed(dst, j, 4))
		a.INCQ(j)
	})
	a.VZEROUPPER() // before the store, which is an SSE instruction
	a.Store(total, a.ReturnIndex(0))
	a.RET()
}
