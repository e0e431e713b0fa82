package blocks

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
	"github.com/smoothcut/smoothcut/sparse/balance"
)

// A block with fewer than minSequentialEntries entries is too small for parallel loops
// of its own, so such blocks are clustered concurrently.
const minSequentialEntries = 1 << 15

// blockSplit is a matrix without entries between its diagonal blocks.
type blockSplit struct {
	matrix               *sparse.Matrix
	rowGroups, colGroups sparse.Groups
	// colPositions has the index of each column within its block.
	colPositions []int32
}

func newBlockSplit(a *sparse.Matrix, d *matching.Decomposition) *blockSplit {
	s := &blockSplit{a, sparse.GroupBy(d.RowBlock, d.Blocks), sparse.GroupBy(d.ColBlock, d.Blocks), make([]int32, len(d.ColBlock))}
	for block := range d.Blocks {
		for position, j := range s.colGroups.Of(block) {
			s.colPositions[j] = int32(position)
		}
	}
	return s
}

func (s *blockSplit) countEntries(block int) (count int) {
	for _, i := range s.rowGroups.Of(block) {
		count += s.matrix.RowLength(int(i))
	}
	return count
}

// findLargestBlock returns the first block with the most entries.
func (s *blockSplit) findLargestBlock() (largestBlock int) {
	maxCount := 0
	for block := range s.rowGroups.Count() {
		if count := s.countEntries(block); count > maxCount {
			largestBlock, maxCount = block, count
		}
	}
	return largestBlock
}

// extractBlock is Matrix.Select in time proportional to the block's entries.
func (s *blockSplit) extractBlock(block int) (*sparse.Matrix, error) {
	if s.rowGroups.Count() == 1 {
		return s.matrix, nil
	}
	rows, count := s.rowGroups.Of(block), s.countEntries(block)
	offsets, columns, values := make([]int, 1, len(rows)+1), make([]int32, 0, count), make([]float64, 0, count)
	for _, i := range rows {
		rowColumns, rowValues := s.matrix.Row(int(i))
		for _, j := range rowColumns {
			columns = append(columns, s.colPositions[j])
		}
		offsets, values = append(offsets, len(columns)), append(values, rowValues...)
	}
	return sparse.New(len(rows), len(s.colGroups.Of(block)), offsets, columns, values)
}

// clusterBlocks returns the result of each block, or nil for one with at most one entry.
func (s *blockSplit) clusterBlocks(ctx context.Context, opts Options) ([]*diagonalBlock, error) {
	results := make([]*diagonalBlock, s.rowGroups.Count())
	largestBlock := s.findLargestBlock()
	runBlock := func(block int, progress func(string, float64)) error {
		a, err := s.extractBlock(block)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			blockOptions := opts
			blockOptions.Progress = progress
			results[block], err = clusterBlock(ctx, a, blockOptions, block == largestBlock)
		}
		return err
	}
	var smallBlocks []int
	doneCount, totalCount := 0.0, float64(s.matrix.Nonzeros())
	for block := range results {
		switch count := s.countEntries(block); {
		case count >= minSequentialEntries || len(results) == 1 && count > 1:
			if err := runBlock(block, func(phase string, done float64) { opts.Progress(phase, (doneCount+done*float64(count))/totalCount) }); err != nil {
				return nil, err
			}
			doneCount += float64(count)
		case count > 1:
			smallBlocks = append(smallBlocks, block)
		}
	}
	if len(smallBlocks) > 0 {
		opts.Progress("detect", doneCount/totalCount)
	}
	errs := parallel.Map(len(smallBlocks), 1, func(_, index, _ int) error { return runBlock(smallBlocks[index], ignoreProgress) })
	return results, cmp.Or(append(errs, ctx.Err())...)
}

// joinBlocks converts the results to the indices of the whole matrix, and scores them on it.
func (s *blockSplit) joinBlocks(results []*diagonalBlock) (*Structure, error) {
	rows, cols := s.matrix.Dims()
	scaling := &balance.Scaling{Row: slices.Repeat([]float64{1}, rows), Col: slices.Repeat([]float64{1}, cols), Converged: true}
	joined := &Structure{Rows: graph.Partition{Labels: make([]int32, rows)}, Cols: graph.Partition{Labels: make([]int32, cols)}}
	tracedVolume := 0.0
	for block, result := range results {
		rowIndexes, colIndexes := s.rowGroups.Of(block), s.colGroups.Of(block)
		if result == nil {
			result = s.newTrivialBlock(rowIndexes, colIndexes)
		}
		joinAxis(&joined.Rows, scaling.Row, rowIndexes, result.rows, result.scaling.Row)
		joinAxis(&joined.Cols, scaling.Col, colIndexes, result.cols, result.scaling.Col)
		joined.Dominant += result.dominantCount
		if result.scaling.Error > scaling.Error {
			scaling.Error, scaling.Products, scaling.Converged = result.scaling.Error, result.scaling.Products, result.scaling.Converged
		}
		if result.tracedVolume > tracedVolume {
			tracedVolume, joined.RowTrace, joined.ColTrace = result.tracedVolume, result.rowTrace, result.colTrace
		}
	}
	joined.RowScale, joined.ColScale, joined.ScalingError, joined.Notes = scaling.Row, scaling.Col, scaling.Error, DescribeNonConvergence(scaling)
	joined.RowOrder, joined.ColOrder = joined.Rows.Groups().Order(), joined.Cols.Groups().Order()
	if len(results) == 1 && results[0] != nil {
		joined.Scaled, joined.RowModularity, joined.ColModularity = results[0].scaled, results[0].rowModularity, results[0].colModularity
		return joined, nil
	}
	var err error
	if joined.Scaled, err = scaling.Apply(s.matrix); err != nil {
		return nil, err
	}
	joined.RowModularity = rowSimilarity{joined.Scaled.Transpose()}.computeModularity(joined.Rows, 1)
	joined.ColModularity = rowSimilarity{joined.Scaled}.computeModularity(joined.Cols, 1)
	return joined, nil
}

// newTrivialBlock returns the result for an empty row, an empty column or a single entry.
func (s *blockSplit) newTrivialBlock(rowIndexes, colIndexes []int32) *diagonalBlock {
	b, factor := &diagonalBlock{rows: graph.Singletons(len(rowIndexes)), cols: graph.Singletons(len(colIndexes))}, 1.0
	if len(rowIndexes) == len(colIndexes) {
		_, values := s.matrix.Row(int(rowIndexes[0]))
		b.dominantCount, factor = 1, 1/math.Sqrt(math.Abs(values[0]))
	}
	b.scaling = &balance.Scaling{Row: []float64{factor}, Col: []float64{factor}}
	return b
}

// joinAxis appends the clusters of a block's rows, or columns, to p, and copies their factors.
func joinAxis(p *graph.Partition, factors []float64, indexes []int32, blockClusters graph.Partition, blockFactors []float64) {
	for position, index := range indexes {
		p.Labels[index], factors[index] = int32(p.K)+blockClusters.Labels[position], blockFactors[position]
	}
	p.K += blockClusters.K
}
