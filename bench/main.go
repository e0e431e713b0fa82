// Bench runs smoothcut and its peers side by side and prints Markdown tables.
// Run it from the root of the repository, on Linux or macOS:
//
//	go run ./bench -data DIR                     # the default suites
//	go run ./bench -suite unknown -only 'lfr-.*' # some rows of one
//	go run ./bench -help                         # all suites and flags
//
// The peers are Python packages, which the first run installs with micromamba.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// suite is one experiment. An optional one runs only when it is named.
type suite struct {
	name, title string
	run         func(*bench) error
	optional    bool
}

var suites = []suite{
	{name: "unknown", title: "Clustering with K unknown", run: unknownK},
	{name: "given", title: "Spectral clustering with K given", run: givenK},
	{name: "hard", title: "Hard graphs", run: hardGraphs},
	{name: "battery", title: "Recovery of known groups", run: runBattery, optional: true},
	{name: "modularity", title: "Modularity beside Leiden", run: compareModularity, optional: true},
	{name: "iterations", title: "Iterations beside Leiden until stable", run: compareIterations, optional: true},
	{name: "levels", title: "The cost of levels and confidence", run: measureLevelsCost},
	{name: "balanced", title: "Balanced parts beside gpmetis", run: compareBalancedParts, optional: true},
	{name: "gve", title: "Clustering beside GVE-Leiden", run: compareWithGVELeiden, optional: true},
	{name: "small", title: "Small graphs beside gonum", run: compareWithGonum},
	{name: "memory", title: "Peak memory", run: measurePeakMemory},
	{name: "cores", title: "Estimated speed-up on many cores", run: estimateMulticoreSpeedup},
	{name: "python", title: "The Python package", run: measurePythonPackage, optional: true},
	{name: "spark", title: "Shards on Spark", run: measureSpark, optional: true},
	{name: "baseline", title: "This build beside the binary of -baseline", run: compareWithBaseline, optional: true},
	{name: "reading", title: "Reading files", run: reading},
	{name: "startup", title: "Start-up", run: startUp},
	{name: "serial", title: "Serial share", run: serialShare},
	{name: "paper", title: "The published bootstrap", run: paperSpeed},
	{name: "eigen", title: "Eigenvectors", run: measureEmbeddingSpeed},
	{name: "solve", title: "Linear systems", run: solveSpeed},
	{name: "solve-stages", title: "Bootstrap stages of the solver", run: solveStages},

	{name: "knn", title: "Nearest neighbours", run: nearestNeighbors},
	{name: "knn-large", title: "Nearest neighbours, approximately", run: manyNeighbors, optional: true},
	{name: "preconditioners", title: "The preconditioners of Duff et al.", run: blockPreconditioners},

	{name: "canny", title: "The Canny detector", run: cannySpeed},
	{name: "canny-growth", title: "The Canny detector on every embedding", run: cannyGrowth, optional: true},
	{name: "blocks", title: "Blocks of a matrix", run: blocksSpeed},
	{name: "compare", title: "The comparison of methods", run: compareSpeed},
	{name: "baselines", title: "Baselines and scores beside igraph", run: baselines, optional: true},

	{name: "scale", title: "Scale", run: scale, optional: true},
	{name: "slides", title: "The experiments of Cutillo, D'Ambra and Vassilevski", run: slidesExperiment, optional: true},
	{name: "duff", title: "The experiments of Duff et al.", run: duffExperiments, optional: true},
}

