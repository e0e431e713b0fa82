package compare_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

func generateLabels(vertexCount int, getLabel func(v int) int) []int32 {
	labels := make([]int32, vertexCount)
	for v := range labels {
		labels[v] = int32(getLabel(v))
	}
	return labels
}

// newIntegerAttribute has the value i under the label i.
func newIntegerAttribute(name string, isNumeric bool, labels []int32) compare.Attribute {
	attribute := compare.Attribute{Name: name, Labels: labels}
	for label := range int(slices.Max(labels)) + 1 {
		if attribute.Values = append(attribute.Values, strconv.Itoa(label)); isNumeric {
			attribute.Numbers = append(attribute.Numbers, float64(label))
		}
	}
	return attribute
}

func TestDescribeClustersMatchesDenseReference(t *testing.T) {
	const vertexCount, memberCount = 40, 3
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var weights [vertexCount][vertexCount]float64
		var edges sparse.Triplets
		for range 70 {
			u, v, weight := random.IntN(vertexCount), random.IntN(vertexCount), float64(1+random.IntN(3))
			edges.Add(u, v, weight)
			weights[u][v] += weight
			weights[v][u] += weight
		}
		g, err := graph.FromEdges(vertexCount, edges)
		if err != nil {
			t.Fatal(err)
		}
		p := graph.NewPartition(generateLabels(vertexCount, func(int) int { return random.IntN(2 + int(seed)) }))
		descriptions, err := compare.DescribeClusters(g, p, memberCount)
		if err != nil {
			t.Fatal(err)
		}
		for c, actual := range descriptions {
			members, volume, pairCount := p.Groups().Of(c), 0.0, 0.0
			cuts, internalDegrees, cut := make([]float64, p.K), make([]float64, vertexCount), 0.0
			for _, u := range members {
				for v, weight := range weights[u] {
					if volume += weight; int(p.Labels[v]) != c {
						cuts[p.Labels[v]], cut = cuts[p.Labels[v]]+weight, cut+weight
					} else if weight > 0 && v != int(u) {
						internalDegrees[u], pairCount = internalDegrees[u]+weight, pairCount+1
					}
				}
			}
			slices.SortStableFunc(members, func(u, v int32) int { return int(internalDegrees[v] - internalDegrees[u]) })
			linkedCluster := int32(slices.Index(cuts, slices.Max(cuts)))
			if cut == 0 {
				linkedCluster = -1
			}
			if actual.Size != len(members) || actual.Volume != volume || actual.LinkedCluster != linkedCluster || actual.LinkWeight != slices.Max(cuts) ||
				!scalar.Same(actual.Conductance, cut/min(volume, g.Volume()-volume)) || !scalar.Same(actual.Density, pairCount/float64(len(members)*(len(members)-1))) ||
				!slices.Equal(actual.CentralMembers, members[:min(len(members), memberCount)]) {
				t.Errorf("seed %d, cluster %d: got %+v for the members %v, volume %g and cuts %v", seed, c, actual, members, volume, cuts)
			}
		}
	}
}

func TestCrossTabulateSkipsUnlabeledVertices(t *testing.T) {
	actual, err := compare.CrossTabulate(graph.Partition{Labels: []int32{0, 0, 0, 1, 1, 2}, K: 3}, graph.Partition{Labels: []int32{0, 1, 1, 0, -1, -1}, K: 2})
	expected := []compare.ContingencyCell{{Cluster: 0, Class: 1, Count: 2}, {Cluster: 0, Class: 0, Count: 1}, {Cluster: 1, Class: 0, Count: 1}}
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %v and the error %v, expected %v", actual, err, expected)
	}
}

