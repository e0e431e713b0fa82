package report

import (
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/smoothcut/smoothcut/internal/enum"
)

// pngDensity is the dots per inch of a PNG file: three to a CSS pixel, which
// prints well across a column of a paper.
const pngDensity = 3 * 72

// Picture is something that can be drawn, such as a [Chart] or [Panels].
type Picture interface {
	size() vg.Point
	draw(s surface)
}

// surface is the area that a picture draws on.
type surface struct {
	draw.Canvas
	// tip gives the next mark a tooltip, where the format has them.
	tip func(string)
}

func (s surface) within(area vg.Rectangle) surface {
	s.Rectangle = area
	return s
}

func (s surface) fillBox(c color.Color, box vg.Rectangle) {
	s.SetColor(c)
	s.Fill(box.Path())
}

func (s surface) strokeBox(c color.Color, width vg.Length, box vg.Rectangle) {
	s.SetLineStyle(draw.LineStyle{Color: c, Width: width})
	s.Stroke(box.Path())
}

func (s surface) dot(c color.Color, at vg.Point, radius vg.Length) {
	s.DrawGlyphNoClip(draw.GlyphStyle{Color: c, Radius: radius, Shape: draw.CircleGlyph{}}, at)
}

// label writes text that is centred on at.Y.
func (s surface) label(style text.Style, align text.XAlignment, at vg.Point, words string) {
	const baselineDrop = 0.35 // of the font's size, to the middle of its digits
	words = printable(words)
	at.X += vg.Length(align) * style.Width(words)
	at.Y -= baselineDrop * style.Font.Size
	s.SetColor(style.Color)
	s.FillString(style.Handler.Cache().Lookup(style.Font, style.Font.Size), at, words)
}

func box(left, bottom, right, top vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}
}

// WriteSVG writes the picture as an SVG file with a white background.
func WriteSVG(w io.Writer, p Picture) error { return writeSVG(w, p, false) }

func writeSVG(w io.Writer, p Picture, onPage bool) error {
	size := p.size()
	canvas := &svgCanvas{height: float64(size.Y), onPage: onPage, pen: pen{turn: 1}}
	fmt.Fprintf(&canvas.out, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round">`+"\n", size.X, size.Y)
	s := surface{draw.NewCanvas(canvas, size.X, size.Y), func(tip string) { canvas.tip = tip }}
	s.fillBox(paper, s.Rectangle)
	p.draw(s)
	if canvas.err != nil {
		return canvas.err
	}
	canvas.out.WriteString("</svg>\n")
	_, err := canvas.out.WriteTo(w)
	return err
}

// WritePNG writes the picture as a PNG file with a white background.
func WritePNG(w io.Writer, p Picture) error {
	canvas := vgimg.NewWith(vgimg.UseWH(p.size().X, p.size().Y), vgimg.UseDPI(pngDensity))
	p.draw(surface{draw.New(canvas), func(string) {}})
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// Panels sets pictures side by side, row by row, in cells of equal size.
type Panels struct {
	// Columns is the number of pictures in a row; 0 puts all in one.
	Columns  int
	Pictures []Picture
}

func (p Panels) layout() (columns, rows int, cell vg.Point) {
	columns = p.Columns
	if columns <= 0 {
		columns = max(1, len(p.Pictures))
	}
	for _, picture := range p.Pictures {
		cell = vg.Point{X: max(cell.X, picture.size().X), Y: max(cell.Y, picture.size().Y)}
	}
	return columns, int(math.Ceil(float64(len(p.Pictures)) / float64(columns))), cell
}

func (p Panels) size() vg.Point {
	columns, rows, cell := p.layout()
	return vg.Point{X: cell.X * vg.Length(columns), Y: cell.Y * vg.Length(rows)}
}

func (p Panels) draw(s surface) {
	columns, _, cell := p.layout()
	for i, picture := range p.Pictures {
		left, top := s.Min.X+cell.X*vg.Length(i%columns), s.Max.Y-cell.Y*vg.Length(i/columns)
		picture.draw(s.within(box(left, top-cell.Y, left+cell.X, top)))
	}
}

// ImageFormat is a kind of file for a picture. Its name is the file's extension.
type ImageFormat int

// The image formats.
const (
	SVG ImageFormat = iota
	PNG
)

// ImageFormats names the image formats.
var ImageFormats = enum.Names[ImageFormat]{SVG: "svg", PNG: "png"}

func (f ImageFormat) String() string { return ImageFormats.Name(f) }

// UnmarshalText sets the format from its name.
func (f *ImageFormat) UnmarshalText(text []byte) error { return ImageFormats.Parse(f, text) }

// Write writes the picture in this format.
func (f ImageFormat) Write(w io.Writer, p Picture) error {
	if f == PNG {
		return WritePNG(w, p)
	}
	return WriteSVG(w, p)
}
