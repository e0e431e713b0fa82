package eigengap

import (
	"cmp"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/branchless"
)

const (
	// A merge is a bottleneck if both sides are bottleneckRatio times as wide as its weight
	// plus cutNoise edges. A thin shape has cuts of a few edges by chance.
	bottleneckRatio, cutNoise = 4, 2.5
	// maxChanceFraction of the merges between two leaves may be that narrow by chance.
	maxChanceFraction = 0.25
	// A merge that is no bottleneck is ambiguous if √width − √weight exceeds maxDeviation,
	// which the cuts through a uniform region do not.
	maxDeviation = 2.5
	// maxAppendageRatio is the volume of one side over the other below which a bottleneck
	// only detaches it. Otherwise a few outlying points would undo all merges above them.
	maxAppendageRatio = 0.1
)

// cutBottlenecks partitions the leaves by undoing the merges from firstCutMerge on and
// the bottlenecks. It also returns the volume behind the ambiguous merges that remain.
func cutBottlenecks(d *graph.Dendrogram, firstCutMerge int, edgeWeight float64) (parts graph.Partition, ambiguousVolume float64) {
	// A node's width is the number of edges in a cut through its middle.
	volumes, widths := d.Stats.Volume, make([]float64, len(d.Stats.Volume))
	for leaf := range d.LeafCount {
		// A clique loses half its edges, and a sparser aggregate fewer.
		edgeCount, size := d.Stats.InternalWeight[leaf]/edgeWeight, float64(d.Stats.Size[leaf])
		widths[leaf] = edgeCount / 2 * min(1, 2*edgeCount/(size*size))
	}
	noise := estimateCutNoise(d, widths, edgeWeight)
	isCut, appendages := make([]bool, len(d.Merges)), make([]int32, len(volumes))
	for index, merge := range d.Merges {
		small, large, node := merge.Children[0], merge.Children[1], d.LeafCount+index
		if volumes[small] > volumes[large] {
			small, large = large, small
		}
		edgeCount, width := merge.Weight/edgeWeight, min(widths[small], widths[large])
		// An even cut with the same normalized cut as the merge.
		widths[node] = computeNormalizedCut(&d.Stats, small, large, edgeCount) * volumes[node] / 4
		switch isBottleneck := width > bottleneckRatio*(edgeCount+noise); {
		case isBottleneck && volumes[small] < maxAppendageRatio*volumes[large] && index < firstCutMerge:
			appendages[small], widths[node] = small+1, widths[large]
		case isBottleneck, index >= firstCutMerge:
			isCut[index] = true
		case math.Sqrt(width)-math.Sqrt(edgeCount) > maxDeviation:
			ambiguousVolume += volumes[small]
		}
	}
	for index, merge := range slices.Backward(d.Merges) {
		for _, child := range merge.Children {
			appendages[child] = cmp.Or(appendages[child], appendages[d.LeafCount+index])
		}
	}
	return d.Cut(func(index int) bool { return isCut[index] }).IntersectWith(graph.NewPartition(appendages[:d.LeafCount])), ambiguousVolume
}

// estimateCutNoise returns cutNoise, or 0 where narrow cuts between leaves are too common
// to be chance, as in a chain of small cliques.
func estimateCutNoise(d *graph.Dendrogram, widths []float64, edgeWeight float64) float64 {
	narrowCount, leafMergeCount := 0, 0
	for _, merge := range d.Merges {
		if a, b := merge.Children[0], merge.Children[1]; int(max(a, b)) < d.LeafCount {
			leafMergeCount++
			narrowCount += branchless.One(min(widths[a], widths[b]) > bottleneckRatio*merge.Weight/edgeWeight)
		}
	}
	if float64(narrowCount) > maxChanceFraction*float64(leafMergeCount) {
		return 0
	}
	return cutNoise
}
