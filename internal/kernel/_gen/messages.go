package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The fields of a MessageBatch, in their order.
const (
	senderField = iota
	receiverField
	couplingField
	messageField
	logFactorField
)

const beliefWidth, messageBatchSize = 3, 64

// messages works on eight edges at a time.
func messages(a asm) {
	constants := map[uint32]operand.Mem{}
	loadBits := func(bits uint32) reg.VecVirtual {
		if _, found := constants[bits]; !found {
			constants[bits] = a.StaticGlobal(fmt.Sprintf("bits%08x", bits))
			a.DataAttributes(attr.RODATA | attr.NOPTR)
			a.AppendDatum(operand.U32(bits))
		}
		return a.broadcast(constants[bits])
	}
	load := func(value float32) reg.VecVirtual { return loadBits(math.Float32bits(value)) }
	apply := func(instruction func(...operand.Op), left, right operand.Op) reg.VecVirtual {
		result := a.YMM()
		instruction(right, left, result)
		return result
	}
	// computeLog is FastLog.
	computeLog := func(x reg.VecVirtual) reg.VecVirtual {
		exponent := apply(a.VPSRAD, apply(a.VPSUBD, x, loadBits(0x3f3504f3)), operand.U8(23))
		t := apply(a.VSUBPS, apply(a.VPSUBD, x, apply(a.VPSLLD, exponent, operand.U8(23))), load(1))
		polynomial := load(0.166707)
		for _, coefficient := range []float32{-0.269478, 0.337927, -0.499502, 0.999905} {
			a.VFMADD213PS(load(coefficient), t, polynomial)
		}
		a.VCVTDQ2PS(exponent, exponent)
		return apply(a.VADDPS, apply(a.VMULPS, t, polynomial), apply(a.VMULPS, exponent, load(math.Ln2)))
	}

	a.routine("computeMessagesSIMD", "func(batch *float32, count, iterationCount int)")
	batch, groupCount := a.Load(a.Param("batch"), a.GP64()), a.integer("count")
	a.ADDQ(operand.U8(7), groupCount)
	a.SHRQ(operand.U8(3), groupCount)
	getField := func(field, t int) operand.Mem {
		return at(batch).Offset(4 * messageBatchSize * (beliefWidth*field + t))
	}
	// addCoupled returns sum + Coupling·message.
	addCoupled := func(sum, message reg.VecVirtual, t int) reg.VecVirtual {
		return apply(a.VADDPS, apply(a.VMULPS, message, getField(couplingField, t)), sum)
	}
	loadField := func(field, t int) reg.VecVirtual {
		y := a.YMM()
		a.VMOVUPS(getField(field, t), y)
		return y
	}
	one := load(1)
	a.times("group", groupCount, func() {
		var current [beliefWidth]reg.VecVirtual
		for t := range current {
			current[t] = loadField(senderField, t)
		}
		a.times("iteration", a.integer("iterationCount"), func() {
			reverseSum, messageSum, total := one, one, load(1e-30)
			for t, message := range current {
				receiver := loadField(receiverField, t)
				a.VDIVPS(addCoupled(one, message, t), receiver, message)
				reverseSum = apply(a.VSUBPS, reverseSum, apply(a.VSUBPS, receiver, message))
			}
			reverseSum = apply(a.VADDPS, apply(a.VMAXPS, reverseSum, load(0)), apply(a.VMULPS, current[0], load(1e-3)))
			reverseSum = apply(a.VADDPS, reverseSum, load(1e-12))
			for t, message := range current {
				sender := loadField(senderField, t)
				a.VDIVPS(addCoupled(reverseSum, message, t), apply(a.VMULPS, sender, reverseSum), message)
				messageSum, total = apply(a.VSUBPS, messageSum, apply(a.VSUBPS, sender, message)), apply(a.VADDPS, total, message)
			}
			scale := apply(a.VDIVPS, one, apply(a.VMAXPS, messageSum, total))
			for _, message := range current {
				a.VMULPS(scale, message, message)
			}
		})
		for t, message := range current {
			a.VMOVUPS(message, getField(messageField, t))
			a.VMOVUPS(computeLog(addCoupled(one, message, t)), getField(logFactorField, t))
		}
		a.ADDQ(operand.U8(32), batch)
	})
	a.done()
}
