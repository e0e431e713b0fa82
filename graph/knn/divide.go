package knn

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// A cell of more than oversize times the wanted size is divided again.
	oversize = 3
	// Cells need only be compact, not optimal: k-means gets a sample and few rounds.
	samplePerCell, lloydRounds = 64, 5
	// scoreRows points at a time keep their scores in the cache.
	scoreRows = 48
)

// divide cuts the members into compact cells of about the given size, by k-means.
func (p *points) divide(ctx context.Context, members []int32, size int, rng random.Stream) [][]int32 {
	if len(members) <= oversize*size || ctx.Err() != nil {
		return [][]int32{members}
	}
	k := len(members) / size
	sample := make([]int32, k*samplePerCell)
	for at := range sample {
		sample[at] = members[rng.Bits(at)%uint64(len(members))]
	}
	// Coordinates are taken from one of the members, which no outlier can drag away.
	origin, centres := p.row(int(sample[0])), make([][]float64, k)
	for c := range centres {
		centres[c] = p.row(int(sample[c]))
	}
	for range lloydRounds {
		groups := p.groupByNearest(ctx, sample, centres, origin)
		for c := range centres {
			if len(groups[c]) > 0 {
				centres[c] = p.mean(groups[c])
			}
		}
	}
	groups := p.groupByNearest(ctx, members, centres, origin)
	if slices.ContainsFunc(groups, func(group []int32) bool { return len(group) > len(members)-size }) {
		groups = [][]int32{members[:len(members)/2], members[len(members)/2:]} // k-means made no headway
	}
	var cells [][]int32
	for c, group := range groups {
		if len(group) > 0 {
			cells = append(cells, p.divide(ctx, group, size, rng.Fork(c))...)
		}
	}
	return cells
}

func (p *points) mean(members []int32) []float64 {
	mean := make([]float64, p.dim)
	for _, i := range members {
		floats.Add(mean, p.row(int(i)))
	}
	floats.Scale(1/float64(len(members)), mean)
	return mean
}

// groupByNearest lists, for each centre, the members that are nearest to it.
func (p *points) groupByNearest(ctx context.Context, members []int32, centres [][]float64, origin []float64) [][]int32 {
	columns := p.asColumns(len(centres), func(c int) []float64 { return centres[c] }, origin)
	bias := slices.Repeat([]float32{minusInfinity}, columns.Stride)
	for c, squared := range columns.squared {
		bias[c] = float32(-squared / 2)
	}
	labels := make([]int32, len(members))
	scratch := parallel.Local[[]float32]{New: func() *[]float32 { return new(make([]float32, scoreRows*(len(bias)+p.dim+1))) }}
	parallel.For(len(members), scoreRows, func(worker, lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		room := *scratch.Get(worker)
		scores, rows, best := room[:(hi-lo)*len(bias)], room[scoreRows*len(bias):], room[len(room)-scoreRows:]
		for at, i := range members[lo:hi] {
			kernel.Difference(rows[at*p.dim:], p.row(int(i)), origin)
		}
		clear(scores)
		kernel.AddProduct(scores, len(bias), rows, p.dim, columns.Data)
		kernel.ArgMax(labels[lo:hi], best, scores, bias)
	})
	groups := make([][]int32, len(centres))
	for at, c := range labels {
		groups[c] = append(groups[c], members[at])
	}
	return groups
}

// offsets holds some vectors less an origin as its columns, and their squared lengths.
type offsets struct {
	*sparse.Block
	squared []float64
}

func (p *points) asColumns(count int, vector func(int) []float64, origin []float64) offsets {
	o, offset := offsets{sparse.NewBlock(p.dim, count), make([]float64, count)}, make([]float32, p.dim)
	for c := range count {
		o.squared[c] = kernel.Difference(offset, vector(c), origin)
		for j, x := range offset {
			o.Data[j*o.Stride+c] = x
		}
	}
	return o
}
