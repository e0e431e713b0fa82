package report

import (
	"image"
	"image/color"
	"math"
)

// shades is the number of opacities of each colour in a raster. With the
// palette they fit a byte a pixel, which bounds a page's size at any input.
const shades = 10

// raster counts marks on a grid of pixels, for pictures with too many marks to
// draw one by one.
type raster struct {
	width, height int
	counts        []uint32
	// colors has each pixel's commonest colour, by the Boyer-Moore vote in leads.
	colors []Color
	leads  []uint32
}

func newRaster(width, height int) *raster {
	pixels := width * height
	return &raster{width, height, make([]uint32, pixels), make([]Color, pixels), make([]uint32, pixels)}
}

// add counts a mark at a pixel, from the top left.
func (r *raster) add(x, y int, c Color) {
	if x < 0 || x >= r.width || y < 0 || y >= r.height {
		return
	}
	at := y*r.width + x
	r.counts[at]++
	if c == Grey { // it shows only where there is no colour
		return
	}
	if r.leads[at] == 0 {
		r.colors[at] = c
	}
	if r.colors[at] == c {
		r.leads[at]++
	} else {
		r.leads[at]--
	}
}

// image returns the raster with each pixel as a square of zoom × zoom. Opacity
// grows with the logarithm of the count, from the shade faintest.
func (r *raster) image(zoom, faintest int) *image.Paletted {
	colors := color.Palette{color.Transparent}
	for c := range len(palette) + 1 {
		for shade := range shades {
			colors = append(colors, withOpacity(Color(c).rgb(), float64(shade+1)/shades))
		}
	}
	full := math.Log1p(r.saturation())
	picture := image.NewPaletted(image.Rect(0, 0, zoom*r.width, zoom*r.height), colors)
	for i := range picture.Pix {
		at := i/picture.Stride/zoom*r.width + i%picture.Stride/zoom
		if count := r.counts[at]; count > 0 {
			shade := min(shades, max(faintest, int(math.Ceil(shades*math.Log1p(float64(count))/full))))
			picture.Pix[i] = uint8(r.colors[at].place()*shades + shade)
		}
	}
	return picture
}

// saturation returns the count at which a pixel is opaque: the geometric mean of
// what a mark finds in its pixel. The maximum would let one hot spot fade the rest.
func (r *raster) saturation() float64 {
	marks, logs := 0.0, 0.0
	for _, count := range r.counts {
		if count > 0 {
			marks += float64(count)
			logs += float64(count) * math.Log(float64(count))
		}
	}
	return math.Exp(logs / max(marks, 1))
}
