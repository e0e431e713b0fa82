package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// MaxEnrichments is the number of enrichments that FindEnrichments keeps for a cluster.
	MaxEnrichments = 3
	// familyWiseErrorRate bounds the probability that attributes which are independent
	// of the clusters give any enrichment at all.
	familyWiseErrorRate = 0.01
	// minOddsRatio excludes differences that are significant only because a cluster is large.
	minOddsRatio = 2
	// quantileCount bounds the ranges of a numeric attribute, which are quadratic in it.
	quantileCount = 20
)

// Attribute gives vertices a value, such as a country or an age. A graphio.Attribute converts to it.
type Attribute struct {
	Name string
	// Labels has an index into Values for each vertex, or -1 if it has no value.
	Labels []int32
	// Values are the distinct values as text.
	Values []string
	// Numbers has the number of each of Values, and is nil for a categorical attribute.
	Numbers []float64
}

// Enrichment is a value of an attribute, or a range of its numbers, that is more
// frequent in a cluster than outside it.
type Enrichment struct {
	// Attribute is the attribute's name, and Value a value or a range such as "60 to 85".
	Attribute, Value string
	// Fraction of the cluster's vertices have Value, and OtherFraction of the other
	// vertices. Both count only vertices that have any value of the attribute.
	Fraction, OtherFraction float64
	// LogPValue is the natural logarithm of an upper bound on the one-sided p-value of Fisher's exact test.
	LogPValue float64
}

func compareEnrichments(a, b Enrichment) int {
	return cmp.Or(cmp.Compare(a.LogPValue, b.LogPValue), cmp.Compare(a.Attribute, b.Attribute), cmp.Compare(a.Value, b.Value))
}

// FindEnrichments returns, for each cluster of p, the attribute values that distinguish
// it, most significant first. It tests every value, and for a numeric attribute every
// range between two of 20 quantiles, by Fisher's exact test. It keeps those with an odds
// ratio of at least 2 that are significant at 1% after Bonferroni's correction for
// all tests, so small clusters and unique values give none by chance.
func FindEnrichments(p graph.Partition, attributes []Attribute) ([][]Enrichment, error) {
	if err := p.Validate(len(p.Labels)); err != nil {
		return nil, err
	}
	for _, attribute := range attributes {
		if err := attribute.validate(len(p.Labels)); err != nil {
			return nil, err
		}
	}
	enrichments := make([][]Enrichment, p.K)
	if len(attributes) == 0 {
		return enrichments, nil
	}
	groups, logFactorials := p.Groups(), computeLogFactorials(len(p.Labels))
	// The attributes share the error rate equally, so that one with many values does not hide the others.
	errorRate := familyWiseErrorRate / float64(len(attributes)) / float64(p.K)
	for _, found := range parallel.Map(len(attributes), 1, func(_, index, _ int) []clusterEnrichment {
		return newEnrichmentTest(attributes[index], logFactorials, errorRate).testClusters(groups)
	}) {
		for _, e := range found {
			enrichments[e.cluster] = insertBounded(enrichments[e.cluster], e.Enrichment, MaxEnrichments, compareEnrichments)
		}
	}
	return enrichments, nil
}

func (a Attribute) validate(vertexCount int) error {
	switch {
	case len(a.Labels) != vertexCount:
		return fmt.Errorf("compare: attribute %q has %d labels for %d vertices", a.Name, len(a.Labels), vertexCount)
	case a.Numbers != nil && len(a.Numbers) != len(a.Values):
		return fmt.Errorf("compare: attribute %q has %d numbers for %d values", a.Name, len(a.Numbers), len(a.Values))
	case slices.ContainsFunc(a.Numbers, func(x float64) bool { return math.IsNaN(x - x) }):
		return fmt.Errorf("compare: attribute %q has Numbers that are not finite; a missing value has the label -1", a.Name)
	}
	return checkLabelRange("Attribute.Labels", a.Labels, len(a.Values))
}

