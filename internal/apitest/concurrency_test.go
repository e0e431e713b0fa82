package apitest

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph/generate"
)

// pollingContext calls onPoll with the number of each call of Err, from 1. That
// reaches every phase of a computation without a clock.
type pollingContext struct {
	context.Context
	pollCount atomic.Int64
	onPoll    func(number int64)
}

func (c *pollingContext) Err() error {
	c.onPoll(c.pollCount.Add(1))
	return c.Context.Err()
}

// A cancellation at any point gives the context's error, never a panic or a partial result.
func TestCancellationGivesTheContextsError(t *testing.T) {
	for _, c := range calls {
		if !slices.Contains(slices.Collect(reflect.TypeOf(c.function).Ins()), reflect.TypeFor[context.Context]()) {
			continue
		}
		t.Run(c.getName(), func(t *testing.T) {
			t.Parallel()
			for cancelAt, wasCanceled := int64(1), true; wasCanceled; cancelAt += 1 + cancelAt {
				parent, cancel := context.WithCancel(t.Context())
				ctx := &pollingContext{Context: parent, onPoll: func(number int64) {
					if number == cancelAt {
						cancel()
					}
				}}
				_, err := c.invoke(c.newArguments(ctx))
				if wasCanceled = parent.Err() != nil; wasCanceled && !errors.Is(err, context.Canceled) {
					t.Errorf("canceled at poll %d: the error is %v", cancelAt, err)
				}
				cancel()
			}
		})
	}
}

// Go raises GOMAXPROCS by itself when a container's CPU quota changes.
func TestGOMAXPROCSMayChangeDuringACall(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, model := range []generate.Model{generate.LFR{Vertices: 8000, Mixing: 0.3}, generate.Grid{Shape: []int{150, 150}}} {
		runtime.GOMAXPROCS(1)
		g := must(model.Generate(t.Context(), 1)).Graph
		counter := &pollingContext{Context: t.Context(), onPoll: func(int64) {}}
		expected := must(detect.Cluster(counter, g, detect.Options{})).Partition
		const changeCount = 40
		threadCounts, interval := []int{1, 5, 2, 9, 1, 3}, 1+counter.pollCount.Load()/changeCount
		actual := must(detect.Cluster(&pollingContext{Context: t.Context(), onPoll: func(number int64) {
			if number%interval == 0 {
				runtime.GOMAXPROCS(threadCounts[int(number/interval)%len(threadCounts)])
			}
		}}, g, detect.Options{})).Partition
		if !slices.Equal(actual.Labels, expected.Labels) {
			t.Errorf("%T: the partition differs from that on one thread", model)
		}
	}
}
