package detect_test

import "testing"

// skipIfShort marks a sweep over seeds or graphs that takes minutes under the race detector.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a quality sweep; run without -short")
	}
}
