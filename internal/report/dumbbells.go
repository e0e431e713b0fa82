package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// dumbbells has a named row for each method, with a ring at its value before
// refinement and a dot at that after.
type dumbbells struct {
	axis  Axis
	rows  []dumbbell
	marks []Mark
}

type dumbbell struct {
	name          string
	color         Color
	before, after estimate
}

// estimate is a mean and a standard deviation, either of which may be NaN.
type estimate struct{ mean, spread float64 }

func (d dumbbells) size() vg.Point {
	const chrome = 4 // lines for the legend and the axis
	return vg.Point{X: standardWidth, Y: lineHeight * vg.Length(len(d.rows)+chrome)}
}

func (d dumbbells) draw(s surface) {
	names := Axis{Names: []string{}}
	var values []float64
	for _, row := range slices.Backward(d.rows) {
		names.Names = append(names.Names, row.name)
		for _, e := range []estimate{row.before, row.after} {
			values = append(values, e.mean, e.mean-e.spread, e.mean+e.spread)
		}
	}
	legend := []Series{{Name: "unrefined", Style: Rings, Color: Grey}, {Name: "refined or final", Style: Dots, Color: Grey}}
	for _, mark := range d.marks {
		values = append(values, mark.At)
		legend = append(legend, Series{Name: mark.Label, Style: Dashed, Color: Grey})
	}
	f := newFrame(drawLegend(drawTitle(s, ""), legend), d.axis, names, values, nil)
	for _, mark := range d.marks {
		f.drawMark(mark)
	}
	for i, row := range d.rows {
		y := f.toY(float64(len(d.rows) - 1 - i))
		if d.axis.shows(row.before.mean) && d.axis.shows(row.after.mean) {
			f.StrokeLine2(draw.LineStyle{Color: withOpacity(row.color.rgb(), 0.4), Width: 2 * lineWidth}, f.toX(row.before.mean), y, f.toX(row.after.mean), y)
		}
		row.drawEnd(f, y, row.before, Rings)
		row.drawEnd(f, y, row.after, Dots)
	}
}

func (row dumbbell) drawEnd(f frame, y vg.Length, e estimate, style Style) {
	if !f.x.shows(e.mean) {
		return
	}
	if e.spread > 0 && f.x.shows(e.mean-e.spread) {
		left, right, whisker := f.toX(e.mean-e.spread), f.toX(e.mean+e.spread), draw.LineStyle{Color: ink, Width: 0.75}
		f.StrokeLine2(whisker, left, y, right, y)
		f.StrokeLine2(whisker, left, y-dotRadius, left, y+dotRadius)
		f.StrokeLine2(whisker, right, y-dotRadius, right, y+dotRadius)
	}
	f.tip(fmt.Sprintf("%s: %.4g", row.name, e.mean))
	Series{Style: style, Color: row.color}.drawPoint(f.surface, vg.Point{X: f.toX(e.mean), Y: y})
}
