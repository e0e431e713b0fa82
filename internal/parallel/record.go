package parallel

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

// activeRecorder is nil except during Record.
var activeRecorder atomic.Pointer[recorder]

// Recording has the times of a run on one thread, and the lower bounds that they imply for more cores.
type Recording struct {
	// Total is the time of the run, and Serial the part of it outside all loops.
	Total, Serial time.Duration
	// Bound is Serial plus the Bound of every outermost loop.
	Bound time.Duration
	Loops map[Site]*LoopTimes
}

// Site identifies the loops that one chain of calls starts.
type Site struct {
	// Callers has the files and lines of the innermost callers outside this package.
	Callers string
	// IsNested tells that the loops ran inside a chunk, whose times include theirs.
	IsNested bool
}

// LoopTimes are sums over the loops of one site.
type LoopTimes struct {
	LoopCount, ChunkCount int
	// Total is the time of all chunks, which on one thread is the wall time.
	Total time.Duration
	// LongestChunk counts the loops nested in a chunk at their Bound.
	LongestChunk time.Duration
	// Bound is, for each loop, the larger of LongestChunk and Total over the core count.
	Bound time.Duration
	// SerialBefore is the time since the previous loop ended, or the enclosing chunk began.
	SerialBefore time.Duration
}

// Record calls run, and times every chunk of its loops. The chunks run in order on the calling
// goroutine, while Workers reports coreCount. No other goroutine may start a loop meanwhile.
func Record(coreCount int, run func()) Recording {
	start := time.Now()
	return recordWithClock(coreCount, func() time.Duration { return time.Since(start) }, run)
}

func recordWithClock(coreCount int, clock func() time.Duration, run func()) Recording {
	r := &recorder{coreCount: coreCount, clock: clock, sites: map[callStack]string{}, loops: map[Site]*LoopTimes{}}
	activeRecorder.Store(r)
	defer activeRecorder.Store(nil)
	run()
	r.chargeElapsed()
	return Recording{Total: r.task.total, Serial: r.task.serial, Bound: r.task.bound, Loops: r.loops}
}

// callStack is deep enough for this package's wrappers and siteDepth callers.
type callStack [8]uintptr

// siteDepth is the number of callers in a Site: the first is often a general routine.
const siteDepth = 2

type recorder struct {
	coreCount   int
	clock       func() time.Duration
	lastReading time.Duration
	task        taskTimes // of the running chunk, or outside all loops of the whole run
	isInLoop    bool
	sites       map[callStack]string
	loops       map[Site]*LoopTimes
}

type taskTimes struct{ total, serial, bound time.Duration }

// chargeElapsed adds the time since the last reading to the running task, as serial time.
func (r *recorder) chargeElapsed() time.Duration {
	now := r.clock()
	elapsed := now - r.lastReading
	r.lastReading = now
	r.task = taskTimes{r.task.total + elapsed, r.task.serial + elapsed, r.task.bound + elapsed}
	return elapsed
}

func (r *recorder) runLoop(n, grain int, body func(worker, lo, hi int)) {
	serialBefore := r.chargeElapsed()
	times := r.getLoopTimes()
	enclosingTask, isNested := r.task, r.isInLoop
	r.isInLoop, r.lastReading = true, r.clock() // the look-up of the site is charged to no task

	var total, longestChunk time.Duration
	for lo := 0; lo < n; lo += grain {
		r.task = taskTimes{}
		body(0, lo, min(lo+grain, n))
		r.chargeElapsed()
		total, longestChunk = total+r.task.total, max(longestChunk, r.task.bound)
	}
	bound := max(longestChunk, total/time.Duration(r.coreCount))
	r.task, r.isInLoop = enclosingTask, isNested
	r.task.total += total
	r.task.bound += bound

	times.LoopCount++
	times.ChunkCount += Chunks(n, grain)
	times.Total += total
	times.LongestChunk += longestChunk
	times.Bound += bound
	times.SerialBefore += serialBefore
}

// getLoopTimes returns the entry of the loop that is starting.
func (r *recorder) getLoopTimes() *LoopTimes {
	const skippedFrames = 3 // Callers, getLoopTimes and runLoop
	var stack callStack
	depth := runtime.Callers(skippedFrames, stack[:])
	if _, isKnown := r.sites[stack]; !isKnown {
		r.sites[stack] = formatCallers(stack[:depth])
	}
	site := Site{r.sites[stack], r.isInLoop}
	if r.loops[site] == nil {
		r.loops[site] = new(LoopTimes)
	}
	return r.loops[site]
}

// formatCallers skips the frames in the directory of the first one, which is that of For.
func formatCallers(programCounters []uintptr) string {
	frames := runtime.CallersFrames(programCounters)
	frame, hasMore := frames.Next()
	ownDirectory := path.Dir(frame.File)
	var callers []string
	for hasMore && len(callers) < siteDepth {
		frame, hasMore = frames.Next()
		if directory := path.Dir(frame.File); directory != ownDirectory {
			callers = append(callers, fmt.Sprintf("%s/%s:%d", path.Base(directory), path.Base(frame.File), frame.Line))
		}
	}
	return strings.Join(callers, " < ")
}
