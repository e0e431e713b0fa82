package canny

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// stepSampleSize is the maximum number of rows on which steps are detected and
	// refined, so that only partitionRows takes time linear in the graph.
	stepSampleSize = 2 * maxFilterLength
	// Edge refinement stops after maxProjections, or once a projection moves the
	// unit vector by less than projectionTolerance.
	maxProjections, projectionTolerance = 10, 0.01
	// gramRidge keeps the projection defined where vectors are dependent on the sample.
	gramRidge = 1e-10
	// tieMargin prevents rounding error from turning a constant slope into a step.
	tieMargin = 1 + 1e-6
	// rowChunkSize is the chunk size of the parallel loops over rows.
	rowChunkSize = 1 << 13
)

// A subspace holds one round's vectors, on a sample of the rows to be clustered.
type subspace struct {
	vectors [][]float64
	gram    mat.Cholesky
}

// newSubspace returns nil if the vectors are zero on the rows.
func newSubspace(block *sparse.Block, rows []int32, stream random.Stream) *subspace {
	size := min(len(rows), stepSampleSize)
	s := &subspace{vectors: make([][]float64, block.Cols)}
	for j := range s.vectors {
		s.vectors[j] = make([]float64, size)
	}
	for i := range size {
		lo, hi := i*len(rows)/size, (i+1)*len(rows)/size
		for j, x := range block.Row(int(rows[lo+int(stream.Bits(i)%uint64(hi-lo))])) {
			s.vectors[j][i] = float64(x)
		}
	}
	if block.Cols == 0 {
		return nil
	}
	gram := mat.NewSymDense(block.Cols, nil)
	for j, x := range s.vectors {
		for k, y := range s.vectors[:j+1] {
			gram.SetSym(j, k, floats.Dot(x, y))
		}
	}
	ridge := gramRidge * gram.Trace()
	for j := range s.vectors {
		gram.SetSym(j, j, gram.At(j, j)+ridge)
	}
	if !s.gram.Factorize(gram) {
		return nil
	}
	return s
}

// project sets u to the normalized projection of v onto the subspace, and
// coefficients to its coordinates. It reports whether the projection is nonzero.
func (s *subspace) project(u, coefficients, v []float64) bool {
	for j, x := range s.vectors {
		coefficients[j] = floats.Dot(x, v)
	}
	solution := mat.NewVecDense(len(coefficients), coefficients)
	if s.gram.SolveVecTo(solution, solution) != nil {
		return false
	}
	clear(u)
	for j, x := range s.vectors {
		floats.AddScaled(u, coefficients[j], x)
	}
	length := math.Sqrt(floats.Dot(u, u))
	floats.Scale(1/length, u)
	floats.Scale(1/length, coefficients)
	return length > 0
}

// A stepFunction quantizes a linear combination of the vectors at ascending thresholds.
type stepFunction struct {
	coefficients, thresholds []float64
	signal                   *Signal
}

// findSteps filters vector j, refines the edges between its steps and drops the
// spurious ones (sections 5 and 6 of Duff et al.).
func (s *subspace) findSteps(j int) stepFunction { return s.refineEdges(j, filterSignal(s.vectors[j])) }

// refineEdges projects alternately onto the step functions, starting from
// signal.Peaks, and onto the subspace, whose other vectors can sharpen the steps.
func (s *subspace) refineEdges(j int, signal *Signal) stepFunction {
	if len(signal.Peaks) == 0 {
		return stepFunction{signal: signal}
	}
	u := slices.Clone(s.vectors[j])
	steps := &quantizer{intervals: make([]int32, len(u))}
	for _, peak := range signal.Peaks {
		steps.thresholds = append(steps.thresholds, (signal.Sorted[peak-1]+signal.Sorted[peak])/2)
	}
	steps.assignIntervals(u)

	coefficients := make([]float64, len(s.vectors))
	quantized, previous := make([]float64, len(u)), make([]float64, len(u))
	for range maxProjections {
		steps.updateThresholds(u)
		for i, interval := range steps.intervals {
			quantized[i] = steps.levels[interval]
		}
		u, previous = previous, u
		if !s.project(u, coefficients, quantized) {
			return stepFunction{signal: signal}
		}
		steps.updateLevels(u)
		// The distance between two unit vectors is √(2 − 2 cos).
		if cos := floats.Dot(u, previous) / math.Sqrt(floats.Dot(previous, previous)); 2-2*cos < projectionTolerance*projectionTolerance {
			break
		}
	}
	steps.updateThresholds(u)

	accepted := stepFunction{coefficients: coefficients, signal: signal}
	deviations, countBelowStep := steps.computeNoise(u), 0
	for k, threshold := range steps.thresholds {
		countBelowStep += steps.sizes[k]
		if steps.levels[k+1]-steps.levels[k] > tieMargin*computeSpuriousRatio(steps.sizes[k], steps.sizes[k+1])*(deviations[k]+deviations[k+1]) {
			accepted.thresholds = append(accepted.thresholds, threshold)
			signal.Steps = append(signal.Steps, max(1, countBelowStep*len(signal.Sorted)/len(u)))
		}
	}
	signal.Steps = slices.Compact(signal.Steps)
	return accepted
}

