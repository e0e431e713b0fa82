package levels

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

const (
	// maxLevelCount levels are chosen, of which at most maxFinerLevelCount split the partition's
	// clusters, since each of those costs passes over the graph.
	maxLevelCount, maxFinerLevelCount = 12, 3
	// sameLevelEntropy, in nats, is the change from a few outlier vertices, which does not end a level.
	sameLevelEntropy = 0.02
	// minLevelEntropy is the least difference between two chosen levels, and minFinerLevelEntropy that for a finer one.
	minLevelEntropy, minFinerLevelEntropy = 0.15, 0.5
	// minSupport keeps out the arbitrary merges of equally distant clusters.
	minSupport = 0.05
	// maxClusterFraction keeps out levels that only cut a few vertices off a single cluster.
	maxClusterFraction = 0.97
)

// cuts describes the states of a dendrogram. State i is that after i merges.
type cuts struct {
	leafCount int
	// resolutions has the γ up to which each state holds together, and then 0. It does not rise.
	resolutions []float64
	// entropies has the entropy of each state's cluster sizes, and maxSizes the largest size.
	entropies []float64
	maxSizes  []int
}

func measureCuts(d *tree, leafResolution float64) *cuts {
	sizes := d.Stats.Size
	n, entropy := float64(sizes[len(sizes)-1]), 0.0
	getEntropyTerm := func(node int) float64 { return float64(sizes[node]) / n * math.Log(n/float64(sizes[node])) }
	for leaf := range d.LeafCount {
		entropy += getEntropyTerm(leaf)
	}
	c := &cuts{d.LeafCount, slices.Concat([]float64{leafResolution}, d.resolutions, []float64{0}), []float64{entropy}, []int{slices.Max(sizes[:d.LeafCount])}}
	for index, merge := range d.Merges {
		a, b := merge.Children[0], merge.Children[1]
		entropy += getEntropyTerm(d.LeafCount+index) - getEntropyTerm(int(a)) - getEntropyTerm(int(b))
		c.entropies, c.maxSizes = append(c.entropies, entropy), append(c.maxSizes, max(c.maxSizes[index], sizes[d.LeafCount+index]))
	}
	// A tier may end with lower merges than the next begins with. Those are passed over.
	for state := len(c.resolutions) - 2; state >= 0; state-- {
		c.resolutions[state] = max(c.resolutions[state], c.resolutions[state+1])
	}
	return c
}

// getResolution returns a γ that suits the level with k clusters.
func (c *cuts) getResolution(k int) float64 {
	high, low := c.resolutions[c.leafCount-k], c.resolutions[c.leafCount-k+1]
	return cmp.Or(math.Sqrt(high*low), high/2)
}

// getSupport returns [Level.Support] for the level with k clusters.
func (c *cuts) getSupport(k int) float64 {
	entropy := c.entropies[c.leafCount-k]
	first := sort.Search(len(c.entropies), func(state int) bool { return c.entropies[state] <= entropy+sameLevelEntropy })
	end := sort.Search(len(c.entropies), func(state int) bool { return c.entropies[state] < entropy-sameLevelEntropy })
	return c.computeDrop(first, end)
}

// computeDrop returns the fraction by which the resolution falls from one state to a later one.
func (c *cuts) computeDrop(first, end int) float64 {
	if !(c.resolutions[first] > 0) {
		return 0
	}
	return 1 - c.resolutions[end]/c.resolutions[first]
}

// selectCounts returns the numbers of clusters, ascending, of the level with k clusters and of the
// best supported others that differ from it and from each other.
func (c *cuts) selectCounts(k, vertexCount int) []int {
	var candidates []int
	scores := make([]float64, c.leafCount+1)
	// The leaves end where the search for them did, and not at a gap.
	for count := 2; count < c.leafCount; count++ {
		state, support := c.leafCount-count, c.getSupport(count)
		if support >= minSupport && c.resolutions[state] > 0 && float64(c.maxSizes[state]) <= maxClusterFraction*float64(vertexCount) {
			candidates, scores[count] = append(candidates, count), support+c.computeDrop(state, state+1)
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	counts, finerCount := []int{k}, 0
	for _, count := range candidates {
		minDifference := minLevelEntropy
		if count > k {
			minDifference = minFinerLevelEntropy
		}
		isNear := func(chosen int) bool {
			return math.Abs(c.entropies[c.leafCount-chosen]-c.entropies[c.leafCount-count]) < minDifference
		}
		if len(counts) < maxLevelCount && (count < k || finerCount < maxFinerLevelCount) && !slices.ContainsFunc(counts, isNear) {
			if counts = append(counts, count); count > k {
				finerCount++
			}
		}
	}
	slices.Sort(counts)
	return counts
}
