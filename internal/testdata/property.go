package testdata

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Check tests a property on so many inputs, the same in every run. To explore
// others, give the flags -rapid.seed or -rapid.checks. The test must not be parallel.
func Check(t *testing.T, inputs int, property func(*rapid.T)) {
	t.Helper()
	settings := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(inputs), "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(settings, given.Name) })
	for name, value := range settings {
		// Unlike flag.Set, this does not mark the flag as given.
		if err := flag.Lookup(name).Value.Set(value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
