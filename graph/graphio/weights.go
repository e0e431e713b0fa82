package graphio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/knn"
	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// Weights says what the numbers of a file mean.
type Weights int

// The choices for Options.Weights.
const (
	// DetectWeights is Similarity, but rejects numbers that behave like distances or e-values.
	DetectWeights Weights = iota
	// Similarity takes the numbers as they are.
	Similarity
	// Distance links each vertex to its nearest, as knn.FromDistances does.
	Distance
	// EValue takes −log₁₀, up to 200, and drops values from 1 up.
	EValue
	// Positive drops negative entries.
	Positive
	// Absolute takes magnitudes.
	Absolute
)

// WeightsNames names the choices for Options.Weights.
var WeightsNames = enum.Names[Weights]{"auto", "similarity", "distance", "evalue", "positive", "absolute"}

func (w Weights) String() string { return WeightsNames.Name(w) }

// UnmarshalText sets the choice from its name.
func (w *Weights) UnmarshalText(text []byte) error { return WeightsNames.Parse(w, text) }

// isZeroStrongest reports whether a 0 is the strongest link, and not a missing one.
func (w Weights) isZeroStrongest() bool { return w == Distance || w == EValue }

// maxLogEValue is the weight of an e-value of 0. BLAST prints 0 below about 1e-180.
const maxLogEValue = 200

// applyWeights converts the numbers to similarities.
func (c *content) applyWeights(in *input) error {
	if in.Weights == DetectWeights || in.Weights == Similarity {
		return nil
	}
	if in.Weights.isZeroStrongest() {
		if !slices.ContainsFunc(c.parts, func(part sparse.Triplets) bool { return part.Values != nil }) {
			return fmt.Errorf("--weights %v needs numbers, and the edges have none or only 1: name their column by --weight-column", in.Weights)
		}
		// A triangular or thresholded table has zeros for the pairs that it omits.
		counts := c.census()
		areZerosMissing := c.isDense && counts.zeros >= counts.forward+counts.backward
		isSquare := c.rowIDs.count == c.colIDs.count
		c.mapValues(func(i, j int32, x float64) (float64, bool) {
			return x, (i != j || !isSquare) && (x != 0 || !areZerosMissing)
		})
		if in.signed && slices.ContainsFunc(c.parts, func(part sparse.Triplets) bool { return len(part.Values) > 0 && slices.Min(part.Values) < 0 }) {
			return fmt.Errorf("--weights %v needs numbers that are not negative", in.Weights)
		}
	}
	if in.Weights == Distance {
		return c.applyDistances(in)
	}
	entryCount := c.entries()
	c.mapValues(func(_, _ int32, x float64) (float64, bool) {
		switch in.Weights {
		case EValue:
			return min(-math.Log10(x), maxLogEValue), x < 1
		case Absolute:
			return math.Abs(x), true
		default:
			return x, x >= 0
		}
	})
	if droppedCount := entryCount - c.entries(); droppedCount == entryCount && entryCount > 0 {
		return fmt.Errorf("--weights %v leaves no edge: name the right column by --weight-column", in.Weights)
	} else if droppedCount > 0 {
		in.note("--weights %v dropped %s", in.Weights, textio.FormatCount(droppedCount, "entry"))
	}
	return nil
}

// mapValues replaces the value of each entry, or drops the entry.
func (c *content) mapValues(convert func(i, j int32, x float64) (_ float64, isKept bool)) {
	parallel.For(len(c.parts), 1, func(_, partIndex, _ int) {
		part := &c.parts[partIndex]
		if part.Values == nil {
			part.Values = slices.Repeat([]float64{1}, len(part.Rows))
		}
		kept := sparse.Triplets{Rows: part.Rows[:0], Cols: part.Cols[:0], Values: part.Values[:0]}
		for index, i := range part.Rows {
			if x, isKept := convert(i, part.Cols[index], part.Values[index]); isKept {
				kept.Add(int(i), int(part.Cols[index]), x)
			}
		}
		*part = kept
	})
}

func (c *content) applyDistances(in *input) error {
	if c.rowIDs.count != c.colIDs.count {
		return fmt.Errorf("a matrix of distances must be square, and this one is %d × %d", c.rowIDs.count, c.colIDs.count)
	}
	edges, err := knn.FromDistances(in.ctx, c.rowIDs.count, c.parts...)
	c.parts, c.direction, c.isDense = edges, undirected, false
	in.note("linked each vertex to its %d nearest, with the weights of knn", knn.DefaultNeighbors)
	return err
}

