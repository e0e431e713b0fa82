// Package compare measures clusterings. [Agree] and [Conductance] score
// partitions, [Methods] runs many methods side by side on one graph, and [Tune]
// shows what each bootstrap stage buys.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// DefaultName is the name of the method that [detect.Cluster] runs unasked.
const DefaultName = "default"

// Options steer Methods. The zero value runs the default method, every
// embedding with k-means, Canny and Canny on the doubly stochastic scaling, and
// the baselines. A list that is nil takes its default, less what would be very
// slow on the graph; one that is empty runs nothing.
type Options struct {
	// K asks the project's own methods for exactly this many clusters.
	K int
	// Truth is optional, and gives a vertex of unknown class a negative label.
	Truth      graph.Partition
	Embeddings []embed.Method
	// Coordinates are further embeddings, from elsewhere.
	Coordinates []Coordinates
	// Dim, Stages and Tau are those of [detect.Options], for the embeddings that have them.
	// Dim does not apply to the default method.
	Dim, Stages int
	Tau         *float64
	// Resolution, unless 0, is the γ of every method and of the modularity scores.
	Resolution float64
	// Scalings, if given, combine with every detector.
	Scalings  []detect.Scaling
	Detectors []detect.Detector
	Baselines []Baseline
	// Given are partitions from elsewhere, to be scored beside the others.
	Given []Given
	// Repeat runs each method with the seeds Seed, Seed+1, …; 0 means once.
	Repeat int
	Seed   uint64
	// Progress is told when a method begins, and what fraction of them is done.
	Progress func(method string, done float64)
}

// Given is a partition that another tool made.
type Given struct {
	Name      string
	Partition graph.Partition
}

// Comparison is the result of Methods.
type Comparison struct {
	Entries []*Entry
	// SlowEmbeddings and SlowBaselines were left out for the graph's size.
	SlowEmbeddings []embed.Method
	SlowBaselines  []Baseline
	// Truth has the truth's own scores. It is nil unless that labels every vertex.
	Truth *Scores
	// Embeddings describes each embedding on EmbeddedVertices, which are those of the large components.
	Embeddings       []*EmbeddingScores
	EmbeddedVertices []int32
	// PrincipalAngles has, for every two embeddings, the angles between their spans in degrees,
	// ascending, in the D inner product and without the constant vector. They are nil for one that failed.
	PrincipalAngles [][][]float64

	distances map[[2]*Outcome]float64
}

// Entry is one method's part of a comparison.
type Entry struct {
	Name string
	// Pipeline is nil for a baseline or a given partition.
	Pipeline *Pipeline
	// Plain is the outcome without refinement. Refined is nil for a method that
	// has none.
	Plain, Refined *Outcome
	// Err says why the method failed with some seed. Its outcomes are then empty.
	Err error
}

// Final returns the refined outcome, or else the only one.
func (e *Entry) Final() *Outcome { return cmp.Or(e.Refined, e.Plain) }

// Outcomes returns the plain outcome, and the refined one if there is any.
func (e *Entry) Outcomes() []*Outcome { return slices.Compact([]*Outcome{e.Plain, e.Final()}) }

// VI returns the variation of information between the partitions of two of the
// comparison's outcomes, or NaN if a method failed.
func (c *Comparison) VI(a, b *Outcome) float64 {
	if distance, known := c.distances[[2]*Outcome{a, b}]; known {
		return distance
	}
	return math.NaN()
}

