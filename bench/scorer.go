package main

import (
	"context"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// partitionScorer scores everyone's clusters of one graph with the same code.
type partitionScorer struct {
	*bench
	*graphio.Network
	edges string
	truth graph.Partition // K is 0 if there is none
}

// newPartitionScorer reads an edge list of the work directory, and its truth.
func (b *bench) newPartitionScorer(edges string) (*partitionScorer, error) {
	network, err := readFile(b.ctx, edges, graphio.ReadGraph)
	if err != nil {
		return nil, err
	}
	scorer := &partitionScorer{bench: b, Network: network, edges: edges}
	if path := strings.TrimSuffix(edges, ".edges") + ".truth"; exists(path) {
		scorer.truth, err = scorer.readPartition(path)
	}
	return scorer, err
}

func (scorer *partitionScorer) readPartition(path string) (graph.Partition, error) {
	return readFile(scorer.ctx, path, func(ctx context.Context, r io.Reader, opts graphio.Options) (graph.Partition, error) {
		labeling, err := graphio.ReadPartition(ctx, r, scorer.IDs, opts)
		if err != nil {
			return graph.Partition{}, err
		}
		return graph.Partition{Labels: labeling.Labels, K: len(labeling.Names)}, nil
	})
}

// labelsPath is where a contender leaves its clusters.
func (b *bench) labelsPath() string { return b.path("labels.tsv") }

// ours runs smoothcut cluster, from the edge list to a file of labels.
func (scorer *partitionScorer) ours(flags ...string) contender {
	return scorer.scored(scorer.cluster(scorer.edges, flags...))
}

func (b *bench) cluster(edges string, flags ...string) contender {
	return b.smoothcut(append([]string{"cluster", edges, "-o", b.labelsPath()}, flags...)...)
}

// theirs runs a method of peers/cluster.py. The spectral ones need k.
func (scorer *partitionScorer) theirs(method string, k int) contender {
	return scorer.scored(scorer.peer("cluster.py", method, scorer.edges, scorer.labelsPath(), strconv.Itoa(k)))
}

// scored adds the values k, modularity and, given a truth, vi.
func (scorer *partitionScorer) scored(run contender) contender {
	return func() (sample, error) {
		s, err := run()
		if err != nil {
			return s, err
		}
		p, err := scorer.readPartition(scorer.labelsPath())
		if err != nil {
			return s, err
		}
		s.values["k"], s.values["modularity"], s.values["vi"] = float64(p.K), scorer.Graph.Modularity(p, 1), math.NaN()
		if scorer.truth.K > 0 {
			s.values["vi"] = compare.VI(p, scorer.truth)
		}
		return s, nil
	}
}

func modularity(s sample) float64 { return s.value("modularity") }

func variation(s sample) float64 { return s.value("vi") }