// bench holds the settings of a run.
type bench struct {
	ctx                  context.Context
	data                 string // the directory of the public data, or ""
	work, figures        string
	python               string
	baselineBinary       string
	gpmetis, metisGraphs string
	gveLeiden            string
	only                 *regexp.Regexp
	repeats              int
	limit                time.Duration // for one run of one program; a suite may lower it
	maxEdges             float64
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == meterCommand {
		meter(os.Args[2], os.Args[3:])
		return
	}
	b := bench{ctx: context.Background()}
	names := flag.String("suite", "", "the suites to run, with commas between (default: all but the optional ones)")
	only := flag.String("only", ".*", "run only the rows whose whole name matches this regular expression")
	flag.StringVar(&b.data, "data", os.Getenv("SMOOTHCUT_DATA"), "the directory of the public data; without it those rows are left out")
	flag.StringVar(&b.work, "work", "bench/work", "the directory for generated inputs, which are kept for the next run")
	flag.StringVar(&b.figures, "figures", "bench/work", "the directory for figures")
	flag.StringVar(&b.python, "python", os.Getenv("SMOOTHCUT_PYTHON"), "a Python that has the peers (default: install one in the work directory)")
	flag.StringVar(&b.baselineBinary, "baseline", "", "the smoothcut `BINARY` that the suite baseline compares with")
	flag.StringVar(&b.gpmetis, "gpmetis", "gpmetis", "the gpmetis `BINARY` of the suite balanced")
	flag.StringVar(&b.metisGraphs, "metis-graphs", "", "the `DIRECTORY` of METIS's example graphs; without it those rows are left out")
	flag.StringVar(&b.gveLeiden, "gve", "", "the `BINARY` of the suite gve: main.cxx of puzzlef/leiden-communities-openmp, with REPEAT_METHOD=1 and MAX_THREADS set to the core count")
	flag.IntVar(&b.repeats, "repeat", 3, "the runs of each program")
	flag.DurationVar(&b.limit, "limit", 15*time.Minute, "the time limit of one run")
	flag.Float64Var(&b.maxEdges, "max-edges", 1e8, "the largest graph of the suites scale and spark")
	flag.Usage = usage
	flag.Parse()

	var err error
	if b.only, err = regexp.Compile("^(?:" + *only + ")$"); err == nil {
		err = b.run(*names)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func usage() {
	flag.PrintDefaults()
	log.Println("\nSuites:")
	for _, s := range suites {
		if s.optional {
			s.title += " (optional)"
		}
		log.Printf("  %-16s %s", s.name, s.title)
	}
}

func chooseSuites(names string) ([]suite, error) {
	if names == "" {
		return slices.DeleteFunc(slices.Clone(suites), func(s suite) bool { return s.optional }), nil
	}
	var chosen []suite
	for name := range strings.SplitSeq(names, ",") {
		at := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if at < 0 {
			return nil, fmt.Errorf("no suite is called %q; -help lists them", name)
		}
		chosen = append(chosen, suites[at])
	}
	return chosen, nil
}

func (b *bench) run(names string) error {
	chosen, err := chooseSuites(names)
	if err != nil {
		return err
	}
	if err := b.prepare(); err != nil {
		return err
	}
	versions, err := b.peer("versions.py")()
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d threads, %s. %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), versions.stdout)
	fmt.Printf("Figures are medians of %d interleaved runs; a peer that takes over %v runs once. ", b.repeats, slowPeer)
	fmt.Println("Unless a table says otherwise, smoothcut is timed as a whole process, and a peer from the same file to its result in memory, without imports.")
	for _, s := range chosen {
		fmt.Printf("\n## %s\n", s.title)
		own := *b
		if err := s.run(&own); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

// prepare builds the command, and installs the peers if need be.
func (b *bench) prepare() error {
	for _, folder := range []string{b.work, b.figures} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	if err := b.tool("go", "build", "-o", b.path("smoothcut"), "./cmd/smoothcut"); err != nil {
		return err
	}
	if b.python != "" {
		return nil
	}
	prefix, err := filepath.Abs(b.path("peers"))
	b.python = filepath.Join(prefix, "bin", "python")
	// An environment that lacks the last package of the list is created again.
	if err != nil || exists(filepath.Join(prefix, "lib", "python3.11", "site-packages", "pyarrow")) {
		return err
	}
	return b.tool("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge",
		"python=3.11", "networkit", "python-igraph", "scikit-learn", "scikit-network", "pyamg", "pandas", "numba", "pyarrow")
}

// tool runs a program that is not measured.
func (b *bench) tool(name string, args ...string) error {
	cmd := exec.CommandContext(b.ctx, name, args...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// wants reports whether -only lets a row run.
func (b *bench) wants(row string) bool { return b.only.MatchString(row) }

// path returns the path of a file in the work folder.
func (b *bench) path(name string) string { return filepath.Join(b.work, name) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