// Methods runs the methods on g one after another, so that their times can be
// compared, and scores them. Methods with the same embedding and scaling share
// its computation. One that fails leaves its error in its entry.
func Methods(ctx context.Context, g *graph.Graph, opts Options) (*Comparison, error) {
	if err := opts.check(g); err != nil {
		return nil, err
	}
	c := &Comparison{}
	r := runner{g: g, opts: opts}
	sources, repeat := r.listEmbeddings(c), max(opts.Repeat, 1)
	tasks := r.plan(c, sources)
	for run := range repeat {
		for i, t := range tasks {
			if opts.Progress != nil {
				opts.Progress(t.entries[0].Name, float64(run*len(tasks)+i)/float64(repeat*len(tasks)))
			}
			t.run(ctx, opts.Seed+uint64(run))
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	for _, t := range tasks {
		c.Entries = append(c.Entries, t.entries...)
	}
	for _, given := range opts.Given {
		c.Entries = append(c.Entries, r.scoreGiven(given))
	}
	if truth := r.scoreGiven(Given{Partition: opts.Truth}); truth.Err == nil {
		c.Truth = &truth.Plain.Runs[0]
	}
	if err := c.scoreEmbeddings(ctx, g, sources, opts); err != nil {
		return nil, err
	}
	return c, c.measureDistances(ctx)
}

func (o Options) check(g *graph.Graph) error {
	if err := g.Validate(); err != nil {
		return err
	}
	switch {
	case g.Vertices() == 0:
		return errors.New("the graph has no vertices")
	case o.K < 0 || o.K > g.Vertices():
		return fmt.Errorf("cannot make K = %d clusters of n = %d vertices", o.K, g.Vertices())
	case o.Repeat < 0:
		return fmt.Errorf("cannot repeat %d times", o.Repeat)
	case !(o.Resolution >= 0) || math.IsInf(o.Resolution, 0):
		return fmt.Errorf("compare: Options.Resolution must be finite and >= 0, got %v", o.Resolution)
	case slices.ContainsFunc(o.Coordinates, func(c Coordinates) bool { return validate.IsNil(c.Rows) }):
		return errors.New("compare: one of Options.Coordinates has nil Rows")
	}
	return cmp.Or(embed.Options{Dim: o.Dim, Stages: o.Stages, Tau: o.Tau}.Validate(), checkTruth(g, o.Truth))
}

// getDetectOptions returns the options of one run, without those that its embedding lacks.
func (o Options) getDetectOptions(pipeline Pipeline, seed uint64) detect.Options {
	opts := pipeline.getDetectOptions()
	opts.K, opts.Dim, opts.Stages, opts.Resolution, opts.Seed = o.K, o.Dim, o.Stages, o.Resolution, seed
	if pipeline.Embedding != embed.Paper {
		opts.Tau = o.Tau
	}
	return opts
}

func checkTruth(g *graph.Graph, truth graph.Partition) error {
	if truth.Labels != nil && len(truth.Labels) != g.Vertices() {
		return fmt.Errorf("the truth has %d labels for %d vertices", len(truth.Labels), g.Vertices())
	}
	return nil
}

// task fills in the entries that share some work, for one seed.
type task struct {
	entries []*Entry
	run     func(ctx context.Context, seed uint64)
}

type runner struct {
	g    *graph.Graph
	opts Options
}

// listEmbeddings returns a pipeline for each embedding, and notes in c what it leaves out.
func (r runner) listEmbeddings(c *Comparison) (sources []Pipeline) {
	methods := removeRepeats(r.opts.Embeddings, nil)
	if r.opts.Embeddings == nil {
		methods, c.SlowEmbeddings = splitByCost(r.g, embed.Methods(), slowEmbeddings)
	}
	for _, method := range methods {
		sources = append(sources, Pipeline{Embedding: method})
	}
	for _, coordinates := range r.opts.Coordinates {
		sources = append(sources, Pipeline{Embedding: embed.External, Coordinates: &coordinates})
	}
	return sources
}

// plan lists the tasks, and notes in c what it leaves out.
func (r runner) plan(c *Comparison, sources []Pipeline) []task {
	baselines := removeRepeats(r.opts.Baselines, nil)
	if r.opts.Baselines == nil {
		baselines, c.SlowBaselines = splitByCost(r.g, Baselines(), slowBaselines)
	}
	// The default may stop its bootstrap early, so it shares with no other.
	tasks := []task{r.pipelineTask([]Pipeline{{}}, detect.Auto)}
	tasks[0].entries[0].Name = DefaultName
	for _, group := range r.opts.groupPipelines(sources) {
		tasks = append(tasks, r.pipelineTask(group, detect.KMeans))
	}
	for _, baseline := range baselines {
		tasks = append(tasks, r.baselineTask(baseline))
	}
	return tasks
}

// pipelineTask embeds as the detector preparedFor needs, for the whole group.
func (r runner) pipelineTask(group []Pipeline, preparedFor detect.Detector) task {
	var entries []*Entry
	for _, pipeline := range group {
		entries = append(entries, &Entry{Name: pipeline.String(), Pipeline: &pipeline, Plain: &Outcome{}, Refined: &Outcome{}})
	}
	return task{entries, func(ctx context.Context, seed uint64) {
		opts := r.opts.getDetectOptions(group[0], seed)
		if opts.Detector = preparedFor; preparedFor == detect.Auto {
			opts.Dim = 0
		}
		prepared, embedErr := detect.Prepare(ctx, r.g, opts)
		for _, entry := range entries {
			opts.Detector = entry.Pipeline.Detector
			entry.attempt(func() error {
				if embedErr != nil {
					return embedErr
				}
				plain, refined, err := detectAndRefine(ctx, prepared, opts)
				if err == nil {
					entry.Plain.add(plain.Partition, scoreResult(r.g, plain, r.opts.Truth, r.opts.Resolution))
					entry.Refined.add(refined.Partition, scoreResult(r.g, refined, r.opts.Truth, r.opts.Resolution))
				}
				return err
			})
		}
	}}
}

func detectAndRefine(ctx context.Context, p *detect.Prepared, opts detect.Options) (plain, refined *detect.Result, err error) {
	if plain, err = p.Detect(ctx, opts); err != nil {
		return nil, nil, err
	}
	refined, err = p.Refine(ctx, plain, opts)
	return plain, refined, err
}

func scoreResult(g *graph.Graph, r *detect.Result, truth graph.Partition, resolution float64) Scores {
	return scorePartition(g, r.Partition, truth, resolution, r.Timings.Embed, r.Timings.Detect+r.Timings.Refine)
}

func (r runner) baselineTask(baseline Baseline) task {
	entry := &Entry{Name: baseline.String(), Plain: &Outcome{}}
	if baseline == LeadingEigenvector { // the others consist of vertex moves already
		entry.Refined = &Outcome{}
	}
	return task{[]*Entry{entry}, func(ctx context.Context, seed uint64) {
		entry.attempt(func() error {
			start, resolution := time.Now(), cmp.Or(r.opts.Resolution, 1)
			p, err := baseline.Run(ctx, r.g, resolution, seed)
			if err != nil {
				return err
			}
			elapsed := time.Since(start)
			entry.Plain.add(p, scorePartition(r.g, p, r.opts.Truth, r.opts.Resolution, 0, elapsed))
			if entry.Refined == nil {
				return nil
			}
			start = time.Now()
			if p, err = search.MoveVertices(ctx, r.g, p, resolution); err != nil {
				return err
			}
			p = r.g.SplitDisconnectedClusters(p)
			entry.Refined.add(p, scorePartition(r.g, p, r.opts.Truth, r.opts.Resolution, 0, elapsed+time.Since(start)))
			return nil
		})
	}}
}

func (r runner) scoreGiven(given Given) *Entry {
	entry := &Entry{Name: given.Name, Plain: &Outcome{}}
	entry.attempt(func() error {
		n := r.g.Vertices()
		p, _ := labelledInBoth(given.Partition, given.Partition)
		if len(given.Partition.Labels) != n {
			return fmt.Errorf("it has %d labels for %d vertices", len(given.Partition.Labels), n)
		} else if len(p.Labels) < n {
			return fmt.Errorf("it gives no cluster to %d of the %d vertices", n-len(p.Labels), n)
		}
		scores := scorePartition(r.g, p, r.opts.Truth, r.opts.Resolution, 0, 0)
		scores.EmbedSeconds, scores.DetectSeconds, scores.Seconds = math.NaN(), math.NaN(), math.NaN()
		entry.Plain.add(p, scores)
		return nil
	})
	return entry
}

// attempt does the work unless the method has failed before. A failure drops
// the earlier runs: a mean over the successful seeds would favour the method.
func (e *Entry) attempt(work func() error) {
	if e.Err != nil {
		return
	}
	if e.Err = work(); e.Err != nil {
		for _, outcome := range e.Outcomes() {
			*outcome = Outcome{}
		}
	}
}

func (c *Comparison) measureDistances(ctx context.Context) error {
	var outcomes []*Outcome
	var pairs [][2]*Outcome
	c.distances = map[[2]*Outcome]float64{}
	for _, entry := range c.Entries {
		if entry.Err == nil {
			outcomes = append(outcomes, entry.Outcomes()...)
		}
	}
	for i, a := range outcomes {
		c.distances[[2]*Outcome{a, a}] = 0
		for _, b := range outcomes[:i] {
			pairs = append(pairs, [2]*Outcome{a, b})
		}
	}
	for i, distance := range parallel.Map(len(pairs), 1, func(_, i, _ int) float64 {
		if ctx.Err() != nil {
			return math.NaN()
		}
		return VI(pairs[i][0].Partition, pairs[i][1].Partition)
	}) {
		a, b := pairs[i][0], pairs[i][1]
		c.distances[[2]*Outcome{a, b}], c.distances[[2]*Outcome{b, a}] = distance, distance
	}
	return ctx.Err()
}