// computeSpuriousRatio returns the signal-to-noise ratio of an edge that splits a
// constant slope into c entries and d entries (equation 6.3).
func computeSpuriousRatio(c, d int) float64 {
	if c == 1 && d == 1 {
		return 2
	}
	odd := float64(c%2)/float64(c) + float64(d%2)/float64(d)
	return 2 * (1 + odd/(float64(c+d)-odd))
}

// partitionRows labels each of the rows with the interval that contains its value.
func (s stepFunction) partitionRows(block *sparse.Block, rows []int32) graph.Partition {
	labels := memory.Make[int32](len(rows))
	parallel.For(len(rows), rowChunkSize, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			value := 0.0
			for j, x := range block.Row(int(rows[i]))[:len(s.coefficients)] {
				value += s.coefficients[j] * float64(x)
			}
			labels[i] = countBelow(s.thresholds, value)
		}
	})
	return graph.NewPartition(labels)
}

func countBelow(thresholds []float64, value float64) (count int32) {
	for _, threshold := range thresholds {
		var increment int32 // separate from the sum, so that the compiler emits no branch
		if threshold < value {
			increment = 1
		}
		count += increment
	}
	return count
}

// A quantizer is a step function that is fitted to a vector by Lloyd iterations.
type quantizer struct {
	intervals  []int32 // each entry's interval
	thresholds []float64
	levels     []float64
	sizes      []int
}

// assignIntervals assigns each entry of u to the interval that contains it, and updates the levels.
func (q *quantizer) assignIntervals(u []float64) {
	lastInterval := int32(len(q.thresholds))
	for i, value := range u {
		// Few entries move, so the search starts from the previous interval.
		interval := min(q.intervals[i], lastInterval)
		for interval < lastInterval && q.thresholds[interval] < value {
			interval++
		}
		for interval > 0 && q.thresholds[interval-1] >= value {
			interval--
		}
		q.intervals[i] = interval
	}
	q.updateLevels(u)
}

// updateLevels sets each interval's level to the mean of its entries, or NaN if it is empty.
func (q *quantizer) updateLevels(u []float64) {
	q.levels, q.sizes = make([]float64, len(q.thresholds)+1), make([]int, len(q.thresholds)+1)
	for i, interval := range q.intervals {
		q.levels[interval] += u[i]
		q.sizes[interval]++
	}
	for k, size := range q.sizes {
		q.levels[k] /= float64(size)
	}
}

// updateThresholds moves the thresholds to the midpoints of the levels, and reassigns
// the entries. It removes empty intervals.
func (q *quantizer) updateThresholds(u []float64) {
	for hasEmptyInterval := true; hasEmptyInterval; hasEmptyInterval = slices.Contains(q.sizes, 0) {
		levels := slices.DeleteFunc(q.levels, math.IsNaN)
		slices.Sort(levels)
		q.thresholds = q.thresholds[:len(levels)-1]
		for k := range q.thresholds {
			q.thresholds[k] = (levels[k] + levels[k+1]) / 2
		}
		q.assignIntervals(u)
	}
}

// computeNoise returns each interval's mean absolute deviation from its level (equation 6.2).
func (q *quantizer) computeNoise(u []float64) []float64 {
	deviations := make([]float64, len(q.levels))
	for i, interval := range q.intervals {
		deviations[interval] += math.Abs(u[i] - q.levels[interval])
	}
	for k, size := range q.sizes {
		deviations[k] /= float64(size)
	}
	return deviations
}
