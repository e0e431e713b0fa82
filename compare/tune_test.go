package compare

import (
	"math"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
)

func runTune(t *testing.T, g *graph.Graph, opts TuneOptions) *Tuning {
	t.Helper()
	tuning, err := Tune(t.Context(), g, opts)
	if err != nil {
		t.Fatal(err)
	}
	return tuning
}

// computeMeanModularity runs Cluster with seedCount seeds from opts.Seed on.
func computeMeanModularity(t *testing.T, g *graph.Graph, opts detect.Options, seedCount int) (mean float64) {
	t.Helper()
	for range seedCount {
		result, err := detect.Cluster(t.Context(), g, opts)
		if err != nil {
			t.Fatal(err)
		}
		mean += result.Modularity / float64(seedCount)
		opts.Seed++
	}
	return mean
}

func TestEachRowIsWhatClusterGives(t *testing.T) {
	t.Parallel()
	g := planted(t, generate.Grid{Shape: []int{20, 20}}).Graph
	for _, opts := range []TuneOptions{
		{Resolutions: []float64{2}},
		{Pipeline: Pipeline{Detector: detect.KMeans}, K: 4},
		{Pipeline: Pipeline{Detector: detect.KMeans}, K: 4, Tau: new(1.0)},
		{Pipeline: Pipeline{Embedding: embed.Paper, Detector: detect.KMeans}, K: 4},
	} {
		opts.MaxStages, opts.Repeat, opts.Seed = 2, 2, 5
		tuning := runTune(t, g, opts)
		if last := tuning.Stages[len(tuning.Stages)-1]; last.Number != 2 || math.IsNaN(last.Rho) == (opts.Embedding == embed.Paper) {
			t.Errorf("%v: the last stage is %+v", opts.Pipeline, last.Stage)
		}
		rows := map[int]StageScores{0: tuning.Default}
		for _, stage := range tuning.Stages {
			if stage.Number == 0 {
				stage.Number = embed.StageZero
			}
			rows[stage.Number] = stage
		}
		for stages, row := range rows {
			for isRefined, actual := range map[bool]Scores{false: row.Plain, true: row.Refined} {
				settings := detect.Options{K: opts.K, Embedding: opts.Embedding, Detector: opts.Detector, Tau: opts.Tau, Stages: stages, NoRefine: !isRefined, Seed: 5}
				if opts.Resolutions != nil {
					settings.Resolution = 2
				}
				if expected := computeMeanModularity(t, g, settings, 2); math.Abs(actual.Modularity-expected) > 1e-12 {
					t.Errorf("%v, Stages %d, refined %v: modularity %v, but Cluster gives %v", opts.Pipeline, stages, isRefined, actual.Modularity, expected)
				}
			}
		}
	}
}

// On a three-dimensional mesh, converged vectors give the default method better aggregates.
func TestAdviceHoldsOnFreshSeeds(t *testing.T) {
	if testing.Short() {
		t.Skip("a quality sweep")
	}
	t.Parallel()
	g := planted(t, generate.Grid{Shape: []int{30, 30, 30}}).Graph
	tuning, fresh := runTune(t, g, TuneOptions{MaxStages: 2}), detect.Options{Seed: 100}
	byDefault := computeMeanModularity(t, g, fresh, 8)
	fresh.Stages = tuning.Recommended
	if advised := computeMeanModularity(t, g, fresh, 8); tuning.KeepsDefault || advised < byDefault+0.001 {
		t.Errorf("%d stages give the modularity %.4f, and the default %.4f: %s", tuning.Recommended, advised, byDefault, tuning.Reason)
	}
}

func TestTuneWithNothingToTune(t *testing.T) {
	g := planted(t, generate.DCSBM{Vertices: 40, Degree: 8}).Graph
	for _, k := range []int{0, 1, 40} {
		if tuning := runTune(t, g, TuneOptions{K: k, Repeat: 2}); len(tuning.Stages) != 1 || tuning.Recommended != 0 || !tuning.KeepsDefault {
			t.Errorf("K = %d: %+v", k, tuning)
		}
	}
	if _, err := Tune(t.Context(), g, TuneOptions{Pipeline: Pipeline{Embedding: embed.Eigen}}); err == nil {
		t.Error("no error for an embedding without stages")
	}
}

