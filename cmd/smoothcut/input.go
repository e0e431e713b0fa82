package main

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// standardStream is the path that means standard input or output.
const standardStream = "-"

// minFreedEdgeCount is the size from which a reader's garbage is worth a collection of its own.
const minFreedEdgeCount = 1 << 21

// inputName is how messages speak of an input.
func inputName(path string) string {
	if path == standardStream {
		return "standard input"
	}
	return path
}

// readFile opens path and hands it to one of graphio's readers.
func readFile[T any](ctx context.Context, path string, opts graphio.Options,
	read func(context.Context, io.Reader, graphio.Options) (T, error),
) (result T, err error) {
	var file io.ReadCloser = os.Stdin
	if path != standardStream {
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			file, err = graphio.OpenDirectory(path)
		} else if file, err = os.Open(path); err != nil {
			err = fileError("read", path, err)
		}
		if err != nil {
			return result, err
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	opts.Name, opts.MapFile = inputName(path), true
	return read(ctx, file, opts)
}

// readGraph reads a graph as the flags say, and prints what it read.
func (a *app) readGraph(ctx context.Context, path string) (*graphio.Network, error) {
	a.progress("reading", 0)
	network, err := readFile(ctx, path, a.reading, graphio.ReadGraph)
	if err == nil {
		err = a.checkFormatFlags(network.Format)
	}
	if err != nil {
		return nil, err
	}
	a.summary("%s: %s, %s", inputName(path), counted(network.Graph.Vertices(), "vertex", "vertices"),
		counted(network.Graph.Edges(), "edge", "edges"))
	a.notes(network.Notes...)
	if network.Graph.Edges() >= minFreedEdgeCount {
		debug.FreeOSMemory()
	}
	return network, a.checkMemory(network.Graph.Adjacency())
}

// readMatrix reads a matrix as the flags say, and prints what it read.
func (a *app) readMatrix(ctx context.Context, path string) (*graphio.Matrix, error) {
	a.progress("reading", 0)
	m, err := readFile(ctx, path, a.reading, graphio.ReadMatrix)
	if err == nil {
		err = a.checkFormatFlags(m.Format)
	}
	if err != nil {
		return nil, err
	}
	rows, cols := m.Matrix.Dims()
	a.summary("%s: %s, %s, %s", inputName(path), counted(rows, "row", "rows"), counted(cols, "column", "columns"),
		counted(m.Matrix.Nonzeros(), "nonzero", "nonzeros"))
	a.notes(m.Notes...)
	return m, a.checkMemory(m.Matrix)
}

// readPartition reads a truth or partition file and joins it to the ids. A
// vertex that the file leaves out has a negative label, which compare.Agree
// skips. An empty path gives a partition with K = 0.
func (a *app) readPartition(ctx context.Context, path string, ids graphio.IDs) (graph.Partition, error) {
	p, _, err := a.readNamedPartition(ctx, path, ids, graphio.ReadPartition)
	return p, err
}

// readNamedPartition is readPartition through read. It also returns the name of each label.
func (a *app) readNamedPartition(ctx context.Context, path string, ids graphio.IDs,
	read func(context.Context, io.Reader, graphio.IDs, graphio.Options) (*graphio.Labeling, error),
) (p graph.Partition, names []string, err error) {
	if path == "" {
		return p, nil, nil
	}
	labeling, err := a.readLabeling(ctx, path, func(ctx context.Context, r io.Reader, opts graphio.Options) (*graphio.Labeling, error) {
		return read(ctx, r, ids, opts)
	})
	if err != nil {
		return p, nil, err
	}
	return graph.Partition{Labels: labeling.Labels, K: len(labeling.Names)}, labeling.Names, nil
}

// readLabeling reads a truth or partition file, and prints its notes.
func (a *app) readLabeling(ctx context.Context, path string,
	read func(context.Context, io.Reader, graphio.Options) (*graphio.Labeling, error),
) (*graphio.Labeling, error) {
	labeling, err := readVertexFile(ctx, path, a.reading, read)
	if err == nil {
		a.printFileNotes(path, labeling.Notes)
	}
	return labeling, err
}

// readVertexFile is readFile for labels or attributes, with those of flags that apply to them.
// smoothcut writes such files in UTF-8, so --encoding applies only to one that is not.
func readVertexFile[T any](ctx context.Context, path string, flags graphio.Options,
	read func(context.Context, io.Reader, graphio.Options) (T, error),
) (T, error) {
	opts := graphio.Options{ID: flags.ID, Label: flags.Label, Separator: flags.Separator}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		opts.Encoding = flags.Encoding // a pipe can be read only once
	}
	result, err := readFile(ctx, path, opts, read)
	if errors.Is(err, graphio.ErrEncoding) && opts.Encoding != flags.Encoding {
		opts.Encoding = flags.Encoding
		return readFile(ctx, path, opts, read)
	}
	return result, err
}

func (a *app) printFileNotes(path string, notes []string) {
	for _, note := range notes {
		a.notes(inputName(path) + ": " + note)
	}
}
