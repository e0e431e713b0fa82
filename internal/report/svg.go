package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/cmplx"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pageColors maps the theme's colours to the variables of page.css.
var pageColors = map[color.NRGBA]string{ink: "var(--ink)", muted: "var(--muted)", faint: "var(--faint)", paper: "var(--paper)"}

// svgCanvas is a [vg.Canvas] that, unlike gonum's own, can attach tooltips and
// follow a page's light or dark colours.
type svgCanvas struct {
	out    bytes.Buffer
	height float64
	onPage bool
	// tip is the tooltip of the next element.
	tip string
	pen
	saved []pen
	err   error
}

// pen is the state that Push saves. A point z is drawn at origin + turn·z.
type pen struct {
	origin, turn complex128
	color        color.NRGBA
	width        vg.Length
	dashes       []vg.Length
}

func (s *svgCanvas) SetLineWidth(width vg.Length)                { s.width = width }
func (s *svgCanvas) SetLineDash(dashes []vg.Length, _ vg.Length) { s.dashes = dashes }
func (s *svgCanvas) Rotate(radians float64)                      { s.turn *= cmplx.Rect(1, radians) }
func (s *svgCanvas) Translate(by vg.Point)                       { s.origin = s.place(by) }
func (s *svgCanvas) Push()                                       { s.saved = append(s.saved, s.pen) }
func (s *svgCanvas) Pop()                                        { s.pen, s.saved = s.saved[len(s.saved)-1], s.saved[:len(s.saved)-1] }

// Scale scales both axes alike: no figure stretches one alone.
func (s *svgCanvas) Scale(factor, _ float64) { s.turn *= complex(factor, 0) }

func (s *svgCanvas) SetColor(c color.Color) {
	s.color = color.NRGBAModel.Convert(c).(color.NRGBA)
}

func (s *svgCanvas) Stroke(path vg.Path) {
	if s.width <= 0 {
		return
	}
	style := fmt.Sprintf("fill:none;%s;stroke-width:%.3g", s.paint("stroke"), s.width)
	if len(s.dashes) > 0 {
		style += ";stroke-dasharray:" + strings.Trim(fmt.Sprint(s.dashes), "[]")
	}
	s.element("path", fmt.Sprintf(`d="%s" style="%s"`, s.outline(path), style), "")
}

func (s *svgCanvas) Fill(path vg.Path) {
	s.element("path", fmt.Sprintf(`d="%s" style="%s"`, s.outline(path), s.paint("fill")), "")
}

func (s *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	x, y := s.position(at)
	// The length keeps a wider substitute font from running into the figure.
	attributes := fmt.Sprintf(`x="%.1f" y="%.1f" font-size="%.3g" textLength="%.1f" lengthAdjust="spacingAndGlyphs" style="%s"`,
		x, y, face.Font.Size, face.Width(text), s.paint("fill"))
	if angle := cmplx.Phase(s.turn); angle != 0 {
		attributes += fmt.Sprintf(` transform="rotate(%.0f %.1f %.1f)"`, -angle*180/math.Pi, x, y)
	}
	s.element("text", attributes, text)
}

func (s *svgCanvas) DrawImage(area vg.Rectangle, picture image.Image) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		s.err = err
	}
	x, y := s.position(vg.Point{X: area.Min.X, Y: area.Max.Y})
	s.element("image", fmt.Sprintf(
		`x="%.1f" y="%.1f" width="%.1f" height="%.1f" preserveAspectRatio="none" href="data:image/png;base64,%s"`,
		x, y, area.Size().X, area.Size().Y, base64.StdEncoding.EncodeToString(encoded.Bytes())), "")
}

func (s *svgCanvas) element(name, attributes, text string) {
	content := xmlText(text)
	if s.tip != "" {
		content, s.tip = "<title>"+xmlText(s.tip)+"</title>"+content, ""
	}
	fmt.Fprintf(&s.out, "<%s %s>%s</%[1]s>\n", name, attributes, content)
}

func xmlText(text string) string { return html.EscapeString(printable(text)) }

func (s *svgCanvas) paint(property string) string {
	value, themed := pageColors[s.color]
	if !themed || !s.onPage {
		value = hex(s.color)
	}
	if s.color.A < math.MaxUint8 {
		value += fmt.Sprintf(";%s-opacity:%.2f", property, float64(s.color.A)/math.MaxUint8)
	}
	return property + ":" + value
}

func (s *svgCanvas) place(p vg.Point) complex128 {
	return s.origin + s.turn*complex(float64(p.X), float64(p.Y))
}

// position returns SVG's coordinates, whose y runs downwards.
func (s *svgCanvas) position(p vg.Point) (x, y float64) {
	z := s.place(p)
	return real(z), s.height - imag(z)
}

// outline returns SVG path data. The only arcs in figures are whole circles.
func (s *svgCanvas) outline(path vg.Path) []byte {
	var data []byte
	for i, part := range path {
		x, y := s.position(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			if i+1 < len(path) && path[i+1].Type != vg.ArcComp {
				data = fmt.Appendf(data, "M%.1f %.1f", x, y)
			}
		case vg.LineComp:
			data = fmt.Appendf(data, "L%.1f %.1f", x, y)
		case vg.ArcComp:
			r := float64(part.Radius)
			data = fmt.Appendf(data, "M%.1f %.1fa%.1f %.1[3]f 0 1 0 0 .01", x+r, y, r)
		case vg.CloseComp:
			data = append(data, 'Z')
		}
	}
	return data
}