func TestFindEnrichmentsRecoversPlantedValues(t *testing.T) {
	const vertexCount = 2000
	random := rand.New(rand.NewPCG(1, 0))
	p := graph.Partition{Labels: generateLabels(vertexCount, func(v int) int { return v % 4 }), K: 4}
	// plantValues draws from [0, 100), and in one cluster from [low, low+width).
	plantValues := func(cluster, low, width int) []int32 {
		return generateLabels(vertexCount, func(v int) int {
			if v%4 == cluster {
				return low + random.IntN(width)
			}
			return random.IntN(100)
		})
	}
	enrichments, err := compare.FindEnrichments(p, []compare.Attribute{
		newIntegerAttribute("country", false, plantValues(0, 7, 1)),
		newIntegerAttribute("age", true, plantValues(1, 90, 10)),
		newIntegerAttribute("department", true, plantValues(2, 42, 1)),
	})
	if err != nil {
		t.Fatal(err)
	}
	for c, expected := range []string{"country 7", "age 90 to 99", "department 42"} {
		if e := enrichments[c][0]; e.Attribute+" "+e.Value != expected || e.Fraction != 1 || math.Abs(e.OtherFraction-[]float64{0.01, 0.1, 0.01}[c]) > 0.02 {
			t.Errorf("cluster %d: got %+v, expected %s", c, e, expected)
		}
	}
}

func TestFindEnrichmentsIgnoresIndependentAttributes(t *testing.T) {
	const vertexCount = 3000
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		// The sizes range from 1 to several hundred.
		p := graph.NewPartition(generateLabels(vertexCount, func(int) int { return int(math.Pow(1000, random.Float64())) }))
		permutation := random.Perm(vertexCount)
		enrichments, err := compare.FindEnrichments(p, []compare.Attribute{
			newIntegerAttribute("email", false, generateLabels(vertexCount, func(v int) int { return v })),
			newIntegerAttribute("serial", true, generateLabels(vertexCount, func(v int) int { return permutation[v] })),
			newIntegerAttribute("city", false, generateLabels(vertexCount, func(int) int { return random.IntN(500) - 1 })),
			newIntegerAttribute("constant", true, make([]int32, vertexCount)),
		})
		if found := slices.Concat(enrichments...); err != nil || len(found) > 0 {
			t.Errorf("seed %d: got %+v and the error %v, expected neither", seed, found, err)
		}
	}
}

func TestLogPValueBoundsFishersExactTest(t *testing.T) {
	// 30 of the cluster's 50 vertices have the value 1, and 20 of the other 150.
	p := graph.Partition{Labels: generateLabels(200, func(v int) int { return min(v/50, 1) }), K: 2}
	labels := generateLabels(200, func(v int) int { return 1 - min((v+180)%200/50, 1) })
	enrichments, err := compare.FindEnrichments(p, []compare.Attribute{newIntegerAttribute("flag", false, labels)})
	if err != nil {
		t.Fatal(err)
	}
	pValue := 0.0
	for count := 30.0; count <= 50; count++ {
		pValue += math.Exp(combin.LogGeneralizedBinomial(50, count) + combin.LogGeneralizedBinomial(150, 50-count) - combin.LogGeneralizedBinomial(200, 50))
	}
	if excess := enrichments[0][0].LogPValue - math.Log(pValue); excess < 0 || excess > 0.01 {
		t.Errorf("LogPValue exceeds the exact value by %g, expected 0 to 0.01", excess)
	}
}

func BenchmarkDescribeClusters(b *testing.B) {
	const vertexCount = 1_000_000
	random := rand.New(rand.NewPCG(1, 0))
	var edges sparse.Triplets
	for v := range vertexCount {
		edges.Add(v, (v+1)%vertexCount, 1)
		edges.Add(v, random.IntN(vertexCount), 1)
	}
	g, err := graph.FromEdges(vertexCount, edges)
	if err != nil {
		b.Fatal(err)
	}
	attributes := []compare.Attribute{newIntegerAttribute("age", true, generateLabels(vertexCount, func(int) int { return random.IntN(100) }))}
	for _, clusterSize := range []int{4, 1000} {
		p := graph.NewPartition(generateLabels(vertexCount, func(v int) int { return v / clusterSize }))
		b.Run("K="+strconv.Itoa(p.K), func(b *testing.B) {
			for b.Loop() {
				if _, err := compare.DescribeClusters(g, p, 5); err != nil {
					b.Fatal(err)
				}
				if _, err := compare.FindEnrichments(p, attributes); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
