package blocks

import (
	"cmp"
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/canny"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/sparse"
	"github.com/smoothcut/smoothcut/sparse/balance"
)

// A component with at most minComponentVolumeFraction of its block's weight is not
// searched: no split of it could gain enough modularity to be accepted.
const minComponentVolumeFraction = 0.01

const (
	// With the default embedding, a component of at most maxDirectSearchVertices rows plus columns is
	// clustered on its explicit similarity graphs, which cost less than its vectors and their steps.
	maxDirectSearchVertices = 128
	// directSearchRestarts bring the modularity up to that of the step search.
	directSearchRestarts = 1
)

// diagonalBlock is the result for one block of the Dulmage-Mendelsohn decomposition,
// in the block's own indices. It depends on no entry outside the block.
type diagonalBlock struct {
	scaling *balance.Scaling
	// scaled is the block of P. Its total weight is rank.
	scaled *sparse.Matrix
	rank   int
	// isSymmetric is true if scaled is, so that rows and columns have the same clusters.
	isSymmetric bool

	rows, cols                   graph.Partition
	rowModularity, colModularity float64
	dominantCount                int
	// rowTrace and colTrace belong to the largest searched component, of tracedVolume.
	rowTrace, colTrace canny.Trace
	tracedVolume       float64
}

// clusterBlock scales and clusters a, a diagonal block that is not empty. With needsTrace
// it detects steps even in a component whose clusters come from the direct search.
func clusterBlock(ctx context.Context, a *sparse.Matrix, opts Options, needsTrace bool) (*diagonalBlock, error) {
	rows, cols := a.Dims()
	b := &diagonalBlock{rank: min(rows, cols)}
	opts.Progress("scale", 0)
	if err := b.scaleMatrix(ctx, a); err != nil {
		return nil, err
	}
	clusters, err := b.searchComponents(ctx, opts, needsTrace)
	if err != nil {
		return nil, err
	}
	opts.Progress("merge", 0.9)
	if err := b.mergeClusters(ctx, clusters); err != nil {
		return nil, err
	}
	b.orderClusters()
	return b, nil
}

// searchComponents returns the cluster labels of the rows, followed by those of the
// columns. It makes singletons of the dominant entries, and searches each large
// connected component of the remainder.
func (b *diagonalBlock) searchComponents(ctx context.Context, opts Options, needsTrace bool) ([]int32, error) {
	rows, _ := b.scaled.Dims()
	reducedGraph := graph.New(b.removeDominantEntries().Bipartite(), nil)
	components := reducedGraph.Components()
	volumes, groups := components.SumByCluster(reducedGraph.Degrees()), components.Groups()
	total := 2 * float64(b.rank)
	clusters, nextLabel := components.Labels, int32(components.K)
	var done float64
	for component, volume := range volumes {
		if volume <= minComponentVolumeFraction*total {
			continue
		}
		vertices := groups.Of(component)
		rowCount, _ := slices.BinarySearch(vertices, int32(rows))
		if rowCount < 2 || len(vertices)-rowCount < 2 {
			continue
		}
		opts.Progress("detect", 0.2+0.7*done/total)
		done += volume
		g := reducedGraph
		if components.K > 1 {
			g = reducedGraph.Subgraph(vertices)
		}
		sides, err := searchComponent(ctx, g, rowCount, volume/total, opts, needsTrace)
		if err != nil {
			return nil, err
		}
		for _, side := range sides {
			for index, row := range side.Rows {
				clusters[vertices[row]] = nextLabel + side.Clusters.Labels[index]
			}
			nextLabel += int32(side.Clusters.K)
		}
		if volume > b.tracedVolume && sides[0].Trace.Rounds != nil {
			b.tracedVolume, b.rowTrace, b.colTrace = volume, sides[0].Trace, sides[1].Trace
		}
	}
	return clusters, nil
}

// removeDominantEntries returns P with the rows and columns of its dominant entries
// emptied, and counts those entries in b.dominantCount.
func (b *diagonalBlock) removeDominantEntries() *sparse.Matrix {
	rowSums, colSums := b.scaled.RowSums(), b.scaled.ColumnSums()
	isRowExcluded, isColExcluded := make([]bool, len(rowSums)), make([]bool, len(colSums))
	for i, rowSum := range rowSums {
		columns, values := b.scaled.Row(i)
		for index, j := range columns {
			if values[index] > canny.DominantEntryFraction*max(rowSum, colSums[j]) {
				isRowExcluded[i], isColExcluded[j] = true, true
				b.dominantCount++
			}
		}
	}
	return b.scaled.Filter(func(i, j int, value float64) bool { return value > 0 && !isRowExcluded[i] && !isColExcluded[j] })
}

