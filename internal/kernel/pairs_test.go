package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestPairs checks the assembly and its reference implementation against a regular expression, on
// good lines of every length with a few bytes changed.
func TestPairs(t *testing.T) {
	p := &Pairs{Separators: [2]byte{' ', '\t'}, First: 1, Rows: 90_000_000, Cols: 50_000_000}
	plain := regexp.MustCompile(`^([1-9]\d{0,7})[ \t]([1-9]\d{0,7})((?:[^\d\n].*)?)\n`)
	rng := rand.New(rand.NewPCG(1, 2))
	number := func() string { return strconv.Itoa(1e9 + rng.IntN(1e9))[1 : 2+rng.IntN(9)] }
	for range 20_000 {
		var text []byte
		for range 3 {
			text = fmt.Appendf(text, "%s %s%s\n", number(), number(), []string{"", "", "\r", " " + strings.Repeat("5", rng.IntN(60))}[rng.IntN(4)])
		}
		const noise = "0 \t\r\n,/:\xb0"
		text[rng.IntN(len(text)-1)] = noise[rng.IntN(len(noise))]
		text = append(text, strings.Repeat("1 1\n", PairLine/4)...)[:len(text)]
		withTails := rng.IntN(2) == 0

		var want []int32
		length := 0
		for m := plain.FindSubmatch(text); m != nil && len(want) < 6; m = plain.FindSubmatch(text[length:]) {
			i, _ := strconv.Atoi(string(m[1]))
			j, _ := strconv.Atoi(string(m[2]))
			if i > int(p.Rows) || j > int(p.Cols) || len(m[0]) > PairLine || !withTails && len(m[3]) > 0 && string(m[3]) != "\r" {
				break
			}
			want, length = append(want, int32(i-1), int32(j-1), int32(length+len(m[1])+1+len(m[2]))), length+len(m[0])
		}
		for _, parse := range []func(rows, cols, tails []int32, text []byte) (int, int){p.Parse, p.parseGo} {
			var rows, cols, tails [2]int32
			room := tails[:]
			if !withTails {
				room = nil
			}
			lines, gotLength := parse(rows[:], cols[:], room, text)
			var got []int32
			for line := range lines {
				if !withTails && 3*line < len(want) {
					tails[line] = want[3*line+2]
				}
				got = append(got, rows[line], cols[line], tails[line])
			}
			if gotLength != length || !slices.Equal(got, want) {
				t.Fatalf("%q, tails %v: got %v in %d bytes, want %v in %d", text, withTails, got, gotLength, want, length)
			}
		}
	}
}

// TestPairsInBatches takes texts that are long enough for batches, with one byte changed.
func TestPairsInBatches(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		p := &Pairs{Separators: [2]byte{' ', '\t'}, First: rng.Int32N(2), Rows: 9_999_000, Cols: 99_990_000}
		longest := 1 + rng.IntN(8)
		number := func(digits int) int { return int(p.First) + rng.IntN(int(math.Pow10(1+rng.IntN(digits)))) }
		var text []byte
		for range 1 + rng.IntN(400) {
			text = fmt.Appendf(text, "%d%c%d\n", number(min(longest, 7)), p.Separators[rng.IntN(2)], number(longest))
		}
		const noise = "00 \t\r\n,/:9\xb0\x00"
		text[rng.IntN(len(text)-1)] = noise[rng.IntN(len(noise))]
		text = append(text, strings.Repeat("1 1\n", PairLine/4)...)[:len(text)]
		room := rng.IntN(800)
		got, want := make([]int32, 2*room), make([]int32, 2*room)
		lines, length := p.Parse(got[:room], got[room:], nil, text)
		wantLines, wantLength := p.parseGo(want[:room], want[room:], nil, text)
		if lines != wantLines || length != wantLength || !slices.Equal(got, want) {
			t.Fatalf("%q: got %d lines in %d bytes, want %d in %d", text, lines, length, wantLines, wantLength)
		}
	}
}

// TestBatchesAcceptValidLines covers what Parse hides: it repeats a rejected batch line by line.
func TestBatchesAcceptValidLines(t *testing.T) {
	skipWithoutSIMD(t)
	p := &Pairs{Separators: [2]byte{' ', '\t'}, Rows: math.MaxInt32, Cols: math.MaxInt32}
	const lineCount, wordSize = 400, 8
	text := make([]byte, wordSize) // parseBatches reads a word before its text
	expected := make([]int32, 2*lineCount)
	for line := range lineCount + PairLine {
		i, j := 9_876_543/int32(math.Pow10(line%8)), 98_765_432/int32(math.Pow10(line%9))
		text = fmt.Appendf(text, "%d%c%d\n", i, p.Separators[line/3%2], j)
		if line < lineCount {
			expected[line], expected[lineCount+line] = i, j
		}
	}
	actual := make([]int32, 2*lineCount)
	if lines, _ := p.parseBatches(actual[:lineCount], actual[lineCount:], text[wordSize:]); lines != lineCount || !slices.Equal(actual, expected) {
		t.Errorf("parsed %d of %d lines as %v, expected %v", lines, lineCount, actual, expected)
	}
}
