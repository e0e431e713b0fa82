package graphio_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

func BenchmarkReadGraph(b *testing.B) {
	const vertices, edges = 100_000, 1_000_000
	for _, c := range []struct{ name, head, line string }{
		{"numbers", "", "%[1]d %[2]d\n"},
		{"weights", "", "%d %d %v\n"},
		{"names", "source,target\n", "user%[1]d,user%[2]d\n"},
		{"market", fmt.Sprintln("%%MatrixMarket matrix coordinate real general\n", vertices, vertices, edges), "%d %d %v\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			rng, text := rand.New(rand.NewPCG(1, 2)), []byte(c.head)
			for range edges {
				text = fmt.Appendf(text, c.line, 1+rng.IntN(vertices), 1+rng.IntN(vertices), rng.Float64())
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := graphio.ReadGraph(b.Context(), bytes.NewReader(text), graphio.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWritePartition(b *testing.B) {
	p := graph.Singletons(1_000_000)
	for v := range p.Labels {
		p.Labels[v] = rand.Int32N(1000)
	}
	for b.Loop() {
		if err := graphio.WritePartition(io.Discard, graphio.ToTSV, graphio.Numbered(len(p.Labels), 0), p, nil); err != nil {
			b.Fatal(err)
		}
	}
}
