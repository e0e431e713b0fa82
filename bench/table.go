package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// table prints a caption and the head of a Markdown table.
func table(caption string, columns ...string) {
	fmt.Printf("\n%s\n\n", caption)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

// row prints a row of the table at once, so that a long run shows its progress.
func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// fixed formats a figure with so many decimals, or as a dash if it is NaN.
func fixed(x float64, decimals int) string {
	if math.IsNaN(x) {
		return "–"
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// time formats the seconds to about three digits, or says why there are none.
func (s sample) time() string {
	switch {
	case errors.Is(s.err, errTimeLimit):
		return "timed out"
	case s.err != nil:
		return "failed"
	case s.seconds < 1:
		return fixed(s.seconds, 3)
	}
	return fixed(s.seconds, 2)
}

func mebibytes(bytes float64) string { return fixed(bytes/(1<<20), 0) }

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

// speedup formats how many times as fast as the fastest peer we are, and
// whether that meets the target, unless the target is 0.
func speedup(target float64, ours sample, peers ...sample) string {
	ratio := best(slices.Min, peers, func(s sample) float64 { return s.seconds }) / ours.seconds
	if target == 0 {
		return fixed(ratio, 1) + "×"
	}
	return fixed(ratio, 1) + "× " + verdict(ratio >= target)
}

// best picks among a figure of the contenders that finished; NaN if none did.
func best(pick func([]float64) float64, samples []sample, figure func(sample) float64) float64 {
	var figures []float64
	for _, s := range samples {
		if s.err == nil {
			figures = append(figures, figure(s))
		}
	}
	if len(figures) == 0 {
		return math.NaN()
	}
	return pick(figures)
}
