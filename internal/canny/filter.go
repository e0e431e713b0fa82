package canny

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// maxFilterLength bounds the cost of the filter: a longer vector is reduced to
	// this many quantiles.
	maxFilterLength = 4096
	// A window's half-width is the signal length over its divisor. The narrow
	// window locates a step, and the wide one favours the high steps.
	narrowWindowDivisor, wideWindowDivisor = 150, 30
	// A response below minStepFraction of the vector's range is rounding error. A
	// higher threshold loses true steps; the signal-to-noise test drops the false ones.
	minStepFraction = 1e-9
)

// filterSignal sorts a vector and finds the peaks of the Canny filter on it.
func filterSignal(vector []float64) *Signal {
	sorted := slices.Sorted(slices.Values(vector))
	if n := len(sorted); n > maxFilterLength {
		for i := range maxFilterLength {
			sorted[i] = sorted[i*(n-1)/(maxFilterLength-1)]
		}
		sorted = sorted[:maxFilterLength]
	}
	s := &Signal{Length: len(vector), Sorted: sorted}
	n := len(sorted)
	if n < 2 {
		return s
	}
	narrow, wide := max(2, n/narrowWindowDivisor), max(4, n/wideWindowDivisor)
	s.Response = computeResponse(sorted, narrow, wide)
	minHeight := minStepFraction * (sorted[n-1] - sorted[0])
	for i, height := range s.Response {
		isHigher := func(other float64) bool { return other > height }
		isHigherOrEqual := func(other float64) bool { return other >= height }
		if height > minHeight && !slices.ContainsFunc(s.Response[i+1:min(i+narrow+1, n-1)], isHigher) &&
			!slices.ContainsFunc(s.Response[max(i-narrow, 0):i], isHigherOrEqual) {
			s.Peaks = append(s.Peaks, i+1)
		}
	}
	return s
}

// computeResponse convolves the signal with the derivatives of two Gaussians, and
// adds the results. That is one convolution of its differences with their sum.
func computeResponse(sorted []float64, narrow, wide int) []float64 {
	window := make([]float64, 2*wide+1)
	for _, h := range []int{narrow, wide} {
		for t := -h; t <= h; t++ {
			window[wide+t] += math.Exp(-2 * float64(t*t) / float64(h*h))
		}
	}
	n := len(sorted) - 1
	differences := make([]float64, n+2*wide)
	for index := range differences {
		// Reflect at both ends, repeatedly if the signal is shorter than the window.
		i := (index + (2*n-1)*wide) % (2 * n)
		i = min(i, 2*n-1-i)
		differences[index] = sorted[i+1] - sorted[i]
	}
	response := make([]float64, n)
	for t, weight := range window {
		floats.AddScaled(response, weight, differences[t:t+n])
	}
	return response
}
