package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/sparse"
)

const denseVertexCount = 60

// generateDenseArcs has loops, mutual arcs, and vertices without incoming arcs.
func generateDenseArcs(rng *rand.Rand, drawWeight func() float64) *mat.Dense {
	arcs := mat.NewDense(denseVertexCount, denseVertexCount, nil)
	for range 10 * denseVertexCount {
		arcs.Set(rng.IntN(denseVertexCount), 3+rng.IntN(denseVertexCount-3), drawWeight())
	}
	return arcs
}

// buildFromDenseArcs gives FromArcs rows in descending order.
func buildFromDenseArcs(t *testing.T, arcs *mat.Dense) *Graph {
	t.Helper()
	sorted, _ := sparse.FromGonum(arcs)
	offsets, columns, values := sorted.Raw()
	for v := range denseVertexCount {
		if slices.Reverse(columns[offsets[v]:offsets[v+1]]); values != nil {
			slices.Reverse(values[offsets[v]:offsets[v+1]])
		}
	}
	g, err := FromArcs(sorted)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// checkWeightMatrix compares g with getExpected/divisor, and checks that it is exactly symmetric.
func checkWeightMatrix(t *testing.T, g *Graph, divisor float64, getExpected func(u, v int) float64) {
	t.Helper()
	for u := range g.Vertices() {
		row, degree := make([]float64, g.Vertices()), 0.0
		row[u] = g.Self()[u]
		neighbors, weights := g.Neighbors(u)
		for index, v := range neighbors {
			if row[v] = weights[index]; row[v] != g.Adjacency().At(int(v), u) {
				t.Fatalf("entry (%d, %d) is %v, and its mirrored entry %v", u, v, row[v], g.Adjacency().At(int(v), u))
			}
		}
		for v, actual := range row {
			expected := getExpected(u, v) / divisor
			if degree += actual; math.Abs(actual-expected) > 1e-6*expected {
				t.Fatalf("entry (%d, %d) is %v, expected %v", u, v, actual, expected)
			}
		}
		if math.Abs(g.Degrees()[u]-degree) > 1e-12*degree {
			t.Fatalf("vertex %d has the degree %v, expected %v", u, g.Degrees()[u], degree)
		}
	}
}

func computeDenseMeanWeight(getWeight func(u, v int) float64) float64 {
	sum, count := 0.0, 0.0
	for u := range denseVertexCount {
		for v := range u {
			if weight := getWeight(u, v); weight > 0 {
				sum, count = sum+weight, count+1
			}
		}
	}
	return sum / count
}

func TestBalanceFlowMatchesDenseFormula(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, drawWeight := range map[string]func() float64{
		"ones":    func() float64 { return 1 },
		"equal":   func() float64 { return 0.3 },
		"unequal": func() float64 { return 1e100 * math.Exp(3*rng.NormFloat64()) },
	} {
		t.Run(name, func(t *testing.T) {
			arcs := generateDenseArcs(rng, drawWeight)
			weighArc := func(tail, head int) float64 {
				if arcs.At(tail, head) == 0 {
					return 0
				}
				outFactor, inFactor := 1+mat.Sum(arcs.ColView(tail))/mat.Sum(arcs.RowView(tail)), 1+mat.Sum(arcs.RowView(head))/mat.Sum(arcs.ColView(head))
				return arcs.At(tail, head) * math.Sqrt(outFactor*inFactor)
			}
			order := Singletons(denseVertexCount).Labels
			rng.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
			getExpected := func(u, v int) float64 {
				return weighArc(int(order[u]), int(order[v])) + weighArc(int(order[v]), int(order[u]))
			}
			g := buildFromDenseArcs(t, arcs)
			for _, source := range []*Graph{g, g.Normalized()} {
				checkWeightMatrix(t, source.Subgraph(order).BalanceFlow(), computeDenseMeanWeight(getExpected), getExpected)
			}
		})
	}
}

func TestFloat32GraphsMatchFloat64(t *testing.T) {
	const limit, clusterCount = 0.75, 7
	rng := rand.New(rand.NewPCG(3, 4))
	arcs := generateDenseArcs(rng, func() float64 { return math.Exp(rng.NormFloat64()) })
	getWeight := func(u, v int) float64 { return arcs.At(u, v) + arcs.At(v, u) }
	mean, p := computeDenseMeanWeight(getWeight), Partition{Labels: make([]int32, denseVertexCount), K: clusterCount}
	for v := range p.Labels {
		p.Labels[v] = int32(v % clusterCount)
	}
	getCappedWeight := func(u, v int) float64 {
		if u == v {
			return 0
		}
		return min(getWeight(u, v), limit*mean)
	}
	g := buildFromDenseArcs(t, arcs)
	for _, test := range []struct {
		actual      *Graph
		getExpected func(u, v int) float64
	}{
		{g.Normalized(), getWeight},
		{buildFromDenseArcs(t, arcs).ExtractNormalized(), getWeight},
		{g.Normalized().CapWeights(limit), getCappedWeight},
		{g.Rescaled().CapWeights(limit), getCappedWeight},
	} {
		checkWeightMatrix(t, test.actual, mean, test.getExpected)
		members := p.Groups().Of(1)
		checkWeightMatrix(t, test.actual.Subgraph(members), mean, func(u, v int) float64 { return test.getExpected(int(members[u]), int(members[v])) })
		checkWeightMatrix(t, test.actual.NewClusterSelector(p)(1), mean, func(u, v int) float64 {
			return test.getExpected(int(members[u]), int(members[v])) * min(1, math.Abs(float64(u-v)))
		})
		checkWeightMatrix(t, test.actual.Contract(p), mean, func(a, b int) (sum float64) {
			for _, u := range p.Groups().Of(a) {
				for _, v := range p.Groups().Of(b) {
					sum += test.getExpected(int(u), int(v))
				}
			}
			return sum
		})
	}
	if actual, expected := g.Normalized().Contract(p).Modularity(Singletons(clusterCount), 1), g.Modularity(p, 1); math.Abs(actual-expected) > 1e-7 {
		t.Errorf("the modularity in float32 is %v, expected %v", actual, expected)
	}
}

func TestOnlyNormalizedGraphsContractToFloat32(t *testing.T) {
	g, p := buildFromDenseArcs(t, generateDenseArcs(rand.New(rand.NewPCG(5, 6)), func() float64 { return 1 })).Unweighted(), NewSingleCluster(denseVertexCount)
	for index, source := range []*Graph{g.Normalized(), g, g.Normalized().Rescaled()} {
		if isFloat32 := source.Contract(p).Adjacency().GetRows().Values.IsFloat32(); isFloat32 != (index == 0) {
			t.Errorf("graph %d: IsFloat32 of the contraction is %v", index, isFloat32)
		}
	}
}
