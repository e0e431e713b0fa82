package apitest

import (
	"context"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
	"github.com/smoothcut/smoothcut/sparse/balance"
)

// vertexCount is above the sizes at which dense solvers replace the assembly kernels.
const vertexCount = 170

// defaultFactories each return a valid value of one type. Any other type is zero by default.
var defaultFactories = []any{
	newGraph, newMatrix, newPartition, newBlock, newVector, newLabels, newEdges, newDense, newProduct,
	func() int { return 2 },
	func() float64 { return 1 },
	func() mat.Matrix { return newDense() },
	func() sparse.Groups { return newPartition().Groups() },
	func() *sparse.Triplets { return &newEdges()[0] },
	func() *sparse.AsymmetryError { return &sparse.AsymmetryError{} },
	func() *solve.SingularError { return &solve.SingularError{} },
	func() *solve.Result { return &solve.Result{} },
	func() solve.Preconditioner { return newJacobi() },
	newJacobi,
	func() *solve.LU { return must(solve.NewLU(context.Background(), newMatrix())) },
	func() *solve.BlockJacobi { return must(solve.NewScaledLU(context.Background(), newMatrix(), 0)) },
	newSolver,
	func() *amg.Hierarchy { return newSolver().Hierarchies[0] },
	func() *matching.Decomposition {
		return must(matching.DulmageMendelsohn(context.Background(), newMatrix()))
	},
	func() *balance.Scaling {
		return must(balance.Matrix(context.Background(), newMatrix(), balance.Options{}))
	},
	func() *generate.Benchmark { return &generate.Benchmark{Graph: newGraph(), Truth: newPartition()} },
	func() *graph.Dendrogram {
		return &graph.Dendrogram{LeafCount: 3, Merges: []graph.Merge{{Children: [2]int32{0, 1}}, {Children: [2]int32{2, 3}}}}
	},
	func() gonum.WeightedBuilder { return simple.NewWeightedUndirectedGraph(0, 0) },
	func() gonum.Graph {
		g := simple.NewWeightedUndirectedGraph(0, 0)
		newGraph().CopyTo(g)
		return g
	},
	func() []gonum.Node { return newGraph().CopyTo(simple.NewWeightedUndirectedGraph(0, 0)) },
	func() graphio.IDs { return graphio.Numbered(vertexCount, 0) },
	func() io.Writer { return &limitedWriter{remainingBytes: 1 << 20} },
	sync.OnceValue(func() *embed.Embedding {
		return must(embed.Compute(context.Background(), newGraph(), embed.Options{Dim: 4}))
	}),
	getPrepared,
	sync.OnceValue(func() *detect.Result { return must(getPrepared().Detect(context.Background(), detect.Options{})) }),
	getComparison,
	func() *compare.Entry { return getComparison().Entries[0] },
	func() *compare.Outcome { return getComparison().Entries[0].Final() },
}

var (
	getEigenEmbedding = sync.OnceValue(func() *embed.Embedding {
		return must(embed.Compute(context.Background(), newGraph(), embed.Options{Method: embed.Eigen, Dim: 4}))
	})
	getPrepared = sync.OnceValue(func() *detect.Prepared {
		return must(detect.Prepare(context.Background(), newGraph(), detect.Options{}))
	})
	getComparison = sync.OnceValue(func() *compare.Comparison {
		return must(compare.Methods(context.Background(), newGraph(), newCompareOptions()))
	})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newEdges returns two circulant graphs, on the even and the odd vertices, and one edge between them.
func newEdges() []sparse.Triplets {
	var edges sparse.Triplets
	for v := range vertexCount {
		for _, step := range []int{2, 10, 34} {
			edges.Add(v, (v+step)%vertexCount, 1)
		}
	}
	edges.Add(0, 1, 0.5)
	return []sparse.Triplets{edges}
}

func newGraph() *graph.Graph { return must(graph.FromEdges(vertexCount, newEdges()...)) }

// newMatrix returns a symmetric positive definite matrix with positive entries.
func newMatrix() *sparse.Matrix {
	return solve.Laplacian(newGraph()).Map(func(i, j int, value float64) float64 {
		if i == j {
			return 2 * value
		}
		return -value
	})
}

func newLabels() []int32 { return slices.Repeat([]int32{0, 1}, vertexCount/2) }

func newPartition() graph.Partition { return graph.Partition{Labels: newLabels(), K: 2} }

func newPermutation() []int32 { return graph.Singletons(vertexCount).Labels }

func newVector() []float64 { return slices.Repeat([]float64{1}, vertexCount) }

func newDense() *mat.Dense {
	dense := mat.NewDense(vertexCount, 4, nil)
	dense.Apply(func(i, j int, _ float64) float64 { return math.Sin(float64((i + 1) * (j + 1))) }, dense)
	return dense
}

func newBlock() *sparse.Block {
	block, dense := sparse.NewBlock(vertexCount, 4), newDense()
	for i := range vertexCount {
		for j := range block.Row(i) {
			block.Row(i)[j] = float32(dense.At(i, j))
		}
	}
	return block
}

func newStream() *generate.Stream {
	return must(generate.NewStream(context.Background(), generate.LFR{}, 0, generate.StreamOptions{}))
}

func newJacobi() *solve.Jacobi { return must(solve.NewJacobi(newMatrix())) }

func newSolver() *amg.Solver {
	return must(amg.NewSolver(context.Background(), newMatrix(), amg.SolverOptions{}))
}

func newProduct() *matching.Product {
	return must(matching.MaximumProduct(context.Background(), newMatrix()))
}

func newCompareOptions() compare.Options {
	return compare.Options{Truth: newPartition(), Given: []compare.Given{{Name: "given", Partition: newPartition()}},
		Embeddings: []embed.Method{embed.AMG}, Scalings: detect.Scalings()[:1], Detectors: detect.Detectors()[:1], Baselines: compare.Baselines()[:1]}
}

func newReaderFactory(text string) func() io.Reader {
	return func() io.Reader { return strings.NewReader(text) }
}

// newPointerFactory gives each call of UnmarshalText its own receiver.
func newPointerFactory[T any]() func() *T { return func() *T { return new(T) } }

// limitedWriter ends a call that is asked for 2³² rows.
type limitedWriter struct{ remainingBytes int }

func (w *limitedWriter) Write(data []byte) (int, error) {
	if w.remainingBytes -= len(data); w.remainingBytes < 0 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}
