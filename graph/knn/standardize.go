package knn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// Above maxScaleRatio between two columns, the smaller has a negligible effect on the distances.
	maxScaleRatio = 20
	// maxValue keeps every distance finite.
	maxValue = 1e300

	// The row sample has about sampleValueCount values, which bounds the time of sorting it.
	sampleValueCount, minSampleRows, maxSampleRows = 1 << 17, 256, 4096

	// An outlier by itself doubles the sample's deviation from the median: its square is
	// outlierSquareRatio times the sum of all smaller ones.
	outlierSquareRatio = 3
	// In a small sample that is common, so it must also be minOutlierScore deviations away.
	minOutlierScore = 10
	// More than maxOutlierFraction of the values are a cluster, and count towards the scale.
	maxOutlierFraction = 0.05
	// Fewer than minScaleValues values besides the median give no estimate of a scale.
	minScaleValues = 4

	// A gap between clusters is minGapRatio times as wide as the gapWindow values on both
	// sides together. In a uniform sample, one interval in 3¹⁴ is.
	minGapRatio, gapWindow = 2, 8
	// A window extends to minWindowLevels distinct values, so that ties do not make a gap.
	minWindowLevels = 3

	// Fewer than minCountColumns mostly zero integer columns occur in tables of mixed units.
	minCountColumns = 32

	// A column that varies by at most these fractions of its median is a rounded constant.
	constantToleranceFloat64, constantToleranceFloat32 = 0x1p-50, 0x1p-22
	// A column within these fractions of the largest deviation is a rounded zero.
	zeroToleranceFloat64, zeroToleranceFloat32 = 0x1p-40, 0x1p-19
	// So is one within residualTolerance, if minResidualColumns are: one alone may be a small unit.
	residualTolerance, minResidualColumns = 1e-4, 2
	// Such a column keeps minUnimodalFraction of its deviation without its gaps, and
	// its median is within maxResidualOffset deviations of zero.
	minUnimodalFraction, maxResidualOffset = 0.9, 0.25
	// maxRoundingError keeps a rate next to a sum in trillions from counting as a rounded zero.
	maxRoundingError = 1e-3
)

// columnStats describes one feature.
type columnStats struct {
	maxMagnitude float64
	// median is that of the sample. Values beyond inlierRadius from it are outliers.
	median, inlierRadius float64
	// deviation is the standard deviation without the outliers.
	deviation float64
	// withinClusterFraction of deviation remains without the distances between the
	// clusters of this column's values. It is 0 if the column has no measurable scale.
	withinClusterFraction float64
	// isMostlyConstant is true if most values are equal, as in an indicator or a border
	// pixel. A small deviation then does not imply a small unit.
	isMostlyConstant bool
	// isFloat32 is true if every sampled value is exact in single precision.
	isFloat32 bool
	// isCount is true if every sampled value is a non-negative integer.
	isCount bool
}

func (c *columnStats) getInlierMagnitude() float64 {
	return min(c.maxMagnitude, math.Abs(c.median)+c.inlierRadius)
}

func (c *columnStats) isOutlier(x float64) bool { return math.Abs(x-c.median) > c.inlierRadius }

