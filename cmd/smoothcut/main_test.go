package main

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/smoothcut/smoothcut/internal/testdata"
)

func TestMain(m *testing.M) {
	// Under the race detector a process otherwise sleeps for a second at its exit.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"smoothcut": main})
}

// TestScripts runs testdata/script. There $CASES is the folder of small inputs,
// and $DATA that of the public data, which the condition [data] tests for.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CASES", testdata.Case(""))
			env.Setenv("DATA", os.Getenv("SMOOTHCUT_DATA"))
			env.Setenv("GORACE", os.Getenv("GORACE"))
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "data" && os.Getenv("SMOOTHCUT_DATA") != "", nil },
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "json": jsonCommand},
	})
}

// statusCommand is "status N PROGRAM ARGS...": exec, expecting exit status N.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	if got := exitStatus(ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// jsonCommand is "json KEY VALUE [TOLERANCE]" or "json KEY >= VALUE" (or <=), on
// the last standard output. A key may be a path, such as rows.0.k.
func jsonCommand(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[key]
		case []any:
			if at, err := strconv.Atoi(key); err == nil && at < len(parent) {
				value, found = parent[at], true
			}
		}
		if !found {
			ts.Fatalf("no key %s", args[0])
		}
	}
	parse := func(text string) float64 {
		x, err := strconv.ParseFloat(text, 64)
		ts.Check(err)
		return x
	}
	text, err := json.Marshal(value)
	ts.Check(err)
	ok := strings.Trim(string(text), `"`) == args[1]
	switch {
	case args[1] == ">=":
		ok = parse(string(text)) >= parse(args[2])
	case args[1] == "<=":
		ok = parse(string(text)) <= parse(args[2])
	case len(args) == 3:
		ok = math.Abs(parse(string(text))-parse(args[1])) <= parse(args[2])
	}
	if !ok {
		ts.Fatalf("%s is %s, want %s", args[0], text, strings.Join(args[1:], " "))
	}
}

// exitStatus returns the status of a process from the error of running it, or −1.
func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}
