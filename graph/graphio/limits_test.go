package graphio_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

func TestClaimsOfAHeaderTakeNoMemory(t *testing.T) {
	const modest = 16 << 20
	for _, c := range []struct{ name, text, says string }{
		{"a.mtx", banner + "real general\n3000000000 3000000000 1\n1 1 1\n", "over the limit of 2147483647"},
		{"a.mtx", banner + "real general\n2000000000 2000000000 1\n1 1 1\n", "declared for only 1 entry"},
		{"a.mtx", banner + "real general\n50000000 50000000 50000000\n1 1 1\n", "ends after 1 of"},
		{"a.mtx", "%%MatrixMarket matrix array real general\n10000 10000\n1\n", "ends after 1 of"},
		{"a.graph", "50000000 50000000\n2\n1\n", "ends after 2 of"},
		{"a.net", "*Vertices 2000000000\n*Edges\n1 2\n", "declared for only 1 entry"},
		{"a.rb", "title\n1 1 1 1\nrua 50000000 50000000 50000000 0\n(8I9) (8I9) (4E20.9)\n1\n", "ends after 1 of"},
		{"a.npy", "\x93NUMPY\x01\x00\x29\x00{'descr': '<f8', 'shape': (10000, 10000)}", "ends after 0 of"},
		{"a.gml", "graph [" + strings.Repeat(" a [", 1000), "nested over the limit of 100"},
		{"a.graphml", "<graphml>" + strings.Repeat("<a>", 1000), "nested over the limit of 100"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := graphio.Inspect(t.Context(), strings.NewReader(c.text), graphio.Options{Name: c.name})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), c.says) || used > modest {
			t.Errorf("%.70q: got %v with %d bytes, want %q", c.text, err, used, c.says)
		}
	}
}

// endless repeats a text, and calls each before every read.
type endless struct {
	text string
	each func()
}

func (e *endless) Read(p []byte) (int, error) {
	e.each()
	n := copy(p, e.text)
	e.text = e.text[n:] + e.text[:n]
	return n, nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	r := io.MultiReader(strings.NewReader(strings.Repeat("1 2\n", 100)), &endless{strings.Repeat("x", 1<<16), func() {}})
	if _, err := graphio.ReadGraph(t.Context(), r, graphio.Options{}); err == nil || !strings.Contains(err.Error(), "line 101: the line is over the limit") {
		t.Errorf("got %v", err)
	}
}

func TestReadingEndsWithItsContext(t *testing.T) {
	for head, line := range map[string]string{
		"": "1 2\n", banner + "pattern general\n2 2 9\n": "1 2\n", "graph [\n": "a 1\n", "<graphml>": "<a/>", "*Vertices 2\n*Edges\n": "1 2\n",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		reads := 0
		r := &endless{strings.Repeat(line, 1000), func() {
			if reads++; reads == 50 {
				cancel()
			}
		}}
		if _, err := graphio.ReadGraph(ctx, io.MultiReader(strings.NewReader(head), r), graphio.Options{}); !errors.Is(err, context.Canceled) || reads > 50 {
			t.Errorf("%q: got %v after %d reads", head, err, reads)
		}
		cancel()
	}
}
