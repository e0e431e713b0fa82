package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

// edgeVariant derives an edge list from that of an unweighted graph. Its name is the graph's plus suffix.
type edgeVariant struct {
	suffix     string
	isWeighted bool
	// flags are what the command needs to read the list.
	flags      []string
	appendEdge func(dst []byte, index, u, v int, source *rand.Rand) []byte
}

var edgeVariants = []edgeVariant{
	{suffix: "-weighted", isWeighted: true, appendEdge: func(dst []byte, _, u, v int, source *rand.Rand) []byte {
		return fmt.Appendf(dst, "%d\t%d\t%.3f\n", u, v, 1+source.ExpFloat64())
	}},
	{suffix: "-directed", flags: []string{"--directed"}, appendEdge: func(dst []byte, _, u, v int, source *rand.Rand) []byte {
		if source.IntN(2) == 0 {
			u, v = v, u
		}
		return appendUnweightedEdge(dst, u, v)
	}},
	{suffix: "-repeated-edge", appendEdge: func(dst []byte, index, u, v int, _ *rand.Rand) []byte {
		if index == 0 {
			dst = appendUnweightedEdge(dst, u, v)
		}
		return appendUnweightedEdge(dst, u, v)
	}},
}

func appendUnweightedEdge(dst []byte, u, v int) []byte { return fmt.Appendf(dst, "%d\t%d\n", u, v) }

// splitVariant returns a nil variant if name has no variant's suffix.
func splitVariant(name string) (base string, variant *edgeVariant) {
	for index := range edgeVariants {
		if base, hasSuffix := strings.CutSuffix(name, edgeVariants[index].suffix); hasSuffix {
			return base, &edgeVariants[index]
		}
	}
	return name, nil
}

// writeVariant writes a variant of the graph named base, unless an earlier run has.
func (b *bench) writeVariant(base string, variant *edgeVariant) (string, error) {
	path := b.path(base + variant.suffix + ".edges")
	if exists(path) {
		return path, nil
	}
	basePath, err := b.edgeList(base)
	if err != nil {
		return "", err
	}
	network, err := readFile(b.ctx, basePath, graphio.ReadGraph)
	if err != nil {
		return "", err
	}
	return path, writeFile(path, func(w io.Writer) error {
		buffered, source, index := bufio.NewWriter(w), rand.New(rand.NewPCG(graphSeed, 0)), 0
		for u := range network.Graph.Vertices() {
			neighbors, _ := network.Graph.Neighbors(u)
			for _, v := range neighbors {
				if u < int(v) {
					_, _ = buffered.Write(variant.appendEdge(buffered.AvailableBuffer(), index, u, int(v), source)) // Flush returns the error
					index++
				}
			}
		}
		return buffered.Flush()
	})
}
