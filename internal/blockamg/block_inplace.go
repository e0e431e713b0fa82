package blockamg

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// inPlaceSweepCount sweeps make neighbours within a cluster agree, which is all that matching needs.
	inPlaceSweepCount = 3
	// inPlaceShift damps the vectors that alternate in sign, as on a bipartite graph.
	inPlaceShift = 0.25
	// A sweep in place updates a window of the chunks at a time, which bounds its buffer.
	maxWindowCount, minWindowChunks = 16, 8
	// The Ritz values are estimated on every ritzSampleStride-th chunk, but on at least minRitzSampleChunks.
	ritzSampleStride, minRitzSampleChunks = 8, 8
)

// signTable has the eight signs that each byte stands for.
var signTable = func() (table [256][8]float32) {
	for value := range table {
		for bit := range table[value] {
			table[value][bit] = float32(value>>bit&1)*2 - 1
		}
	}
	return table
}()

// RelaxInPlace runs a few block Gauss-Seidel sweeps with one block in memory, the first time on
// random signs. It estimates the Ritz values from a sample of the rows, and leaves the vectors
// unrotated. It reports false if they have become dependent; ExtractRitzPairs must then follow.
func (b *BlockBootstrap) RelaxInPlace(ctx context.Context) (hasFullRank bool) {
	op := b.op
	mean := make([]float32, sparse.Lanes)
	if b.testVectors == nil {
		b.streamCount++
		b.testVectors = generateSigns(op.g.Vertices(), random.Stream(b.Seed).Fork(b.streamCount))
	} else {
		b.RotateTestVectors(ctx)
		mean = op.mean(b.testVectors)
	}
	x := b.testVectors
	sweep := op.newSweep(x, mean, (1-inPlaceShift)/b.BulkEdge, inPlaceShift, 0)
	windowSize := max(minWindowChunks, parallel.Chunks(op.runs.Count(), maxWindowCount))
	maxRowCount := 0
	for first := 0; first < op.runs.Count(); first += windowSize {
		maxRowCount = max(maxRowCount, op.runs[min(first+windowSize, op.runs.Count())]-op.runs[first])
	}
	b.windowBuffer = memory.Resize(b.windowBuffer, maxRowCount*sparse.Lanes)
	for range inPlaceSweepCount {
		total := make([]float64, sparse.Lanes)
		for first := 0; first < op.runs.Count() && ctx.Err() == nil; first += windowSize {
			window := op.runs[first:min(first+windowSize+1, len(op.runs))]
			getRows := func(lo, hi int) []float32 {
				return b.windowBuffer[(lo-window[0])*sparse.Lanes : (hi-window[0])*sparse.Lanes]
			}
			for j, sum := range sumRows(window, sparse.Lanes, func(_, lo, hi int, sums []float32) { sweep.Rows(getRows(lo, hi), lo, hi, sums) }) {
				total[j] += sum
			}
			window.For(func(_, _, lo, hi int) { copy(x.Span(lo, hi), getRows(lo, hi)) })
		}
		sweep.Mean = op.meanOf(total)
	}
	values, rotation, err := op.estimateRitzPairs(ctx, x, sweep.Mean)
	if err != nil || len(values) < x.Cols {
		return false
	}
	b.Ritz, b.rotation = Ritz{x, values}, rotation
	return true
}

// RotateTestVectors turns the vectors of RelaxInPlace into the estimated Ritz vectors.
func (b *BlockBootstrap) RotateTestVectors(ctx context.Context) {
	b.op.combine(ctx, nil, b.testVectors, b.rotation)
}

func generateSigns(rowCount int, stream random.Stream) *sparse.Block {
	x := &sparse.Block{Rows: rowCount, Cols: sparse.Lanes, Stride: sparse.Lanes, Data: memory.Reserve[float32](rowCount * sparse.Lanes)}
	parallel.For(rowCount, sparse.BlockGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			bits, row := stream.Bits(v), (*[sparse.Lanes]float32)(x.Data[v*sparse.Lanes:])
			*(*[8]float32)(row[:8]), *(*[8]float32)(row[8:]) = signTable[uint8(bits)], signTable[uint8(bits>>8)]
		}
	})
	return x
}

// estimateRitzPairs returns the Ritz values of x on a sample of its rows, and the vectors' coefficients.
func (op *Operator) estimateRitzPairs(ctx context.Context, x *sparse.Block, mean []float32) (values []float64, coefficients *mat.Dense, err error) {
	const size, sampleRowCount = sparse.Lanes * sparse.Lanes, 256
	sweep, stride := op.newSweep(x, mean, -1, 1, 0), min(max(op.runs.Count()/minRitzSampleChunks, 1), ritzSampleStride)
	var buffers parallel.Local[[(sampleRowCount + 1) * sparse.Lanes]float32]
	sums := sumRows(parallel.Even(op.runs.Count(), stride), 2*size, func(worker, firstChunk, endChunk int, sums []float32) {
		chunk := (firstChunk + endChunk) / 2
		for lo, buffer := op.runs[chunk], buffers.Get(worker); lo < op.runs[chunk+1]; lo += sampleRowCount {
			hi := min(lo+sampleRowCount, op.runs[chunk+1])
			rows, residual := x.Span(lo, hi), buffer[sparse.Lanes:][:(hi-lo)*sparse.Lanes]
			sweep.Rows(residual, lo, hi, buffer[:sparse.Lanes])
			kernel.Gram(sums[:size], rows, sparse.Lanes, rows, sparse.Lanes, op.mass[lo:hi], false)
			kernel.Gram(sums[size:], rows, sparse.Lanes, residual, sparse.Lanes, op.mass[lo:hi], false)
		}
	})
	basis, _, err := dense.OrthonormalBasis(ctx, mat.NewDense(sparse.Lanes, sparse.Lanes, sums[:size]), nil, rankTolerance)
	if err != nil {
		return nil, nil, err
	}
	var energy mat.Dense
	oneSided := mat.NewDense(sparse.Lanes, sparse.Lanes, sums[size:])
	energy.Add(oneSided, oneSided.T())
	energy.Scale(0.5, &energy)
	values, vectors, err := dense.SymmetricEigen(ctx, dense.Multiply(basis.T(), dense.Multiply(&energy, basis)))
	if err != nil {
		return nil, nil, err
	}
	return values, dense.Multiply(basis, vectors), nil
}
