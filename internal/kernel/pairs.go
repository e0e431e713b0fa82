package kernel

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// PairLine is the length from which Pairs refuses a line, and the spare
// capacity that it needs behind its text.
const PairLine = 64

const (
	// batchLines is the number of lines that an AVX2 register holds a word of.
	batchLines = 4
	// batchBytes is the text whose lines are found at once: little, as a bad line wastes the rest.
	batchBytes = 2048
)

// Pairs parses lines that start with two whole numbers of up to eight digits,
// without leading zeros, and with one separator between them.
type Pairs struct {
	// Separators are the two bytes that may part the numbers.
	Separators [2]byte
	// First is taken from both numbers, which must then be below Rows and Cols.
	First, Rows, Cols int32
}

// Parse takes such lines from text, which ends in a newline, while rows has
// room, and returns their count and length. If tails is nil a line must end after
// its second number, in LF or CRLF; otherwise tails gets the place of its rest.
func (p *Pairs) Parse(rows, cols, tails []int32, text []byte) (lines, length int) {
	cols, _ = cols[:len(rows)], text[:len(text)+PairLine]
	if !useSIMD {
		return p.parseGo(rows, cols, tails, text)
	}
	if tails == nil {
		return p.parseWhole(rows, cols, text)
	}
	return pairsWithTailsSIMD(rows, cols, tails[:len(rows)], text, p.Separators[0], p.Separators[1], p.First, p.Rows, p.Cols)
}

// parseWhole takes batches where it can, and single lines where they fail: at
// CRLF, at a first number of eight digits, and near the end. It tries batches
// less and less often in a text that has none.
func (p *Pairs) parseWhole(rows, cols []int32, text []byte) (lines, length int) {
	for run := batchLines; ; run *= 2 {
		found, size := pairsSIMD(rows[lines:min(lines+run, len(rows))], cols[lines:], nil, text[length:],
			p.Separators[0], p.Separators[1], p.First, p.Rows, p.Cols)
		if lines, length = lines+found, length+size; found < run {
			return lines, length
		}
		found, size = p.parseBatches(rows[lines:], cols[lines:], text[length:])
		if lines, length = lines+found, length+size; found > batchBytes {
			run = batchLines
		}
	}
}

// parseBatches needs a word of memory before its text.
func (p *Pairs) parseBatches(rows, cols []int32, text []byte) (lines, length int) {
	var starts [1 + batchBytes + 8]uint16
	for {
		window := text[length:][:min(batchBytes, len(text)-length)&^(PairLine-1)]
		whole := min(lineStartsSIMD(starts[1:], window), len(rows)-lines) &^ (batchLines - 1)
		found := pairBatchSIMD(rows[lines:lines+whole], cols[lines:], starts[:], window,
			uint64(p.Separators[0]), uint64(p.Separators[1]), p.First, p.Rows-1, p.Cols-1)
		if lines, length = lines+found, length+int(starts[found]); found < whole || found == 0 {
			return lines, length
		}
	}
}

func (p *Pairs) parseGo(rows, cols, tails []int32, text []byte) (lines, length int) {
	for ; lines < len(rows) && length < len(text); lines++ {
		line := text[length : length+PairLine]
		i, between := p.number(line)
		j, digits := p.number(line[between+1:])
		tail := between + 1 + digits
		if i >= uint32(p.Rows) || j >= uint32(p.Cols) || line[tail]-'0' < 10 || line[between] != p.Separators[0] && line[between] != p.Separators[1] {
			break
		}
		end := tail
		if tails != nil {
			end, tails[lines] = bytes.IndexByte(line, '\n'), int32(length+tail)
		} else if line[end] == '\r' {
			end++
		}
		if end < 0 || line[end] != '\n' {
			break
		}
		rows[lines], cols[lines], length = int32(i), int32(j), length+end+1
	}
	return lines, length
}

// number is past every limit if text does not start with a plain number.
func (p *Pairs) number(text []byte) (number uint32, digits int) {
	n, digits := LeadingDigits(binary.LittleEndian.Uint64(text))
	if digits == 0 || digits > 1 && text[0] == '0' {
		return 1 << 31, digits
	}
	return uint32(n) - uint32(p.First), digits
}

// LeadingDigits returns the number that the text in a little-endian word starts
// with, and its digits. With no digits the number means nothing.
func LeadingDigits(word uint64) (number uint64, digits int) {
	const eachByte = 0x0101010101010101
	word ^= '0' * eachByte
	digits = bits.TrailingZeros64((word+(0x80-10)*eachByte|word)&(0x80*eachByte)) >> 3
	word = word << (-8 * digits & 63) * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, digits
}
