package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func columns(a asm) {
	subtractColumns(a)
	dotColumns(a)
}

// columnPass is one pass down y and a few columns of m, which have one
// coefficient each. Its loops take four rows at a time, and then the rest.
type columnPass struct {
	coefficients, y reg.Register
	columns         []reg.Register
	fours, rest     func(body func(row reg.Register))
}

// eachColumnPass takes the columns four at a time, and then the rest one by one.
func eachColumnPass(a asm, body func(columnPass)) {
	y, rows, m, stride := a.base("y"), a.length("y"), a.base("m"), a.integer("stride")
	coefficients, left := a.base("c"), a.length("c")
	wholeRows := a.copyOf(rows)
	a.ANDQ(operand.I8(-4), wholeRows)
	for _, width := range []int{4, 1} {
		label := fmt.Sprint("columns", width)
		a.Label(label)
		a.CMPQ(left, operand.U8(width))
		a.JL(operand.LabelRef(label + "_end"))
		row := a.GP64()
		a.XORQ(row, row)
		loop := func(name string, limit reg.Register, step operand.U8) func(func(reg.Register)) {
			return func(each func(reg.Register)) {
				a.while(label+name, row, limit, func() {
					each(row)
					a.ADDQ(step, row)
				})
			}
		}
		pass := columnPass{coefficients: coefficients, y: y, fours: loop("_fours", wholeRows, 4), rest: loop("_rest", rows, 1)}
		for range width {
			pass.columns = append(pass.columns, a.copyOf(m))
			a.LEAQ(indexed(m, stride, 8), m)
		}
		body(pass)
		a.ADDQ(operand.U8(8*width), coefficients)
		a.SUBQ(operand.U8(width), left)
		a.JMP(operand.LabelRef(label))
		a.Label(label + "_end")
	}
}

func subtractColumns(a asm) {
	a.routine("subtractColumnsSIMD", "func(y, m []float64, stride int, c []float64)")
	eachColumnPass(a, func(p columnPass) {
		factors := make([]reg.VecVirtual, len(p.columns))
		for k := range factors {
			factors[k] = a.YMM()
			a.VBROADCASTSD(at(p.coefficients).Offset(8*k), factors[k])
		}
		p.fours(func(row reg.Register) {
			sum := a.YMM()
			a.VMOVUPD(indexed(p.y, row, 8), sum)
			for k, column := range p.columns {
				a.VFNMADD231PD(indexed(column, row, 8), factors[k], sum)
			}
			a.VMOVUPD(sum, indexed(p.y, row, 8))
		})
		p.rest(func(row reg.Register) {
			sum := a.XMM()
			a.VMOVSD(indexed(p.y, row, 8), sum)
			for k, column := range p.columns {
				a.VFNMADD231SD(indexed(column, row, 8), factors[k].AsX(), sum)
			}
			a.VMOVSD(sum, indexed(p.y, row, 8))
		})
	})
	a.done()
}

func dotColumns(a asm) {
	a.routine("dotColumnsSIMD", "func(c, m []float64, stride int, y []float64)")
	eachColumnPass(a, func(p columnPass) {
		sums, totals := make([]reg.VecVirtual, len(p.columns)), make([]reg.VecVirtual, len(p.columns))
		for k := range sums {
			sums[k], totals[k] = a.YMM(), a.XMM()
			a.VXORPD(sums[k], sums[k], sums[k])
		}
		p.fours(func(row reg.Register) {
			y := a.YMM()
			a.VMOVUPD(indexed(p.y, row, 8), y)
			for k, column := range p.columns {
				a.VFMADD231PD(indexed(column, row, 8), y, sums[k])
			}
		})
		for k, total := range totals {
			a.VEXTRACTF128(operand.U8(1), sums[k], total)
			a.VADDPD(sums[k].AsX(), total, total)
			a.VHADDPD(total, total, total)
		}
		p.rest(func(row reg.Register) {
			y := a.XMM()
			a.VMOVSD(indexed(p.y, row, 8), y)
			for k, column := range p.columns {
				a.VFMADD231SD(indexed(column, row, 8), y, totals[k])
			}
		})
		for k, total := range totals {
			a.VMOVSD(total, at(p.coefficients).Offset(8*k))
		}
	})
	a.done()
}
