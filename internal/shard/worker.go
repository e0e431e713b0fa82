package shard

import (
	"errors"
	"io"

	"github.com/smoothcut/smoothcut/internal/arrays"
)

// The operations that a task can name.
const (
	scatterOperation = iota
	buildOperation
	summarizeOperation
	moveOperation
	sweepOperation
	contractOperation
	countOperation
	selectOperation
)

// operation computes the outputs of one record, or of the messages for one shard.
type operation func(inputs []arrays.File) ([]arrays.File, error)

var shardOperations = map[int]func(task arrays.File, s *shard) []arrays.File{
	summarizeOperation: summarizeShard,
	moveOperation:      moveRows,
	sweepOperation:     sweepRows,
	contractOperation:  contractShard,
	countOperation:     countEdgesByRank,
	selectOperation:    selectEdgesByRank,
}

func newTask(operation int) arrays.File {
	task := arrays.File{}
	arrays.SetScalar(task, "operation", operation)
	return task
}

// RunWorker reads a task, and then answers each list of inputs with the task's outputs until r ends.
func RunWorker(r io.Reader, w io.Writer) error {
	c := newConnection(r, w)
	task, err := c.readFiles()
	if err != nil {
		return err
	}
	for run := newOperation(task[0]); ; {
		files, err := c.readFiles()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			files, err = run(files)
		}
		if err == nil {
			err = c.writeFiles(files...)
		}
		if err != nil {
			return err
		}
	}
}

func newOperation(task arrays.File) operation {
	switch name := arrays.GetScalar[int](task, "operation"); name {
	case scatterOperation:
		return newEdgeScatterer(task)
	case buildOperation:
		return buildShard
	default:
		return func(inputs []arrays.File) ([]arrays.File, error) {
			s, err := decodeShard(inputs[0])
			if err != nil {
				return nil, err
			}
			return shardOperations[name](task, s), nil
		}
	}
}
