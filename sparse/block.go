package sparse

import (
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// Lanes is the number of float32 values in a cache line. Rows of a Block are
// padded with zeros to a multiple of it, so that kernels need no tail loop.
const Lanes = 16

// Block holds Cols vectors of length Rows side by side, row-major: entry (i, j)
// is Data[i*Stride+j]. Given invalid arguments, a method returns nil or a block that
// fails Validate, or does nothing.
type Block struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewBlock returns a block of zeros.
func NewBlock(rows, cols int) *Block {
	stride := max(1, (cols+Lanes-1)/Lanes) * Lanes
	if rows < 0 || cols < 0 || max(rows, cols) > MaxDim || memory.Check("a block", 4*float64(rows)*float64(stride)) != nil {
		return &Block{}
	}
	return &Block{Rows: rows, Cols: cols, Stride: stride, Data: memory.Make[float32](rows * stride)}
}

// Row returns row i without its padding.
func (b *Block) Row(i int) []float32 { return b.sliceData(i*b.Stride, i*b.Stride+b.Cols) }

// Span returns the rows from lo up to hi with their padding.
func (b *Block) Span(lo, hi int) []float32 { return b.sliceData(lo*b.Stride, hi*b.Stride) }

func (b *Block) sliceData(start, end int) []float32 {
	if uint(end) > uint(len(b.Data)) || uint(start) > uint(end) {
		return nil
	}
	return b.Data[start:end]
}

// Head returns the first rows as a block that shares b's storage.
func (b *Block) Head(rows int) *Block { return &Block{rows, b.Cols, b.Stride, b.Span(0, rows)} }

// Column returns a copy of vector j.
func (b *Block) Column(j int) []float64 {
	if !b.isValid() || j < 0 || j >= b.Cols {
		return nil
	}
	column := make([]float64, b.Rows)
	for i := range column {
		column[i] = float64(b.Data[i*b.Stride+j])
	}
	return column
}

// BlockGrain is how many rows make a good chunk of a parallel loop over a Block.
const BlockGrain = 1024

// CopyFrom sets b to a block of the same shape.
func (b *Block) CopyFrom(from *Block) {
	if !b.isValid() || from.Validate(b.Rows) != nil || from.Stride != b.Stride {
		return
	}
	parallel.For(b.Rows, BlockGrain, func(_, lo, hi int) { copy(b.Span(lo, hi), from.Span(lo, hi)) })
}

// Gather sets row i of b to row rows[i] of from, which is as wide. With the
// labels of aggregates as rows, it carries coarse vectors to the finer level.
func (b *Block) Gather(from *Block, rows []int32) {
	if !b.isValid() || !from.isValid() || len(rows) > b.Rows {
		return
	}
	parallel.For(len(rows), BlockGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(b.Span(i, i+1), from.Span(int(rows[i]), int(rows[i])+1))
		}
	})
}

// Columns returns a copy of b with cols columns: the first ones, or all followed by zeros.
func (b *Block) Columns(cols int) *Block {
	if !b.isValid() {
		return &Block{}
	}
	resized := NewBlock(b.Rows, cols)
	parallel.For(b.Rows, BlockGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(resized.Row(i), b.Row(i))
		}
	})
	return resized
}
