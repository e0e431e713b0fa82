package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/report"
)

// authorsSpeedup is how many times as fast as the authors' code we want to be.
const authorsSpeedup = 3

// slidesGraphs have the modularity to reach, and the seconds that the authors'
// BCMatch4Graphs once took on two cores. The benchmark does not build that code.
var slidesGraphs = []struct {
	name, file          string
	k                   int
	modularity, seconds float64
}{
	{"immuno", "immuno.mtx", 21, 0.821, 1.4},
	{"vt2010", "vt2010.mtx.gz", 39, 0.935, 56},
	{"gc-sbm5000", "gc-sbm5000.tsv.gz", 19, 0.726, 18},
}

// The 144 block models. The slides give the range of the probability between
// blocks and not its nine values; these span the slides' densities.
var (
	modelVertices = []int{1000, 2000, 3000, 4000}
	modelBlocks   = []int{4, 8, 12, 16}
	modelBetween  = []float64{0.3, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001}
)

// modelPareto makes the degrees within a block vary by a factor of a few.
const modelPareto = 3

var slidesMethods = []string{"paper", "paper, K given", "amg", "Louvain", "leading eigenvector"}

// slidesContenders runs slidesMethods. Nothing of ours is refined.
func (scorer *partitionScorer) slidesContenders(k int) []contender {
	return []contender{scorer.unrefined("paper"), scorer.unrefined("paper", "-k", strconv.Itoa(k)), scorer.unrefined("amg"),
		scorer.theirs("louvain", 0), scorer.theirs("leading-eigenvector", 0)}
}

func (scorer *partitionScorer) unrefined(embedding string, flags ...string) contender {
	return scorer.ours(append([]string{"--embedding", embedding, "--detector", "kmeans", "--no-refine", "--json"}, flags...)...)
}

// eachSlidesGraph calls run with the index of each wanted graph of slidesGraphs.
func (b *bench) eachSlidesGraph(run func(at int, scorer *partitionScorer)) error {
	for at, c := range slidesGraphs {
		if !b.wants(c.name) {
			continue
		}
		path, err := b.make(c.name, public("graphs/"+c.file))
		if errors.Is(err, errNoData) {
			log.Println("left out", err)
			continue
		}
		if err != nil {
			return err
		}
		scorer, err := b.newPartitionScorer(path)
		if err != nil {
			return err
		}
		run(at, scorer)
	}
	return nil
}

func paperSpeed(b *bench) error {
	table(fmt.Sprintf("`cluster -k K --embedding paper --detector kmeans --no-refine`. Target: the modularity shown, %d× as fast as the authors' code, "+
		"whose time was taken once on two cores and is not part of this run.", authorsSpeedup),
		"graph", "K", "stages", "modularity", "to reach", "seconds", "the authors' seconds", "speed")
	return b.eachSlidesGraph(func(at int, scorer *partitionScorer) {
		c := slidesGraphs[at]
		ours, authors := b.race(scorer.unrefined("paper", "-k", strconv.Itoa(c.k)))[0], sample{seconds: c.seconds}
		row(c.name, strconv.Itoa(c.k), fixed(ours.value("stages"), 0), fixed(modularity(ours), 4),
			fixed(c.modularity, 3)+" "+verdict(modularity(ours) >= c.modularity), ours.time(), fixed(c.seconds, 1), speedup(authorsSpeedup, ours, authors))
	})
}

// slidesExperiment repeats the experiments of Cutillo, D'Ambra and Vassilevski.
func slidesExperiment(b *bench) error {
	b.repeats = 1
	table("Real graphs. Cells are clusters, then modularity. Nothing of ours is refined.", append([]string{"graph"}, slidesMethods...)...)
	if err := b.eachSlidesGraph(func(at int, scorer *partitionScorer) {
		cells := []string{slidesGraphs[at].name}
		for _, s := range b.race(scorer.slidesContenders(slidesGraphs[at].k)...) {
			cells = append(cells, fixed(s.value("k"), 0)+", "+fixed(modularity(s), 3))
		}
		row(cells...)
	}); err != nil || !b.wants("models") {
		return err
	}

	table("The 144 block models. Cells are the means over the four sizes of modularity, then of VI to the truth.",
		append([]string{"K", "probability between", "modularity of the truth"}, slidesMethods...)...)
	var charts []report.Picture
	for _, k := range modelBlocks {
		pair, err := b.modelCharts(k)
		if err != nil {
			return err
		}
		charts = append(charts, pair...)
	}
	return writeFile(filepath.Join(b.figures, "slides-models.svg"), func(w io.Writer) error {
		return report.WriteSVG(w, report.Panels{Columns: 2, Pictures: charts})
	})
}

// modelCharts prints the rows of the models with k blocks, and draws their
// modularity and their VI.
func (b *bench) modelCharts(k int) ([]report.Picture, error) {
	x := report.Axis{Label: "modularity of the truth"}
	q := report.Chart{Title: fmt.Sprintf("K = %d: modularity", k), X: x, Y: report.Axis{Label: "modularity"}}
	vi := report.Chart{Title: fmt.Sprintf("K = %d: VI to the truth", k), X: x, Y: report.Axis{Label: "VI", Include: []float64{0}}}
	for _, method := range slidesMethods {
		q.Series = append(q.Series, report.Series{Name: method})
	}
	vi.Series = slices.Clone(q.Series)
	for at, between := range modelBetween {
		var truths []float64
		qs, vis := make([][]float64, len(slidesMethods)), make([][]float64, len(slidesMethods))
		for _, n := range modelVertices {
			truth, results, err := b.clusterModel(generate.DenseDCSBM{Vertices: n, Blocks: k, Between: between, Pareto: modelPareto}, uint64(n+100*k+at))
			if err != nil {
				return nil, err
			}
			truths = append(truths, truth)
			for m, s := range results {
				qs[m], vis[m] = append(qs[m], modularity(s)), append(vis[m], variation(s))
			}
		}
		truth := stat.Mean(truths, nil)
		cells := []string{strconv.Itoa(k), fmt.Sprint(between), fixed(truth, 3)}
		for m := range slidesMethods {
			cells = append(cells, fixed(addMean(&q.Series[m], truth, qs[m]), 3)+", "+fixed(addMean(&vi.Series[m], truth, vis[m]), 2))
		}
		row(cells...)
	}
	return []report.Picture{q, vi}, nil
}

// addMean adds a point for the mean of ys, and returns that mean.
func addMean(s *report.Series, x float64, ys []float64) float64 {
	mean := stat.Mean(ys, nil)
	s.X, s.Y = append(s.X, x), append(s.Y, mean)
	return mean
}

// clusterModel returns the modularity of a model's truth, and what each method finds.
func (b *bench) clusterModel(model generate.DenseDCSBM, seed uint64) (float64, []sample, error) {
	path, err := b.make(fmt.Sprint("model-", seed), func(b *bench) (*generate.Benchmark, error) {
		made, err := model.Generate(b.ctx, seed)
		if err != nil {
			return nil, err
		}
		return made.Shuffled(graphSeed), nil
	})
	if err != nil {
		return 0, nil, err
	}
	// Together the models would fill half a gigabyte.
	defer os.Remove(strings.TrimSuffix(path, ".edges") + ".truth")
	defer os.Remove(path)
	scorer, err := b.newPartitionScorer(path)
	if err != nil {
		return 0, nil, err
	}
	return scorer.Graph.Modularity(scorer.truth, 1), b.race(scorer.slidesContenders(model.Blocks)...), nil
}