// searchComponent clusters a bipartite graph, whose first vertices are rows and the
// others columns. At the resolution volumeFraction, a component's modularity gain
// is proportional to that of the whole block.
func searchComponent(ctx context.Context, g *graph.Graph, rows int, volumeFraction float64, opts Options, needsTrace bool) ([]*canny.Side, error) {
	vertices := graph.Singletons(g.Vertices()).Labels
	sideRows := [2][]int32{vertices[:rows], vertices[rows:]}
	similarities := parallel.Map(2, 1, func(_, i, _ int) rowSimilarity {
		return rowSimilarity{g.Adjacency().Select(sideRows[1-i], sideRows[i])}
	})
	sides := make([]*canny.Side, len(sideRows))
	for i, similarity := range similarities {
		sides[i] = &canny.Side{Rows: sideRows[i], Affinity: similarity, Resolution: volumeFraction}
	}
	isDirect := opts.Embedding == embed.AMG && g.Vertices() <= maxDirectSearchVertices
	if !isDirect || needsTrace {
		if err := runStepSearch(ctx, g.Normalized(), sides, opts); err != nil {
			return nil, err
		}
	}
	for i := 0; isDirect && i < len(sides); i++ {
		var err error
		if sides[i].Clusters, err = runDirectSearch(ctx, similarities[i], volumeFraction, opts.Seed); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

// runDirectSearch clusters the explicit graph of similarity. Like the step search, it
// returns one cluster unless a split gains over canny.MinGain.
func runDirectSearch(ctx context.Context, similarity rowSimilarity, resolution float64, seed uint64) (graph.Partition, error) {
	_, rowCount := similarity.byColumn.Dims()
	g, err := similarity.contractGraph(graph.Singletons(rowCount))
	if err != nil {
		return graph.Partition{}, err
	}
	s, g := search.New(ctx, resolution, seed), g.Normalized()
	p := s.IterateSearch(g, s.RunLouvain(g).Partition, directSearchRestarts)
	if g.Modularity(p, resolution) <= 1-resolution+canny.MinGain {
		p = graph.NewSingleCluster(rowCount)
	}
	return p, ctx.Err()
}

func runStepSearch(ctx context.Context, normalized *graph.Graph, sides []*canny.Side, opts Options) error {
	embedding, err := embed.ComputeRaw(ctx, normalized, opts.getEmbedOptions())
	if err != nil {
		return err
	}
	s := &canny.StepSearch{Embedding: embedding, EmbeddedGraph: normalized, Sides: sides, VectorCount: opts.Vectors, Seed: opts.Seed}
	return s.Run(ctx)
}

// mergeClusters merges the excluded rows and columns into the clusters, and scores them.
func (b *diagonalBlock) mergeClusters(ctx context.Context, clusters []int32) error {
	rows, _ := b.scaled.Dims()
	var rowErr, colErr error
	parallel.Do(
		func() {
			b.rows, b.rowModularity, rowErr = runFinalMerge(ctx, rowSimilarity{b.scaled.Transpose()}, clusters[:rows])
		},
		func() { b.cols, b.colModularity, colErr = runFinalMerge(ctx, rowSimilarity{b.scaled}, clusters[rows:]) },
	)
	if err := cmp.Or(rowErr, colErr); err != nil {
		return err
	}
	if b.isSymmetric {
		if b.colModularity > b.rowModularity {
			b.rows, b.rowModularity, b.rowTrace = b.cols, b.colModularity, b.colTrace
		}
		b.cols, b.colModularity, b.colTrace = b.rows.Clone(), b.rowModularity, b.rowTrace
	}
	return nil
}

func runFinalMerge(ctx context.Context, similarity rowSimilarity, labels []int32) (graph.Partition, float64, error) {
	p := graph.NewPartition(labels)
	contracted, err := similarity.contractGraph(p)
	if err != nil {
		return p, 0, err
	}
	merged, err := canny.MergeAggregates(ctx, contracted, 1, 0)
	if err != nil {
		return p, 0, err
	}
	p = p.ComposeWith(merged)
	return p, similarity.computeModularity(p, 1), nil
}
