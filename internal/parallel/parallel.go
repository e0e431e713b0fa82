// Package parallel runs chunked loops on all cores. Chunk bounds depend only
// on the length and the grain, and reductions add the chunks in order, so no
// result depends on the number of threads (GOMAXPROCS).
package parallel

import (
	"iter"
	"runtime"

	"github.com/smoothcut/smoothcut/internal/memory"
)

// MaxWorkers bounds the worker numbers that loop bodies see.
const MaxWorkers = 64

// Workers is the number of threads that a loop may use.
func Workers() int {
	if r := activeRecorder.Load(); r != nil {
		return r.coreCount
	}
	return min(runtime.GOMAXPROCS(0), MaxWorkers)
}

// Chunks is the number of chunks that For cuts n items into.
func Chunks(n, grain int) int { return (n + grain - 1) / grain }

// For calls body on the chunks [0, grain), [grain, 2·grain), … of [0, n).
// Calls that overlap in time get different worker numbers. A loop costs about
// a microsecond to start, and loops may nest.
func For(n, grain int, body func(worker, lo, hi int)) {
	if r := activeRecorder.Load(); r != nil {
		r.runLoop(n, grain, body)
		return
	}
	chunks := Chunks(n, grain)
	if chunks > 1 {
		if workers := Workers(); workers > 1 {
			l := loop{n: n, grain: grain, chunks: chunks, body: body}
			l.runOn(min(workers, chunks))
			return
		}
	}
	for lo := 0; lo < n; lo += grain {
		body(0, lo, min(lo+grain, n))
	}
}

// Map is For with one result for each chunk, in chunk order.
func Map[T any](n, grain int, body func(worker, lo, hi int) T) []T {
	results := make([]T, Chunks(n, grain))
	For(n, grain, func(worker, lo, hi int) { results[lo/grain] = body(worker, lo, hi) })
	return results
}

// Sum adds the chunks' results in chunk order.
func Sum[T int | float64](n, grain int, body func(lo, hi int) T) T {
	if 0 < n && n <= grain { // which spares a small graph the allocations
		return body(0, n)
	}
	var total T
	for _, part := range Map(n, grain, func(_, lo, hi int) T { return body(lo, hi) }) {
		total += part
	}
	return total
}

// Do runs the tasks side by side and waits for them all.
func Do(tasks ...func()) {
	For(len(tasks), 1, func(_, task, _ int) { tasks[task]() })
}

// Local holds scratch space for each worker of one loop at a time. It is made
// on first use, so idle workers cost nothing.
type Local[T any] struct {
	// New makes a worker's space; nil means the zero value.
	New   func() *T
	slots [MaxWorkers]*T
}

// Get returns the worker's scratch space.
func (l *Local[T]) Get(worker int) *T {
	switch {
	case l.slots[worker] != nil:
	case l.New != nil:
		l.slots[worker] = l.New()
	default:
		l.slots[worker] = &new(padded[T]).value
	}
	return l.slots[worker]
}

// GetBuffer returns length values of the worker's scratch space, with arbitrary contents.
func GetBuffer[T any](buffers *Local[[]T], worker, length int) []T {
	buffer := buffers.Get(worker)
	*buffer = memory.Resize(*buffer, length)
	return *buffer
}

// All yields the scratch spaces that have been made.
func (l *Local[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, slot := range l.slots {
			if slot != nil && !yield(slot) {
				return
			}
		}
	}
}

// padded keeps the values of different workers out of one cache line.
type padded[T any] struct {
	value T
	_     [cacheLine]byte
}
