package report

import (
	"fmt"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	heatCell     vg.Length = 25
	heatFontSize vg.Length = 10.5
	// darkestCell keeps the numbers legible on their cells.
	darkestCell = 0.8
)

// heatMap shows a symmetric table of distances between named things.
type heatMap struct {
	names  []string
	values [][]float64
	// top is the value of the darkest cell.
	top float64
}

func (h heatMap) rowLabel(i int) string { return h.names[i] + "  " + strconv.Itoa(i+1) }

func (h heatMap) labelWidth() (width vg.Length) {
	for i := range h.names {
		width = max(width, textStyle(smallFontSize, ink).Width(h.rowLabel(i)))
	}
	return width + margin/2
}

func (h heatMap) size() vg.Point {
	side := heatCell * vg.Length(len(h.names))
	return vg.Point{X: max(standardWidth, h.labelWidth()+side+2*margin), Y: side + lineHeight + 2*margin}
}

func (h heatMap) draw(s surface) {
	s = drawTitle(s, "")
	left, top := s.Min.X+h.labelWidth(), s.Max.Y-lineHeight
	width := (s.Max.X - left) / vg.Length(len(h.names))
	for i, row := range h.values {
		y := top - heatCell*(vg.Length(i)+0.5)
		s.label(textStyle(smallFontSize, ink), draw.XRight, vg.Point{X: left - margin/2, Y: y}, h.rowLabel(i))
		s.label(textStyle(smallFontSize, ink), draw.XCenter, vg.Point{X: left + width*(vg.Length(i)+0.5), Y: top + margin}, strconv.Itoa(i+1))
		for j, value := range row {
			if i == j || !finite(value) {
				continue
			}
			x := left + width*(vg.Length(j)+0.5)
			shade := 0.04
			if h.top > 0 {
				shade = max(shade, darkestCell*value/h.top)
			}
			s.tip(fmt.Sprintf("%s and %s: %.4f", h.names[i], h.names[j], value))
			s.fillBox(withOpacity(Nth(0).rgb(), shade), box(x-width/2+0.5, y-heatCell/2+0.5, x+width/2-0.5, y+heatCell/2-0.5))
			s.label(textStyle(heatFontSize, ink), draw.XCenter, vg.Point{X: x, Y: y}, distanceCell(value).Text)
		}
	}
}

// distanceCell shows a VI in four characters.
func distanceCell(vi float64) Cell {
	if vi >= 9.995 {
		return Fixed(vi, 1)
	}
	return Fixed(vi, 2)
}
