package shard

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/memory"
)

// maxFileSize is the most that Spark can hold in one record.
const maxFileSize = math.MaxInt32

// connection exchanges lists of files with python/src/smoothcut/_pipes.py. Each file is a
// uint64 size and that many bytes. The size 0 ends a list, which has at least one file.
type connection struct {
	reader *bufio.Reader
	writer *bufio.Writer
}

func newConnection(r io.Reader, w io.Writer) connection {
	return connection{bufio.NewReader(r), bufio.NewWriter(w)}
}

// readFiles returns io.EOF only if the input ends between two lists.
func (c connection) readFiles() (files []arrays.File, err error) {
	if _, err := c.reader.Peek(1); err != nil {
		return nil, err
	}
	for {
		var size uint64
		if err := binary.Read(c.reader, binary.NativeEndian, &size); err != nil {
			return nil, io.ErrUnexpectedEOF
		}
		switch {
		case size == 0 && len(files) > 0:
			return files, nil
		case size == 0 || size > maxFileSize:
			return nil, fmt.Errorf("a message must have from 1 to %d bytes, got %d", maxFileSize, size)
		}
		data := memory.Reserve[byte](int(size))
		if _, err := io.ReadFull(c.reader, data); err != nil {
			return nil, fmt.Errorf("a message of %d bytes is truncated: %w", size, io.ErrUnexpectedEOF)
		}
		file, err := arrays.Parse(data)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
}

func (c connection) writeFiles(files ...arrays.File) error {
	for _, file := range files {
		size := file.GetSize()
		if size > maxFileSize {
			return fmt.Errorf("a message of %d bytes exceeds the limit of %d: the graph has too many vertices, or its shards too many edges", size, maxFileSize)
		}
		if err := cmp.Or(binary.Write(c.writer, binary.NativeEndian, uint64(size)), file.Write(c.writer)); err != nil {
			return err
		}
	}
	return cmp.Or(binary.Write(c.writer, binary.NativeEndian, uint64(0)), c.writer.Flush())
}

// remoteExecutor sends each call as a request: a file that names it, followed by its tasks.
type remoteExecutor struct{ connection }

func (e remoteExecutor) sendRequest(words []string, tasks ...arrays.File) error {
	request := arrays.File{}
	request.SetStrings("request", words)
	return e.writeFiles(append([]arrays.File{request}, tasks...)...)
}

func (e remoteExecutor) Map(dataset int, task arrays.File) ([]arrays.File, error) {
	if err := e.sendRequest([]string{"map", fmt.Sprint(dataset)}, task); err != nil {
		return nil, err
	}
	return e.readFiles()
}

func (e remoteExecutor) Shuffle(source, target, shardCount int, scatter, build arrays.File) error {
	return e.sendRequest([]string{"shuffle", fmt.Sprint(source), fmt.Sprint(target), fmt.Sprint(shardCount)}, scatter, build)
}

// RunDriver reads the vertices and the options, and runs Cluster by requests to the other end. The last one has the labels.
func RunDriver(ctx context.Context, r io.Reader, w io.Writer, seed uint64) error {
	e := remoteExecutor{newConnection(r, w)}
	files, err := e.readFiles()
	if err != nil {
		return err
	}
	input := files[0]
	p, err := Cluster(ctx, e,
		Vertices{Keys: arrays.Get[int64](input, "keys"), EdgeCounts: arrays.Get[int32](input, "edge_counts"), MaxWeight: arrays.GetScalar[float64](input, "max_weight")},
		Options{Resolution: arrays.GetScalar[float64](input, "resolution"), Seed: seed,
			ShardEdges: int(arrays.GetScalar[int64](input, "shard_edges")), MaxCoarseEdges: int(arrays.GetScalar[int64](input, "max_coarse_edges")),
			Progress: func(message string) { _ = e.sendRequest([]string{"progress", message}) }}) // the next request fails too
	if err != nil {
		return err
	}
	result := arrays.File{}
	arrays.Set(result, "labels", p.Labels)
	return e.sendRequest([]string{"result"}, result)
}
