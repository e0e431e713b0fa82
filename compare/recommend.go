package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const (
	// modularityTolerance and viTolerance are differences too small to be worth a stage.
	modularityTolerance, viTolerance = 0.002, 0.02
	// minStandardErrors makes a difference measurable. It allows for taking the best of many stages.
	minStandardErrors = 3
	// typicalSpreadWeight is as how many seeds the typical spread counts in that of one row.
	typicalSpreadWeight = 3
	// minSavedStages is the saving for which it is worth leaving the default at equal quality.
	minSavedStages = 8
)

// estimate is a mean score, of which more is better, and its standard error.
type estimate struct{ mean, standardError float64 }

// recommendStages sets the recommendation from the scores after refinement, or else before it.
func (t *Tuning) recommendStages(isUnrefined bool) {
	t.Recommended, t.KeepsDefault = t.Default.Number, true
	if len(t.Stages) == 1 && t.Stages[0].Number == t.Default.Number {
		t.Reason = "it runs the only stage that there is to choose"
		return
	}
	name, tolerance, getScore := "VI to the truth", viTolerance, func(s Scores) float64 { return -s.VI }
	if math.IsNaN(t.Default.Plain.VI) {
		name, tolerance, getScore = "modularity", modularityTolerance, func(s Scores) float64 { return s.Modularity }
	}
	estimates := t.estimateScores(getScore, isUnrefined)
	estimates, byDefault := estimates[:len(t.Stages)], estimates[len(t.Stages)]
	getMargin := func(a, b estimate) float64 {
		return max(tolerance, minStandardErrors*math.Hypot(a.standardError, b.standardError))
	}
	best := slices.MaxFunc(estimates, func(a, b estimate) int { return cmp.Compare(a.mean, b.mean) })
	isNearBest := func(e estimate) bool { return best.mean-e.mean <= getMargin(best, e) }

	if index := slices.IndexFunc(estimates, func(e estimate) bool { return isNearBest(e) && e.mean-byDefault.mean > getMargin(e, byDefault) }); index >= 0 {
		t.Recommended, t.KeepsDefault = t.Stages[index].Number, false
		t.Reason = fmt.Sprintf("the fewest stages that are not measurably worse than the best: they improve the default's %s by %.2g", name, estimates[index].mean-byDefault.mean)
		if index == len(estimates)-1 {
			t.Reason += ", and more stages may gain more"
		}
		return
	}
	// A saving must not cost quality, so here the noise counts against it.
	index := slices.IndexFunc(estimates, func(e estimate) bool {
		return isNearBest(e) && byDefault.mean-e.mean+math.Hypot(e.standardError, byDefault.standardError) <= tolerance
	})
	if index >= 0 && t.Stages[index].Number+minSavedStages <= t.Default.Number {
		t.Recommended, t.KeepsDefault = t.Stages[index].Number, false
		t.Reason = fmt.Sprintf("the fewest stages that are not measurably worse than the best: they give the default's %s, for which it runs %d", name, t.Default.Number)
		return
	}
	t.Reason = fmt.Sprintf("no number of stages improves its %s by more than %g", name, tolerance)
	if gain := best.mean - byDefault.mean; gain > tolerance {
		t.Reason = fmt.Sprintf("the best number of stages improves its %s by %.2g, which is within the noise; more seeds may show a gain", name, gain)
	}
}

// estimateScores returns an estimate for each stage, followed by one for the default. Few seeds
// may agree by chance, so each row's spread is pooled with the typical one: the median over the
// rows or, for a single seed, the median change from one stage to the next.
func (t *Tuning) estimateScores(getScore func(Scores) float64, isUnrefined bool) (estimates []estimate) {
	var spreads []float64
	for index, s := range append(slices.Clip(t.Stages), t.Default) {
		mean, spread := s.Refined, s.RefinedSpread
		if isUnrefined {
			mean, spread = s.Plain, s.PlainSpread
		}
		estimates = append(estimates, estimate{mean: getScore(mean)})
		if t.Repeat > 1 {
			estimates[index].standardError = math.Abs(getScore(spread))
			spreads = append(spreads, estimates[index].standardError)
		} else if index > 0 && index < len(t.Stages) {
			spreads = append(spreads, math.Abs(estimates[index].mean-estimates[index-1].mean))
		}
	}
	typicalSpread := 0.0
	if slices.Sort(spreads); len(spreads) > 0 {
		typicalSpread = spreads[(len(spreads)-1)/2]
	}
	for index, e := range estimates {
		degreesOfFreedom := float64(t.Repeat - 1)
		variance := (degreesOfFreedom*e.standardError*e.standardError + typicalSpreadWeight*typicalSpread*typicalSpread) / (degreesOfFreedom + typicalSpreadWeight)
		estimates[index].standardError = math.Sqrt(variance / float64(t.Repeat))
	}
	return estimates
}
