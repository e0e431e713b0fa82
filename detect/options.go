// Package detect finds the clusters of a graph. [Cluster] is the entry point.
package detect

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// Options configure Cluster. The zero value is the recommended method.
type Options struct {
	// K asks for exactly this many clusters; 0 finds the number.
	K         int
	Scaling   Scaling
	Embedding embed.Method
	// Coordinates, unless nil, take the place of Embedding: a row for each vertex, such as
	// node2vec's vectors.
	Coordinates mat.Matrix
	Detector    Detector
	// NoRefine returns the detector's partition as it is.
	NoRefine bool
	// Stages is the number of bootstrap stages, or embed.StageZero; 0 runs as many as the detector needs.
	Stages int
	// Dim is the number of vectors; 0 computes as many as the detector needs.
	Dim int
	// Tau is embed.Options.Tau.
	Tau *float64
	// Resolution, unless 0, asks for the highest modularity at this γ instead of the model selection.
	Resolution float64
	// Iterations is the number of further rounds of search, where modularity is the objective.
	Iterations int
	// MinSize and MaxSize, unless 0, bound the number of vertices in a cluster.
	MinSize, MaxSize int
	// InitialLabels are a partition to start from, and FixedLabels labels that their vertices keep.
	// Each is nil, or has an entry for every vertex, which is negative where it has no label. The two
	// share one numbering: see [Result.GivenLabels].
	InitialLabels, FixedLabels []int32
	// Levels asks for nested partitions with these numbers of clusters, and AutoLevels for those that stand out.
	Levels     []int
	AutoLevels bool
	// Confidence asks for [Result.Confidence] and [Result.SecondCluster].
	Confidence bool
	// Consume lets Cluster free the edges of its graph once it has renumbered them, so that
	// they are held once. The graph must not be used afterwards. With unequal weights,
	// [Result.Modularity] is then that of the weights in float32 precision.
	Consume bool
	Seed    uint64
	// Progress is told when a phase or a stage begins, and roughly what fraction of
	// the work is done.
	Progress func(phase string, done float64)
}

func (o Options) validate(g *graph.Graph) error {
	if err := g.Validate(); err != nil {
		return err
	}
	switch {
	case g.Vertices() == 0:
		return errors.New("the graph has no vertices")
	case o.K < 0 || o.K > g.Vertices():
		return fmt.Errorf("cannot make K = %d clusters of n = %d vertices", o.K, g.Vertices())
	case o.Coordinates != nil && validate.IsNil(o.Coordinates):
		return errors.New("detect: Options.Coordinates is a nil pointer")
	case o.Coordinates != nil && getRowCount(o.Coordinates) != g.Vertices():
		return fmt.Errorf("the coordinates have %d rows for %d vertices", getRowCount(o.Coordinates), g.Vertices())
	case !(o.Resolution >= 0) || math.IsInf(o.Resolution, 0):
		return fmt.Errorf("detect: Options.Resolution must be finite and >= 0, got %v", o.Resolution)
	case o.Iterations < 0:
		return fmt.Errorf("detect: Options.Iterations must be >= 0, got %d", o.Iterations)
	case o.InitialLabels != nil && len(o.InitialLabels) != g.Vertices(), o.FixedLabels != nil && len(o.FixedLabels) != g.Vertices():
		return fmt.Errorf("detect: got %d Options.InitialLabels and %d FixedLabels for %d vertices", len(o.InitialLabels), len(o.FixedLabels), g.Vertices())
	case o.AutoLevels && len(o.Levels) > 0:
		return errors.New("detect: Options.AutoLevels excludes Levels")
	case slices.ContainsFunc(o.Levels, func(k int) bool { return k < 1 || k > g.Vertices() }):
		return fmt.Errorf("cannot make levels of %v clusters from n = %d vertices", o.Levels, g.Vertices())
	case scalers[o.Scaling] == nil:
		return fmt.Errorf("unknown scaling %v", o.Scaling)
	case detectors[o.Detector] == nil:
		return fmt.Errorf("unknown detector %v", o.Detector)
	}
	return getEmbedOptions(o, 0).Validate()
}

func getRowCount(m mat.Matrix) int {
	rows, _ := m.Dims()
	return rows
}

// readsInputGraph reports whether a step after the search reads the graph that Cluster was given.
func (o Options) readsInputGraph() bool {
	return o.asksForLevels() || o.Confidence || o.hasGivenLabels() || o.hasSizeBounds()
}

func (o Options) hasDefaultEmbedding() bool {
	return o.Embedding == embed.AMG && o.Stages == 0 && o.Dim == 0 && o.Tau == nil && o.Coordinates == nil
}

func (o Options) selectsModel() bool { return o.Detector == Auto && o.Resolution == 0 }

// getResolution returns the γ to score with.
func (o Options) getResolution() float64 { return cmp.Or(o.Resolution, 1) }

// Scaling names what is done to the weights before embedding and merging.
type Scaling int

const (
	// Unscaled keeps the weights.
	Unscaled Scaling = iota
	// Stochastic scales the weight matrix so that every row and column sums to 1.
	Stochastic
)

var scalingNames = enum.Names[Scaling]{Unscaled: "none", Stochastic: "stochastic"}

// Scalings lists all scalings.
func Scalings() []Scaling { return scalingNames.Values() }

func (s Scaling) String() string { return scalingNames.Name(s) }

// MarshalText returns the scaling's name.
func (s Scaling) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText sets the scaling from its name.
func (s *Scaling) UnmarshalText(text []byte) error { return scalingNames.Parse(s, text) }

// Detector names a way from an embedding to clusters.
type Detector int

const (
	// Auto tests what [Structure] the graph has, and selects the partition that shows it.
	Auto Detector = iota
	// KMeans clusters the rows of the embedding.
	KMeans
	// Canny finds steps in the sorted vectors and merges the segments, after Duff et al.
	Canny
	// Multilevel aggregates vertices that the vectors hold close, level by level.
	Multilevel
)

var detectorNames = enum.Names[Detector]{Auto: "auto", KMeans: "kmeans", Canny: "canny", Multilevel: "multilevel"}

// Detectors lists all detectors.
func Detectors() []Detector { return detectorNames.Values() }

func (d Detector) String() string { return detectorNames.Name(d) }

// MarshalText returns the detector's name.
func (d Detector) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText sets the detector from its name.
func (d *Detector) UnmarshalText(text []byte) error { return detectorNames.Parse(d, text) }
