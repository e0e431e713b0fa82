package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	lineWidth vg.Length = 1.8
	dotRadius vg.Length = 3.2
	// lineHeight is that of a title, a line of the legend or a named row.
	lineHeight vg.Length = 20
	// gutter is the least room left of a frame, so that stacked charts line up.
	gutter vg.Length = 64
	// barShare is the share of its slot that a bar fills.
	barShare = 0.8
)

var dashes = []vg.Length{5, 3}

// Chart draws series against two axes, with a legend of those that have a name.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	Marks  []Mark
	// Width and Height are in pixels; 0 takes the standard size.
	Width, Height float64
}

// Style says how a series is drawn.
type Style int

// The styles of a series.
const (
	LineDots Style = iota
	Line
	Dashed
	Dots
	Rings
	// LineRings stays visible under a series of LineDots with the same values.
	LineRings
	// Bars stand on the bottom of the chart, on whole X.
	Bars
)

// Series is a sequence of points. One that an axis cannot show, such as NaN,
// is left out.
type Series struct {
	Name string
	// X may be nil for 0, 1, 2, ….
	X, Y []float64
	// Low and High, if given, are the ends of a vertical whisker at each point.
	Low, High []float64
	Style     Style
	Color     Color
	// Tips, if given, replace the coordinates as the points' tooltips.
	Tips []string
}

// Mark is a vertical or horizontal rule. The label of a vertical one, which
// would run into the data, stands in the legend.
type Mark struct {
	At         float64
	Horizontal bool
	Label      string
}

func (c Chart) size() vg.Point {
	return vg.Point{X: cmp.Or(vg.Length(c.Width), standardWidth), Y: cmp.Or(vg.Length(c.Height), standardHeight)}
}

func (c Chart) draw(s surface) {
	var xs, ys []float64
	series := slices.Clone(c.Series)
	for i := range series {
		one := &series[i]
		one.Color = cmp.Or(one.Color, Nth(i))
		if one.X == nil {
			one.X = Sequence(0, len(one.Y))
		}
		xs, ys = append(xs, one.X...), slices.Concat(ys, one.Y, one.Low, one.High)
		if one.Style == Bars && len(one.X) > 0 {
			xs, ys = append(xs, slices.Min(one.X)-0.5, slices.Max(one.X)+0.5), append(ys, 0)
			c.Y.grounded = true
		}
	}
	for _, mark := range c.Marks {
		if mark.Horizontal {
			ys = append(ys, mark.At)
		} else {
			xs = append(xs, mark.At)
			series = append(series, Series{Name: mark.Label, Style: Dashed, Color: Grey}) // for the legend
		}
	}
	f := newFrame(drawLegend(drawTitle(s, c.Title), series), c.X, c.Y, xs, ys)
	for _, mark := range c.Marks {
		f.drawMark(mark)
	}
	for _, one := range series {
		f.drawSeries(one)
	}
}

// Sequence returns the n numbers first, first+1, ….
func Sequence(first, n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(first + i)
	}
	return numbers
}

// drawTitle returns the area left below the title and inside the margins.
func drawTitle(s surface, title string) surface {
	s = s.within(box(s.Min.X+margin, s.Min.Y+margin, s.Max.X-margin, s.Max.Y-margin))
	if title != "" {
		s.label(textStyle(fontSize+1, ink), draw.XCenter, vg.Point{X: s.Center().X, Y: s.Max.Y - margin}, title)
		s.Max.Y -= lineHeight
	}
	return s
}

// drawLegend flows the names along the top, and returns the area left below.
func drawLegend(s surface, series []Series) surface {
	const keyWidth = 18
	style, at := textStyle(smallFontSize, ink), vg.Point{X: s.Max.X}
	for _, one := range series {
		if one.Name == "" {
			continue
		}
		width := keyWidth + margin/2 + style.Width(one.Name)
		if at.X+width > s.Max.X {
			at = vg.Point{X: s.Min.X, Y: s.Max.Y - margin}
			s.Max.Y -= lineHeight
		}
		one.drawLine(s, []vg.Point{at, at.Add(vg.Point{X: keyWidth})})
		one.drawPoint(s, at.Add(vg.Point{X: keyWidth / 2}))
		if one.Style == Bars {
			s.fillBox(one.Color.rgb(), box(at.X+4, at.Y-5, at.X+keyWidth-4, at.Y+5))
		}
		s.label(style, draw.XLeft, at.Add(vg.Point{X: keyWidth + margin/2}), one.Name)
		at.X += width + 2*margin
	}
	return s
}

