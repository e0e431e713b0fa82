package parallel_test

import (
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/internal/parallel"
)

func TestRunsCoverAllItems(t *testing.T) {
	before := []int{0, 50, 51, 52, 60, 61, 61, 63} // the first item is a hub
	for _, c := range []struct{ got, want parallel.Runs }{
		{parallel.ByWork(7, 10, func(item int) int { return before[item] }), parallel.Runs{0, 1, 4, 7}},
		{parallel.ByWork(0, 10, func(int) int { return 0 }), parallel.Runs{0}},
		{parallel.Even(7, 3), parallel.Runs{0, 3, 6, 7}},
	} {
		items := c.got.Sum(func(lo, hi int) float64 { return float64(hi - lo) })
		if !slices.Equal(c.got, c.want) || int(items) != c.want[len(c.want)-1] {
			t.Errorf("%v with %v items, want %v", c.got, items, c.want)
		}
	}
}
