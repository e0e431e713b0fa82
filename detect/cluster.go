package detect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/search"
)

// Cluster finds the clusters of g: it embeds the graph, selects among candidate
// partitions or runs the detector that opts name, and refines the outcome. The same
// graph and options give the same result with any number of threads, which GOMAXPROCS sets.
func Cluster(ctx context.Context, g *graph.Graph, opts Options) (*Result, error) {
	opts.Consume = opts.Consume && !opts.readsInputGraph()
	find := findClusters
	if opts.hasGivenLabels() {
		find = findClustersWithLabels
	}
	c, err := find(ctx, g, opts)
	if err == nil && opts.asksForLevels() {
		err = c.addLevels(ctx, opts)
	}
	if err == nil && opts.Confidence {
		err = c.addConfidence(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	return c.Result, nil
}

// clustering is a result, with what the steps after the search can reuse.
type clustering struct {
	*Result
	normalizedGraph *graph.Graph
	// aggregates are those of the multilevel search. They are kept only for levels.
	aggregates graph.Partition
	// isByModularity tells that a partition with a higher modularity would be a better result.
	isByModularity bool
}

func findClusters(ctx context.Context, g *graph.Graph, opts Options) (*clustering, error) {
	if opts.hasSizeBounds() {
		result, err := clusterWithSizeBounds(ctx, g, opts)
		if err != nil {
			return nil, err
		}
		c := &clustering{Result: result}
		if opts.asksForLevels() || opts.Confidence || opts.hasGivenLabels() {
			c.normalizedGraph = g.Normalized()
		}
		return c, nil
	}
	prepared, err := prepareGraph(ctx, g, opts, nil)
	if err != nil {
		return nil, err
	}
	state := prepared.newPipelineState(ctx, opts)
	prepared.Embedding = nil // so that its memory is freed once the state is done with it
	selected, err := state.detectClusters()
	if err != nil {
		return nil, err
	}
	if !opts.NoRefine {
		selected = state.refineSelection(selected)
	}
	c := &clustering{normalizedGraph: state.normalizedGraph, isByModularity: !opts.NoRefine && selected.isByModularity()}
	if opts.asksForLevels() && selected.coarseLevel != nil {
		c.aggregates, _ = state.extendPartition(selected.coarseLevel.aggregates, 0)
	}
	c.Result, err = state.buildResult(selected)
	return c, err
}

// Detect runs the detector that opts name, and does not refine. The options must have the K and
// the resolution that p was prepared with. Size bounds, labels, levels and confidence are for Cluster.
func (p *Prepared) Detect(ctx context.Context, opts Options) (*Result, error) {
	if err := p.validateOptions(opts); err != nil {
		return nil, err
	}
	state := p.newPipelineState(ctx, opts)
	selected, err := state.detectClusters()
	if err != nil {
		return nil, err
	}
	return state.buildResult(selected)
}

// Refine improves a result that Detect gave for the same options, and leaves
// that one as it is. The outcome equals that of Cluster.
func (p *Prepared) Refine(ctx context.Context, detected *Result, opts Options) (*Result, error) {
	if err := p.validateOptions(opts); err != nil {
		return nil, err
	}
	state := p.newPipelineState(ctx, opts)
	if detected == nil || len(detected.selection.Labels) != len(p.problem.reducedVertices) {
		return nil, errors.New("the result to refine is not from this graph's Detect")
	}
	state.timings = detected.Timings
	return state.buildResult(state.refineSelection(detected.selection))
}

// pipelineState is one run of a detector and the refinement on a Prepared graph.
type pipelineState struct {
	*problem
	ctx       context.Context
	opts      Options
	search    *search.Search
	embedding *embed.Embedding
	stages    []embed.Stage
	// matched has the aggregates from the embedding, until buildAggregates takes them.
	matched graph.Partition
	// scaling is the one that the graph was prepared with.
	scaling Scaling
	// hasRelaxedEmbedding tells that the embedding has only what Auto needs without Options.K.
	hasRelaxedEmbedding bool
	// warnings are the detector's notes.
	warnings     []string
	timings      Timings
	doneFraction float64
}

var detectors = map[Detector]func(*pipelineState) (selection, error){
	Auto:       (*pipelineState).detectAuto,
	KMeans:     (*pipelineState).detectKMeans,
	Canny:      (*pipelineState).detectCanny,
	Multilevel: (*pipelineState).detectMultilevel,
}

func (p *Prepared) validateOptions(opts Options) error {
	if err := p.validate(); err != nil {
		return err
	}
	if err := opts.validate(p.problem.inputGraph); err != nil {
		return err
	}
	if opts.K != p.opts.K || opts.Resolution != p.opts.Resolution {
		return fmt.Errorf("the graph was prepared for K = %d and the resolution %g", p.opts.K, p.opts.getResolution())
	}
	return nil
}

func (p *Prepared) newPipelineState(ctx context.Context, opts Options) *pipelineState {
	opts.Consume = p.opts.Consume
	return &pipelineState{problem: p.problem, ctx: ctx, opts: opts, search: search.New(ctx, p.problem.resolution, opts.Seed),
		embedding: p.Embedding, stages: p.stages, scaling: p.opts.Scaling, hasRelaxedEmbedding: p.opts.Detector == Auto && p.opts.hasDefaultEmbedding(),
		timings: Timings{Embed: p.elapsed}}
}

func (s *pipelineState) detectClusters() (selection, error) {
	defer func(start time.Time) { s.timings.Detect = time.Since(start) }(time.Now())
	s.opts.reportProgress("detecting", s.opts.getEmbeddedFraction())
	if s.isTrivial() {
		p := graph.NewSingleCluster(s.reducedGraph.Vertices())
		if s.maxClusterCount != 1 {
			p = search.MergeByModularity(s.reducedGraph, graph.Singletons(len(p.Labels)), s.maxClusterCount, s.resolution)
		}
		return selection{candidate: candidate{Partition: p, detector: Multilevel}, reason: "no edges to cut"}, nil
	}
	selected, err := detectors[s.opts.Detector](s)
	if err != nil {
		return selected, err
	}
	selected.notes, s.embedding = s.warnings, nil
	return selected, s.ctx.Err()
}

// buildResult restores the small components, and scores the partition on the input graph.
func (s *pipelineState) buildResult(selected selection) (*Result, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	p, componentNote := s.extendPartition(selected.Partition, s.opts.K)
	r := &Result{Partition: p.LargestFirst(), KReason: selected.reason, Structure: selected.structure, Candidates: selected.scores,
		Notes: slices.Concat(s.notes, selected.notes), Detector: selected.detector, Resolution: s.opts.getResolution(),
		Stages: s.stages, Timings: s.timings, Trace: selected.trace, selection: selected, componentNote: componentNote}
	r.Modularity = s.computeInputModularity(r.Partition, s.opts.getResolution())
	if selected.resolution > 0 {
		r.Resolution *= selected.resolution / s.resolution
	}
	if s.opts.K > 0 {
		r.KReason = "as asked"
	}
	if componentNote != "" {
		r.Notes = append(r.Notes, componentNote)
	}
	return r, nil
}
