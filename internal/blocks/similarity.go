package blocks

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/canny"
	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// A column with entries in t clusters links t² pairs. One with more than
	// maxColumnWidth is split into chunks, so that the work stays linear.
	maxColumnWidth = 256
	// Above maxWideClusterCount clusters the pairs are mostly distinct and all take
	// memory, so the chunks have at most narrowColumnWidth clusters.
	maxWideClusterCount, narrowColumnWidth = 2048, 32
	// In units of one term of the sparse product, a term of the dense one costs 1/denseProductSpeedup,
	// and converting an entry of its result denseResultCost.
	denseProductSpeedup, denseResultCost = 12, 10
)

// rowSimilarity is the graph P·D⁻¹·Pᵀ on the rows of a matrix P, where D holds the
// column sums: P·Pᵀ if P is doubly stochastic. It is never formed, because it can
// have hundreds of times the entries of P. It implements [canny.Affinity].
type rowSimilarity struct{ byColumn *sparse.Matrix }

// computeModularity returns the Q_r of a partition of the rows.
func (s rowSimilarity) computeModularity(p graph.Partition, resolution float64) float64 {
	var internalWeight, expected, total float64
	volumes := make([]float64, p.K)
	s.forEachColumn(p, func(clusters []int32, weights []float64) {
		var sum, squares float64
		for _, c := range clusters {
			sum, squares = sum+weights[c], squares+weights[c]*weights[c]
			volumes[c] += weights[c]
		}
		internalWeight, total = internalWeight+squares/sum, total+sum
	})
	for _, volume := range volumes {
		expected += (volume / total) * (volume / total)
	}
	return internalWeight/total - resolution*expected
}

func (s rowSimilarity) FinishMerging(_ context.Context, p graph.Partition, resolution float64, _ int) (graph.Partition, float64, error) {
	return p, s.computeModularity(p, resolution), nil
}

// NewContractFunc first sums the rows that no cut separates, which on a mesh leaves few.
func (s rowSimilarity) NewContractFunc(cuts []graph.Partition, _ random.Stream) (canny.ContractFunc, error) {
	intersection := cuts[0]
	for _, cut := range cuts[1:] {
		if intersection = intersection.IntersectWith(cut); len(cuts) == 2 || intersection.K > len(intersection.Labels)/2 {
			return s.contractGraph, nil
		}
	}
	columns, _ := s.byColumn.Dims()
	capacity := s.byColumn.Nonzeros() / 2
	offsets, labels, values := make([]int, 1, columns+1), make([]int32, 0, capacity), make([]float64, 0, capacity)
	s.forEachColumn(intersection, func(touchedClusters []int32, weights []float64) {
		for _, c := range touchedClusters {
			labels, values = append(labels, c), append(values, weights[c])
		}
		offsets = append(offsets, len(labels))
	})
	byColumn, err := sparse.New(len(offsets)-1, intersection.K, offsets, labels, values)
	return func(p graph.Partition) (*graph.Graph, error) {
		return rowSimilarity{byColumn}.contractGraph(p.RestrictTo(intersection))
	}, err
}

// contractGraph returns the graph of p's clusters, as BᵀB with B = D^(−1/2)·Pᵀ·V.
// Splitting a wide column into random chunks preserves every degree, and every
// weight between clusters in expectation.
func (s rowSimilarity) contractGraph(p graph.Partition) (*graph.Graph, error) {
	width := maxColumnWidth
	if p.K > maxWideClusterCount {
		width = narrowColumnWidth
	}
	columns, _ := s.byColumn.Dims()
	offsets, labels, values := make([]int, 1, columns+1), make([]int32, 0, 2*columns), make([]float64, 0, 2*columns)
	rng, internalWeight := random.Stream(0).Rand(), make([]float64, p.K)
	s.forEachColumn(p, func(clusters []int32, weights []float64) {
		if len(clusters) == 1 {
			internalWeight[clusters[0]] += weights[clusters[0]]
			return
		}
		chunkCount := (len(clusters) + width - 1) / width
		if chunkCount > 1 {
			rng.Shuffle(len(clusters), func(a, b int) { clusters[a], clusters[b] = clusters[b], clusters[a] })
		}
		for chunkIndex := range chunkCount {
			chunk, sum := clusters[chunkIndex*len(clusters)/chunkCount:(chunkIndex+1)*len(clusters)/chunkCount], 0.0
			for _, c := range chunk {
				sum += weights[c]
			}
			scale := 1 / math.Sqrt(sum)
			for _, c := range chunk {
				labels, values = append(labels, c), append(values, scale*weights[c])
			}
			offsets = append(offsets, len(labels))
		}
	})
	b, err := sparse.New(len(offsets)-1, p.K, offsets, labels, values)
	if err != nil {
		return nil, err
	}
	gram, err := computeGram(b)
	if err != nil {
		return nil, err
	}
	between, loops := gram.SplitDiagonal()
	for c, loop := range loops {
		internalWeight[c] += loop
	}
	return graph.New(between, internalWeight), nil
}

// computeGram returns BᵀB, by the sparse or the dense product, whichever is faster.
func computeGram(b *sparse.Matrix) (*sparse.Matrix, error) {
	rows, cols := b.Dims()
	sparseWork := 0.0
	for i := range rows {
		sparseWork += float64(b.RowLength(i)) * float64(b.RowLength(i))
	}
	if denseWork := float64(cols) * float64(cols) * (float64(rows)/denseProductSpeedup + denseResultCost); sparseWork <= denseWork {
		return b.Gram(), nil
	}
	copied := mat.NewDense(rows, cols, nil)
	b.DoNonZero(copied.Set)
	return sparse.FromGonum(dense.Multiply(copied.T(), copied))
}

// forEachColumn calls visit for each nonzero column, with the clusters in which it
// has entries and its total weights, indexed by cluster.
func (s rowSimilarity) forEachColumn(p graph.Partition, visit func(clusters []int32, weights []float64)) {
	columns, _ := s.byColumn.Dims()
	weights, touchedClusters := make([]float64, p.K), make([]int32, p.K+1)
	for j := range columns {
		rows, values := s.byColumn.Row(j)
		count := 0
		for index, i := range rows {
			c, isNew := p.Labels[i], 0 // an integer avoids an unpredictable branch
			if math.Float64bits(weights[c]) == 0 {
				isNew = 1
			}
			if values[index] > 0 {
				touchedClusters[count], weights[c] = c, weights[c]+values[index]
				count += isNew
			}
		}
		if count > 0 {
			visit(touchedClusters[:count], weights)
		}
		for _, c := range touchedClusters[:count] {
			weights[c] = 0
		}
	}
}
