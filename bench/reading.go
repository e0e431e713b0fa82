package main

import (
	"context"
	"io"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// writtenClusters gives the written labels a usual number of digits.
const writtenClusters = 1000

func reading(b *bench) error {
	table("Seconds to read a file. The library call ends in compressed rows, as scipy's does; pandas stops at a table of strings. "+
		"`smoothcut info` is a whole process, and also finds the components. Target: the library call at least as fast as the peer.",
		"file", "library call", "`smoothcut info`", "peer", "speed")
	for _, c := range []struct {
		name, about, peer string
		read              func(*bench, string) contender
	}{
		{"pattern.mtx", "10 million entries", "scipy", timedRead(graphio.ReadMatrix)},
		{"real.mtx", "10 million entries", "scipy", timedRead(graphio.ReadMatrix)},
		{"names.csv", "5 million edges, 500,000 text ids", "pandas", timedRead(graphio.ReadGraph)},
		{"numbers.parquet", "10 million weighted entries", "pyarrow and scipy", timedRead(graphio.ReadMatrix)},
		{"names.parquet", "5 million entries, 500,000 text ids", "pyarrow and scipy", timedRead(graphio.ReadMatrix)},
	} {
		if !b.wants(c.name) {
			continue
		}
		path := b.path(c.name)
		if !exists(path) {
			if _, err := b.peer("reading.py", "make", path)(); err != nil {
				return err
			}
		}
		results := b.race(c.read(b, path), b.smoothcut("info", path), b.peer("reading.py", "read", path))
		row(c.name+", "+c.about, results[0].time(), results[1].time(), c.peer+" "+results[2].time(), speedup(1, results[0], results[2]))
	}
	return readingEdgeLists(b)
}

func readingEdgeLists(b *bench) error {
	table("Milliseconds for the edge lists of the clustering suites: the library call that reads one, the call that writes its labels, "+
		"and whole processes. The peak is that of `smoothcut info`, the program included.",
		"graph", "edges", "read", "NetworKit's read", "speed", "write labels", "`info`", "`score`", "peak bytes an edge")
	return b.eachGraph([]string{"email-Enron", "lfr-100k", "com-dblp", "lfr-1m"}, func(name, path string) error {
		network, err := readFile(b.ctx, path, graphio.ReadGraph)
		if err != nil {
			return err
		}
		labels, p := b.path("reading.tsv"), graph.Singletons(network.IDs.Len())
		for v := range p.Labels {
			p.Labels[v] %= writtenClusters
		}
		write := func() (sample, error) {
			if err := os.RemoveAll(labels); err != nil { // replacing a file makes some file systems wait for the disk
				return sample{}, err
			}
			start := time.Now()
			err := writeFile(labels, func(w io.Writer) error { return graphio.WritePartition(w, graphio.ToTSV, network.IDs, p, nil) })
			return sample{seconds: time.Since(start).Seconds()}, err
		}
		results := b.race(timedRead(graphio.ReadGraph)(b, path), b.peer("reading.py", "read", path), write,
			b.smoothcut("info", path), b.smoothcut("score", path, labels))
		edges, ms := network.Graph.Edges(), func(at int) string { return fixed(1000*results[at].seconds, 1) }
		row(name, strconv.Itoa(edges), ms(0), ms(1), speedup(0, results[0], results[1]), ms(2), ms(3), ms(4), fixed(results[3].peakBytes/float64(edges), 0))
		return nil
	})
}

// timedRead times one of graphio's readers in this process.
func timedRead[T any](read func(context.Context, io.Reader, graphio.Options) (T, error)) func(*bench, string) contender {
	return func(b *bench, path string) contender {
		return func() (sample, error) {
			debug.FreeOSMemory() // to pay for fresh pages, as the peer does
			start := time.Now()
			_, err := readFile(b.ctx, path, read)
			return sample{seconds: time.Since(start).Seconds()}, err
		}
	}
}
