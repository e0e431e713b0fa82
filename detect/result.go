package detect

import (
	"time"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/enum"
)

// Result is a clustering, and how it came about.
type Result struct {
	// Partition numbers the clusters from the largest to the smallest.
	Partition graph.Partition
	// Modularity is that of the input graph, at Options.Resolution or else at 1.
	// It is NaN for a graph without edges.
	Modularity float64
	// Structure is the kind of structure that the model selection found.
	Structure Structure
	// Candidates are the partitions that the model selection evaluated.
	Candidates []CandidateScores
	// KReason says in a line why there are this many clusters.
	KReason string
	// Notes tell what else a user should know.
	Notes []string
	// Detector is the one that the partition started from; never Auto.
	Detector Detector
	// Resolution is the γ of modularity that suits the partition.
	Resolution float64
	// Stages are those of the embedding's bootstrap.
	Stages  []embed.Stage
	Timings Timings
	// Trace is what the Canny detector saw; nil for the others.
	Trace *Trace

	// GivenLabels has for each cluster the initial or fixed label that it keeps, or −1 if it is
	// new. It is nil without such labels.
	GivenLabels []int32
	// Levels are the nested partitions that the options ask for, from coarse to fine. Each is a
	// cut through Dendrogram, whose leaves are the clusters of Leaves.
	Levels     []Level
	Dendrogram *graph.Dendrogram
	Leaves     graph.Partition
	// Confidence has each vertex's probability of its cluster, and SecondCluster its next most
	// probable one, or −1 if no edge leads to another.
	Confidence    []float64
	SecondCluster []int32

	selection selection
	// componentNote is the one of Notes that says where the small components went.
	componentNote string
}

// Level is one of several nested partitions.
type Level struct {
	// Partition numbers the clusters from the largest to the smallest.
	Partition graph.Partition
	// Modularity is at the resolution 1.
	Modularity float64
	// Support, from 0 to 1, tells how far the level stands out from its neighbours.
	Support float64
	// IsSelected tells that Partition is that of the [Result].
	IsSelected bool
}

// Timings are the durations of the phases.
type Timings struct{ Embed, Detect, Refine time.Duration }

// CandidateScores describes a candidate partition before refinement, on the graph
// without its small components and loops, and with outlying weights capped.
type CandidateScores struct {
	// Source names the method that generated the partition.
	Source     string  `json:"source"`
	K          int     `json:"k"`
	Modularity float64 `json:"modularity"`
	// Gain is by how many nats the partition shortens the graph's description.
	Gain          float64 `json:"gain"`
	NormalizedCut float64 `json:"normalized_cut"`
	IsSelected    bool    `json:"selected"`
}

// Structure is a kind of cluster structure.
type Structure int

const (
	// Untested means that the options bypassed the model selection, or left nothing to select.
	Untested Structure = iota
	// Random means that no eigenvalue stands out from those of a random graph.
	Random
	// BlockModel means groups that leave only noise.
	BlockModel
	// Eigengap means well-separated parts of a mesh or a neighbour graph.
	Eigengap
	// Multiscale means that no number of clusters stands out.
	Multiscale
)

var structureNames = enum.Names[Structure]{Untested: "untested", Random: "random", BlockModel: "block_model", Eigengap: "eigengap", Multiscale: "multiscale"}

func (s Structure) String() string { return structureNames.Name(s) }

// MarshalText returns the structure's name.
func (s Structure) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
