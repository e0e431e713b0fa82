package sbm

import (
	"context"
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// The residual test needs minVertexCount vertices, minMeanDegree neighbours a vertex, and a
	// geometric mean of the degrees of minTypicalDegree typical edges.
	minVertexCount, minMeanDegree, minTypicalDegree = 30, 2.5, 1.75
	// maxExcess is how far, relative to the bulk edge, an eigenvalue of a random graph may exceed it.
	maxExcess = 0.01
	// MaxStepCount Lanczos steps find one eigenvalue 2% above the bulk among a million, and
	// MinStepCount steps find structure that involves one vertex in a thousand.
	MinStepCount, MaxStepCount = 8, 32
	// maxSquaredDeviation caps one vertex's term in the dispersion, so that a few hubs do not decide it.
	maxSquaredDeviation = 30
	// dispersionSampleSize vertices give the dispersion to about 2%.
	dispersionSampleSize = 1 << 13
)

// HasPower reports whether the residual test can tell structure from noise. It cannot on
// a tiny graph, or where most vertices lie on chains and trees or depend on one heavy
// edge: there the bulk covers the whole spectrum.
func (m *Model) HasPower() bool {
	return HasPower(m.Graph.Degrees(), m.Graph.Edges(), m.EdgeWeight)
}

// HasPower is [Model.HasPower] for a graph of which only these figures are known.
func HasPower(degrees []float64, edgeCount int, edgeWeight float64) bool {
	n, scale := float64(len(degrees)), 1/edgeWeight
	meanLogDegree := parallel.Sum(len(degrees), vertexGrain, func(lo, hi int) (sum float64) {
		for _, degree := range degrees[lo:hi] {
			sum += float64(kernel.FastLog(float32(degree*scale) + 1e-30))
		}
		return sum
	}) / n
	return n >= minVertexCount && float64(2*edgeCount) > minMeanDegree*n && math.Exp(meanLogDegree) > minTypicalDegree
}

// LeavesOnlyNoise is the residual test: it reports whether at most maxOutliers eigenvalues
// above the bulk are orthogonal to p, as far as stepCount Lanczos steps can tell. Noisy
// weights widen the bulk, so it also tests the graph without them.
func (m *Model) LeavesOnlyNoise(ctx context.Context, p graph.Partition, maxOutliers float64, stepCount int, seed uint64) bool {
	opts := blockamg.RelaxationOptions{MaxCount: maxOutliers, MaxSteps: stepCount, Seed: seed}
	if m.countOutliers(ctx, p, maxExcess, opts) > maxOutliers {
		return false
	}
	return !m.Graph.IsWeighted() || newUncappedModel(m.Graph.Unweighted()).countOutliers(ctx, p, maxExcess, opts) <= maxOutliers
}

func (m *Model) countOutliers(ctx context.Context, p graph.Partition, excess float64, opts blockamg.RelaxationOptions) float64 {
	opts.Tau, opts.Threshold = m.tau, (1+excess)*m.bulkEdge
	return blockamg.CountResidualEigenvalues(ctx, m.Graph, p, opts)
}

// ComputeDispersion compares how the edges between p's clusters spread over the vertices
// with a block model, in which each edge of a cluster is equally likely to leave it. It
// returns the variance of the vertices' external degrees over the binomial variance:
// at most about 1 in a block model, and more where clusters have a boundary or a core.
// On a large graph it samples the vertices, in proportion to their neighbour counts.
func (m *Model) ComputeDispersion(p Fit) float64 {
	g, rows := m.Graph, m.Graph.Adjacency().GetRows()
	stride := max(1, len(rows.Columns)/dispersionSampleSize)
	return g.Adjacency().Runs().Sum(func(lo, hi int) (sum float64) {
		for v, nextSample := lo, parallel.Chunks(rows.Offsets[lo], stride)*stride; v < hi; v++ {
			if rows.Offsets[v+1] <= nextSample {
				continue
			}
			nextSample = parallel.Chunks(rows.Offsets[v+1], stride) * stride
			c, degree := p.Labels[v], g.Degrees()[v]
			neighbors, weights := g.GetEdges(v)
			squaredWeights := 0.0
			for index := range neighbors {
				squaredWeights += weights.At(index) * weights.At(index)
			}
			coverage := 2 * p.Stats.InternalWeight[c] / p.Stats.Volume[c]
			if deviation, variance := rows.SumLabelled(v, p.Labels, c)-coverage*degree, squaredWeights*coverage*(1-coverage); variance > 1e-9*squaredWeights {
				sum += degree * max(1, float64(stride)/float64(len(neighbors))) * min(deviation*deviation/variance, maxSquaredDeviation)
			}
		}
		return sum
	}) / g.Volume()
}

// FitsOnlyHeavyEdges reports whether the gain of p may come from collecting edges that are heavy by
// chance. Small clusters can select those, which makes counts of the typical weight overstate the evidence.
// Counts of the highest weight do not, and neither do the edges without their weights.
func (m *Model) FitsOnlyHeavyEdges(p Fit) bool {
	if !m.Graph.IsWeighted() {
		return false
	}
	conservative := Model{CountScale: m.CountScale * m.EdgeWeight / m.Graph.Adjacency().GetRows().Values.FindMax()}
	if conservative.ComputeGain(p.Stats) > 0 {
		return false
	}
	unweighted := newUncappedModel(m.Graph.Unweighted())
	return unweighted.ComputeGain(unweighted.NewFit(p.Partition).Stats) <= 0
}
