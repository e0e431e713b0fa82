package blockamg

import (
	"context"
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// Operator is T = M⁻¹(W − ddᵀ/2m) on float32 blocks, with the mass M = D + τI.
// The rank-one term removes the constant vector. The smooth vectors have the
// largest eigenvalues μ, and λ = 1 − μ. An Operator serves one call at a time.
type Operator struct {
	g    *graph.Graph
	runs parallel.Runs
	// minEigenvalue bounds the spectrum from below, by Gershgorin's circles.
	minEigenvalue  float64
	weights, terms []float32 // as kernel.Sweep takes them
	maxWeight      float32
	degrees, mass  []float32
	scratchBlock   *sparse.Block
}

// NewOperator returns the operator of g, which has no isolated vertex and
// weights of a size that float32 can square (see [graph.Graph.Normalized]).
func NewOperator(g *graph.Graph, tau float64) *Operator {
	n := g.Vertices()
	op := &Operator{g: g, runs: g.Adjacency().Runs(),
		terms: memory.Reserve[float32](3 * n), degrees: memory.Reserve[float32](n), mass: memory.Reserve[float32](n)}
	op.weights, op.maxWeight = g.Adjacency().GetRows().Values.GetFloat32s()
	op.regularize(tau)
	return op
}

func (op *Operator) regularize(tau float64) {
	degrees, self := op.g.Degrees(), op.g.Self()
	op.minEigenvalue = 1
	for _, minEigenvalue := range parallel.Map(len(degrees), 8*sparse.BlockGrain, func(_, lo, hi int) float64 {
		minEigenvalue := 1.0
		for v := lo; v < hi; v++ {
			d, inverse := degrees[v], 1/(degrees[v]+tau)
			op.degrees[v], op.mass[v] = float32(d), float32(d+tau)
			op.terms[3*v], op.terms[3*v+1], op.terms[3*v+2] = float32(self[v]), float32(d), float32(inverse)
			if circle := (2*self[v] - d) * inverse; circle < minEigenvalue {
				minEigenvalue = circle
			}
		}
		return minEigenvalue
	}) {
		op.minEigenvalue = min(op.minEigenvalue, minEigenvalue)
	}
}

// scratch returns a block with arbitrary contents that the operator owns.
func (op *Operator) scratch(cols int) *sparse.Block {
	op.scratchBlock = op.reshape(op.scratchBlock, cols)
	return op.scratchBlock
}

// reshape returns a block with cols columns, in the storage of old if that fits.
func (op *Operator) reshape(old *sparse.Block, cols int) *sparse.Block {
	if old == nil || cols > old.Stride || cols <= old.Stride-sparse.Lanes {
		return sparse.NewBlock(op.g.Vertices(), cols)
	}
	old.Cols = cols
	return old
}

// randomize fills x with random values of equal mass in every row.
func (op *Operator) randomize(ctx context.Context, x *sparse.Block, stream random.Stream) {
	const perDraw = 8
	parallel.For(x.Rows, sparse.BlockGrain, func(_, lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		for v := lo; v < hi; v++ {
			scale := float32(math.Sqrt(float64(op.terms[3*v+2]))) / 128
			row := x.Row(v)
			clear(x.Span(v, v+1)[len(row):])
			for j := 0; j < len(row); j += perDraw {
				bits := stream.Bits(v*x.Stride + j)
				part := row[j:min(j+perDraw, len(row))]
				for l := range part {
					part[l] = scale * (float32(int8(bits)) + 0.5)
					bits >>= 8
				}
			}
		}
	})
}

// sumRows adds up, in order, the width values that each chunk of rows gives.
func sumRows(runs parallel.Runs, width int, chunk func(worker, lo, hi int, sums []float32)) []float64 {
	parts := make([]float32, runs.Count()*width)
	runs.For(func(worker, c, lo, hi int) { chunk(worker, lo, hi, parts[c*width:][:width]) })
	total := make([]float64, width)
	for index := 0; index < len(parts); index += width {
		for j, part := range parts[index : index+width] {
			total[j] += float64(part)
		}
	}
	return total
}

// meanOf turns the sums dᵀX into the means dᵀX/2m.
func (op *Operator) meanOf(sums []float64) []float32 {
	mean := make([]float32, len(sums))
	for j, sum := range sums {
		mean[j] = float32(sum / op.g.Volume())
	}
	return mean
}

// mean returns dᵀX/2m.
func (op *Operator) mean(x *sparse.Block) []float32 { return op.meanOf(sumWeightedRows(x, op.degrees)) }

func sumWeightedRows(x *sparse.Block, weights []float32) []float64 {
	var oneGroup [sparse.BlockGrain]int32
	return sumRows(parallel.Even(x.Rows, sparse.BlockGrain), x.Stride, func(_, lo, hi int, sums []float32) {
		kernel.AddRows(sums, x.Span(lo, hi), x.Stride, oneGroup[:hi-lo], weights[lo:hi])
	})
}

// RemoveConstant makes the vectors of x M-orthogonal to the constant one.
func (op *Operator) RemoveConstant(x *sparse.Block) {
	totalMass, means := 0.0, make([]float32, x.Cols)
	for _, mass := range op.mass {
		totalMass += float64(mass)
	}
	for j, sum := range sumWeightedRows(x, op.mass)[:x.Cols] {
		means[j] = float32(sum / totalMass)
	}
	parallel.For(x.Rows, sparse.BlockGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			row := x.Row(v)
			for j, mean := range means {
				row[j] -= mean
			}
		}
	})
}