func (one Series) drawLine(s surface, points []vg.Point) {
	style := draw.LineStyle{Color: one.Color.rgb(), Width: lineWidth}
	if one.Style == Dashed {
		style.Dashes = dashes
	}
	if one.Style == LineDots || one.Style == LineRings || one.Style == Line || one.Style == Dashed {
		s.StrokeLines(style, points)
	}
}

func (one Series) drawPoint(s surface, at vg.Point) {
	switch one.Style {
	case LineDots, Dots:
		s.dot(one.Color.rgb(), at, dotRadius)
	case Rings, LineRings:
		s.dot(one.Color.rgb(), at, dotRadius+2)
		s.dot(paper, at, dotRadius+0.6)
	}
}

// frame is the area inside a pair of axes.
type frame struct {
	surface
	x, y Axis
	// toX and toY carry data to the surface.
	toX, toY func(float64) vg.Length
}

// newFrame draws axes that hold the values, and their grid.
func newFrame(s surface, x, y Axis, xs, ys []float64) frame {
	p := plot.New()
	p.BackgroundColor = nil
	x.fit(&p.X, xs)
	y.fit(&p.Y, ys)
	s.Min.X += max(0, gutter-(p.DataCanvas(s.Canvas).Min.X-s.Min.X))
	p.Draw(s.Canvas)
	f := frame{surface: s.within(p.DataCanvas(s.Canvas).Rectangle), x: x, y: y}
	f.toX, f.toY = p.Transforms(&f.Canvas)
	grid := draw.LineStyle{Color: faint, Width: 0.75}
	for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		f.StrokeLine2(grid, f.Min.X, f.toY(tick.Value), f.Max.X, f.toY(tick.Value))
	}
	for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		f.StrokeLine2(grid, f.toX(tick.Value), f.Min.Y, f.toX(tick.Value), f.Max.Y)
	}
	return f
}

func (f frame) at(x, y float64) vg.Point { return vg.Point{X: f.toX(x), Y: f.toY(y)} }

func (f frame) drawMark(mark Mark) {
	rule, style := draw.LineStyle{Color: muted, Width: 1, Dashes: dashes}, textStyle(smallFontSize, ink)
	if mark.Horizontal && f.y.shows(mark.At) {
		y := f.toY(mark.At)
		f.StrokeLine2(rule, f.Min.X, y, f.Max.X, y)
		f.label(style, draw.XLeft, vg.Point{X: f.Min.X + margin, Y: y + margin}, mark.Label)
	} else if !mark.Horizontal && f.x.shows(mark.At) {
		f.StrokeLine2(rule, f.toX(mark.At), f.Min.Y, f.toX(mark.At), f.Max.Y)
	}
}

func (f frame) drawSeries(one Series) {
	var shown []int
	var points []vg.Point
	for i, y := range one.Y {
		if f.x.shows(one.X[i]) && f.y.shows(y) {
			shown, points = append(shown, i), append(points, f.at(one.X[i], y))
		}
	}
	one.drawLine(f.surface, points)
	for at, i := range shown {
		x, point := one.X[i], points[at]
		if one.Low != nil && f.y.shows(one.Low[i]) && f.y.shows(one.High[i]) {
			f.StrokeLine2(draw.LineStyle{Color: one.Color.rgb(), Width: 1}, point.X, f.toY(one.Low[i]), point.X, f.toY(one.High[i]))
		}
		if one.Style == Line || one.Style == Dashed {
			continue
		}
		if one.Tips != nil {
			f.tip(one.Tips[i])
		} else {
			f.tip(fmt.Sprintf("%.7g: %.5g", x, one.Y[i]))
		}
		if one.Style == Bars {
			f.fillBox(one.Color.rgb(), box(f.toX(x-barShare/2), f.Min.Y, f.toX(x+barShare/2), point.Y))
		}
		one.drawPoint(f.surface, point)
	}
}
