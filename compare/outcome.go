package compare

import (
	"cmp"
	"math"
	"time"

	"github.com/smoothcut/smoothcut/graph"
)

// Scores are the figures of one partition, or their mean or spread over seeds.
// One that is undefined, as VI without a truth, is NaN.
type Scores struct {
	K, Modularity float64
	// VI, NMI and ARI are to the truth.
	VI, NMI, ARI float64
	// Conductance is the mean over the clusters.
	Conductance float64
	// Disconnected counts the clusters that fall into several pieces.
	Disconnected float64
	// EmbedSeconds is the whole time of the embedding, even where it is shared.
	// DetectSeconds includes that of the refinement, and Seconds is their sum.
	EmbedSeconds, DetectSeconds, Seconds float64
}

func (s *Scores) fields() []*float64 {
	return []*float64{&s.K, &s.Modularity, &s.VI, &s.NMI, &s.ARI, &s.Conductance, &s.Disconnected, &s.EmbedSeconds, &s.DetectSeconds, &s.Seconds}
}

// scorePartition takes the resolution 0 for 1.
func scorePartition(g *graph.Graph, p, truth graph.Partition, resolution float64, embedding, detection time.Duration) Scores {
	agreement := Agree(p, truth)
	return Scores{
		K: float64(p.K), Modularity: g.Modularity(p, cmp.Or(resolution, 1)),
		VI: agreement.VI, NMI: agreement.NMI, ARI: agreement.ARI,
		Conductance: Conductance(g, p), Disconnected: float64(g.DisconnectedClusters(p)),
		EmbedSeconds: embedding.Seconds(), DetectSeconds: detection.Seconds(), Seconds: (embedding + detection).Seconds(),
	}
}

// Outcome is what a method gave, either before or after refinement.
type Outcome struct {
	// Partition is that of the first seed.
	Partition graph.Partition
	// Runs has the scores for each seed.
	Runs []Scores
}

func (o *Outcome) add(p graph.Partition, scores Scores) {
	if o.Runs == nil {
		o.Partition = p
	}
	o.Runs = append(o.Runs, scores)
}

// Summary returns the mean of the runs and their sample standard deviation.
// The mean of no run and the spread of a single one are NaN.
func (o *Outcome) Summary() (mean, spread Scores) {
	n := float64(len(o.Runs))
	for i, field := range mean.fields() {
		sum, squares := 0.0, 0.0
		for _, run := range o.Runs {
			sum += *run.fields()[i]
		}
		*field = sum / n
		for _, run := range o.Runs {
			squares += math.Pow(*run.fields()[i]-*field, 2)
		}
		*spread.fields()[i] = math.Sqrt(squares / max(n-1, 0))
	}
	return mean, spread
}
