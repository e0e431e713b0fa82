package report

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Sizes are in CSS pixels. A figure of the standard width is still legible when
// a phone shrinks it.
const (
	standardWidth  vg.Length = 480
	standardHeight vg.Length = 320
	squareHeight   vg.Length = 420
	fontSize       vg.Length = 13
	smallFontSize  vg.Length = 12
	margin         vg.Length = 8
)

// The colours that a page swaps in dark mode.
var (
	ink   = color.NRGBA{0x1f, 0x23, 0x28, 0xff}
	muted = color.NRGBA{0x59, 0x63, 0x6e, 0xff}
	faint = color.NRGBA{0xe4, 0xe7, 0xeb, 0xff}
	paper = color.NRGBA{0xff, 0xff, 0xff, 0xff}
)

// palette is legible on both white and near-black. Its first colours stay apart
// for colour-blind readers.
var palette = [...]color.NRGBA{
	{0x2f, 0x7e, 0xd8, 0xff}, {0xe8, 0x7d, 0x1a, 0xff}, {0x1b, 0x9e, 0x77, 0xff}, {0xd6, 0x45, 0x5d, 0xff},
	{0x93, 0x62, 0xd0, 0xff}, {0xa8, 0x70, 0x48, 0xff}, {0xe8, 0x7f, 0xc4, 0xff}, {0x2b, 0xb8, 0xd4, 0xff},
	{0xa3, 0xb0, 0x1e, 0xff}, {0xe6, 0xb8, 0x1c, 0xff}, {0x5a, 0x5f, 0xc8, 0xff}, {0x4f, 0xc4, 0x5a, 0xff},
	{0xb8, 0x3a, 0x9c, 0xff}, {0x86, 0xb0, 0xf0, 0xff}, {0xf2, 0x92, 0x7e, 0xff}, {0x3f, 0x80, 0x8c, 0xff},
	{0x6c, 0x85, 0x2e, 0xff}, {0xbe, 0x9f, 0xe6, 0xff}, {0xc2, 0x4e, 0x1c, 0xff}, {0x6f, 0xcf, 0xb4, 0xff},
}

var grey = color.NRGBA{0x8c, 0x95, 0x9f, 0xff}

// Color is a place in the palette, from 1 and wrapping round, or Grey. The zero
// value leaves the choice to the chart.
type Color int

// Grey is for what a figure does not single out.
const Grey Color = -1

// Nth returns the colour of the i-th of several things, from 0.
func Nth(i int) Color { return Color(i + 1) }

// place returns the colour's place in the palette from 1, or 0 for grey.
func (c Color) place() int { return int(max(c, 0)-1)%len(palette) + 1 }

func (c Color) rgb() color.NRGBA {
	if c.place() == 0 {
		return grey
	}
	return palette[c.place()-1]
}

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func withOpacity(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

func textStyle(size vg.Length, c color.Color) text.Style {
	return text.Style{
		Color:   c,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}
