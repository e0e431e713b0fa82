package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
)

const (
	// By default Tune takes as many seeds as fit into seedBudget vertices and edges, up to maxDefaultRepeat.
	seedBudget, maxDefaultRepeat = 2_000_000, 8
	// paperCostFactor allows for the five times as many stages of Paper, and its many k-means runs.
	paperCostFactor = 40
	// minResolutionRepeat seeds give the stability of a resolution.
	minResolutionRepeat = 3
)

// defaultMaxStages are the bootstraps' own limits.
var defaultMaxStages = map[embed.Method]int{embed.AMG: 8, embed.Paper: amg.MaxStages}

// TuneOptions configure Tune. The zero value follows the default method.
type TuneOptions struct {
	Pipeline
	// MaxStages is the last stage to run, or [embed.StageZero]; 0 means 8 for AMG and 40 for Paper.
	MaxStages int
	// K asks for exactly this many clusters; 0 finds the number at each stage.
	K int
	// Tau and NoRefine are those of [detect.Options].
	Tau      *float64
	NoRefine bool
	// Resolutions each get a row in [Tuning.Resolutions]. With one, the stages are tuned at it.
	// With several they are not tuned, and Stages is [detect.Options.Stages].
	Resolutions []float64
	Stages      int
	// Truth is optional, and gives a vertex of unknown class a negative label.
	Truth graph.Partition
	// Repeat is the number of seeds, from Seed on; 0 takes up to 8, and fewer on a large graph.
	Repeat int
	Seed   uint64
	// Progress is told when a run begins, and what fraction of them is done.
	Progress func(phase string, done float64)
}

// Tuning is the result of Tune.
type Tuning struct {
	// Repeat is the number of seeds.
	Repeat int
	// Stages has a row for each number of stages, and Default the one for leaving it open.
	Stages  []StageScores
	Default StageScores
	// Recommended is a number of stages, from 0. If KeepsDefault, no choice gains over the
	// default, and it is the number that the default runs.
	Recommended  int
	KeepsDefault bool
	Reason       string
	// Multilevel tells that this detector gave the default's clusters. It does well even from
	// rough vectors, and so shows little of what a stage buys.
	Multilevel bool
	// Resolutions has a row for the default, and one for each of the options' resolutions, if any.
	Resolutions []ResolutionScores
}

// StageScores is what [detect.Cluster] gives if it stops after a stage. The seconds are
// those of such a run, without the detectors of earlier stages.
type StageScores struct {
	// Stage is that of the seed with the median number of stages and, among those, of vectors.
	embed.Stage
	// Plain and Refined are the means over the seeds, before and after refinement, and the
	// spreads their standard deviations.
	Plain, Refined, PlainSpread, RefinedSpread Scores
}

// stageRuns collects the runs that one StageScores summarizes.
type stageRuns struct {
	stages         []embed.Stage
	plain, refined Outcome
	detector       detect.Detector
}

func (r *stageRuns) summarize() (s StageScores) {
	slices.SortStableFunc(r.stages, func(a, b embed.Stage) int { return cmp.Or(a.Number-b.Number, a.Vectors-b.Vectors) })
	s.Stage = r.stages[len(r.stages)/2]
	s.Plain, s.PlainSpread = r.plain.Summary()
	s.Refined, s.RefinedSpread = r.refined.Summary()
	return s
}

// Tune clusters g after every bootstrap stage and by default, for several seeds. It recommends
// the fewest stages that are not measurably worse than the best, in VI if there is a truth and
// otherwise in modularity, or the default where that gains nothing.
func Tune(ctx context.Context, g *graph.Graph, opts TuneOptions) (*Tuning, error) {
	if err := opts.validate(g); err != nil {
		return nil, err
	}
	t := &Tuning{Repeat: cmp.Or(opts.Repeat, opts.getDefaultRepeat(g))}
	if len(opts.Resolutions) > 0 {
		if err := t.scoreResolutions(ctx, g, opts); err != nil {
			return nil, err
		}
	}
	if len(opts.Resolutions) <= 1 {
		if err := t.scoreStages(ctx, g, opts); err != nil {
			return nil, err
		}
		t.recommendStages(opts.NoRefine)
	}
	return t, nil
}

func (o TuneOptions) validate(g *graph.Graph) error {
	if err := g.Validate(); err != nil {
		return err
	}
	_, hasStages := defaultMaxStages[o.Embedding]
	switch {
	case len(o.Resolutions) <= 1 && (!hasStages || o.Coordinates != nil):
		return fmt.Errorf("the embedding %s has no bootstrap stages to tune", o.GetEmbeddingName())
	case o.MaxStages < embed.StageZero || o.MaxStages > amg.MaxStages:
		return fmt.Errorf("compare: TuneOptions.MaxStages must be from 0 to %d or embed.StageZero, got %d", amg.MaxStages, o.MaxStages)
	case o.Repeat < 0:
		return fmt.Errorf("compare: TuneOptions.Repeat must be >= 0, got %d", o.Repeat)
	case slices.ContainsFunc(o.Resolutions, func(resolution float64) bool { return !(resolution > 0) }):
		return fmt.Errorf("compare: TuneOptions.Resolutions must be > 0, got %v", o.Resolutions)
	}
	return checkTruth(g, o.Truth)
}

