package report

import (
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/sparse"
)

func generateRandomGraph(t *testing.T, random *rand.Rand, vertexCount, edgeCount int) *graph.Graph {
	t.Helper()
	var edges sparse.Triplets
	for range edgeCount {
		edges.Add(random.IntN(vertexCount), random.IntN(1+random.IntN(vertexCount)), 1+random.ExpFloat64())
	}
	g, err := graph.FromEdges(vertexCount, edges)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestCirclesAreDisjointAndInsideTheMap(t *testing.T) {
	for seed := range uint64(120) {
		random, count := rand.New(rand.NewPCG(seed, 0)), 1+int(seed)%maxCircleCount
		g := generateRandomGraph(t, random, count, random.IntN(1+count*int(seed)/10))
		circles := layOutCircles(g, g.Degrees())
		for u, a := range circles {
			if x, y := real(a.center), imag(a.center); !(min(x, y, mapWidth-x, mapHeight-y) >= a.radius) {
				t.Fatalf("seed %d: circle %v is outside the map", seed, a)
			}
			for _, b := range circles[:u] {
				if cmplx.Abs(a.center-b.center) < a.radius+b.radius {
					t.Fatalf("seed %d: circles %v and %v overlap", seed, a, b)
				}
			}
		}
	}
}

func TestMapIsBoundedAndHasNoBrokenLinks(t *testing.T) {
	for _, test := range []struct {
		clusterCount, edgeCount int
		namePrefix              string
		isComplete              bool
	}{
		{clusterCount: 300, edgeCount: 600, isComplete: true},
		{clusterCount: 100, isComplete: true},
		{clusterCount: 3000, edgeCount: 3000, namePrefix: strings.Repeat(`"`, 100)},
	} {
		const clusterSize = 5
		names, labels := make([]string, clusterSize*test.clusterCount), make([]int32, clusterSize*test.clusterCount)
		for v := range names {
			names[v], labels[v] = fmt.Sprint(test.namePrefix, v), int32(v/clusterSize)
		}
		g := generateRandomGraph(t, rand.New(rand.NewPCG(1, 0)), len(names), test.edgeCount)
		tree, err := newClusterTree(&Clustering{
			Network: &graphio.Network{Graph: g, IDs: graphio.Named(names)},
			Result:  &detect.Result{Partition: graph.NewPartition(labels)}, Names: graphio.Numbered(test.clusterCount, 0),
		})
		if err != nil {
			t.Fatal(err)
		}
		section, err := newMapSection(tree)
		if err != nil {
			t.Fatal(err)
		}
		html, hasView := string(section.Markup), map[string]bool{}
		for _, match := range regexp.MustCompile(`id="(map-\d+)"`).FindAllStringSubmatch(html, -1) {
			hasView[match[1]] = true
		}
		for _, match := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(html, -1) {
			if !hasView[match[1]] {
				t.Fatalf("%d clusters: the link to %q has no target", test.clusterCount, match[1])
			}
		}
		if leafCount := strings.Count(html, `class="leaf"`); len(html) > maxMapBytes || leafCount < 100 || test.isComplete != (leafCount == test.clusterCount) ||
			test.isComplete == strings.Contains(section.Legend, "do not open") {
			t.Errorf("%d clusters: got %d bytes, %d leaves and the legend %q", test.clusterCount, len(html), leafCount, section.Legend)
		}
	}
}