const (
	// minCompleteFraction of all pairs are listed in a complete graph, which may lack zeros.
	minCompleteFraction = 0.9
	// minProfileCount and maxProfileCount bound the vertices of the test for distances:
	// fewer correlate by chance, and more only cost time.
	minProfileCount, maxProfileCount = 10, 64
	// maxDistanceCorrelation separates distances, which are near -0.9, from noise near 0.
	maxDistanceCorrelation = -0.5
	// minCorrelationSpread excludes a matrix of rank one, whose correlations differ only by rounding.
	minCorrelationSpread = 1e-6
	// maxEValueSampleSize bounds the cost of the test for e-values.
	maxEValueSampleSize = 1 << 10
	// minEValueDecades is the interquartile range of e-values, in powers of ten, that no thresholded similarity has.
	minEValueDecades = 8
	// maxEValue is BLAST's default threshold, and most reported hits are below maxMedianEValue.
	maxEValue, maxMedianEValue = 10, 1e-4
)

func isNearlyComplete(vertexCount, edgeCount int) bool {
	return vertexCount >= minProfileCount && float64(edgeCount) >= minCompleteFraction*float64(vertexCount)*float64(vertexCount-1)/2
}

// validateSimilarities rejects weights for which small means close.
func (c *content) validateSimilarities(in *input, g *graph.Graph) error {
	if in.Weights != DetectWeights || in.Bipartite {
		return nil
	}
	if isNearlyComplete(g.Vertices(), g.Edges()) {
		if correlation := correlateWithProfiles(g); correlation < maxDistanceCorrelation {
			return fmt.Errorf("all pairs are listed, and the more alike two vertices' rows are, the smaller is their number (correlation %.2f): "+
				"give --weights distance, or --weights similarity to take the numbers as they are", correlation)
		}
	} else if c.hasEValues {
		return errors.New("most weights are tiny, and they span many powers of ten, as e-values do: give --weights evalue, or --weights similarity to take them as they are")
	}
	return nil
}

// holdsEValues tests a sample of the values off the diagonal.
func (c *content) holdsEValues() bool {
	var sample []float64
	stride := 1 + c.entries()/maxEValueSampleSize
	for _, part := range c.parts {
		for index := 0; index < len(part.Values); index += stride {
			if part.Rows[index] != part.Cols[index] {
				sample = append(sample, part.Values[index])
			}
		}
	}
	slices.Sort(sample)
	zeroCount, _ := slices.BinarySearch(sample, math.SmallestNonzeroFloat64)
	positive, n := sample[zeroCount:], len(sample)-zeroCount
	if n < minProfileCount || positive[n-1] > maxEValue || positive[n/2] > maxMedianEValue {
		return false
	}
	decades := math.Log10(positive[3*n/4] / positive[n/4])
	if c.hasNamedWeights { // a narrow kernel has such weights too, but no zeros
		return decades >= minEValueDecades && zeroCount > 0
	}
	return decades >= minEValueDecades || zeroCount > 0 && decades >= 1 // a list of similarities omits its zeros
}

// correlateWithProfiles returns, over pairs of sampled vertices, the correlation
// between their weight and the correlation of their weights to all others. It is
// positive for similarities and negative for distances, whatever their scale.
func correlateWithProfiles(g *graph.Graph) float64 {
	count := min(g.Vertices(), maxProfileCount)
	vertices := make([]int32, count)
	for index := range vertices {
		vertices[index] = int32(index * g.Vertices() / count)
	}
	profiles := mat.DenseCopyOf(g.Adjacency().Select(vertices, vertices))
	var weights, correlations []float64
	for i := range count {
		for j := range i {
			isOther := slices.Repeat([]float64{1}, count)
			isOther[i], isOther[j] = 0, 0
			if correlation := stat.Correlation(profiles.RawRowView(i), profiles.RawRowView(j), isOther); !math.IsNaN(correlation) {
				weights, correlations = append(weights, profiles.At(i, j)), append(correlations, correlation)
			}
		}
	}
	if len(weights) < count || stat.StdDev(correlations, nil) < minCorrelationSpread {
		return 0
	}
	return stat.Correlation(weights, correlations, nil)
}
