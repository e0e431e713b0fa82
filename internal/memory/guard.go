package memory

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// minGuardedBytes keeps the guard's cost negligible beside that of clearing the array.
const minGuardedBytes = 1 << 20

// A collection costs more than it saves under minPeakBytes, within peakMargin of the peak, or for
// an array under minPeakFraction of it.
const minPeakBytes, peakMargin, minPeakFraction = 16 << 20, 1.03, 0.01

var (
	exhaustionHandler func(*LimitError)
	// peakBytes is the highest resident size that the live arrays have needed.
	peakBytes float64
	peakLock  sync.Mutex
)

// SetExhaustionHandler makes Make call handler, which must not return, instead of
// allocating beyond the limit: Go cannot recover from that. It covers the jobs whose
// size no estimate knows in advance. Make then also collects garbage to keep the peak low.
// Only a main package may call it, before any work.
func SetExhaustionHandler(handler func(*LimitError)) { exhaustionHandler = handler }

func guardAllocation(bytes float64) {
	if bytes < minGuardedBytes || exhaustionHandler == nil {
		return
	}
	limitPeak(bytes)
	limit := GetLimit()
	if computeRequiredBytes(bytes, limit) <= limit.Bytes {
		return
	}
	debug.FreeOSMemory()
	if requiredBytes := computeRequiredBytes(bytes, limit); requiredBytes > limit.Bytes {
		exhaustionHandler(&LimitError{"the job", requiredBytes, limit})
	}
}

// limitPeak returns the garbage to the system before an allocation that would raise the peak.
func limitPeak(bytes float64) {
	peakLock.Lock()
	defer peakLock.Unlock()
	peakBytes = min(peakBytes, readPeakBytes()) // it is less where an array grew as another was released
	if bytes >= minPeakFraction*peakBytes && readResidentBytes()+bytes > max(peakBytes, minPeakBytes) {
		debug.FreeOSMemory()
		peakBytes = max(peakBytes, peakMargin*(readResidentBytes()+bytes))
	}
}

// computeRequiredBytes returns how much of limit is in use after an allocation of bytes.
func computeRequiredBytes(bytes float64, limit Limit) float64 {
	mappedBytes, freeBytes := readHeapSizes()
	switch {
	case mappedBytes+bytes <= limit.Bytes:
		return mappedBytes + bytes
	case !limit.countsMappings:
		return readResidentBytes() + bytes
	case bytes <= freeBytes/2: // the free pages are fragmented
		return 0
	}
	return mappedBytes + bytes
}

// readHeapSizes returns the memory that the runtime has mapped, and the part of it that is free.
func readHeapSizes() (mappedBytes, freeBytes float64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()), float64(samples[1].Value.Uint64() + samples[2].Value.Uint64())
}
