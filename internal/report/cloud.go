package report

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// maxDots is the most points that are drawn one by one, each with a tooltip.
	// It bounds the size of a page, and the time that a browser takes to show it.
	maxDots = 3000
	// maxDotsOnPage bounds those of all scatters in a comparison.
	maxDotsOnPage = 4 * maxDots
	// maxTipLength keeps very long vertex names from swelling a page.
	maxTipLength = 60
	// finePoints is the number of points from which a raster has a pixel to a
	// CSS pixel. Fewer points need larger marks to be seen.
	finePoints = 30_000
)

// cloud is a scatter plot of any number of points.
type cloud struct {
	x, y   Axis
	xs, ys []float64
	color  func(point int) Color
	tip    func(point int) string
	// isRaster draws even few points as an image.
	isRaster bool
}

func (c cloud) size() vg.Point { return vg.Point{X: standardWidth, Y: squareHeight} }

func (c cloud) draw(s surface) {
	f := newFrame(drawTitle(s, ""), c.x, c.y, c.xs, c.ys)
	n := len(c.xs)
	if n > maxDots || c.isRaster {
		c.rasterize(f)
		return
	}
	radius := vg.Length(min(4, max(1.8, 60/math.Sqrt(float64(n)))))
	// In the file's order, later clusters would hide earlier ones.
	for _, i := range random.Stream(0).Rand().Perm(n) {
		f.tip(c.tip(i))
		f.dot(withOpacity(c.color(i).rgb(), 0.8), f.at(c.xs[i], c.ys[i]), radius)
	}
}

func (c cloud) rasterize(f frame) {
	pixel := vg.Length(1)
	if len(c.xs) < finePoints {
		pixel = 2
	}
	r := newRaster(int(f.Size().X/pixel), int(f.Size().Y/pixel))
	for i, x := range c.xs {
		at := f.at(x, c.ys[i])
		r.add(int((at.X-f.Min.X)/pixel), int((f.Max.Y-at.Y)/pixel), c.color(i))
	}
	f.DrawImage(f.Rectangle, r.image(2*int(pixel), shades/2))
}
