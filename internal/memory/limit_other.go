//go:build !linux

package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// HasMappingLimit reports whether untouched pages count towards a limit, which is known only on Linux.
func HasMappingLimit() bool { return false }

func readMappingLimits() []Limit { return nil }

// readSwapBytes assumes swap space as large as the memory, since macOS and Windows
// grow theirs on demand.
func readSwapBytes() float64 { return readProvider(memlimit.FromSystem) }

// readPeakBytes is unknown.
func readPeakBytes() float64 { return math.Inf(1) }

func readResidentBytes() float64 {
	mappedBytes, freeBytes := readHeapSizes()
	return mappedBytes - freeBytes
}
