//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// dataLimitPrefix leaves Go's heap about 250 MiB.
const dataLimitPrefix = "ulimit -d 300000; "

func runShell(t *testing.T, directory, script string) (state *os.ProcessState, stderr string) {
	t.Helper()
	cmd, messages := exec.CommandContext(t.Context(), "sh", "-c", script), new(strings.Builder)
	cmd.Dir, cmd.Stderr = directory, messages
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState, messages.String()
}

func TestJobBeyondTheMemoryLimitIsRefused(t *testing.T) {
	directory := t.TempDir()
	if state, _ := runShell(t, directory, dataLimitPrefix+"smoothcut --version"); !state.Success() {
		t.Skip("the binary cannot start under a data limit, as with the race detector")
	}
	if state, stderr := runShell(t, directory, dataLimitPrefix+"smoothcut generate grid --shape 200,200 -o mesh.mtx && smoothcut cluster mesh.mtx"); !state.Success() {
		t.Fatalf("a job that fits failed: %s", stderr)
	}
	check(t, os.WriteFile(filepath.Join(directory, "huge.mtx"), []byte("%%MatrixMarket matrix coordinate pattern general\n9000000 9000000 900000000\n1 2\n"), 0o666))
	for script, expectedTask := range map[string]string{
		"smoothcut generate lfr -n 50000000":           "a graph of",
		"smoothcut generate ng -n 50000000":            "a graph of",
		"smoothcut generate grid --shape 9000,9000":    "a graph of",
		"smoothcut embed mesh.mtx -d 1000":             "embed on this input with -d 1000",
		"seq 50000 | smoothcut knn - --neighbors 1000": "finding 1000 neighbours",
		"smoothcut info huge.mtx":                      "reading 900000000 entries",
		"yes '1 2' | smoothcut cluster -":              "the job",
	} {
		state, stderr := runShell(t, directory, dataLimitPrefix+script+" -o result.tsv")
		expected := regexp.MustCompile(expectedTask + `.* needs at least [\d.]+ [MG]iB of memory, but .*\(ulimit -d\) is \d+ MiB\n$`)
		if names := listFiles(t, directory); state.ExitCode() != exitFailure || !expected.MatchString(stderr) || len(names) != 2 {
			t.Errorf("%s: %v, files %v, message %.500q", script, state, names, stderr)
		}
	}
}

// An estimate above the real peak would refuse a job that fits.
func TestMemoryEstimateIsALowerBound(t *testing.T) {
	directory := t.TempDir()
	runShell(t, directory, "smoothcut generate grid --shape 200000 -o path.mtx; smoothcut generate dcsbm -n 200000 --degree 0.1 -o scattered.mtx")
	for _, args := range []string{"cluster path.mtx", "embed path.mtx -d 32 --stages 1", "embed scattered.mtx -d 32 --stages 1", "solve path.mtx --laplacian"} {
		state, stderr := runShell(t, directory, "exec smoothcut "+args+" --json -v")
		match := regexp.MustCompile(`memory: at least (\d+) MiB`).FindStringSubmatch(stderr)
		if !state.Success() || match == nil {
			t.Fatalf("%s: %s", args, stderr)
		}
		estimate, err := strconv.Atoi(match[1])
		check(t, err)
		if usage, ok := state.SysUsage().(*syscall.Rusage); ok && int(usage.Maxrss>>10) < estimate {
			t.Errorf("%s: the estimate of %d MiB exceeds the peak of %d MiB", args, estimate, usage.Maxrss>>10)
		}
	}
}
