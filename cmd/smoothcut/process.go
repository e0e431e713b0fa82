package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/smoothcut/smoothcut/internal/memory"
)

const (
	// gcPercent bounds the garbage, and so the peak memory. The heap has few
	// pointers, so frequent collections cost little.
	gcPercent = 10
	// ballastBytes spaces out the collections of a small heap.
	ballastBytes = 64 << 20
	// exitSignal plus the signal's number is the shells' exit status for it.
	exitSignal = 128
	// signalDeliveryTimeout bounds the wait for a signal that the process sent to itself.
	signalDeliveryTimeout = time.Second
)

// ballast counts as live heap, but is never touched and so takes no memory.
var ballast []byte //nolint:unused // only its presence matters

// tuneCollector sets the pace of garbage collection, unless the user has.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	if memory.HasMappingLimit() { // the ballast would count towards it
		debug.SetGCPercent(gcPercent)
		return
	}
	// The first collection is due at firstHeap times the percentage. Put it beyond
	// the ballast, so that a small run needs none, and lower the percentage then.
	const firstHeap = 4 << 20
	debug.SetGCPercent((100 + 2*gcPercent) * (ballastBytes / firstHeap))
	ballast = make([]byte, ballastBytes)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, gcPercent)
}

// exitOnSignal ends the run at once on Ctrl-C and its kin, whatever it is doing,
// and leaves no unfinished file. A closed pipe becomes an error of the write.
func (a *app) exitOnSignal() {
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup, or in a script's background job
			signal.Notify(signals, s)
		}
	}
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		a.abandon()
		raiseSignal(number)
		os.Exit(exitSignal + int(number))
	}()
}

// raiseSignal terminates the process by the signal: a shell continues a loop after a
// child that only exits with status 130. It returns on Windows, which cannot send
// signals, and in a container's process 1, which is immune to its own.
func raiseSignal(number syscall.Signal) {
	signal.Reset(number)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Pid != 1 && self.Signal(number) == nil {
		time.Sleep(signalDeliveryTimeout)
	}
}

// exitOnMemoryExhaustion replaces the runtime's crash, or the kernel's SIGKILL, by a message.
func (a *app) exitOnMemoryExhaustion() {
	memory.SetExhaustionHandler(func(err *memory.LimitError) {
		a.abandon()
		a.endProgress()
		fmt.Fprintln(os.Stderr, "smoothcut:", err)
		os.Exit(exitFailure)
	})
}

// isClosedPipe reports whether err is that of a write to a pipe without a reader, on the system goos.
func isClosedPipe(err error, goos string) bool {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || goos == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}
