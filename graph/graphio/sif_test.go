package graphio

import (
	"context"
	"strings"
	"testing"
)

func TestTheLastColumnOfSIFIsAWeightOnlyIfItCannotBeAnID(t *testing.T) {
	for _, test := range []struct {
		text        string
		vertexCount int
		volume      float64
	}{
		{"a\tpp\tb\t0.5\nb\tpp\tc\t2.5\nc\tpp\td\t1.5\n", 4, 9},
		{"a pp b 2\nb pp c 3\nc pp d 5\n", 4, 20},
		{"1 pp 2 0.5\n2 pp 3 2\n3 pp 4 1\n", 4, 7},
		{"1 pp 2 5\n2 pp 3 6\n3 pp 4 7\n", 7, 12},
		{"a pp b 7\nb pp c d\n", 5, 8},
	} {
		network, err := ReadGraph(context.Background(), strings.NewReader(test.text), Options{Name: "network.sif"})
		if err != nil {
			t.Fatalf("%q: %v", test.text, err)
		}
		if g := network.Graph; g.Vertices() != test.vertexCount || g.Volume() != test.volume {
			t.Errorf("%q: %d vertices and the volume %v, expected %d and %v", test.text, g.Vertices(), g.Volume(), test.vertexCount, test.volume)
		}
	}
}
