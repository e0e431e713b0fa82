package eigengap

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/internal/heap"
)

const (
	// SpectrumSize is the number of vertices of the graph whose eigenvalues are computed.
	// The lower half of them approximate those of the uncontracted graph.
	SpectrumSize = 128
	// minComponentFraction of the volume keeps tiny components from showing as a gap.
	minComponentFraction = 0.01
	// Eigenvalues are divided by their mean, floored at minEigenvalue, and raised to
	// gapExponent. A plain ratio would favour chains, and a plain difference high dimensions.
	minEigenvalue, gapExponent = 1e-3, 0.15
	// The indicators of a cut through a uniform region leave at least uniformMisfit of the
	// eigenvectors' variance unexplained. A lower misfit, down to minMisfit, raises the score.
	uniformMisfit, minMisfit, misfitExponent = 0.2, 0.05, 0.35
)

// gap is a level of the dendrogram: the merges from firstMerge on are undone.
type gap struct {
	k, firstMerge int
	score         float64
}

// findBestGap scores each level by the gap in the spectrum at its K, by its modularity,
// and by how nearly constant the eigenvectors below the gap are on its clusters.
func findBestGap(ctx context.Context, coarse *graph.Graph, d *graph.Dendrogram) (best gap, err error) {
	roots := findLargeRoots(coarse, d)
	vertices, p := coarsenEvenly(d, roots)
	if p.K < 4 {
		return best, nil
	}
	maxK := min(p.K-1, SpectrumSize/2)
	eigen, err := blockamg.SolveDense(ctx, coarse.Subgraph(vertices).Contract(p), 0, maxK)
	if err != nil {
		return best, err
	}
	// products[node] has the D inner products of the node's indicator with the eigenvectors.
	products := make([][]float64, len(d.Stats.Size))
	for index, leaf := range vertices {
		products[leaf] = make([]float64, maxK)
		for j, x := range eigen.Vectors.Row(int(p.Labels[index])) {
			products[leaf][j] = d.Stats.Volume[leaf] * float64(x)
		}
	}
	for index, merge := range d.Merges {
		if first := products[merge.Children[0]]; first != nil {
			products[d.LeafCount+index] = floats.AddTo(make([]float64, maxK), first, products[merge.Children[1]])
		}
	}
	var meanValue, totalVolume float64
	for _, value := range eigen.Values[:maxK-1] {
		meanValue += value / float64(maxK)
	}
	for _, root := range roots {
		totalVolume += d.Stats.Volume[root]
	}
	// The eigenvectors of components and near-components fit any level, so they are not averaged.
	zeroCount, _ := slices.BinarySearch(eigen.Values, minEigenvalue*meanValue)
	scaleValue := func(j int) float64 {
		return math.Pow(max(eigen.Values[j]/max(meanValue, 1e-12), minEigenvalue), gapExponent)
	}
	for clusters, firstMerge := roots, len(d.Merges); len(clusters) <= maxK; {
		if k := len(clusters); k > 1 {
			var modularity, explained float64
			for _, node := range clusters {
				volume := d.Stats.Volume[node]
				modularity += 2*d.Stats.InternalWeight[node]/totalVolume - (volume/totalVolume)*(volume/totalVolume)
				for _, product := range products[node][:k-1] {
					explained += product * product / volume
				}
			}
			misfit := max((float64(k-1)-explained)/float64(max(1, k-1-zeroCount)), minMisfit)
			score := (scaleValue(k-1) - scaleValue(k-2)) * math.Sqrt(max(modularity, 0)) * math.Pow(uniformMisfit/misfit, misfitExponent)
			if score > best.score {
				best = gap{k, firstMerge, score}
			}
		}
		top := slices.Index(clusters, slices.Max(clusters))
		if firstMerge = int(clusters[top]) - d.LeafCount; firstMerge < 0 {
			break
		}
		clusters = slices.Replace(clusters, top, top+1, d.Merges[firstMerge].Children[:]...)
	}
	return best, nil
}

func findLargeRoots(coarse *graph.Graph, d *graph.Dendrogram) (roots []int32) {
	isMerged := make([]bool, len(d.Stats.Size))
	for _, merge := range d.Merges {
		isMerged[merge.Children[0]], isMerged[merge.Children[1]] = true, true
	}
	for node, volume := range d.Stats.Volume {
		if !isMerged[node] && volume > minComponentFraction*coarse.Volume() {
			roots = append(roots, int32(node))
		}
	}
	return roots
}

// coarsenEvenly returns the leaves below the roots, and their partition into at most
// SpectrumSize nodes, which results from splitting the heaviest node again and again.
func coarsenEvenly(d *graph.Dendrogram, roots []int32) (leaves []int32, p graph.Partition) {
	queue, isSplit := heap.New(len(d.Stats.Size)), make([]bool, len(d.Stats.Size))
	for _, root := range roots {
		queue.Set(root, -d.Stats.Volume[root])
	}
	for count := len(roots); queue.Len() > 0 && count < SpectrumSize; {
		if node, _ := queue.Pop(); int(node) >= d.LeafCount {
			isSplit[node] = true
			count++
			for _, child := range d.Merges[int(node)-d.LeafCount].Children {
				queue.Set(child, -d.Stats.Volume[child])
			}
		}
	}
	isIncluded := make([]bool, len(d.Stats.Size))
	for _, root := range roots {
		isIncluded[root] = true
	}
	for index, merge := range slices.Backward(d.Merges) {
		isIncluded[merge.Children[0]], isIncluded[merge.Children[1]] = isIncluded[d.LeafCount+index], isIncluded[d.LeafCount+index]
	}
	var labels []int32
	for leaf, label := range d.Cut(func(index int) bool { return isSplit[d.LeafCount+index] }).Labels {
		if isIncluded[leaf] {
			leaves, labels = append(leaves, int32(leaf)), append(labels, label)
		}
	}
	return leaves, graph.NewPartition(labels)
}
