package memory

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// minCheckedBytes spares small jobs the system calls that read the limit.
const minCheckedBytes = 16 << 20

// Limit is an upper bound on the memory of this process.
type Limit struct {
	// Bytes is +Inf if the system reports no bound.
	Bytes float64
	// Source names the bound in messages.
	Source string
	// countsMappings is true if mapped pages count, and not only resident ones.
	countsMappings bool
}

// LimitError reports a task that does not fit in memory.
type LimitError struct {
	Task          string
	RequiredBytes float64
	Limit         Limit
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s needs at least %s of memory, but %s is %s", e.Task, formatBytes(e.RequiredBytes), e.Limit.Source, formatBytes(e.Limit.Bytes))
}

func formatBytes(bytes float64) string {
	if bytes < 10<<30 {
		return fmt.Sprintf("%.0f MiB", bytes/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", bytes/(1<<30))
}

// Check returns a *LimitError if requiredBytes exceeds the limit. requiredBytes must
// be a lower bound of the task's peak, so that no task that fits is refused. It is a
// float64 because products of declared sizes can overflow an int.
func Check(task string, requiredBytes float64) error {
	if requiredBytes <= minCheckedBytes {
		return nil
	}
	if limit := GetLimit(); requiredBytes > limit.Bytes {
		return &LimitError{task, requiredBytes, limit}
	}
	return nil
}

// GetLimit returns the smallest of the bounds on this process.
func GetLimit() Limit {
	limits := append(readMappingLimits(), getResidentLimits()...)
	return slices.MinFunc(limits, func(a, b Limit) int { return cmp.Compare(a.Bytes, b.Bytes) })
}

var getResidentLimits = sync.OnceValue(func() []Limit {
	return []Limit{
		{Bytes: readProvider(memlimit.FromSystem) + readSwapBytes(), Source: "the machine's memory"},
		{Bytes: readProvider(memlimit.FromCgroup), Source: "the container's limit"},
	}
})

func readProvider(provider memlimit.Provider) float64 {
	bytes, err := provider()
	if err != nil {
		return math.Inf(1)
	}
	return float64(bytes)
}
