package report

import (
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// svgTexts checks that a picture is well-formed SVG with finite coordinates, and
// returns its texts.
func svgTexts(t *testing.T, p Picture) (texts []string) {
	t.Helper()
	svg := written(t, func(w io.Writer) error { return WriteSVG(w, p) })
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			for _, a := range token.Attr {
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Fatalf("<%s> has %s=%q", token.Name.Local, a.Name.Local, a.Value)
				}
			}
		}
	}
}

func TestChartsOfAwkwardValues(t *testing.T) {
	const name = `</text><script>&"`
	for _, values := range [][]float64{
		nil, {0}, {5, 5}, {1, 1 + 1e-15}, {-1, 0, 1}, {math.NaN(), math.Inf(1)}, {1e-300, 1e300}, {1e-146, 2e-146}, {5e-324}, {1, math.NaN(), 3},
	} {
		for style := LineDots; style <= Bars; style++ {
			for _, log := range []bool{false, true} {
				chart := Chart{Title: name, Y: Axis{Log: log}, Series: []Series{{Name: name, Y: values, Style: style}}}
				if !slices.Contains(svgTexts(t, chart), name) {
					t.Errorf("%v: the name did not stay text", values)
				}
			}
		}
	}
}

func TestTicksSayWhereTheyAre(t *testing.T) {
	units := strings.NewReplacer("k", "e3", "M", "e6")
	for _, r := range [][2]float64{{-0.04, 1.04}, {0.6001, 0.6047}, {-3, 317080}, {1e-9, 2}, {3e-7, 9e-7}, {0.5, 60}, {1, 1e8}} {
		ticks := linearTicks(r[0], r[1], false)
		if r[0] > 0 {
			ticks = append(ticks, logTicks(r[0], r[1], false)...)
		}
		if len(ticks) < 2 {
			t.Errorf("%v has the ticks %v", r, ticks)
		}
		for _, tick := range ticks {
			shown, err := strconv.ParseFloat(units.Replace(tick.Label), 64)
			if err != nil || math.Abs(shown-tick.Value) > 1e-9*math.Abs(shown) || tick.Value < r[0] || tick.Value > r[1] {
				t.Errorf("%v has the tick %v", r, tick)
			}
		}
	}
}

func TestSpyPermutesAndColours(t *testing.T) {
	// The clusters {0, 2} and {1, 3}, joined by the edge 2-1.
	g, err := graph.FromEdges(4, sparse.Triplets{Rows: []int32{0, 1, 2}, Cols: []int32{2, 3, 1}})
	if err != nil {
		t.Fatal(err)
	}
	r := clusteredSpy(g, graph.NewPartition([]int32{0, 1, 0, 1})).rasterize()
	var picture strings.Builder
	for at, count := range r.counts {
		picture.WriteByte(".gAB"[int(count)*(1+r.colors[at].place())])
	}
	if want := ".A.." + "A.g." + ".g.B" + "..B."; picture.String() != want {
		t.Errorf("pixels are %s, want %s", &picture, want)
	}
}

func TestPNGShowsTheData(t *testing.T) {
	chart := Chart{Series: []Series{{Y: []float64{1, 0}, Style: Bars}}}
	picture, err := png.Decode(strings.NewReader(written(t, func(w io.Writer) error { return WritePNG(w, chart) })))
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Size()
	inBar := func(x int) bool {
		red, _, blue, _ := picture.At(x, size.Y/2).RGBA()
		return uint8(red) == palette[0].R && uint8(blue) == palette[0].B
	}
	if size.X != 3*int(standardWidth) || !inBar(size.X/3) || inBar(size.X*3/4) {
		t.Errorf("a picture of %v does not show one bar, on the left", size)
	}
}

// Noise in all colours is what compresses worst.
func TestRasterBoundsTheSize(t *testing.T) {
	const n, pageLimit, rastersOnAPage = 1_000_000, 5e6, 4
	stream := random.Stream(1)
	c := cloud{xs: make([]float64, n), ys: make([]float64, n), color: func(i int) Color { return Nth(i) }}
	for i := range n {
		c.xs[i], c.ys[i] = stream.Float(2*i), stream.Float(2*i+1)
	}
	if size := len(written(t, func(w io.Writer) error { return WriteSVG(w, c) })); size > pageLimit/(2*rastersOnAPage) {
		t.Errorf("a million points take %d bytes", size)
	}
}
