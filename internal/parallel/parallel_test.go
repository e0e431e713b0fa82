package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestSumDoesNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var sums []float64
	for _, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		sums = append(sums, Sum(100_003, 100, func(lo, hi int) (sum float64) {
			for i := lo; i < hi; i++ {
				sum += 1 / float64(i+1)
			}
			return sum
		}))
	}
	if sums[0] != sums[1] || sums[0] != sums[2] || sums[0] < 12.09 || sums[0] > 12.091 {
		t.Errorf("harmonic sums = %v, want 12.0902 three times", sums)
	}
}

func TestNestedLoopsVisitEachItemOnceWithOwnWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	visits := make([]int, 50*1000)
	For(50, 1, func(_, row, _ int) {
		var busy [MaxWorkers]atomic.Bool
		For(1000, 7, func(worker, lo, hi int) {
			if busy[worker].Swap(true) {
				t.Errorf("worker %d runs two chunks at once", worker)
			}
			for i := lo; i < hi; i++ {
				visits[row*1000+i]++
			}
			busy[worker].Store(false)
		})
	})
	for i, count := range visits {
		if count != 1 {
			t.Fatalf("item %d visited %d times", i, count)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if reason := recover(); reason != "broken" {
			t.Errorf("recovered %v", reason)
		}
	}()
	For(100, 1, func(_, lo, _ int) {
		if lo == 77 {
			panic("broken")
		}
	})
}
