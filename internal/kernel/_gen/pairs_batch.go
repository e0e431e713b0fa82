package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const eachByte = 0x0101010101010101

// repeated puts four copies of a word on the stack, for use as an operand.
func (a asm) repeated(word operand.Op) operand.Mem {
	r, y, place := a.copyOf(word), a.YMM(), a.AllocLocal(32)
	a.VMOVQ(r, y.AsX())
	a.VPBROADCASTQ(y.AsX(), y)
	a.VMOVDQU(y, place)
	return place
}

// result applies a vector instruction and returns its new destination.
func (a asm) result(op func(...operand.Op), sources ...operand.Op) reg.VecVirtual {
	y := a.YMM()
	op(append(sources, y)...)
	return y
}

// combined is result for the instructions that avo gives exactly three operands.
func (a asm) combined(op func(x, y, to operand.Op), x, y operand.Op) reg.VecVirtual {
	to := a.YMM()
	op(x, y, to)
	return to
}

func (a asm) loaded(from operand.Op) reg.VecVirtual {
	y := a.YMM()
	a.VMOVDQU(from, y)
	return y
}

// lineStarts lists the place behind each newline, 64 bytes at a time. It writes
// eight places whether there are so many or not, which spares a branch.
func lineStarts(a asm) {
	a.routine("lineStartsSIMD", "func(starts []uint16, text []byte) (count int)")
	newline := a.repeated(operand.U64('\n' * eachByte))
	starts, text, size, done := a.base("starts"), a.base("text"), a.length("text"), a.GP64()
	next := a.copyOf(starts)
	a.XORQ(done, done)
	a.while("bytes", done, size, func() {
		var masks [2]reg.GPVirtual
		for half := range masks {
			masks[half] = a.GP64()
			bytes := a.loaded(indexed(text, done, 1).Offset(32 * half))
			a.VPMOVMSKB(a.result(a.VPCMPEQB, newline, bytes), masks[half].As32())
		}
		marks, to, place := masks[0], a.copyOf(next), a.GP64()
		a.SHLQ(operand.U8(32), masks[1])
		a.ORQ(masks[1], marks)
		a.POPCNTQ(marks, place)
		a.LEAQ(indexed(next, place, 2), next)
		a.INCQ(done)
		a.Label("eight")
		for k := range 8 {
			a.TZCNTQ(marks, place)
			a.ADDQ(done, place)
			a.MOVW(place.As16(), at(to).Offset(2*k))
			a.BLSRQ(marks, marks)
		}
		a.LEAQ(at(to).Offset(16), to)
		a.JNZ(operand.LabelRef("eight"))
		a.ADDQ(operand.U8(63), done)
	})
	a.SUBQ(starts, next)
	a.SHRQ(operand.U8(1), next)
	a.Store(next, a.Return("count"))
	a.done()
}

