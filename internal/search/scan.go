package search

import "github.com/smoothcut/smoothcut/internal/indirect"

// cluster is what a vertex needs of a cluster to score it, in fixed point and relative to the
// vertex's degree. Integers add ten times as fast as floats in memory, and undo exactly.
type cluster struct {
	// weight is the scan's base plus the weight of the scanned vertex's edges to the cluster.
	// Each scan has a higher base than all earlier weights, so none needs to be cleared.
	weight int64
	// penalty is γ·volume/2m, plus a few random bits that break ties.
	penalty int64
}

// scanPattern adds unit for each neighbour to the weight of its cluster, and returns the cluster
// with the highest weight minus penalty. Weights only rise, so one pass finds the maximum.
// Like the assembly kernels, it trusts the indices.
//
//go:noinline
func scanPattern(clusters *cluster, labels *int32, neighbors []int32, base, unit int64) (best int32, maxScore int64) {
	maxScore = minScore
	for _, u := range neighbors {
		label := *indirect.GetElement(labels, u)
		c := indirect.GetElement(clusters, label)
		c.weight = max(c.weight, base) + unit
		if score := c.weight - c.penalty; score > maxScore {
			best, maxScore = label, score
		}
	}
	return best, maxScore
}

// scanWeighted is scanPattern with unit for each unit of weight. It also returns the sum of what it added.
//
//go:noinline
func scanWeighted(clusters *cluster, labels *int32, neighbors []int32, weights *float32, base int64, unit float64) (best int32, maxScore, total int64) {
	maxScore = minScore
	for index, u := range neighbors {
		label, weight := *indirect.GetElement(labels, u), int64(float64(*indirect.GetElement(weights, index))*unit)
		c := indirect.GetElement(clusters, label)
		c.weight, total = max(c.weight, base)+weight, total+weight
		if score := c.weight - c.penalty; score > maxScore {
			best, maxScore = label, score
		}
	}
	return best, maxScore, total
}

// activateNeighbors activates the neighbours of a moved vertex outside its new cluster.
//
//go:noinline
func activateNeighbors(nextActiveVertices *uint64, labels *int32, neighbors []int32, to int32) {
	for _, u := range neighbors {
		var isOutside uint64
		if *indirect.GetElement(labels, u) != to {
			isOutside = 1
		}
		*indirect.GetElement(nextActiveVertices, uint32(u)/wordBits) |= isOutside << (uint32(u) % wordBits)
	}
}
