package main

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

const (
	baselineSlack  = 0.003 // of modularity, under igraph's
	scoreTolerance = 1e-9
)

// baselines checks that what `compare` measures against is as strong as igraph,
// and that its scores are igraph's.
func baselines(b *bench) error {
	table(fmt.Sprintf("Mean modularity over 20 seeds (3 from %d edges up), ours then igraph's. Targets: at most %v under igraph; "+
		"modularity, VI, NMI and ARI of the same partitions within %v.", largeEdges, baselineSlack, scoreTolerance),
		"graph", "Louvain", "Leiden", "largest difference in a score")
	for _, file := range []string{
		"karate.edges", "dolphins.edges", "football.gml", "polbooks.gml", "jazz.graph", "lesmis.graph", "email-Eu-core.txt", "polblogs.gml.gz",
		"immuno.mtx", "cora.mtx", "power.graph", "hep-th.graph", "PGPgiantcompo.graph.gz", "pubmed.mtx.gz", "wiki-Vote.txt.gz", "as-22july06.graph.gz",
		"vt2010.mtx.gz", "astro-ph.graph.gz", "letter-10nn.mtx.gz", "usroads.mtx.gz", "email-Enron.txt.gz", "com-dblp.txt.gz",
	} {
		name, _, _ := strings.Cut(file, ".")
		if b.data == "" || !b.wants(name) {
			continue
		}
		if err := b.baselinesOn(name, filepath.Join(b.data, "graphs", file)); err != nil {
			return err
		}
	}
	return nil
}

// baselinesOn keeps the file's weights and its order, which shuffling would make easier.
func (b *bench) baselinesOn(name, path string) error {
	network, err := readFile(b.ctx, path, graphio.ReadGraph)
	if err != nil {
		return err
	}
	g, seeds := network.Graph, 20
	if g.Edges() >= largeEdges {
		seeds = 3
	}
	methods := []compare.Baseline{compare.Louvain, compare.Leiden}
	var means [2]float64
	var last [2]graph.Partition
	ids, args := graphio.Numbered(g.Vertices(), 0), []string{b.path("baselines.edges"), fmt.Sprint(seeds)}
	if err := writeFile(args[0], func(w io.Writer) error { return graphio.WriteGraph(w, graphio.ToTSV, ids, g) }); err != nil {
		return err
	}
	for i, method := range methods {
		for seed := range seeds {
			if last[i], err = method.Run(b.ctx, g, 1, uint64(seed)); err != nil {
				return err
			}
			means[i] += g.Modularity(last[i], 1) / float64(seeds)
		}
		args = append(args, b.path(method.String()+".tsv"))
		if err := writeFile(args[len(args)-1], func(w io.Writer) error {
			return graphio.WritePartition(w, graphio.ToTSV, ids, last[i], nil)
		}); err != nil {
			return err
		}
	}
	igraph, err := b.peer("baselines.py", args...)()
	if err != nil {
		return err
	}
	cells := []string{name}
	for i, method := range methods {
		theirs := igraph.value(method.String())
		cells = append(cells, fixed(means[i], 4)+", "+fixed(theirs, 4)+" "+verdict(means[i] >= theirs-baselineSlack))
	}
	agreement, worst := compare.Agree(last[0], last[1]), 0.0
	for key, ours := range map[string]float64{"modularity": g.Modularity(last[0], 1), "vi": agreement.VI, "nmi": agreement.NMI, "ari": agreement.ARI} {
		worst = max(worst, math.Abs(ours-igraph.value(key)))
	}
	row(append(cells, fmt.Sprintf("%.0e %s", worst, verdict(worst <= scoreTolerance)))...)
	return nil
}

func compareSpeed(b *bench) error {
	table("The default `compare` with a truth and a report, as a whole process.", "graph", "seconds", "target")
	for _, c := range []struct {
		name, file string
		target     float64
	}{{"football", "football.gml", 1}, {"gc-sbm5000", "gc-sbm5000.tsv.gz", 20}} {
		if b.data == "" || !b.wants(c.name) {
			continue
		}
		folder := filepath.Join(b.data, "graphs")
		s := b.race(b.smoothcut("compare", filepath.Join(folder, c.file), "--truth", filepath.Join(folder, c.name+".labels"), "--report", b.path("compare.html")))[0]
		row(c.name, s.time(), fmt.Sprintf("under %v %s", c.target, verdict(s.seconds < c.target)))
	}
	return nil
}
