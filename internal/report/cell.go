package report

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Cell is one entry of a table. A number is shown rounded, and goes to CSV in
// full; NaN is shown as a dash and left empty there.
type Cell struct {
	Text string
	// Spread, such as "± 0.02", is set small under the text on a page.
	Spread string
	// Strong sets the cell in bold on a page.
	Strong bool
	// Swatch, as CSS, is the colour of a dot that a page puts before the text.
	Swatch  string
	numeric bool
	value   float64
}

// Text returns a cell of text.
func Text(text string) Cell { return Cell{Text: text} }

// Int returns a cell with a whole number.
func Int(n int) Cell { return number(float64(n), strconv.Itoa(n)) }

// Fixed returns a cell that shows x to so many decimals.
func Fixed(x float64, decimals int) Cell {
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
	}
	return number(x, text)
}

// Significant returns a cell that shows so many digits of x.
func Significant(x float64, digits int) Cell {
	return number(x, strconv.FormatFloat(x, 'g', digits, 64))
}

// Seconds returns a cell that shows a duration in seconds.
func Seconds(d time.Duration) Cell { return Fixed(d.Seconds(), 3) }

func number(x float64, text string) Cell {
	if !finite(x) {
		x, text = math.NaN(), "-"
	}
	return Cell{Text: text, numeric: true, value: x}
}

func (c Cell) isInteger() bool { return c.value == math.Trunc(c.value) && math.Abs(c.value) < 1<<53 }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Grouped returns a whole number with commas between its thousands.
func Grouped(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// shorten cuts the middle out of a text of more than limit characters.
func shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	head := (limit - 1) / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(limit-1-head):])
}
