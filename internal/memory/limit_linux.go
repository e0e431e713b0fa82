package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// Beyond its heap, the runtime needs stacks for new threads, and it reserves address space
// an arena at a time. It crashes if either fails.
const threadReserveBytes, arenaBytes = 24 << 20, 64 << 20

// processSizes are those of /proc/self/statm, in bytes.
type processSizes struct{ addressSpace, anonymousResident, data float64 }

// readProcessSizes returns zeros if /proc is not mounted.
func readProcessSizes() processSizes {
	var total, resident, fileBacked, data, ignored float64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &total, &resident, &fileBacked, &ignored, &ignored, &data)
	pageSize := float64(os.Getpagesize())
	return processSizes{total * pageSize, (resident - fileBacked) * pageSize, data * pageSize}
}

func readResidentBytes() float64 { return readProcessSizes().anonymousResident }

// readPeakBytes returns the highest resident size so far, with the pages of files.
func readPeakBytes() float64 {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return math.Inf(1)
	}
	return float64(usage.Maxrss) * 1024
}

func readRlimit(resource int) float64 {
	var rlimit syscall.Rlimit
	if syscall.Getrlimit(resource, &rlimit) != nil || rlimit.Cur >= math.MaxInt64 {
		return math.Inf(1)
	}
	return float64(rlimit.Cur)
}

// HasMappingLimit reports whether ulimit -v or -d is set, as by batch schedulers. Pages
// then count even if they are never touched.
func HasMappingLimit() bool {
	return !math.IsInf(min(readRlimit(syscall.RLIMIT_AS), readRlimit(syscall.RLIMIT_DATA)), 1)
}

// readMappingLimits returns what those limits now leave for Go's heap.
func readMappingLimits() []Limit {
	if !HasMappingLimit() {
		return nil
	}
	sizes := readProcessSizes()
	mappedBytes, _ := readHeapSizes()
	computeUsableBytes := func(resource int, usedBytes float64) float64 {
		return max(0, readRlimit(resource)-max(0, usedBytes-mappedBytes)-threadReserveBytes)
	}
	return []Limit{
		{computeUsableBytes(syscall.RLIMIT_AS, sizes.addressSpace+arenaBytes), "the usable part of the address space limit (ulimit -v)", true},
		{computeUsableBytes(syscall.RLIMIT_DATA, sizes.data), "the usable part of the data limit (ulimit -d)", true},
	}
}

func readSwapBytes() float64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return 0
	}
	return float64(info.Totalswap) * float64(info.Unit)
}
