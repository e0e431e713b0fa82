package blockamg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// maxPartialSums bounds the partial sums by cluster that a parallel projection keeps.
const maxPartialSums = 1 << 18

// lanczos holds the vectors of the recurrence in the variables x = M^-½ q, with M = D + τI.
// There the operator is M⁻¹W, and the constraint is dᵀx = 0 on each cluster.
type lanczos struct {
	g                       *graph.Graph
	labels                  []int32
	runs                    parallel.Runs
	tau                     float32
	degrees, inverseMass    []float32
	previous, current, next []float32
	// The vectors are stored unnormalized, with the factors that normalize them.
	previousScale, currentScale float32
	// norms has dᵀM⁻¹d for each cluster, and partialSums that many values for each chunk.
	norms, partialSums []float64
	chunkSize          int
}

// newLanczos sets next to a random vector.
func newLanczos(g *graph.Graph, p graph.Partition, tau float64, stream random.Stream) *lanczos {
	n := g.Vertices()
	storage := memory.Reserve[float32](5 * n)
	l := &lanczos{g: g, labels: p.Labels, runs: g.Adjacency().Runs(), tau: float32(tau),
		degrees: storage[:n], inverseMass: storage[n : 2*n], previous: storage[2*n : 3*n], current: storage[3*n : 4*n], next: storage[4*n:],
		chunkSize: max(8*sparse.BlockGrain, n/max(1, maxPartialSums/p.K))}
	l.partialSums = make([]float64, p.K*parallel.Chunks(n, l.chunkSize))
	l.norms = parallel.SumByKey(n, p.K, func(norms []float64, lo, hi int) {
		clear(l.previous[lo:hi])
		clear(l.current[lo:hi])
		for index, d := range g.Degrees()[lo:hi] {
			v, inverseMass := lo+index, 1/(d+tau)
			l.degrees[v], l.inverseMass[v], l.next[v] = float32(d), float32(inverseMass), float32(stream.Signed(v)*math.Sqrt(inverseMass))
			norms[p.Labels[v]] += d * d * inverseMass
		}
	})
	return l
}

// multiply makes next/norm the current vector, sets next to its product with the
// operator, and returns their inner product.
func (l *lanczos) multiply(norm float64) float64 {
	l.previous, l.current, l.next = l.current, l.next, l.previous
	scale := float32(1 / norm)
	l.previousScale, l.currentScale = l.currentScale, scale
	rows := l.g.Adjacency().GetRows()
	weights, maxWeight := rows.Values.GetFloat32s()
	return l.runs.Sum(func(lo, hi int) (product float64) {
		next, current, inverseMass := l.next[lo:hi], l.current[lo:hi], l.inverseMass[lo:hi]
		kernel.MultiplyRows(next, rows.Offsets[lo:hi+1], rows.Columns, weights, maxWeight, l.current)
		for v, x := range next {
			product += float64(x * current[v])
			next[v] = x * scale * inverseMass[v]
		}
		return product
	}) / (norm * norm)
}

// orthogonalize subtracts alpha·current + beta·previous from next, projects it onto
// the constraint, and returns its norm.
func (l *lanczos) orthogonalize(alpha, beta float64) float64 {
	a, b, k := float32(alpha)*l.currentScale, float32(beta)*l.previousScale, len(l.norms)
	parallel.For(len(l.labels), l.chunkSize, func(_, lo, hi int) {
		sums, next, current, previous, degrees := l.partialSums[lo/l.chunkSize*k:][:k], l.next[lo:hi], l.current[lo:hi], l.previous[lo:hi], l.degrees[lo:hi]
		clear(sums)
		total := 0.0 // of one cluster: repeated additions to memory are slow
		for v, c := range l.labels[lo:hi] {
			next[v] -= a*current[v] + b*previous[v]
			if k == 1 {
				total += float64(degrees[v] * next[v])
			} else {
				sums[c] += float64(degrees[v] * next[v])
			}
		}
		sums[0] += total
	})
	coefficients := l.partialSums[:k]
	for sums := range slices.Chunk(l.partialSums[k:], k) {
		floats.Add(coefficients, sums)
	}
	for c, norm := range l.norms {
		coefficients[c] /= max(norm, math.SmallestNonzeroFloat32)
	}
	return math.Sqrt(parallel.Sum(len(l.labels), 8*sparse.BlockGrain, func(lo, hi int) (squaredNorm float64) {
		next, degrees, inverseMass := l.next[lo:hi], l.degrees[lo:hi], l.inverseMass[lo:hi]
		for v, c := range l.labels[lo:hi] {
			x := next[v] - float32(coefficients[c])*degrees[v]*inverseMass[v]
			next[v], squaredNorm = x, squaredNorm+float64((degrees[v]+l.tau)*x*x)
		}
		return squaredNorm
	}))
}
