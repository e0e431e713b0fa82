package graphio_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

func TestTimesAndNumericHeadersAreRefusedButSimilarEdgesAreRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name, header, expectedError string
		formatRow                   func(row, u, v int) string
	}{
		{"times", "", "ascends like a time", func(row, u, v int) string { return fmt.Sprintln(31220+row/8*20, u, v) }},
		{"times among the ids", "", "ascends like a time", func(row, u, v int) string { return fmt.Sprintln(row/8*20, u, v) }},
		{"weights like ids", "", "", func(row, u, v int) string { return fmt.Sprintln(row/10, u, v) }},
		{"ratings", "", "", func(row, u, v int) string { return fmt.Sprintln(5000+row/10, u, 1+v%5) }},
		{"shuffled", "0,1\n", "header by pandas", func(_, u, v int) string { return fmt.Sprintf("%d,%d\n", u, v) }},
		{"shuffled with tabs", "0\t1\n", "header by pandas", func(_, u, v int) string { return fmt.Sprintf("%d\t%d\n", u, v) }},
		{"sorted from 1", "0,1\n", "header by pandas", func(row, _, v int) string { return fmt.Sprintf("%d,%d\n", 1+row/10, 1+v) }},
		{"sorted from 0", "0,1\n", "", func(row, _, v int) string { return fmt.Sprintf("%d,%d\n", row/10, 2+v) }},
		{"path", "0,1\n", "", func(row, _, _ int) string { return fmt.Sprintf("%d,%d\n", row+1, row+2) }},
	} {
		text := []byte(c.header)
		for row := range 5000 {
			u := rng.IntN(500)
			text = append(text, c.formatRow(row, u, (u+1+rng.IntN(499))%500)...)
		}
		if _, err := readBytes(t, text, graphio.Options{}); (err == nil) != (c.expectedError == "") || !strings.Contains(fmt.Sprint(err), c.expectedError) {
			t.Errorf("%s: got %v, expected %q", c.name, err, c.expectedError)
		}
	}
}

func TestNarrowArraysOfWholeNumbersAreEdges(t *testing.T) {
	for expected, array := range map[string]*mat.Dense{
		"1-2 1-5 2-5":              mat.NewDense(3, 2, []float64{1, 2, 2, 5, 5, 1}),
		"0-1:0.5 0-2:3 1-2 2-3:2":  mat.NewDense(4, 3, []float64{0, 1, 0.5, 1, 2, 1, 2, 3, 2, 0, 2, 3}),
		"in edge 1, the weight -1": mat.NewDense(4, 3, []float64{0, 1, 1, 1, 2, -1, 2, 3, 2, 0, 2, 3}),
		"this one is 3 × 2":        mat.NewDense(3, 2, []float64{1, 2, 2, 5.5, 5, 1}),
		"this one is 4 × 3":        mat.NewDense(4, 3, []float64{0, 1, 1, 1, 0, 1, 1, 1, 0, 0, 0, 1}),
	} {
		var file bytes.Buffer
		rowCount, _ := array.Dims()
		must(t, graphio.WriteEmbedding(&file, graphio.ToNPY, graphio.Numbered(rowCount, 0), array))
		n, err := readBytes(t, file.Bytes(), graphio.Options{})
		if err == nil && edgesOf(n) != expected || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("got %+v, %v, expected %q", n, err, expected)
		}
	}
}