// pairBatch parses four lines at a time. The word at a line's start holds its
// first number and the word before its newline the second, so no step waits for
// the place of the separator.
func pairBatch(a asm) {
	a.routine("pairBatchSIMD", "func(rows, cols []int32, starts []uint16, text []byte, separator, other uint64, first, lastRow, lastCol int32) (lines int)")
	word := func(w uint64) operand.Mem { return a.repeated(operand.U64(w)) }
	zero, pastNine, eights := word('0'*eachByte), word((0x80-10)*eachByte), word(8*eachByte)
	lowByte, eight, two, ones := word(0xff), word(8), word(2), word(1<<64-1)
	tens, hundreds, myriads := word(0x010a*0x0001000100010001), word((1<<16|100)*(1<<32+1)), word((1<<16|10000)*(1<<32+1))
	separator, other := a.repeated(a.argument("separator")), a.repeated(a.argument("other"))
	blend := func(low, high operand.Op) reg.VecVirtual {
		y := a.loaded(low)
		a.VPBLENDD(operand.U8(0xcc), high, y, y)
		return y
	}
	reversal := blend(word(0x0001020304050607), word(0x08090a0b0c0d0e0f))
	first := a.broadcast(a.argument("first"))
	last := blend(a.broadcast(a.argument("lastRow")), a.broadcast(a.argument("lastCol")))
	none, wordBits := a.loaded(word(0)), a.loaded(word(64))
	rows, cols, starts, text := a.base("rows"), a.base("cols"), a.base("starts"), a.base("text")
	count, lines := a.length("rows"), a.GP64()
	a.XORQ(lines, lines)

	// digitBits is 8 for each digit that a word starts with.
	digitBits := func(values reg.VecVirtual) reg.VecVirtual {
		others := a.result(a.VPCMPGTB, a.result(a.VPADDUSB, pastNine, values), none)
		leading := a.combined(a.VPANDN, a.result(a.VPADDQ, ones, others), others)
		return a.combined(a.VPSADBW, none, a.combined(a.VPAND, eights, leading))
	}
	// convert gives each number in two halves, and marks those that are empty or start with a zero.
	convert := func(values, bits reg.VecVirtual) (halves, bad reg.VecVirtual) {
		startsWithZero := a.result(a.VPCMPEQQ, none, a.combined(a.VPAND, lowByte, values))
		bad = a.combined(a.VPAND, startsWithZero, a.result(a.VPCMPGTQ, eight, bits))
		a.VPOR(a.result(a.VPCMPEQQ, none, bits), bad, bad)
		aligned := a.result(a.VPSLLVQ, a.result(a.VPSUBQ, bits, wordBits), values)
		return a.result(a.VPMADDWD, hundreds, a.result(a.VPMADDUBSW, tens, aligned)), bad
	}

	a.while("four", lines, count, func() {
		var places [5]reg.GPVirtual
		for k := range places {
			places[k] = a.GP64()
			a.MOVWQZX(indexed(starts, lines, 2).Offset(2*k), places[k])
		}
		words := func(places []reg.GPVirtual, offset int) reg.VecVirtual {
			y := a.result(a.VPBROADCASTQ, indexed(text, places[0], 1).Offset(offset))
			for k := 1; k < 4; k++ {
				a.VPBLENDD(operand.U8(3<<(2*k)), a.result(a.VPBROADCASTQ, indexed(text, places[k], 1).Offset(offset)), y, y)
			}
			return y
		}
		heads := words(places[:4], 0)
		left, right := a.combined(a.VPXOR, zero, heads), a.combined(a.VPXOR, zero, words(places[1:], -9))
		leftBits, rightBits := digitBits(left), digitBits(a.result(a.VPSHUFB, reversal, right))
		a.VPSRLVQ(a.result(a.VPSUBQ, rightBits, wordBits), right, right)

		// A line is its two numbers, a separator and a newline.
		between := a.combined(a.VPAND, lowByte, a.result(a.VPSRLVQ, leftBits, heads))
		good := a.combined(a.VPOR, a.result(a.VPCMPEQQ, separator, between), a.result(a.VPCMPEQQ, other, between))
		length := a.result(a.VPSUBQ, a.result(a.VPMOVZXWQ, indexed(starts, lines, 2)), a.result(a.VPMOVZXWQ, indexed(starts, lines, 2).Offset(2)))
		digits := a.result(a.VPSRLQ, operand.U8(3), a.result(a.VPADDQ, leftBits, rightBits))
		a.VPAND(a.result(a.VPCMPEQQ, length, a.result(a.VPADDQ, two, digits)), good, good)

		left, leftBad := convert(left, leftBits)
		right, rightBad := convert(right, rightBits)
		numbers := a.result(a.VPSUBD, first, a.result(a.VPMADDWD, myriads, a.result(a.VPACKUSDW, right, left)))
		a.VPAND(a.result(a.VPCMPEQD, numbers, a.result(a.VPMINUD, last, numbers)), good, good)
		a.VPANDN(good, a.combined(a.VPOR, leftBad, rightBad), good)
		a.VPTEST(ones, good)
		a.JNC(operand.LabelRef("four_end"))
		a.VPERMQ(operand.U8(0xd8), numbers, numbers)
		a.VMOVDQU(numbers.AsX(), indexed(rows, lines, 4))
		a.VEXTRACTI128(operand.U8(1), numbers, indexed(cols, lines, 4))
		a.ADDQ(operand.U8(4), lines)
	})
	a.Store(lines, a.Return("lines"))
	a.done()
}