func TestResolutionRows(t *testing.T) {
	benchmark := planted(t, generate.DCSBM{Vertices: 400, Blocks: 4, Degree: 20, Mixing: 0.1})
	tuning := runTune(t, benchmark.Graph, TuneOptions{Resolutions: []float64{0.01, 1, 8}, Truth: benchmark.Truth, Repeat: 3})
	if len(tuning.Resolutions) != 4 || tuning.Stages != nil {
		t.Fatalf("%d resolutions and %d stages, expected 4 and none", len(tuning.Resolutions), len(tuning.Stages))
	}
	byDefault, low, matching, high := tuning.Resolutions[0], tuning.Resolutions[1], tuning.Resolutions[2], tuning.Resolutions[3]
	if byDefault.Mean.K != 4 || low.Mean.K != 1 || math.Abs(low.Mean.Modularity-0.99) > 1e-12 ||
		matching.Mean.ARI < 0.99 || matching.Stability < 0.99 || high.Mean.K < 20 || high.Stability > 0.9 {
		t.Errorf("unexpected rows: %+v", tuning.Resolutions)
	}
}

func TestRecommendStages(t *testing.T) {
	const keepsDefault = -1
	for name, c := range map[string]struct {
		modularities         []float64 // from stage 0
		spread               float64
		defaultStage, repeat int
		expected             int
		reason               string
	}{
		"flat":                     {[]float64{.6, .6, .6, .6}, 0, 0, 9, keepsDefault, "0.002"},
		"a gain within noise":      {[]float64{.6, .61, .59, .612}, .01, 0, 9, keepsDefault, "noise"},
		"the same gain, precise":   {[]float64{.6, .611, .59, .612}, .001, 0, 9, 1, "improve"},
		"plateau":                  {[]float64{.3, .5, .595, .6}, .01, 1, 9, 2, "improve"},
		"still rising":             {[]float64{.3, .4, .5, .6}, .01, 1, 9, 3, "may gain more"},
		"stage 0 is the best":      {[]float64{.7, .6, .6, .6}, .01, 2, 9, 0, "improve"},
		"one noisy seed":           {[]float64{.6, .62, .6, .63, .61}, math.NaN(), 0, 1, keepsDefault, "noise"},
		"one steady seed":          {[]float64{.5, .6, .601, .6, .601}, math.NaN(), 0, 1, 1, "improve"},
		"a small saving":           {[]float64{.6, .6, .6, .6}, 0, 3, 9, keepsDefault, "0.002"},
		"a large saving":           {[]float64{.3, .5, .6, .6, .6, .6, .6, .6, .6, .6, .6}, .001, 10, 9, 2, "runs 10"},
		"a saving of unknown cost": {[]float64{.3, .5, .6, .6, .6, .6, .6, .6, .6, .6, .6}, .02, 10, 9, keepsDefault, "0.002"},
	} {
		tuning := &Tuning{Repeat: c.repeat}
		for number, modularity := range c.modularities {
			tuning.Stages = append(tuning.Stages, StageScores{Stage: embed.Stage{Number: number}, Plain: Scores{VI: math.NaN()},
				Refined: Scores{Modularity: modularity}, RefinedSpread: Scores{Modularity: c.spread}})
		}
		tuning.Default = tuning.Stages[c.defaultStage]
		tuning.recommendStages(false)
		expected := c.expected
		if expected == keepsDefault {
			expected = c.defaultStage
		}
		if tuning.KeepsDefault != (c.expected == keepsDefault) || tuning.Recommended != expected || !strings.Contains(tuning.Reason, c.reason) {
			t.Errorf("%s: stage %d, keeps the default %v, since %s", name, tuning.Recommended, tuning.KeepsDefault, tuning.Reason)
		}
	}
}