type clusterEnrichment struct {
	cluster int
	Enrichment
}

// enrichmentTest tests the values of one attribute.
type enrichmentTest struct {
	Attribute
	logFactorials []float64
	maxLogPValue  float64
	// valueCounts has the number of vertices with each value, and total their sum.
	valueCounts []int
	total       int
	// bins are the quantile intervals of a numeric attribute, and binIndices has that of each value.
	bins       []quantileBin
	binIndices []uint8
	// sorted has the values of a numeric attribute in ascending order.
	sorted []rankedNumber
}

type rankedNumber struct {
	number float64
	// startRank counts the vertices with earlier values.
	label, startRank int
}

type quantileBin struct {
	// startRank and endRank count the vertices below the bin, and up to its end.
	startRank, endRank int
}

// newEnrichmentTest divides errorRate, which is that of one cluster, among the attribute's tests.
func newEnrichmentTest(attribute Attribute, logFactorials []float64, errorRate float64) *enrichmentTest {
	t := &enrichmentTest{Attribute: attribute, logFactorials: logFactorials, valueCounts: make([]int, len(attribute.Values))}
	for _, label := range attribute.Labels {
		if label >= 0 {
			t.valueCounts[label]++
			t.total++
		}
	}
	t.assignBins()
	testCount := len(t.bins) * (len(t.bins) + 1) / 2
	for _, count := range t.valueCounts {
		if count > 1 {
			testCount++
		}
	}
	t.maxLogPValue = math.Log(errorRate / float64(max(testCount, 1)))
	return t
}

// assignBins cuts the sorted numbers into at most quantileCount bins. Equal numbers share a bin.
func (t *enrichmentTest) assignBins() {
	sorted := make([]rankedNumber, 0, len(t.Numbers))
	for label, number := range t.Numbers {
		if t.valueCounts[label] > 0 {
			sorted = append(sorted, rankedNumber{number: number, label: label})
		}
	}
	slices.SortFunc(sorted, func(a, b rankedNumber) int { return cmp.Compare(a.number, b.number) })
	t.sorted, t.binIndices = sorted, make([]uint8, len(t.Numbers))
	rank, lastQuantile := 0, -1
	for index, item := range sorted {
		// The middle rank gives a frequent number a bin of its own.
		quantile := int(quantileCount * (float64(rank) + float64(t.valueCounts[item.label])/2) / float64(t.total))
		if index == 0 || quantile > lastQuantile && item.number != sorted[index-1].number {
			t.bins, lastQuantile = append(t.bins, quantileBin{startRank: rank}), quantile
		}
		sorted[index].startRank, rank = rank, rank+t.valueCounts[item.label]
		t.bins[len(t.bins)-1].endRank, t.binIndices[item.label] = rank, uint8(len(t.bins)-1)
	}
}

func (t *enrichmentTest) testClusters(groups sparse.Groups) (found []clusterEnrichment) {
	counter := newLabelCounter(t.Labels, len(t.Values))
	var best []Enrichment
	for c := range groups.Count() {
		counter.countLabels(groups.Of(c))
		best = best[:0]
		for _, label := range counter.presentLabels {
			if e, isSignificant := t.testCounts(counter.counts[label], counter.total, t.valueCounts[label]); isSignificant {
				e.Value = t.formatValue(label)
				best = insertBounded(best, e, MaxEnrichments, compareEnrichments)
			}
		}
		// Single numbers are better than a range where they are codes, such as those of departments.
		if e, isSignificant := t.findBestRange(counter); isSignificant && (len(best) == 0 || e.LogPValue < best[0].LogPValue) {
			best = append(best[:0], e)
		}
		for _, e := range best {
			found = append(found, clusterEnrichment{c, e})
		}
	}
	return found
}

