// Package canny is the detector of Duff, Knight, le Gorrec, Mouysset and Ruiz: it
// finds steps in sorted vectors with a Canny filter, and merges the resulting
// aggregates by modularity.
package canny

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// eigenTolerance is the eigenvector accuracy that step detection needs.
	eigenTolerance = 1e-2
	// maxStepClusterCount is the largest K enforced during the rounds. Finer
	// intersections of steps are level sets of the vectors, not clusters.
	maxStepClusterCount = 256
)

// Input is the problem that Detect solves. Its graphs have the same vertices.
type Input struct {
	// ScaledGraph is the graph to cluster, UnscaledGraph the same before scaling,
	// and EmbeddedGraph the graph of Embedding.
	ScaledGraph, UnscaledGraph, EmbeddedGraph *graph.Graph
	Embedding                                 *embed.Embedding
	Resolution                                float64
	// K is the required number of clusters, or 0 to find it.
	K    int
	Seed uint64
	// IsStochastic is true if ScaledGraph is doubly stochastic.
	IsStochastic bool
}

// Result is the output of Detect.
type Result struct {
	Partition graph.Partition
	// Resolution is the γ at which Input.K was reached, or 0 if Input.K is 0.
	Resolution float64
	Trace      *Trace
	Notes      []string
}

func (r *Result) addNote(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// AdaptEmbedOptions returns opts adapted to rounds of vectorCount vectors.
func AdaptEmbedOptions(opts embed.Options, vectorCount int) embed.Options {
	switch opts.Method {
	case embed.AMG:
		opts.Effort = embed.StopWithoutEigengap
	case embed.Eigen:
		opts.Dim, opts.Tol = cmp.Or(opts.Dim, vectorCount), eigenTolerance
	}
	return opts
}

// Detect clusters in.ScaledGraph. It does not modify in.Embedding.
func Detect(ctx context.Context, in Input) (*Result, error) {
	g, rows, dominatedCount := in.ScaledGraph, graph.Singletons(in.ScaledGraph.Vertices()).Labels, 0
	if in.IsStochastic {
		rows, dominatedCount = excludeDominantEdges(g, rows)
	}
	partition, trace, err := searchRows(ctx, in, rows)
	if err != nil {
		return nil, err
	}
	result := &Result{Partition: partition, Trace: trace}
	if len(trace.Rounds) == maxRounds && trace.Rounds[maxRounds-1].Accepted {
		result.addNote("the Canny detector was still gaining when it reached its limit of %d rounds", maxRounds)
	}
	if dominatedCount > 0 {
		// In the scaled graph, no merge of these vertices increases the modularity.
		g = in.UnscaledGraph
		merged, err := MergeAggregates(ctx, g.Contract(result.Partition), in.Resolution, in.K)
		if err != nil {
			return nil, err
		}
		result.Partition = result.Partition.ComposeWith(merged)
		result.addNote("the scaling left vertices with a dominant entry (%d), so the last merge was by the unscaled modularity", dominatedCount)
	}
	if in.K > 0 {
		if result.Partition.K < in.K {
			result.addNote("steps gave only %d clusters, so a search over the resolution found the %d asked for", result.Partition.K, in.K)
		}
		result.Partition, result.Resolution = search.New(ctx, in.Resolution, in.Seed).EnforceClusterCount(g, result.Partition, in.K)
	}
	return result, nil
}

// excludeDominantEdges deletes the endpoints of dominant edges from rows, in place,
// and counts the vertices with a dominant edge or loop. A vertex with a dominant
// loop remains, since removing a hub's leaves would isolate the hub.
func excludeDominantEdges(g *graph.Graph, rows []int32) (remaining []int32, dominatedCount int) {
	remaining = slices.DeleteFunc(rows, func(v int32) bool {
		neighbors, weights := g.GetEdges(int(v))
		threshold := DominantEntryFraction * g.Degrees()[v]
		hasDominantEdge := false
		for index := range neighbors {
			hasDominantEdge = hasDominantEdge || weights.At(index) > threshold
		}
		if hasDominantEdge || g.Self()[v] > threshold {
			dominatedCount++
		}
		return hasDominantEdge
	})
	return remaining, dominatedCount
}

// searchRows clusters the subgraph induced by rows. Every other vertex is a singleton.
func searchRows(ctx context.Context, in Input, rows []int32) (graph.Partition, *Trace, error) {
	subgraph := in.ScaledGraph
	if len(rows) < subgraph.Vertices() {
		subgraph = subgraph.Subgraph(rows)
	}
	side := &Side{Rows: rows, Affinity: graphAffinity{subgraph}, Resolution: in.Resolution * subgraph.Volume() / in.ScaledGraph.Volume()}
	if in.K <= maxStepClusterCount {
		side.minClusterCount = in.K
	}
	embedding := *in.Embedding // a copy, since other detectors may share it and need its tolerance
	embedding.Tol = eigenTolerance
	s := &StepSearch{Embedding: &embedding, EmbeddedGraph: in.EmbeddedGraph, VectorCount: DefaultVectorCount, Seed: in.Seed}
	if subgraph.Edges() > 0 {
		s.Sides = []*Side{side}
		if err := s.Run(ctx); err != nil {
			return graph.Partition{}, nil, err
		}
	}
	return s.combinePartitions(), &side.Trace, nil
}
