package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// asm adds the idioms that the routines share to avo's builder.
type asm struct{ *build.Context }

// panel is sixteen float32 values in two registers.
type panel [2]reg.VecVirtual

// routine starts a function.
func (a asm) routine(name, signature string) {
	a.Function(name)
	a.Attributes(attr.NOSPLIT)
	a.SignatureExpr(signature)
}

// done ends a function.
func (a asm) done() {
	a.VZEROUPPER()
	a.RET()
}

// base loads the address of a slice argument.
func (a asm) base(name string) reg.Register { return a.Load(a.Param(name).Base(), a.GP64()) }

// length loads the length of a slice argument.
func (a asm) length(name string) reg.Register { return a.Load(a.Param(name).Len(), a.GP64()) }

// integer loads an int argument.
func (a asm) integer(name string) reg.Register { return a.Load(a.Param(name), a.GP64()) }

// floatBytes loads a count of float32 values as a count of bytes.
func (a asm) floatBytes(name string) reg.Register {
	r := a.integer(name)
	a.SHLQ(operand.U8(2), r)
	return r
}

// argument is the place of a scalar argument, for use without a register.
func (a asm) argument(name string) operand.Mem {
	resolved, err := a.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func (a asm) copyOf(r operand.Op) reg.GPVirtual {
	c := a.GP64()
	a.MOVQ(r, c)
	return c
}

func (a asm) broadcast(from operand.Op) reg.VecVirtual {
	y := a.YMM()
	a.VBROADCASTSS(from, y)
	return y
}

func (a asm) zeroPanel() panel {
	p := panel{a.YMM(), a.YMM()}
	for _, y := range p {
		a.VXORPS(y, y, y)
	}
	return p
}

func (a asm) loadPanel(from operand.Mem) panel {
	p := panel{a.YMM(), a.YMM()}
	for h, y := range p {
		a.VMOVUPS(from.Offset(32*h), y)
	}
	return p
}

func (a asm) storePanel(p panel, to operand.Mem) {
	for h, y := range p {
		a.VMOVUPS(y, to.Offset(32*h))
	}
}

// fold combines the eight values of y by op, and leaves the result in all four
// places of the register that it returns.
func (a asm) fold(op func(...operand.Op), y reg.VecVirtual) reg.VecVirtual {
	x, other := a.XMM(), a.XMM()
	a.VEXTRACTF128(operand.U8(1), y, x)
	op(y.AsX(), x, x)
	for _, order := range []operand.U8{0x4e, 0xb1} {
		a.VSHUFPS(order, x, x, other)
		op(other, x, x)
	}
	return x
}

// while runs body as long as counter < limit; body advances the counter.
func (a asm) while(label string, counter reg.Register, limit operand.Op, body func()) {
	a.CMPQ(counter, limit)
	a.JGE(operand.LabelRef(label + "_end"))
	a.Label(label)
	body()
	a.CMPQ(counter, limit)
	a.JL(operand.LabelRef(label))
	a.Label(label + "_end")
}

// times runs body count times, and counts the register down.
func (a asm) times(label string, count reg.Register, body func()) {
	a.TESTQ(count, count)
	a.JLE(operand.LabelRef(label + "_end"))
	a.Label(label)
	body()
	a.DECQ(count)
	a.JNZ(operand.LabelRef(label))
	a.Label(label + "_end")
}

func at(base reg.Register) operand.Mem { return operand.Mem{Base: base} }

func indexed(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}
