package main

import "github.com/mmcloughlin/avo/operand"

func partners(a asm) {
	partnersRows(a, "partnersPatternSIMD", false)
	partnersRows(a, "partnersWeightedSIMD", true)
}

// partnersRows ranks keys as float64 values, which order as their upper halves do.
func partnersRows(a asm, name string, weighted bool) {
	a.routine(name, "func(keys []uint64, "+csrArguments+", ownTerms, terms []float32, chance float32)")
	c := a.loadCSR()
	keys, ownTerms, terms := a.base("keys"), a.base("ownTerms"), a.base("terms")
	zero, one, step := a.XMM(), a.XMM(), a.XMM()
	a.VXORPS(zero, zero, zero)
	a.VPCMPEQD(step, step, step)
	a.VPABSD(step, step)
	a.VCVTDQ2PS(step, one)
	c.eachRow(func() {
		own := a.loadPanel(at(c.own))
		best, second, position, energy, chance := a.XMM(), a.XMM(), a.XMM(), a.XMM(), a.XMM()
		a.VMOVAPS(zero, best)
		a.VMOVAPS(zero, second)
		a.VMOVAPS(zero, position)
		a.VMOVSS(at(ownTerms), energy)
		a.VMOVSS(at(ownTerms).Offset(4), chance)
		a.VMULSS(a.argument("chance"), chance, chance)
		c.eachEntry(func() {
			later := c.column(c.ahead)
			a.PREFETCHT0(indexed(terms, later, 8))
			a.PREFETCHT0(c.row(later))

			score, energies := a.XMM(), a.XMM()
			if weighted {
				a.VMOVSS(c.weight(), score)
			} else {
				a.VMOVAPS(one, score)
			}
			j := c.column(c.columns)
			a.VFNMADD231SS(indexed(terms, j, 8).Offset(4), chance, score)
			a.VMAXSS(zero, score, score)
			a.VADDSS(indexed(terms, j, 8), energy, energies)
			a.VDIVSS(energies, score, score)
			products, neighbor := a.YMM(), c.row(j)
			a.VMULPS(neighbor, own[0], products)
			a.VFMADD231PS(neighbor.Offset(32), own[1], products)
			a.VMULSS(a.fold(a.VADDPS, products), score, score)

			key, loser := a.XMM(), a.XMM()
			a.VUNPCKLPS(score, position, key)
			a.VMINSD(best, key, loser)
			a.VMAXSD(best, key, best)
			a.VMAXSD(second, loser, second)
			a.VPADDD(step, position, position)
		})
		// A zero score leaves its position in the key: clear that.
		positive := a.XMM()
		a.VUNPCKLPD(second, best, best)
		a.VPSHUFD(operand.U8(0xf5), best, positive)
		a.VPCMPGTD(zero, positive, positive)
		a.VPAND(positive, best, best)
		a.VMOVUPS(best, at(keys))
		a.ADDQ(operand.U8(16), keys)
		a.ADDQ(operand.U8(8), ownTerms)
	})
	a.done()
}
