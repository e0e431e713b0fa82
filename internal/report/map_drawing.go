package report

import (
	"fmt"
	"math"
	"math/cmplx"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// A line's width is proportional to its weight, between these bounds.
	minLineWidth, maxLineWidth = 0.8, 9
	// maxLineAreaFraction of the map keeps many equal cuts from hiding the circles.
	maxLineAreaFraction = 0.06
	// A label shrinks to fit its circle, between these font sizes. Below them it is left out.
	minLabelSize, maxLabelSize = 9, 16
	// The opacities of a cluster's fill, a group's fill and a line, as in page.css.
	circleOpacity, groupOpacity, lineOpacity = 0.45, 0.2, 0.5
	// previewMemberCount is the number of names that stand for a cluster in the list beside the drawing.
	previewMemberCount = 3
)

// mapDrawing is the picture of a node's children. cluster_map.html draws it on the page,
// where the circles are links, and its method draw in files.
type mapDrawing struct {
	Circles []mapCircle
	Lines   []mapLine
}

// mapCircle has its coordinates in CSS pixels, with Y downwards.
type mapCircle struct {
	mapReference
	X, Y, Radius int
	Color        Color
	IsGroup      bool
	Label        string
	// LabelSize is 0 if Label does not fit.
	LabelSize int
	// Size and Preview are the circle's row in the list.
	Size, Preview string
}

type mapLine struct {
	X1, Y1, X2, Y2 int
	Width          float64
}

// GetCSSColor returns the circle's color as #rrggbb.
func (c mapCircle) GetCSSColor() string { return hex(c.Color.rgb()) }

// GetMarkerRadius returns the radius of the ring around the circle while it is selected.
func (c mapCircle) GetMarkerRadius() int { return c.Radius + circleGap/4 }

func (b *mapBuilder) buildDrawing(node *treeNode) (drawing mapDrawing) {
	for index, child := range node.children {
		layout := node.circles[index]
		c := mapCircle{
			mapReference: b.newReference(child), X: roundToPixel(real(layout.center)), Y: roundToPixel(imag(layout.center)), Radius: roundToPixel(layout.radius),
			Color: b.selectColor(child), IsGroup: child.isGroup, Label: b.formatLabel(child), Size: Grouped(child.size), Preview: b.formatPreview(child),
		}
		// The label's box, which is 0.7 of the font size high, fits in the circle.
		diagonal := math.Hypot(float64(textStyle(1, ink).Width(printable(c.Label))), 0.7)
		if size := min(maxLabelSize, int(1.75*layout.radius/diagonal)); size >= minLabelSize {
			c.LabelSize = size
		}
		drawing.Circles = append(drawing.Circles, c)
	}
	drawing.Lines = buildLines(selectLinks(node.cuts), node.circles)
	return drawing
}

// buildLines returns a line for each of links, which ascend by weight. A line ends at
// the rims, so one that shows through a circle only passes it.
func buildLines(links []link, circles []circle) []mapLine {
	lines, area := make([]mapLine, len(links)), 0.0
	for index, l := range links {
		source, target := circles[l.source], circles[l.target]
		angle := cmplx.Phase(target.center - source.center)
		start, end := source.center+cmplx.Rect(source.radius, angle), target.center-cmplx.Rect(target.radius, angle)
		width := maxLineWidth * (l.weight / links[len(links)-1].weight)
		lines[index] = mapLine{roundToPixel(real(start)), roundToPixel(imag(start)), roundToPixel(real(end)), roundToPixel(imag(end)), width}
		area += width * cmplx.Abs(end-start)
	}
	scale := min(1, maxLineAreaFraction*mapWidth*mapHeight/area)
	for index, line := range lines {
		lines[index].Width = max(minLineWidth, math.Round(10*scale*line.Width)/10)
	}
	return lines
}

func roundToPixel(length float64) int { return int(math.Round(length)) }

// selectColor returns the color that the other figures give a cluster of the selected
// level: the node's largest, or the one that contains it.
func (b *mapBuilder) selectColor(node *treeNode) Color {
	levelIndex, cluster := node.levelIndex, node.clusters[0]
	for ; levelIndex < b.selectedIndex; levelIndex++ {
		cluster = b.levels[levelIndex].children.Of(int(cluster))[0]
	}
	return Nth(int(b.Result.Partition.Labels[b.levels[levelIndex].descriptions[cluster].CentralMembers[0]]))
}

// formatPreview returns what distinguishes the node's largest cluster: an attribute, or else central members.
func (b *mapBuilder) formatPreview(node *treeNode) string {
	level, cluster := b.levels[node.levelIndex], node.clusters[0]
	if enrichments := level.enrichments[cluster]; len(enrichments) > 0 && !node.isGroup {
		return fmt.Sprintf("%s: %s", shorten(enrichments[0].Attribute, maxLabelLength), shorten(enrichments[0].Value, maxLabelLength))
	}
	members := level.descriptions[cluster].CentralMembers
	return strings.Join(each(members[:min(len(members), previewMemberCount)], func(v int32) string {
		return shorten(b.Network.IDs.Name(int(v)), maxLabelLength)
	}), ", ")
}

func (mapDrawing) size() vg.Point { return vg.Point{X: mapWidth, Y: mapHeight} }

func (d mapDrawing) draw(s surface) {
	getPoint := func(x, y int) vg.Point { return vg.Point{X: s.Min.X + vg.Length(x), Y: s.Max.Y - vg.Length(y)} }
	for _, line := range d.Lines {
		s.StrokeLines(draw.LineStyle{Color: withOpacity(grey, lineOpacity), Width: vg.Length(line.Width)}, []vg.Point{getPoint(line.X1, line.Y1), getPoint(line.X2, line.Y2)})
	}
	for _, c := range d.Circles {
		center, radius := getPoint(c.X, c.Y), vg.Length(c.Radius)
		var outline vg.Path
		outline.Move(vg.Point{X: center.X + radius, Y: center.Y})
		outline.Arc(center, radius, 0, 2*math.Pi)
		outline.Close()
		style, opacity := draw.LineStyle{Color: c.Color.rgb(), Width: 1.5}, circleOpacity
		if c.IsGroup {
			style.Dashes, opacity = []vg.Length{4, 3}, groupOpacity
		}
		s.tip(fmt.Sprintf("%s, size %s", c.Title, c.Size))
		s.dot(withOpacity(c.Color.rgb(), opacity), center, radius)
		s.SetLineStyle(style)
		s.Stroke(outline)
		if c.LabelSize > 0 {
			s.label(textStyle(vg.Length(c.LabelSize), ink), draw.XCenter, center, c.Label)
		}
	}
}
