package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/enum"
)

// slowEmbeddings and slowBaselines give the size, in vertices plus edges, above
// which a method may take minutes. There it runs only if it is named.
var (
	slowEmbeddings = map[embed.Method]int{embed.Paper: 400_000, embed.Eigen: 2_000_000}
	slowBaselines  = map[Baseline]int{LeadingEigenvector: 250_000}
)

// Baseline names a well-known method to measure against.
type Baseline int

const (
	// Louvain is [detect.Louvain], on vertices in random order.
	Louvain Baseline = iota
	// Leiden is [detect.Leiden], on vertices in random order.
	Leiden
	// LeadingEigenvector is [SplitByLeadingEigenvector].
	LeadingEigenvector
)

var baselineNames = enum.Names[Baseline]{Louvain: "louvain", Leiden: "leiden", LeadingEigenvector: "leading-eigenvector"}

// Baselines lists all baselines.
func Baselines() []Baseline { return baselineNames.Values() }

func (b Baseline) String() string { return baselineNames.Name(b) }

// MarshalText returns the baseline's name.
func (b Baseline) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText sets the baseline from its name.
func (b *Baseline) UnmarshalText(text []byte) error { return baselineNames.Parse(b, text) }

// Run clusters g by modularity at the resolution.
func (b Baseline) Run(ctx context.Context, g *graph.Graph, resolution float64, seed uint64) (graph.Partition, error) {
	switch b {
	case Louvain:
		return detect.Louvain(ctx, g, resolution, seed)
	case Leiden:
		return detect.Leiden(ctx, g, resolution, seed)
	case LeadingEigenvector:
		return SplitByLeadingEigenvector(ctx, g, resolution, seed)
	}
	return graph.Partition{}, fmt.Errorf("unknown baseline %v", b)
}

// Pipeline is one of this project's own methods.
type Pipeline struct {
	Embedding embed.Method
	Scaling   detect.Scaling
	Detector  detect.Detector
	// Coordinates, unless nil, take the place of Embedding.
	Coordinates *Coordinates
}

// GetEmbeddingName returns the name of the method or of the coordinates.
func (p Pipeline) GetEmbeddingName() string {
	if p.Coordinates != nil {
		return p.Coordinates.Name
	}
	return p.Embedding.String()
}

func (p Pipeline) getDetectOptions() detect.Options {
	opts := detect.Options{Embedding: p.Embedding, Scaling: p.Scaling, Detector: p.Detector}
	if p.Coordinates != nil {
		opts.Embedding, opts.Coordinates = embed.AMG, p.Coordinates.Rows
	}
	return opts
}

// String gives a name such as "amg+kmeans" or "eigen+stochastic+canny".
func (p Pipeline) String() string {
	if p.Scaling == detect.Unscaled {
		return fmt.Sprintf("%s+%v", p.GetEmbeddingName(), p.Detector)
	}
	return fmt.Sprintf("%s+%v+%v", p.GetEmbeddingName(), p.Scaling, p.Detector)
}

// groupPipelines returns the grid in groups that share an embedding. Of each source it reads the embedding.
func (o Options) groupPipelines(sources []Pipeline) (groups [][]Pipeline) {
	detectors := removeRepeats(o.Detectors, []detect.Detector{detect.KMeans, detect.Canny})
	for _, source := range sources {
		for _, scaling := range removeRepeats(o.Scalings, detect.Scalings()) {
			var group []Pipeline
			for _, detector := range detectors {
				if o.Scalings != nil || scaling == detect.Unscaled || detector == detect.Canny {
					group = append(group, Pipeline{source.Embedding, scaling, detector, source.Coordinates})
				}
			}
			if group != nil {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// removeRepeats returns the choices without repeats, or the defaults if they are nil.
func removeRepeats[E comparable](choices, defaults []E) (distinct []E) {
	if choices == nil {
		return defaults
	}
	for _, choice := range choices {
		if !slices.Contains(distinct, choice) {
			distinct = append(distinct, choice)
		}
	}
	return distinct
}

// splitByCost divides the methods into those that suit g's size and the rest.
func splitByCost[E comparable](g *graph.Graph, methods []E, limits map[E]int) (fast, slow []E) {
	for _, method := range methods {
		if limit, limited := limits[method]; limited && g.Vertices()+g.Edges() > limit {
			slow = append(slow, method)
		} else {
			fast = append(fast, method)
		}
	}
	return fast, slow
}
