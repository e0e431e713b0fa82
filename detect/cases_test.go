package detect_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/graph/knn"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

const caseSeedCount = 10

func openFile(t *testing.T, path string) *os.File {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// readLabelledGraph returns the graph at path and the partition at truthPath.
func readLabelledGraph(t *testing.T, path, truthPath string) (*graph.Graph, graph.Partition) {
	t.Helper()
	network, err := graphio.ReadGraph(t.Context(), openFile(t, path), graphio.Options{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	truth, err := graphio.ReadPartition(t.Context(), openFile(t, truthPath), network.IDs, graphio.Options{Name: truthPath})
	if err != nil {
		t.Fatal(err)
	}
	return network.Graph, graph.Partition{Labels: truth.Labels, K: len(truth.Names)}
}

func TestPointCases(t *testing.T) {
	skipIfShort(t)
	for name, expected := range map[string][]int{
		"moons2000.csv": {1000, 1000}, "circles.csv": {1000, 1000}, "two_900_100.csv": {900, 100}, "five-blobs.csv": slices.Repeat([]int{1000}, 5),
	} {
		points, err := graphio.ReadPoints(t.Context(), openFile(t, testdata.Case("clusters/"+name)), graphio.Options{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		g, _, err := knn.Graph(t.Context(), points.Data, knn.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for seed := range uint64(caseSeedCount) {
			for _, k := range []int{0, len(expected)} {
				if actual := runCluster(t, g, detect.Options{K: k, Seed: seed}).Partition.Sizes(); !slices.Equal(actual, expected) {
					t.Errorf("%s, seed %d, K = %d: the sizes are %v, expected %v", name, seed, k, actual, expected)
				}
			}
		}
	}
}

func TestLabelledCases(t *testing.T) {
	skipIfShort(t)
	for _, name := range []string{"unequal.edges", "rbfk.npy", "rbfdiag.npy"} {
		stem, _, _ := strings.Cut(name, ".")
		g, truth := readLabelledGraph(t, testdata.Case("clusters/"+name), testdata.Case("clusters/"+stem+".truth.tsv"))
		for seed := range uint64(caseSeedCount) {
			for _, k := range []int{0, 3} {
				if ari := compare.Agree(runCluster(t, g, detect.Options{K: k, Seed: seed}).Partition, truth).ARI; ari < 0.99 {
					t.Errorf("%s, seed %d, K = %d: ARI %.3f", name, seed, k, ari)
				}
			}
		}
	}
}

func TestHeavyWeightsCaseReachesLeidenModularity(t *testing.T) {
	g := networkAt(t, testdata.Case("clusters/heavy-weights.tsv"), false)
	for seed := range uint64(caseSeedCount) {
		if r := runCluster(t, g, detect.Options{Seed: seed}); r.Modularity < 0.37 {
			t.Errorf("seed %d: modularity %.4f (%s)", seed, r.Modularity, r.KReason)
		}
	}
}

func TestStructureOfPublicNetworks(t *testing.T) {
	for name, expected := range map[string]detect.Structure{
		"karate": detect.BlockModel, "dolphins": detect.BlockModel, "football": detect.BlockModel, "school-day1": detect.BlockModel,
		"citeseer": detect.Multiscale, "cora": detect.Multiscale, "cora-db": detect.Multiscale, "as-caida2009": detect.Multiscale,
		"lastfm-asia": detect.Multiscale, "email-Eu": detect.Multiscale,
	} {
		g := networkAt(t, testdata.Public(t, "networks/"+name+".edges.gz"), false)
		for seed := range uint64(3) {
			if r := runCluster(t, g, detect.Options{Seed: seed}); r.Structure != expected {
				t.Errorf("%s, seed %d: %v (%s), expected %v", name, seed, r.Structure, r.KReason, expected)
			}
		}
	}
}
