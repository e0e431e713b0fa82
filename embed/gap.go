package embed

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

const (
	// clearGap is how many median gaps make a clear one; noise gives less.
	clearGap = 10
	// clearRatio is a ratio of consecutive λ that no mesh or chain shows by itself.
	clearRatio = 20
	// stepRatio lies above the ratio 4 between the first two λ of a path.
	stepRatio = 4.5
	// zeroValue is the λ below which float32 sees a separate component.
	zeroValue = 1e-7
	// guesses is how many of the largest gaps, and of the largest ratios, are
	// worth a try when none is clear.
	guesses = 3
)

// findEigengap reads the number of clusters from ascending values λ: a gap after
// the j-th means j + 1 clusters. The plain largest gap is unsafe. It says 2
// where many clusters overlap, and follows the number of vectors on a chain.
// bulkEdge is that of the values' τ, or 0 if they have none.
func findEigengap(g *graph.Graph, values []float64, bulkEdge float64) Gap {
	if len(values) < 2 {
		return Gap{Candidates: []int{1}, Reason: "too few eigenvalues to show a gap"}
	}
	gaps, ratios := make([]float64, len(values)-1), make([]float64, len(values)-1)
	for j := range gaps {
		gaps[j] = values[j+1] - values[j]
		ratios[j] = max(values[j+1], zeroValue) / max(values[j], zeroValue)
	}
	byGap, byRatio := descending(gaps), descending(ratios)
	unclear := Gap{Reason: fmt.Sprintf("no clear gap in the first %d eigenvalues", len(values))}
	if last := values[len(values)-1]; bulkEdge > 0 {
		unclear.IsBlockSaturated = 1-last > lastValueTolerance*bulkEdge
	} else {
		unclear.IsBlockSaturated = 1-regularizeValue(g, last) > lastValueTolerance*computeBulkEdge(g, computeDefaultTau(g), 1)
	}

	if bulkEdge > 0 {
		j, median := byGap[0], gaps[byGap[len(gaps)/2]]
		if gaps[j] >= clearGap*median && 1-values[j+1] < bulkEdge && 1-values[j] > bulkEdge/2 {
			return clearAfter(j, fmt.Sprintf("%.0f× the median gap", min(gaps[j]/median, 1e6)))
		}
		unclear.HasNoOutliers = 1-values[0] < bulkEdge
	} else if ratios[byRatio[0]] >= clearRatio {
		j := len(ratios) - 1
		for ratios[j] < stepRatio {
			j--
		}
		// Well-separated parts of a mesh give a clear gap, with far more eigenvalues above the bulk after it.
		gap := clearAfter(j, fmt.Sprintf("the next is %.0f× as large", ratios[j]))
		gap.IsBlockSaturated = unclear.IsBlockSaturated
		return gap
	}

	for rank := range min(guesses, len(gaps)) {
		for _, j := range []int{byGap[rank], byRatio[rank]} {
			if !slices.Contains(unclear.Candidates, j+2) {
				unclear.Candidates = append(unclear.Candidates, j+2)
			}
		}
	}
	return unclear
}

// regularizeValue estimates what τ = √c would make of a λ that was computed without τ.
func regularizeValue(g *graph.Graph, value float64) float64 {
	tau := computeDefaultTau(g)
	return 1 - (1-value)*tau/(tau+1)
}

// clearAfter describes a clear gap after values[j].
func clearAfter(j int, size string) Gap {
	return Gap{Candidates: []int{j + 2}, IsSignificant: true,
		Reason: fmt.Sprintf("a clear gap after %d eigenvalues (%s)", j+2, size)}
}

// descending returns the indices of the values from the largest to the smallest.
func descending(values []float64) []int {
	order := make([]int, len(values))
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}
