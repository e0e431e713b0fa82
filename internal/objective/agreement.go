package objective

import "github.com/smoothcut/smoothcut/graph"

// ComputeARI returns the adjusted Rand index of a and b, whose common refinement is intersection.
func ComputeARI(a, b, intersection graph.Partition) float64 {
	if intersection.K == a.K && intersection.K == b.K {
		return 1
	}
	pairsA, pairsB := countInternalPairs(a), countInternalPairs(b)
	expectedPairs := pairsA * pairsB / countPairs(len(a.Labels))
	return (countInternalPairs(intersection) - expectedPairs) / ((pairsA+pairsB)/2 - expectedPairs)
}

func countInternalPairs(p graph.Partition) (count float64) {
	for _, size := range p.Sizes() {
		count += countPairs(size)
	}
	return count
}

func countPairs(n int) float64 { return float64(n) * float64(n-1) / 2 }
