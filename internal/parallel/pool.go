package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a thread polls before it sleeps. Waking a sleeping
// thread takes longer than many of our loops do.
const patience = 400 * time.Microsecond

// pollsPerCheck keeps the clock and the scheduler out of the polling loop.
const pollsPerCheck = 512

// cacheLine keeps counters that different threads write apart.
const cacheLine = 64

var (
	offered atomic.Pointer[loop] // the loop that idle helpers may join
	// alive tells which helpers exist. A helper keeps its worker number for life.
	alive [MaxWorkers]atomic.Bool
)

// loop is one call of For, shared between its caller and any helpers.
type loop struct {
	n, grain, chunks int
	body             func(worker, lo, hi int)
	// shares has a run of chunks for each worker, who takes those of the others
	// only after its own. So from loop to loop, data stays in one core's cache.
	shares []share

	finished atomic.Int64
	done     chan struct{}
	failure  atomic.Pointer[failure]
}

// share is the run of chunks from next up to end.
type share struct {
	next atomic.Int64
	end  int64
	_    [cacheLine - 16]byte
}

// failure carries a body's panic to the caller of For, who can recover it.
type failure struct{ reason any }

func (l *loop) runOn(workers int) {
	l.shares, l.done = make([]share, workers), make(chan struct{})
	for worker := range l.shares {
		l.shares[worker].next.Store(int64(worker * l.chunks / workers))
		l.shares[worker].end = int64((worker + 1) * l.chunks / workers)
	}
	outer := offered.Swap(l)
	for worker := 1; worker < workers; worker++ {
		if !alive[worker].Load() && !alive[worker].Swap(true) {
			go help(worker)
		}
	}
	l.work(0)
	if outer != nil && outer.complete() {
		outer = nil
	}
	offered.CompareAndSwap(l, outer)
	if !poll(l.complete) {
		<-l.done
	}
	if f := l.failure.Load(); f != nil {
		panic(f.reason)
	}
}

func (l *loop) complete() bool { return l.finished.Load() == int64(l.chunks) }

// work returns when no chunk is left to take.
func (l *loop) work(worker int) {
	var count int64
	for turn := range l.shares {
		s := &l.shares[(worker+turn)%len(l.shares)]
		for s.next.Load() < s.end {
			if chunk := s.next.Add(1) - 1; chunk < s.end {
				l.run(worker, int(chunk)*l.grain)
				count++
			}
		}
	}
	if count > 0 && l.finished.Add(count) == int64(l.chunks) {
		close(l.done)
	}
}

func (l *loop) run(worker, lo int) {
	defer func() {
		if reason := recover(); reason != nil {
			l.failure.CompareAndSwap(nil, &failure{reason})
		}
	}()
	l.body(worker, lo, min(lo+l.grain, l.n))
}

// help joins offered loops until none has come for a while.
func help(worker int) {
	var l, last *loop
	hasWork := func() bool {
		l = offered.Load()
		return l != nil && l != last && worker < len(l.shares)
	}
	for {
		if !poll(hasWork) {
			alive[worker].Store(false)
			// A loop that began just now still counts on this helper.
			if !hasWork() || alive[worker].Swap(true) {
				return
			}
		}
		l.work(worker)
		last = l
	}
}

// poll reports whether ready came true within patience.
func poll(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range pollsPerCheck {
			if ready() {
				return true
			}
			pause()
		}
	}
	return false
}
