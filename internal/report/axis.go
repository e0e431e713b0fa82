package report

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// maxTicks keeps the labels of an axis from touching.
	maxTicks = 7
	// axisPadding is the share of the range added at each end, so that no mark
	// lies on the frame.
	axisPadding = 0.04
)

// Axis describes one axis of a chart. The zero value fits the data.
type Axis struct {
	Label string
	// Log leaves out values that are not positive.
	Log bool
	// Whole puts ticks on whole numbers only.
	Whole bool
	// Include lists values that the range must hold, such as 0.
	Include []float64
	// Span is the least range of a linear axis.
	Span float64
	// Names turns the positions 0, 1, 2, … into categories.
	Names []string

	// grounded leaves no padding below the lowest value.
	grounded bool
}

func (a Axis) shows(x float64) bool { return finite(x) && (!a.Log || x > 0) }

// fit sets up gonum's axis to hold the values.
func (a Axis) fit(axis *plot.Axis, values []float64) {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, x := range append(values, a.Include...) {
		if a.shows(x) {
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	if lo > hi {
		lo, hi = 1, 1
	}
	var ticks []plot.Tick
	switch {
	case a.Names != nil:
		lo, hi = -0.5, float64(len(a.Names))-0.5
		for i, name := range a.Names {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: printable(name)})
		}
	case a.Log:
		lo, hi = padded(math.Log10(lo), math.Log10(hi))
		lo, hi = max(math.Pow(10, lo), math.SmallestNonzeroFloat64), min(math.Pow(10, hi), math.MaxFloat64)
		axis.Scale, ticks = plot.LogScale{}, logTicks(lo, hi, a.Whole)
	default:
		short := max(0, a.Span-(hi-lo))
		lo, hi = lo-short/2, hi+short/2
		ground := lo
		if lo, hi = padded(lo, hi); a.grounded {
			lo = ground
		}
		ticks = linearTicks(lo, hi, a.Whole)
	}
	axis.Min, axis.Max = lo, hi
	styleAxis(axis, a.Label, ticks)
}

func styleAxis(axis *plot.Axis, label string, ticks []plot.Tick) {
	axis.Tick.Marker = plot.ConstantTicks(ticks)
	axis.Label.Text, axis.Label.Padding, axis.Padding = printable(label), margin/2, 0
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = textStyle(fontSize, ink).Font, ink
	axis.Tick.Label.Font, axis.Tick.Label.Color = textStyle(smallFontSize, muted).Font, muted
	axis.LineStyle = draw.LineStyle{Color: muted, Width: vg.Length(0.75)}
	axis.Tick.LineStyle, axis.Tick.Length = axis.LineStyle, margin/2
}

func padded(lo, hi float64) (float64, float64) {
	// flat is the relative range under which values differ only by rounding.
	const flat = 1e-9
	pad := axisPadding * (hi - lo)
	if scale := max(math.Abs(lo), math.Abs(hi)); scale == 0 {
		pad = 0.5
	} else if hi-lo <= flat*scale {
		pad = scale / 4
	}
	return lo - pad, hi + pad
}

// linearTicks steps by 1, 2 or 5 times a power of ten.
func linearTicks(lo, hi float64, whole bool) (ticks []plot.Tick) {
	least := (hi - lo) / maxTicks
	if whole {
		least = max(least, 1)
	}
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * unit
	for _, factor := range []float64{5, 2, 1} {
		if factor*unit >= least {
			step = factor * unit
		}
	}
	for i := range maxTicks + 1 {
		if x := (math.Ceil(lo/step) + float64(i)) * step; x <= hi {
			ticks = append(ticks, plot.Tick{Value: x, Label: tickLabel(x, step)})
		}
	}
	return ticks
}

// logTicks takes the densest of: linear ticks, 1-2-5, and every so many decades.
func logTicks(lo, hi float64, whole bool) (ticks []plot.Tick) {
	first, last := math.Floor(math.Log10(lo)), math.Ceil(math.Log10(hi))
	decades, factors := math.Log10(hi)-math.Log10(lo), []float64{1}
	if decades < 1 {
		return linearTicks(lo, hi, whole)
	} else if decades <= maxTicks/3.0 {
		factors = []float64{1, 2, 5}
	}
	stride := math.Ceil(decades / maxTicks)
	for power := stride * math.Floor(first/stride); power <= last; power += stride {
		for _, factor := range factors {
			if x := factor * math.Pow(10, power); x >= lo && x <= hi && (!whole || x >= 1) {
				ticks = append(ticks, plot.Tick{Value: x, Label: tickLabel(x, x)})
			}
		}
	}
	return ticks
}

// tickLabel shows x to the precision of step.
func tickLabel(x, step float64) string {
	const smallestPlain, largestPlain = 1e-4, 1e9
	switch {
	case x == 0:
		return "0"
	case math.Abs(x) < smallestPlain || math.Abs(x) > largestPlain:
		return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(x, 'g', 10, 64))
	case step >= 1e6:
		return strconv.FormatFloat(x/1e6, 'f', 0, 64) + "M"
	case step >= 1e4:
		return strconv.FormatFloat(x/1e3, 'f', 0, 64) + "k"
	}
	return strconv.FormatFloat(x, 'f', max(0, int(math.Ceil(-math.Log10(step)-1e-9))), 64)
}
