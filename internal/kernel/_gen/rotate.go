package main

import "github.com/mmcloughlin/avo/operand"

// rotate keeps the row that consecutive rotations share in registers.
func rotate(a asm) {
	a.routine("rotateRowsSIMD", "func(panel []float64, rotations [][2]float64)")
	row, rotation := a.base("panel"), a.base("rotations")
	a.ADDQ(a.doubleBytes(a.length("panel")), row)
	a.SUBQ(operand.U32(doubleRow), row)
	lower := a.loadDoubles(at(row))
	a.times("rotation", a.length("rotations"), func() {
		cos, sin := a.broadcastDouble(at(rotation)), a.broadcastDouble(at(rotation).Offset(8))
		for q, upper := range a.loadDoubles(at(row).Offset(-doubleRow)) {
			rotated := a.YMM()
			a.VMULPD(sin, upper, rotated)
			a.VFMADD231PD(cos, lower[q], rotated)
			a.VMOVUPD(rotated, at(row).Offset(32*q))
			a.VMULPD(cos, upper, upper)
			a.VFNMADD213PD(upper, sin, lower[q])
		}
		a.ADDQ(operand.U8(16), rotation)
		a.SUBQ(operand.U32(doubleRow), row)
	})
	a.storeDoubles(lower, at(row))
	a.done()
}