// computeColumnStats validates data, and returns the statistics of its columns.
func computeColumnStats(ctx context.Context, data *mat.Dense) ([]columnStats, error) {
	n, dim := data.Dims()
	columns := make([]columnStats, dim)
	// The majority vote of Boyer and Moore finds the value that most rows may have.
	origins, votes := make([]float64, dim), make([]int, dim)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		for j, x := range data.RawRowView(i) {
			if magnitude := math.Abs(x); !(magnitude <= maxValue) {
				return nil, newValueError(i, j, x)
			} else if magnitude > columns[j].maxMagnitude {
				columns[j].maxMagnitude = magnitude
			}
			if votes[j] == 0 {
				origins[j] = x
			}
			if votes[j]--; x == origins[j] {
				votes[j] += 2
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows := sampleRows(n, dim)
	parallel.For(dim, 1, func(_, j, _ int) {
		if ctx.Err() != nil {
			return
		}
		sample := make([]float64, len(rows))
		for index, i := range rows {
			sample[index] = data.At(i, j)
		}
		columns[j].measureSample(sample)
	})
	computeDeviations(ctx, data, columns, origins)
	return columns, ctx.Err()
}

// sampleRows returns one row from each of some equal ranges of an n × dim table, or all
// rows. The stream is fixed, so that the distances do not depend on Options.Seed.
func sampleRows(n, dim int) []int {
	rows := make([]int, min(n, max(sampleValueCount/max(dim, 1), minSampleRows), maxSampleRows))
	for index := range rows {
		lo, hi := index*n/len(rows), (index+1)*n/len(rows)
		rows[index] = lo + int(random.Stream(0).Bits(index)%uint64(hi-lo))
	}
	return rows
}

// measureSample sets the statistics that come from a sample of the column. It overwrites sample.
func (c *columnStats) measureSample(sample []float64) {
	slices.Sort(sample)
	c.median, c.inlierRadius = sample[len(sample)/2], math.Inf(1)
	c.isFloat32 = !slices.ContainsFunc(sample, func(x float64) bool { return float64(float32(x)) != x })
	c.isCount = sample[0] >= 0 && !slices.ContainsFunc(sample, func(x float64) bool { return math.Floor(x) != x })
	// Zero distances are omitted, or every entry of a sparse column would be an outlier.
	distances := make([]float64, 0, len(sample))
	for _, x := range sample {
		if x != c.median {
			distances = append(distances, math.Abs(x-c.median))
		}
	}
	if len(distances) > minScaleValues {
		c.inlierRadius = computeInlierRadius(distances)
	}
	if len(distances) >= min(minScaleValues, len(sample)/2) {
		c.withinClusterFraction = computeWithinClusterFraction(slices.DeleteFunc(sample, c.isOutlier))
	}
}

// computeInlierRadius returns the distance from the median above which a value is an
// outlier. It sorts distances, and admits them in ascending order so that several
// outliers cannot mask each other.
func computeInlierRadius(distances []float64) (radius float64) {
	slices.Sort(distances)
	minInlierCount, norm := len(distances)-max(1, int(maxOutlierFraction*float64(len(distances)))), 0.0
	for index, distance := range distances {
		if index >= minInlierCount && distance > radius {
			break
		}
		norm = math.Hypot(norm, distance)
		radius = norm * math.Sqrt(max(outlierSquareRatio, minOutlierScore*minOutlierScore/float64(index+1)))
	}
	return radius
}

// computeWithinClusterFraction splits sorted at its gaps, and returns the pooled
// standard deviation of the segments over the standard deviation of all values.
func computeWithinClusterFraction(sorted []float64) float64 {
	valueRange := sorted[len(sorted)-1] - sorted[0]
	if valueRange == 0 {
		return 0
	}
	start, within := 0, 0.0
	for end := 1; end <= len(sorted); end++ {
		if end == len(sorted) || isGapBefore(sorted, end) {
			within += sumSquaredDeviations(sorted[start:end], valueRange)
			start = end
		}
	}
	return math.Sqrt(within / sumSquaredDeviations(sorted, valueRange))
}

// isGapBefore reports whether the interval below sorted[index] separates two clusters.
func isGapBefore(sorted []float64, index int) bool {
	gap := sorted[index] - sorted[index-1]
	return gap > 0 && gap > minGapRatio*(measureWindow(sorted, index-1, -1)+measureWindow(sorted, index, 1))
}

// measureWindow returns the width of the window that extends from sorted[start] in
// the direction ±1, or +Inf if sorted has too few values there.
func measureWindow(sorted []float64, start, direction int) float64 {
	valueCount, levelCount := 1, 1
	for index := start + direction; index >= 0 && index < len(sorted); index += direction {
		valueCount++
		if sorted[index] != sorted[index-direction] {
			levelCount++
		}
		if valueCount >= gapWindow && levelCount >= minWindowLevels {
			return math.Abs(sorted[index] - sorted[start])
		}
	}
	return math.Inf(1)
}

// sumSquaredDeviations returns Σ ((x − mean) / unit)².
func sumSquaredDeviations(values []float64, unit float64) float64 {
	var sum, squares float64
	for _, x := range values {
		offset := (x - values[0]) / unit
		sum, squares = sum+offset, squares+offset*offset
	}
	return max(0, squares-sum*sum/float64(len(values)))
}

// computeDeviations sets deviation and isMostlyConstant from all rows. origins has each
// column's majority value if there is one, and is overwritten.
func computeDeviations(ctx context.Context, data *mat.Dense, columns []columnStats, origins []float64) {
	n, dim := data.Dims()
	moments, equalCounts := make([]momentSums, dim), make([]int, dim)
	for j, c := range columns {
		if c.isOutlier(origins[j]) {
			origins[j] = c.median
		}
		moments[j] = momentSums{origin: origins[j], unit: c.getInlierMagnitude(), count: n}
	}
	for i := 0; i < n && ctx.Err() == nil; i++ {
		for j, x := range data.RawRowView(i) {
			if x == origins[j] {
				equalCounts[j]++
			} else {
				moments[j].addValue(&columns[j], x)
			}
		}
	}
	for j := range columns {
		columns[j].deviation, columns[j].isMostlyConstant = moments[j].computeDeviation(), 2*equalCounts[j] > n
	}
}

// momentSums accumulates the deviation of a column. With an inlier as origin and the
// inliers' magnitude as unit, the sums neither cancel nor overflow.
type momentSums struct {
	origin, unit, sum, squares float64
	// count starts as the row count, so values equal to origin need not be added.
	count int
}

func (m *momentSums) addValue(c *columnStats, x float64) {
	if c.isOutlier(x) {
		m.count--
		return
	}
	offset := (x - m.origin) / m.unit
	m.sum, m.squares = m.sum+offset, m.squares+offset*offset
}

func (m *momentSums) computeDeviation() float64 {
	mean := m.sum / float64(m.count)
	return m.unit * math.Sqrt(max(0, m.squares/float64(m.count)-mean*mean))
}

// isCountMatrix reports whether the columns are counts of one kind, as of words or
// genes. Their deviations follow their frequencies, and do not indicate units.
func isCountMatrix(columns []columnStats) bool {
	sparseCount, denseCount := 0, 0
	for _, c := range columns {
		switch {
		case !c.isCount:
			return false
		case !c.isMostlyConstant:
			denseCount++
		case c.median == 0 && c.maxMagnitude > 1: // an indicator occurs in tables of any kind
			sparseCount++
		}
	}
	return sparseCount >= max(denseCount, minCountColumns)
}

// findRoundingNoise reports for each column whether it is a constant up to rounding error.
func findRoundingNoise(columns []columnStats) []bool {
	maxDeviation, zeroTolerance := 0.0, zeroToleranceFloat32
	for _, c := range columns {
		if c.withinClusterFraction > 0 {
			maxDeviation = max(maxDeviation, c.deviation)
		}
		if !c.isFloat32 {
			zeroTolerance = zeroToleranceFloat64
		}
	}
	isWithin := func(c *columnStats, tolerance float64) bool {
		return math.Abs(c.median)+c.deviation <= min(tolerance*maxDeviation, maxRoundingError)
	}
	// Text hides the precision of the computation, but a rank deficiency leaves several
	// columns with the distribution of an error: one mode, at zero.
	isResidual := func(c *columnStats) bool {
		return isWithin(c, residualTolerance) && c.withinClusterFraction >= minUnimodalFraction
	}
	residualCount := 0
	for _, c := range columns {
		if isResidual(&c) && math.Abs(c.median) <= maxResidualOffset*c.deviation {
			residualCount++
		}
	}
	isNoise := make([]bool, len(columns))
	for j, c := range columns {
		isRoundedZero := isWithin(&c, zeroTolerance) || residualCount >= minResidualColumns && isResidual(&c)
		magnitude := math.Abs(c.median)
		isNoise[j] = isRoundedZero || c.deviation <= max(constantToleranceFloat64*magnitude, min(constantToleranceFloat32*magnitude, maxRoundingError))
	}
	return isNoise
}

// chooseDivisors sets r.Standardized, and returns the divisor of each column.
func (r *Neighbors) chooseDivisors(columns []columnStats, mode Standardize) []float64 {
	r.Standardized = mode == Always
	isNoise := make([]bool, len(columns))
	if mode == IfUnequal && !isCountMatrix(columns) {
		isNoise = findRoundingNoise(columns)
		// Distances between clusters are signal, so they cannot make a column too large.
		minScale, maxScale := math.Inf(1), 0.0
		for j, c := range columns {
			if isNoise[j] {
				continue
			}
			maxScale = max(maxScale, c.withinClusterFraction*c.deviation)
			if !c.isMostlyConstant {
				minScale = min(minScale, c.deviation)
			}
		}
		r.Standardized = maxScale > maxScaleRatio*minScale
		if r.Standardized {
			r.notef("standardized the columns, because their standard deviations range from %.3g to %.3g", minScale, maxScale)
		}
	}
	divisors := slices.Repeat([]float64{1}, len(columns))
	for j, c := range columns {
		switch {
		case !r.Standardized || c.maxMagnitude == 0:
		case c.deviation == 0:
			divisors[j] = c.maxMagnitude
		case isNoise[j]:
			divisors[j] = math.Inf(1)
		default:
			divisors[j] = max(c.deviation, c.maxMagnitude/maxValue) // keeps the outliers finite
		}
	}
	return divisors
}