func (op *Operator) newSweep(x *sparse.Block, mean []float32, alpha, beta, gamma float64) kernel.Sweep {
	rows := op.g.Adjacency().GetRows()
	return kernel.Sweep{Offsets: rows.Offsets, Columns: rows.Columns, Weights: op.weights, MaxWeight: op.maxWeight, Terms: op.terms, Mean: mean,
		X: x.Data, Stride: x.Stride, Alpha: float32(alpha), Beta: float32(beta), Gamma: float32(gamma)}
}

// step sets dst = α·T·x + β·x + γ·dst, given the mean of x, and returns that of dst.
// It leaves dst incomplete if the context ends: a sweep over a wide block takes seconds.
func (op *Operator) step(ctx context.Context, dst, x *sparse.Block, mean []float32, alpha, beta, gamma float64) []float32 {
	sweep := op.newSweep(x, mean, alpha, beta, gamma)
	return op.meanOf(sumRows(op.runs, x.Stride, func(_, lo, hi int, sums []float32) {
		if ctx.Err() == nil {
			sweep.Rows(dst.Span(lo, hi), lo, hi, sums)
		}
	}))
}

// Chebyshev describes the polynomial of a given degree that is smallest on
// [Low, High] and 1 at Top.
type Chebyshev struct {
	Degree         int
	Low, High, Top float64
}

// Steps calls step with the coefficients of xₖ₊₁ = α·T·xₖ + β·xₖ + γ·xₖ₋₁, once
// for each degree or until the context ends.
func (c Chebyshev) Steps(ctx context.Context, step func(alpha, beta, gamma float64)) {
	center, radius := (c.High+c.Low)/2, (c.High-c.Low)/2
	top := (c.Top - center) / radius
	// ratio is the value at Top of one Chebyshev polynomial over that of the next.
	ratio := 1 / top
	step(ratio/radius, -center*ratio/radius, 0)
	for k := 1; k < c.Degree && ctx.Err() == nil; k++ {
		next := 1 / (2*top - ratio)
		step(2*next/radius, -2*center*next/radius, -ratio*next)
		ratio = next
	}
}

// Smooth multiplies x by a Chebyshev polynomial in T that damps all μ below
// high, the constant vector among them, and keeps μ = top as it is.
func (op *Operator) Smooth(ctx context.Context, x *sparse.Block, degree int, high, top float64) {
	previous, mean := op.scratch(x.Cols), op.mean(x)
	Chebyshev{degree, min(op.minEigenvalue, 0), high, top}.Steps(ctx, func(alpha, beta, gamma float64) {
		mean = op.step(ctx, previous, x, mean, alpha, beta, gamma)
		x.Data, previous.Data = previous.Data, x.Data
	})
}

// relax damps the given rough fraction of the spectrum, however narrow that is on
// a coarse level. It leaves out the rank-one term: x must have no mean.
func (op *Operator) relax(ctx context.Context, x *sparse.Block, degree int, fraction float64) {
	const narrowest = 1e-4 // float32 cannot resolve a narrower spectrum
	previous, noMean := op.scratch(x.Cols), make([]float32, x.Stride)
	width := max(1-op.minEigenvalue, narrowest)
	Chebyshev{degree, 1 - width, 1 - (1-fraction)*width, 1}.Steps(ctx, func(alpha, beta, gamma float64) {
		op.step(ctx, previous, x, noMean, alpha, beta, gamma)
		x.Data, previous.Data = previous.Data, x.Data
	})
}

// coarsen returns the operator of the aggregates, and the means of x's rows over
// them, weighted by degree. All levels share two blocks: the means lie in op's
// scratch space, and the coarse operator works in unusedBlock, which may be x.
func (op *Operator) coarsen(aggregates graph.Partition, x, unusedBlock *sparse.Block) (coarse *Operator, means *sparse.Block) {
	means = op.scratch(x.Cols).Head(aggregates.K)
	parallel.Do(
		func() { coarse = NewOperator(op.g.Contract(aggregates), 0) },
		func() { op.average(means, x, aggregates) })
	coarse.scratchBlock = unusedBlock.Head(aggregates.K)
	return coarse, means
}

// average sets means to the means of x's rows over the clusters, weighted by degree.
func (op *Operator) average(means, x *sparse.Block, p graph.Partition) {
	degrees := op.g.Degrees()
	volumes := p.SumByCluster(degrees)
	var volumeFractions [sparse.BlockGrain]float32
	clear(means.Data)
	for lo := 0; lo < x.Rows; lo += len(volumeFractions) {
		labels := p.Labels[lo:min(lo+len(volumeFractions), x.Rows)]
		for index, c := range labels {
			volumeFractions[index] = float32(degrees[lo+index] / volumes[c])
		}
		kernel.AddRows(means.Data, x.Span(lo, x.Rows), x.Stride, labels, volumeFractions[:])
	}
}
