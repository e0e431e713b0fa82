package report

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// spyPixels is the most pixels along a side: about one to a CSS pixel, so that
	// a lone entry is still seen.
	spyPixels = 480
	// smallestBlock is the least extent of a block that is marked. Lines around
	// smaller ones would hide the entries.
	smallestBlock vg.Length = 5
	// flattest keeps a very oblong matrix from shrinking to a line.
	flattest = 0.25
)

// spy shows where a matrix has entries.
type spy struct {
	matrix     *sparse.Matrix
	rows, cols spyAxis
	// clustered says that rows and columns have the same blocks, the clusters of a
	// graph. Each then has its colour, and entries between them are grey.
	clustered bool
}

// spyAxis is the order of the rows or columns, nil for the matrix's own, and
// the blocks that lie side by side in it.
type spyAxis struct {
	label  string
	order  []int32
	blocks graph.Partition
}

// pixels returns the pixel of each of the n indices, and their number.
func (a spyAxis) pixels(n int) (pixelOf []int32, count int) {
	pixelOf, count = make([]int32, n), min(n, spyPixels)
	for at := range n {
		index := at
		if a.order != nil {
			index = int(a.order[at])
		}
		pixelOf[index] = int32(at * count / n)
	}
	return pixelOf, max(count, 1)
}

// bounds returns the shares of the axis at which the blocks begin and end.
func (a spyAxis) bounds() []vg.Length {
	bounds := []vg.Length{0}
	for at := 1; at <= len(a.order); at++ {
		if at == len(a.order) || a.blocks.Labels[a.order[at]] != a.blocks.Labels[a.order[at-1]] {
			bounds = append(bounds, vg.Length(at)/vg.Length(len(a.order)))
		}
	}
	return bounds
}

func (p spy) size() vg.Point {
	const labels = 60 // the room that the axes take
	rows, cols := p.matrix.Dims()
	shape := vg.Length(min(max(float64(rows)/float64(max(cols, 1)), flattest), 1))
	return vg.Point{X: standardWidth, Y: labels + shape*(standardWidth-labels-lineHeight)}
}

func (p spy) draw(s surface) {
	rows, cols := p.matrix.Dims()
	axes := plot.New()
	axes.BackgroundColor = nil
	styleAxis(&axes.X, p.cols.label, linearTicks(0, float64(cols), true))
	styleAxis(&axes.Y, p.rows.label, linearTicks(0, float64(rows), true))
	axes.X.Min, axes.X.Max, axes.Y.Min, axes.Y.Max = 0, float64(cols), 0, float64(rows)
	axes.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	s = drawTitle(s, "")
	axes.Draw(s.Canvas)
	s = s.within(axes.DataCanvas(s.Canvas).Rectangle)

	r := p.rasterize()
	s.DrawImage(s.Rectangle, r.image(2*spyPixels/max(r.width, r.height), 1))
	s.strokeBox(muted, 0.75, s.Rectangle)
	p.markBlocks(s)
}

func (p spy) rasterize() *raster {
	rows, cols := p.matrix.Dims()
	y, height := p.rows.pixels(rows)
	x, width := p.cols.pixels(cols)
	r := newRaster(width, height)
	for i := range rows {
		columns, values := p.matrix.Row(i)
		for at, j := range columns {
			c := Nth(0)
			if labels := p.rows.blocks.Labels; p.clustered && labels[i] == labels[j] {
				c = Nth(int(labels[i]))
			} else if p.clustered {
				c = Grey
			}
			if values[at] != 0 {
				r.add(int(x[j]), int(y[i]), c)
			}
		}
	}
	return r
}

func (p spy) markBlocks(s surface) {
	x := func(share vg.Length) vg.Length { return s.Min.X + share*s.Size().X }
	y := func(share vg.Length) vg.Length { return s.Max.Y - share*s.Size().Y }
	rule := draw.LineStyle{Color: Nth(3).rgb(), Width: 1}
	eachWideBlock(p.rows.bounds(), s.Size().Y, func(from, to vg.Length) {
		if p.clustered {
			s.strokeBox(ink, 0.6, box(x(from), y(to), x(to), y(from)))
			return
		}
		s.StrokeLine2(rule, s.Min.X, y(from), s.Max.X, y(from))
		s.StrokeLine2(rule, s.Min.X, y(to), s.Max.X, y(to))
	})
	if !p.clustered {
		eachWideBlock(p.cols.bounds(), s.Size().X, func(from, to vg.Length) {
			s.StrokeLine2(rule, x(from), s.Min.Y, x(from), s.Max.Y)
			s.StrokeLine2(rule, x(to), s.Min.Y, x(to), s.Max.Y)
		})
	}
}

func eachWideBlock(bounds []vg.Length, length vg.Length, mark func(from, to vg.Length)) {
	for i, to := range bounds[1:] {
		if (to-bounds[i])*length >= smallestBlock {
			mark(bounds[i], to)
		}
	}
}