func (o TuneOptions) getDefaultRepeat(g *graph.Graph) int {
	cost, minRepeat := max(g.Vertices()+g.Edges(), 1), 1
	if o.Embedding == embed.Paper {
		cost *= paperCostFactor
	}
	if len(o.Resolutions) > 0 {
		minRepeat = minResolutionRepeat
	}
	return min(max(seedBudget/cost, minRepeat), maxDefaultRepeat)
}

func (o TuneOptions) getDetectOptions(stages int, resolution float64, run int) detect.Options {
	opts := o.Pipeline.getDetectOptions()
	opts.K, opts.Tau, opts.NoRefine, opts.Stages, opts.Resolution, opts.Seed = o.K, o.Tau, o.NoRefine, stages, resolution, o.Seed+uint64(run)
	return opts
}

func (o TuneOptions) reportProgress(phase string, done float64) {
	if o.Progress != nil {
		o.Progress(phase, done)
	}
}

func (t *Tuning) scoreStages(ctx context.Context, g *graph.Graph, opts TuneOptions) error {
	maxStages, resolution := cmp.Or(opts.MaxStages, defaultMaxStages[opts.Embedding]), cmp.Or(opts.Resolutions...)
	defaultRuns, runsByStage := &stageRuns{}, map[int]*stageRuns{}
	for run := range t.Repeat {
		settings := opts.getDetectOptions(0, resolution, run)
		addRun := func(runs *stageRuns, p *detect.Prepared) error {
			plain, refined, err := detectAndRefine(ctx, p, settings)
			if err != nil {
				return err
			}
			stage := getLastStage(p)
			if opts.Embedding != embed.Paper {
				stage.Rho = math.NaN()
			}
			runs.stages, runs.detector = append(runs.stages, stage), plain.Detector
			runs.plain.Runs = append(runs.plain.Runs, scoreResult(g, plain, opts.Truth, resolution))
			runs.refined.Runs = append(runs.refined.Runs, scoreResult(g, refined, opts.Truth, resolution))
			return nil
		}
		addStageRun := func(p *detect.Prepared) error {
			number := getLastStage(p).Number
			if runsByStage[number] == nil {
				runsByStage[number] = &stageRuns{}
			}
			// A longer bootstrap adapts its mass in stage 0, so that row has a run of its own.
			if len(runsByStage[number].stages) > run {
				return nil
			}
			opts.reportProgress(fmt.Sprintf("seed %d, stage %d", settings.Seed, number), (float64(run)+float64(number)/float64(max(maxStages, 0)+1))/float64(t.Repeat))
			return addRun(runsByStage[number], p)
		}
		prepared, err := detect.Prepare(ctx, g, settings)
		if err == nil {
			err = addRun(defaultRuns, prepared)
		}
		if settings.Stages = embed.StageZero; err == nil && opts.Embedding == embed.AMG {
			err = detect.PrepareStages(ctx, g, settings, addStageRun)
		}
		if settings.Stages = maxStages; err == nil && (maxStages > 0 || opts.Embedding != embed.AMG) {
			err = detect.PrepareStages(ctx, g, settings, addStageRun)
		}
		if err != nil {
			return err
		}
	}
	for number := range max(maxStages, 0) + 1 {
		if runs := runsByStage[number]; runs != nil {
			t.Stages = append(t.Stages, runs.summarize())
		}
	}
	t.Default, t.Multilevel = defaultRuns.summarize(), len(t.Stages) > 1 && defaultRuns.detector == detect.Multilevel
	return nil
}

// getLastStage returns a stage 0 without figures if there was nothing to embed.
func getLastStage(p *detect.Prepared) embed.Stage {
	if p.Embedding == nil {
		return embed.Stage{MeanRitz: math.NaN(), Rho: math.NaN()}
	}
	return p.Embedding.Stages[len(p.Embedding.Stages)-1]
}

// ResolutionScores is what [detect.Cluster] gives at one resolution.
type ResolutionScores struct {
	// Resolution is 0 for the default, whose modularity is that at 1.
	Resolution float64
	// Mean and Spread are over the seeds, with the modularity at the resolution.
	Mean, Spread Scores
	// Stability is the mean ARI between the partitions of consecutive seeds.
	Stability float64
}

func (t *Tuning) scoreResolutions(ctx context.Context, g *graph.Graph, opts TuneOptions) error {
	resolutions := append([]float64{0}, removeRepeats(opts.Resolutions, nil)...)
	for index, resolution := range resolutions {
		var outcome Outcome
		var previous graph.Partition
		agreementSum := 0.0
		for run := range t.Repeat {
			opts.reportProgress(fmt.Sprintf("resolution %g", resolution), float64(index*t.Repeat+run)/float64(len(resolutions)*t.Repeat))
			result, err := detect.Cluster(ctx, g, opts.getDetectOptions(opts.Stages, resolution, run))
			if err != nil {
				return err
			}
			if run > 0 {
				agreementSum += Agree(previous, result.Partition).ARI
			}
			outcome.Runs, previous = append(outcome.Runs, scoreResult(g, result, opts.Truth, resolution)), result.Partition
		}
		mean, spread := outcome.Summary()
		t.Resolutions = append(t.Resolutions, ResolutionScores{resolution, mean, spread, agreementSum / float64(t.Repeat-1)})
	}
	return nil
}
