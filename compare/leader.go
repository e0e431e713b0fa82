package compare

import (
	"cmp"
	"math"
	"slices"
)

// FindLeader returns the method whose final partitions score highest on average, if its lead over
// every other exceeds both minLead and the sum of their standard deviations over the seeds. It
// returns nil if there is none, as always after a single seed.
func (c *Comparison) FindLeader(getScore func(Scores) float64, minLead float64) *Entry {
	if getScore == nil {
		return nil
	}
	type summary struct {
		entry        *Entry
		mean, spread float64
	}
	var summaries []summary
	hasSeveralSeeds := false
	for _, entry := range c.Entries {
		if entry == nil || entry.Final() == nil {
			continue
		}
		mean, spread := entry.Final().Summary()
		s := summary{entry, getScore(mean), 0}
		if len(entry.Final().Runs) > 1 { // a given partition has no seeds
			s.spread, hasSeveralSeeds = math.Abs(getScore(spread)), true
		}
		if !math.IsNaN(s.mean) {
			summaries = append(summaries, s)
		}
	}
	if !hasSeveralSeeds || len(summaries) < 2 {
		return nil
	}
	slices.SortStableFunc(summaries, func(a, b summary) int { return cmp.Compare(b.mean, a.mean) })
	best := summaries[0]
	if slices.ContainsFunc(summaries[1:], func(other summary) bool { return best.mean-other.mean <= max(minLead, best.spread+other.spread) }) {
		return nil
	}
	return best.entry
}
