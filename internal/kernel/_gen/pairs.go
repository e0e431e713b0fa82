package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func pairs(a asm) {
	pairLines(a, "pairsSIMD", false)
	pairLines(a, "pairsWithTailsSIMD", true)
	lineStarts(a)
	pairBatch(a)
}

// pairLines finds a line's marks as bit masks, so that the next line waits only
// for the newline's, and converts both numbers in one register.
func pairLines(a asm, name string, withTails bool) {
	a.routine(name, "func(rows, cols, tails []int32, text []byte, separator, other byte, first, rowLimit, colLimit int32) (lines, length int)")
	everywhere := func(pattern uint32) reg.VecVirtual {
		r, y := a.GP32(), a.YMM()
		a.MOVL(operand.U32(pattern), r)
		a.VMOVD(r, y.AsX())
		a.VPBROADCASTD(y.AsX(), y)
		return y
	}
	newline, zero, pastNine := everywhere('\n'*0x01010101), everywhere('0'*0x01010101), everywhere((0x80-10)*0x01010101)
	tens, hundreds, myriads := everywhere(0x010a010a), everywhere(1<<16|100), everywhere(1<<16|10000)
	first := a.broadcast(a.argument("first"))
	rows, cols, text := a.base("rows"), a.base("cols"), a.base("text")
	line, end, lines := a.copyOf(text), a.length("text"), a.GP64()
	a.ADDQ(text, end)
	a.XORQ(lines, lines)
	stop := operand.LabelRef("stop")
	mask := func(op func(...operand.Op), x operand.Op, y reg.VecVirtual) reg.GPVirtual {
		result, bits := a.YMM(), a.GP64()
		op(x, y, result)
		a.VPMOVMSKB(result, bits.As32())
		return bits
	}
	lowest := func(bits reg.GPVirtual) reg.GPVirtual {
		place := a.GP64()
		a.TZCNTQ(bits, place)
		return place
	}

	a.while("line", line, end, func() {
		a.CMPQ(lines, a.lengthOf("rows"))
		a.JGE(stop)
		newlines, values := mask(a.VPCMPEQB, at(line), newline), a.YMM()
		if withTails {
			later := mask(a.VPCMPEQB, at(line).Offset(32), newline)
			a.SHLQ(operand.U8(32), later)
			a.ORQ(later, newlines)
			a.JZ(stop)
		}
		lineEnd := lowest(newlines)
		a.VPXOR(at(line), zero, values)
		others, rest := mask(a.VPADDUSB, pastNine, values), a.GP64()
		a.BLSRQ(others, rest)
		between, tail := lowest(others), lowest(rest)

		// A zero that starts a number must end it too.
		zeros := mask(a.VPCMPEQB, at(line), zero)
		a.LEAQ(indexed(others, others, 1), rest)
		a.BLSIQ(rest, rest)
		a.ORQ(operand.U8(1), rest)
		a.ANDQ(rest, zeros)
		a.SHRQ(operand.U8(1), others)
		a.ANDNQ(zeros, others, zeros)
		a.JNZ(stop)

		// Each shift is the room that its number leaves in a word: 0 to 7 bytes.
		left, right := a.GP64(), a.copyOf(between)
		a.MOVQ(operand.U32(8), left)
		a.SUBQ(between, left)
		a.SUBQ(tail, right)
		a.ADDQ(operand.U8(9), right)
		both := a.copyOf(left)
		a.ORQ(right, both)
		a.CMPQ(both, operand.U8(7))
		a.JA(stop)
		a.MOVBQZX(indexed(line, between, 1), both)
		a.CMPB(both.As8L(), a.argument("separator"))
		a.JE(operand.LabelRef("parted"))
		a.CMPB(both.As8L(), a.argument("other"))
		a.JNE(stop)
		a.Label("parted")

		a.SHLQ(operand.U8(3), left)
		a.SHLQ(operand.U8(3), right)
		a.SHLXQ(left, at(line), left)
		a.SHLXQ(right, indexed(line, between, 1).Offset(1), right)
		x := a.XMM()
		a.VMOVQ(left, x)
		a.VPINSRQ(operand.U8(1), right, x, x)
		a.VPSUBUSB(zero.AsX(), x, x)
		a.VPMADDUBSW(tens.AsX(), x, x)
		a.VPMADDWD(hundreds.AsX(), x, x)
		a.VPACKUSDW(x, x, x)
		a.VPMADDWD(myriads.AsX(), x, x)
		a.VPSUBD(first.AsX(), x, x)
		a.VMOVQ(x, left)
		a.RORXQ(operand.U8(32), left, right)
		a.CMPL(left.As32(), a.argument("rowLimit"))
		a.JAE(stop)
		a.CMPL(right.As32(), a.argument("colLimit"))
		a.JAE(stop)

		if withTails {
			a.ADDQ(line, tail)
			a.SUBQ(text, tail)
			a.MOVL(tail.As32(), indexed(a.base("tails"), lines, 4))
		} else {
			a.CMPQ(tail, lineEnd)
			a.JE(operand.LabelRef("ended"))
			a.CMPW(indexed(line, tail, 1), operand.U16('\n'<<8|'\r'))
			a.JNE(stop)
			a.Label("ended")
		}
		a.MOVL(left.As32(), indexed(rows, lines, 4))
		a.MOVL(right.As32(), indexed(cols, lines, 4))
		a.INCQ(lines)
		a.LEAQ(indexed(line, lineEnd, 1).Offset(1), line)
	})
	a.Label("stop")
	a.SUBQ(text, line)
	a.Store(lines, a.Return("lines"))
	a.Store(line, a.Return("length"))
	a.done()
}

// lengthOf is the place of a slice argument's length, for use without a register.
func (a asm) lengthOf(name string) operand.Mem {
	resolved, err := a.Param(name).Len().Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}
