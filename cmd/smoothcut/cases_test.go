package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/internal/testdata"
)

const (
	baseClusters   = "0-4 | 5-9"
	baseFromOne    = "1-5 | 6-10"
	baseModularity = 19.0 / 42
)

func TestClusterCases(t *testing.T) {
	for _, c := range []struct {
		args string
		// clusters lists the ids, with | between clusters and A-B for a range.
		clusters   string
		modularity float64
		says       string
	}{
		{"00_base.edges", baseClusters, baseModularity, "10 vertices, 21 edges"},
		{"00_base.mtx", baseFromOne, baseModularity, "10 vertices, 21 edges"},
		{"00_base.graph", baseFromOne, baseModularity, "10 vertices, 21 edges"},
		{"00_base.edges --truth 00_base.truth", baseClusters, baseModularity, "VI 0.0000, NMI 1.0000, ARI 1.0000"},
		{"01_components.edges", "0-4 | 5-8 | 9-11", 0.59833795, ""},
		{"02_giant_plus_crumbs.edges", baseClusters + " | 10-11 | 12-13 | 14-15", 0.5703125, ""},
		{"03_isolated.mtx", baseFromOne + " | 11 | 12", baseModularity, ""},
		{"03_isolated.graph", baseFromOne + " | 11 | 12", baseModularity, ""},
		{"04_one_based.edges", baseFromOne, baseModularity, "10 vertices"},
		{"05_long_ids.edges", "9007199254740992-9007199254740996 | 9223372036854775808; 9223372036854775809; 9223372036854775810; " +
			"18446744073709551617; 18446744073709551618", baseModularity, ""},
		{"07_names.csv", "NA; null; 007; 7; Oak, North | Zürich; two words; #tag; 1e3; 1000", 0.490099010, ""},
		{"08_reciprocal_all.edges", baseClusters, baseModularity, "(?s)21 edges.*note: .*once"},
		{"10_self_loops.edges", baseClusters, 0.4568, ""},
		{"10_self_loops.mtx", baseFromOne, 0.4568, ""},
		{"12_zero_weight.mtx", baseFromOne + " | 11", 0.5, "3 components"},
		{"13_huge.edges", baseClusters, baseModularity, ""},
		{"15_path3.edges -k 1", "0-2", 0, ""},
		{"15_path3.edges -k 3", "0 | 1 | 2", -0.375, ""},
		{"15_path3.graph -k 3", "1 | 2 | 3", -0.375, ""},
		{"16_complete8.edges", "0-7", 0, ""},
		{"21_ring30x5.edges", ringOfCliques(), 0.875757576, ""},
		{"24_weights_decide.edges", "0-2 | 3-5", 0.369565217, ""},
		{"25_path200.edges -k 2", "0-99 | 100-199", 198.0/199 - 0.5, ""},
		{"27_one_percent.mtx", baseFromOne, baseModularity, ""},
		{"30_both_triangles.mtx", "1-3", 0, "note: .*once"},
		{"35_no_edges.mtx", "1 | 2 | 3 | 4", math.NaN(), "modularity undefined"},
		{"36_first_gap_wins.edges", "0-3 | 4-7 | 8-11", 0.196078431, ""},
		{"37_two_rings.edges", "0-29 | 30-59", 60/60.01 - 0.5, ""},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			output := filepath.Join(t.TempDir(), "clusters.tsv")
			cmd := exec.CommandContext(t.Context(), "smoothcut", append([]string{"cluster", "--json", "-o", output}, strings.Fields(c.args)...)...)
			var stderr strings.Builder
			cmd.Dir, cmd.Stderr = testdata.Case(""), &stderr
			stdout, err := cmd.Output()
			if err != nil || !regexp.MustCompile(c.says).MatchString(stderr.String()) {
				t.Fatalf("%v: the summary should say %q:\n%s", err, c.says, &stderr)
			}
			if got, want := readClusters(t, output), parseClusters(c.clusters); !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("clusters %q, want %q", got, want)
			}
			summary := struct{ Modularity float64 }{math.NaN()} // null leaves it so
			if err := json.Unmarshal(stdout, &summary); err != nil {
				t.Fatal(err)
			}
			if math.Abs(summary.Modularity-c.modularity) > 1e-8 || math.IsNaN(summary.Modularity) != math.IsNaN(c.modularity) {
				t.Errorf("modularity %v, want %v", summary.Modularity, c.modularity)
			}
		})
	}
}

func ringOfCliques() string {
	var cliques []string
	for first := 0; first < 150; first += 5 {
		cliques = append(cliques, strconv.Itoa(first)+"-"+strconv.Itoa(first+4))
	}
	return strings.Join(cliques, " | ")
}

func parseClusters(text string) (clusters [][]string) {
	for cluster := range strings.SplitSeq(text, " | ") {
		ids := strings.Split(cluster, "; ")
		var first, last int64
		if _, err := fmt.Sscanf(cluster, "%d-%d", &first, &last); err == nil {
			for ids = nil; first <= last; first++ {
				ids = append(ids, strconv.FormatInt(first, 10))
			}
		}
		clusters = append(clusters, ids)
	}
	return inOrder(clusters)
}

// readClusters reads a partition without the project's own reader.
func readClusters(t *testing.T, path string) [][]string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	table := csv.NewReader(bytes.NewReader(content))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	if err != nil || !slices.Equal(rows[0], []string{"id", "cluster"}) {
		t.Fatalf("%v in %q", err, content)
	}
	members := map[string][]string{}
	for _, row := range rows[1:] {
		members[row[1]] = append(members[row[1]], row[0])
	}
	return inOrder(slices.Collect(maps.Values(members)))
}

func inOrder(clusters [][]string) [][]string {
	for _, ids := range clusters {
		slices.Sort(ids)
	}
	slices.SortFunc(clusters, slices.Compare)
	return clusters
}
