package memory

import (
	"errors"
	"math"
	"testing"
)

func setContainerLimit(t *testing.T, bytes float64) {
	t.Helper()
	original := getResidentLimits
	getResidentLimits = func() []Limit { return []Limit{{Bytes: bytes, Source: "the container's limit"}} }
	t.Cleanup(func() { getResidentLimits = original })
}

func TestCheckNamesTheNeedAndTheLimit(t *testing.T) {
	setContainerLimit(t, 512<<20)
	if err := Check("the task", 512<<20); err != nil {
		t.Error(err)
	}
	const expected = "the task needs at least 20.0 GiB of memory, but the container's limit is 512 MiB"
	if err := Check("the task", 20<<30); !errors.As(err, new(*LimitError)) || err.Error() != expected {
		t.Errorf("error %v, expected %q", err, expected)
	}
}

func TestSystemReportsALimit(t *testing.T) {
	if limit := GetLimit(); limit.Bytes < minCheckedBytes || math.IsInf(limit.Bytes, 1) {
		t.Errorf("the limit is %+v", limit)
	}
}

func TestMakeCallsTheHandlerOnlyBeyondTheLimit(t *testing.T) {
	setContainerLimit(t, readResidentBytes()+128<<20)
	var requiredBytes []float64
	SetExhaustionHandler(func(err *LimitError) { requiredBytes = append(requiredBytes, err.RequiredBytes) })
	t.Cleanup(func() { SetExhaustionHandler(nil) })
	for range 20 { // garbage does not count
		clear(Make[byte](16 << 20))
	}
	Make[byte](256 << 20)
	if len(requiredBytes) != 1 || requiredBytes[0] < 256<<20 {
		t.Errorf("the handler was called for %v bytes, expected once for over 256 MiB", requiredBytes)
	}
}
