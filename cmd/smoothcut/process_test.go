//go:build linux

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/smoothcut/smoothcut/internal/testdata"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listFiles(t *testing.T, directory string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(directory)
	check(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// startBlocked starts a run that has staged truth.tsv in its directory, and is now blocked
// writing the graph to the returned pipe. shellPrefix runs before it, in the same process.
func startBlocked(t *testing.T, shellPrefix string) (*exec.Cmd, io.Closer, *strings.Builder) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", shellPrefix+"exec smoothcut generate dcsbm -n 10000 --truth truth.tsv -q")
	stderr := new(strings.Builder)
	cmd.Dir, cmd.Stderr = t.TempDir(), stderr
	check(t, os.WriteFile(filepath.Join(cmd.Dir, "truth.tsv"), []byte("old"), 0o666))
	pipe, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = bufio.NewReader(pipe).ReadString('\n')
	check(t, err)
	if names := listFiles(t, cmd.Dir); len(names) != 2 {
		t.Fatalf("the files are %v, expected the old one and a temporary one", names)
	}
	return cmd, pipe, stderr
}

// getTerminatingSignal waits for cmd, and returns the signal that terminated it, or −1.
func getTerminatingSignal(cmd *exec.Cmd) syscall.Signal {
	_ = cmd.Wait() // the status is examined below
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	return status.Signal()
}

func TestSignalIsRaisedAgainAfterCleanup(t *testing.T) {
	for _, expected := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(expected) { // the child would inherit that
			continue
		}
		cmd, _, stderr := startBlocked(t, "")
		check(t, cmd.Process.Signal(expected))
		actual := getTerminatingSignal(cmd)
		content, err := os.ReadFile(filepath.Join(cmd.Dir, "truth.tsv"))
		check(t, err)
		if names := listFiles(t, cmd.Dir); actual != expected || len(names) != 1 || string(content) != "old" || stderr.Len() > 0 {
			t.Errorf("%v: terminated by %v, files %v, content %.10q, message %q", expected, actual, names, content, stderr)
		}
	}
}

func TestInheritedIgnoredSignalsStayIgnored(t *testing.T) {
	cmd, _, _ := startBlocked(t, "trap '' INT HUP; ")
	for _, s := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM} {
		check(t, cmd.Process.Signal(s))
	}
	if actual := getTerminatingSignal(cmd); actual != syscall.SIGTERM {
		t.Errorf("terminated by %v, expected SIGTERM", actual)
	}
}

// The mounts are in a private namespace, and end with the shell.
func TestBindMountedOutput(t *testing.T) {
	if err := exec.CommandContext(t.Context(), "unshare", "-rm", "true").Run(); err != nil {
		t.Skip("no user namespaces:", err)
	}
	expected, err := exec.CommandContext(t.Context(), "smoothcut", "generate", "ng").Output()
	check(t, err)
	for _, setup := range []string{"", "mount --bind out out; mount -o remount,bind,ro out; "} {
		for _, oldContent := range []string{"short", strings.Repeat("long", len(expected))} {
			directory := t.TempDir()
			check(t, os.WriteFile(filepath.Join(directory, "host.tsv"), []byte(oldContent), 0o666))
			cmd := exec.CommandContext(t.Context(), "unshare", "-rm", "sh", "-ec",
				"mkdir out tmp; : > out/graph.tsv; "+setup+"mount --bind host.tsv out/graph.tsv; TMPDIR=tmp smoothcut generate ng -o out/graph.tsv")
			cmd.Dir = directory
			if message, err := cmd.CombinedOutput(); strings.HasPrefix(string(message), "mount:") {
				t.Skipf("%s", message)
			} else if err != nil {
				t.Fatalf("%v: %s", err, message)
			}
			actual, err := os.ReadFile(filepath.Join(directory, "host.tsv"))
			check(t, err)
			names := append(listFiles(t, filepath.Join(directory, "out")), listFiles(t, filepath.Join(directory, "tmp"))...)
			if string(actual) != string(expected) || len(names) != 1 {
				t.Errorf("setup %q: %d bytes, expected %d; files %v", setup, len(actual), len(expected), names)
			}
		}
	}
}

func TestClosedPipeErrorsOfWindows(t *testing.T) {
	for _, errno := range []syscall.Errno{109, 232} {
		if err := (&os.PathError{Op: "write", Err: errno}); !isClosedPipe(err, "windows") || isClosedPipe(err, "linux") {
			t.Errorf("errno %d must be a closed pipe on Windows only", errno)
		}
	}
}

func TestClosedPipeIsNoFailure(t *testing.T) {
	cmd, pipe, stderr := startBlocked(t, "")
	check(t, pipe.Close())
	check(t, cmd.Wait())
	content, err := os.ReadFile(filepath.Join(cmd.Dir, "truth.tsv"))
	check(t, err)
	if rows := strings.Count(string(content), "\n"); rows != 10001 || stderr.Len() > 0 {
		t.Errorf("the truth has %d rows; message %q", rows, stderr)
	}
}

func TestProgressShowsOnATerminalOnly(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer screen.Close()
	check(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	index, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	check(t, err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(index), os.O_WRONLY|syscall.O_NOCTTY, 0)
	check(t, err)
	edges, err := os.ReadFile(testdata.Case("00_base.edges"))
	check(t, err)

	clusterSlowly := func(stderr io.Writer) {
		cmd := exec.CommandContext(t.Context(), "smoothcut", "cluster", "-")
		cmd.Stderr = stderr
		stdin, err := cmd.StdinPipe()
		check(t, err)
		check(t, cmd.Start())
		// More than a pipe holds, so the write returns only once reading has begun.
		_, err = io.WriteString(stdin, string(edges)+strings.Repeat("# padding\n", 200_000))
		check(t, err)
		time.Sleep(progressDelay)
		check(t, stdin.Close())
		check(t, cmd.Wait())
	}
	var piped, shown strings.Builder
	clusterSlowly(&piped)
	clusterSlowly(terminal)
	check(t, terminal.Close())
	_, _ = io.Copy(&shown, screen) // ends with an error once the terminal is closed
	if !strings.Contains(shown.String(), "% embedding") || !strings.Contains(shown.String(), " \r2 clusters") {
		t.Errorf("the terminal shows %q, want a bar that is wiped before the summary", shown.String())
	}
	if strings.ContainsAny(piped.String(), "\r%") {
		t.Errorf("a pipe got %q", piped.String())
	}
}
