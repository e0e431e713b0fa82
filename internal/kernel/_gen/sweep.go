package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// csrArguments are the arguments of a routine that walks rows of a matrix and
// reads a row of the block x for each entry.
const csrArguments = "own, x []float32, stride int, offsets []int, columns []int32, weights []float32, lookahead int"

// csr holds the registers of such a walk.
type csr struct {
	asm
	own, x, stride, offsets, columns, ahead, entry reg.Register
}

func (a asm) loadCSR() csr {
	c := csr{asm: a, own: a.base("own"), x: a.base("x"), stride: a.floatBytes("stride"),
		offsets: a.base("offsets"), columns: a.base("columns"), ahead: a.floatBytes("lookahead")}
	a.ADDQ(c.columns, c.ahead)
	c.entry = a.copyOf(at(c.offsets))
	return c
}

func (c csr) eachRow(body func()) {
	rows := c.length("offsets")
	c.DECQ(rows)
	c.times("row", rows, func() {
		c.ADDQ(operand.U8(8), c.offsets)
		body()
		c.ADDQ(c.stride, c.own)
	})
}

func (c csr) eachEntry(body func()) {
	c.while("entry", c.entry, at(c.offsets), func() {
		body()
		c.INCQ(c.entry)
	})
}

// column loads the current entry of the column indices, or of those ahead.
func (c csr) column(of reg.Register) reg.Register {
	j := c.GP64()
	c.MOVL(indexed(of, c.entry, 4), j.As32())
	return j
}

// row turns a column index into the place of that row of x.
func (c csr) row(j reg.Register) operand.Mem {
	c.IMULQ(c.stride, j)
	return indexed(c.x, j, 1)
}

// weight returns the address of the current entry's weight.
func (c csr) weight() operand.Mem { return indexed(c.base("weights"), c.entry, 4) }

func sweep(a asm) {
	sweepPanel(a, "sweepPatternSIMD", false)
	sweepPanel(a, "sweepWeightedSIMD", true)
}

func sweepPanel(a asm, name string, weighted bool) {
	a.routine(name, "func(dst, "+csrArguments+", terms, mean, sums []float32, alpha, beta, gamma, maxWeight float32)")
	c := a.loadCSR()
	dst, terms := a.base("dst"), a.base("terms")
	mean, sums := a.loadPanel(at(a.base("mean"))), a.zeroPanel()
	alpha, beta, gamma := a.broadcast(a.argument("alpha")), a.broadcast(a.argument("beta")), a.broadcast(a.argument("gamma"))
	var maxWeight reg.VecVirtual
	if weighted {
		maxWeight = a.broadcast(a.argument("maxWeight"))
	}
	c.eachRow(func() {
		wx := a.zeroPanel()
		c.eachEntry(func() {
			a.PREFETCHT0(c.row(c.column(c.ahead)))
			neighbor := c.row(c.column(c.columns))
			if !weighted {
				for h, y := range wx {
					a.VADDPS(neighbor.Offset(32*h), y, y)
				}
				return
			}
			w := a.broadcast(c.weight())
			a.VMINPS(maxWeight, w, w)
			for h, y := range wx {
				a.VFMADD231PS(neighbor.Offset(32*h), w, y)
			}
		})
		self, degree, scale := a.broadcast(at(terms)), a.broadcast(at(terms).Offset(4)), a.broadcast(at(terms).Offset(8))
		a.VMULPS(alpha, scale, scale)
		for h, y := range wx {
			a.VFMADD231PS(at(c.own).Offset(32*h), self, y)
			a.VFNMADD231PS(mean[h], degree, y)
			a.VMULPS(scale, y, y)
			a.VFMADD231PS(at(c.own).Offset(32*h), beta, y)
			a.VFMADD231PS(at(dst).Offset(32*h), gamma, y)
			a.VFMADD231PS(y, degree, sums[h])
		}
		a.storePanel(wx, at(dst))
		a.ADDQ(c.stride, dst)
		a.ADDQ(operand.U8(12), terms)
	})
	a.storePanel(sums, at(a.base("sums")))
	a.done()
}