// findBestRange returns the most significant run of bins. It starts and ends in bins that the cluster occupies.
func (t *enrichmentTest) findBestRange(counter *labelCounter) (best Enrichment, isFound bool) {
	if len(t.bins) == 0 {
		return best, false
	}
	var binCounts [quantileCount]int
	for _, label := range counter.presentLabels {
		binCounts[t.binIndices[label]] += counter.counts[label]
	}
	var bestFirst, bestLast uint8
	for first, firstBin := range t.bins {
		for last, count := first, 0; last < len(t.bins) && binCounts[first] > 0; last++ {
			if count += binCounts[last]; binCounts[last] == 0 {
				continue
			}
			e, isSignificant := t.testCounts(count, counter.total, t.bins[last].endRank-firstBin.startRank)
			if isSignificant && e.LogPValue < best.LogPValue {
				best, isFound, bestFirst, bestLast = e, true, uint8(first), uint8(last)
			}
		}
	}
	if isFound {
		t.narrowRange(&best, counter, bestFirst, bestLast)
	}
	return best, isFound
}

// narrowRange sets e's Value to the range that the cluster spans within the bins from first
// to last, and its OtherFraction to match.
func (t *enrichmentTest) narrowRange(e *Enrichment, counter *labelCounter, first, last uint8) {
	low, high, count := math.Inf(1), math.Inf(-1), 0
	for _, label := range counter.presentLabels {
		if bin := t.binIndices[label]; first <= bin && bin <= last {
			low, high, count = min(low, t.Numbers[label]), max(high, t.Numbers[label]), count+counter.counts[label]
		}
	}
	if e.Value = formatNumber(low); high > low {
		e.Value += " to " + formatNumber(high)
	}
	e.OtherFraction = float64(t.countBelow(math.Nextafter(high, math.Inf(1)))-t.countBelow(low)-count) / float64(t.total-counter.total)
}

// countBelow returns the number of vertices whose number is less than limit.
func (t *enrichmentTest) countBelow(limit float64) int {
	index, _ := slices.BinarySearchFunc(t.sorted, limit, func(item rankedNumber, limit float64) int { return cmp.Compare(item.number, limit) })
	if index == len(t.sorted) {
		return t.total
	}
	return t.sorted[index].startRank
}

func (t *enrichmentTest) formatValue(label int32) string {
	if t.Numbers != nil {
		return formatNumber(t.Numbers[label])
	}
	return t.Values[label]
}

// formatNumber uses an exponent only where fixed notation would be long.
func formatNumber(x float64) string {
	if magnitude := math.Abs(x); magnitude >= 1 && magnitude < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// testCounts tests a value that count of a cluster's size vertices have, and valueCount of all.
func (t *enrichmentTest) testCounts(count, size, valueCount int) (e Enrichment, isSignificant bool) {
	// The 2×2 table: with and without the value, in the cluster (a, b) and outside it (c, d).
	a, b, c, d := count, size-count, valueCount-count, t.total-size-valueCount+count
	if a < 2 || d == 0 || float64(a)*float64(d) < minOddsRatio*float64(b)*float64(c) {
		return e, false
	}
	f := t.logFactorials
	logProbability := f[a+b] + f[c+d] + f[a+c] + f[b+d] - f[t.total] - f[a] - f[b] - f[c] - f[d]
	// The hypergeometric tail falls at least as fast as a geometric series with its first ratio.
	ratio := float64(b) * float64(c) / (float64(a+1) * float64(d+1))
	e = Enrichment{Attribute: t.Name, Fraction: float64(a) / float64(a+b), OtherFraction: float64(c) / float64(c+d), LogPValue: logProbability - math.Log1p(-ratio)}
	return e, e.LogPValue <= t.maxLogPValue
}

func computeLogFactorials(maxArgument int) []float64 {
	logFactorials := make([]float64, maxArgument+1)
	for n := range logFactorials {
		logFactorials[n], _ = math.Lgamma(float64(n + 1))
	}
	return logFactorials
}
