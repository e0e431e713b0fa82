// Package testdata gives tests their inputs, and runs them at several thread
// counts. It imports nothing of the project, so that any package may use it.
package testdata

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"
)

// Case returns the path of a file in testdata/cases.
func Case(name string) string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "testdata", "cases", name)
}

// Public returns the path of a file of the public data, such as
// "graphs/karate.edges". It skips the test unless SMOOTHCUT_DATA names the folder.
func Public(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("SMOOTHCUT_DATA")
	if folder == "" {
		t.Skip("SMOOTHCUT_DATA is not set")
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}

// SameAtAnyThreads calls compute with 1, 2 and 7 threads, fails the test unless
// the results are deeply equal, and returns the result. The test must not be
// parallel.
func SameAtAnyThreads[T any](t testing.TB, compute func() T) T {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	first := compute()
	for _, threads := range []int{2, 7} {
		runtime.GOMAXPROCS(threads)
		if !reflect.DeepEqual(first, compute()) {
			t.Errorf("the result with %d threads differs from that with 1", threads)
		}
	}
	return first
}
