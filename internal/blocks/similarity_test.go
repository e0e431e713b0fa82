package blocks

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

func TestRowSimilarityMatchesDenseProduct(t *testing.T) {
	const rows, cols = 900, 40
	r := rand.New(rand.NewPCG(5, 6))
	var entries sparse.Triplets
	for range 20 * rows {
		entries.Add(r.IntN(rows), r.IntN(cols), r.Float64())
	}
	p, err := sparse.FromTriplets(rows, cols, entries)
	if err != nil {
		t.Fatal(err)
	}
	var product mat.Dense
	sums := p.ColumnSums()
	product.Mul(mat.DenseCopyOf(p), mat.DenseCopyOf(p.Map(func(_, j int, value float64) float64 { return value / sums[j] })).T())
	// With 700 clusters the columns are split into chunks, and only the degrees stay exact.
	for k, tolerance := range map[int]float64{7: 1e-12, 700: 0.01} {
		labels := make([]int32, rows)
		for i := range labels {
			labels[i] = r.Int32N(int32(k))
		}
		clusters, similarity := graph.NewPartition(labels), rowSimilarity{p.Transpose()}
		volumes, total, expected := clusters.SumByCluster(p.RowSums()), mat.Sum(&product), 0.0
		for i, c := range clusters.Labels {
			for j, d := range clusters.Labels {
				if c == d {
					expected += product.At(i, j) / total
				}
			}
		}
		contracted, err := similarity.contractGraph(clusters)
		if err != nil {
			t.Fatal(err)
		}
		for c, volume := range volumes {
			expected -= (volume / total) * (volume / total)
			if math.Abs(contracted.Degrees()[c]/volume-1) > 1e-12 {
				t.Fatalf("cluster %d has the degree %g, expected %g", c, contracted.Degrees()[c], volume)
			}
		}
		exact, merged := similarity.computeModularity(clusters, 1), contracted.Modularity(graph.Singletons(clusters.K), 1)
		if math.Abs(exact-expected) > 1e-12 || math.Abs(merged-expected) > tolerance {
			t.Errorf("%d clusters have the modularity %g, and %g after contraction; expected %g", k, exact, merged, expected)
		}
	}
}
