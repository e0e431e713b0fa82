package report

import (
	"encoding/csv"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTableForms(t *testing.T) {
	table := NewTable("name", "k", "score")
	table.Add(Text("東京"), Int(1200000), Fixed(1.0/3, 2))
	table.Add(Text("=a|<b>\x1b"), Int(7), Fixed(math.NaN(), 2))
	table.Add(Text("tiny"), Int(-1), Fixed(-1e-9, 2))
	table.Add(Text("last"), Text("failed: no room, at all"))

	if got, want := written(t, table.WriteText), `name           k  score
東京     1200000   0.33
=a|<b>�        7      -
tiny          -1   0.00
last     failed: no room, at all
`; got != want {
		t.Errorf("text:\n%s", got)
	}
	if got, want := written(t, table.WriteMarkdown), `| name       |       k | score |
|------------|--------:|------:|
| 東京       | 1200000 |  0.33 |
| =a\|\<b\>� |       7 |     - |
| tiny       |      -1 |  0.00 |
| last       | failed: no room, at all | |
`; got != want {
		t.Errorf("Markdown:\n%s", got)
	}
	table.Rows = table.Rows[:3] // a table for programs has no messages
	records, err := csv.NewReader(strings.NewReader(written(t, table.block(CSV)))).ReadAll()
	if want := [][]string{
		{"name", "k", "score"}, {"東京", "1200000", "0.3333333333333333"}, {"'=a|<b>\x1b", "7", ""},
		{"tiny", "-1", "-1e-09"},
	}; err != nil || !reflect.DeepEqual(records, want) {
		t.Errorf("CSV: %q, %v", records, err)
	}
}

func TestUndefinedNumbersAreNull(t *testing.T) {
	got := written(t, jsonBlock([]Number{0.1, Number(math.NaN()), Number(math.Inf(-1))}))
	if strings.Join(strings.Fields(got), "") != "[0.1,null,null]" {
		t.Error(got)
	}
}

func TestGrouped(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 1000: "1,000", -123456: "-123,456", 12345678: "12,345,678"} {
		if got := Grouped(n); got != want {
			t.Errorf("%d gives %s", n, got)
		}
	}
}
