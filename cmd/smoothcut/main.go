// Smoothcut clusters large sparse graphs. Run "smoothcut help" for its commands.
//
// Each command has a file of its own with flags and wiring only. What they share
// hangs on app: flags.go, input.go, output.go and console.go.
package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// app is the state of one run that all commands share.
type app struct {
	console
	files
	invocation
	started time.Time

	// The shared flags.
	output     string
	json       bool
	seed       uint64
	threads    int
	reading    graphio.Options
	reporting  reporting
	cpuProfile string
}

// usageError is a fault in the command line, which ends with exit status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	tuneCollector()
	a := &app{started: time.Now()}
	a.exitOnSignal()
	a.exitOnMemoryExhaustion()
	cmd, err := a.root().ExecuteC()
	a.endProgress()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "smoothcut:", err)
	if errors.As(err, new(failure)) {
		os.Exit(exitFailure)
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	os.Exit(exitUsage)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "smoothcut",
		Short: "Cluster large sparse graphs with smooth vectors from algebraic multigrid",
		Example: `  smoothcut cluster graph.txt.gz -o clusters.tsv
  smoothcut compare graph.csv --truth classes.csv --report out.html
  smoothcut generate lfr -n 100000 | smoothcut cluster - -o clusters.csv`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(
		a.clusterCommand(),
		a.embedCommand(),
		a.compareCommand(),
		a.tuneCommand(),

		a.scoreCommand(),
		a.blocksCommand(),
		a.solveCommand(),
		a.knnCommand(),

		a.generateCommand(),
		a.convertCommand(),
		a.infoCommand(),
		a.shardCommand(),
	)
	flags := root.PersistentFlags()
	flags.Var(parsed[uint64]{&a.seed, parseSeed}, "seed", "draw random numbers from seed `N` (default 0)")
	flags.Var(atLeast(&a.threads, 1), "threads", "use `N` threads; the result does not depend on it (default: all cores)")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no summary, notes or progress")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "print details")
	flags.StringVar(&a.cpuProfile, "cpuprofile", "", "write a CPU profile to `FILE`")
	flags.Lookup("cpuprofile").Hidden = true
	a.outputPaths = append(a.outputPaths, &a.cpuProfile)
	return root
}

// parseSeed reads base 10 only. pflag's own parser takes 010 for octal.
func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("must be a decimal integer from 0 to %d", uint64(math.MaxUint64))
	}
	return seed, nil
}

// failure marks an error of the work itself. Cobra's are all about usage.
type failure struct{ error }

// run wraps a command's body, whose arguments are all input files. It checks
// the paths first, and puts the output files in place only if the body succeeds.
func (a *app) run(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		defer func() {
			if reason := recover(); reason != nil {
				err = fmt.Errorf("internal error, please report it: %v", reason)
			}
			a.discard()
			if err != nil && !errors.As(err, new(usageError)) || errors.As(err, new(*memory.LimitError)) {
				err = failure{err}
			}
		}()
		a.invocation, a.reading.Progress = invocation{cmd, args}, a.progress
		if err := a.checkFlagRules(); err != nil {
			return err
		}
		if a.threads > 0 {
			runtime.GOMAXPROCS(min(a.threads, parallel.MaxWorkers))
		}
		if err := a.checkStandardOutput(); err != nil {
			return err
		}
		if err := a.checkPaths(args); err != nil {
			return err
		}
		if err := a.profiled(func() error { return body(cmd, args) }); err != nil {
			return err
		}
		return a.commit()
	}
}

func (a *app) profiled(work func() error) error {
	if a.cpuProfile == "" {
		return work()
	}
	return a.writeFile(a.cpuProfile, func(w io.Writer) error {
		if err := pprof.StartCPUProfile(w); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		return work()
	})
}

// version is the tag or the commit that the Go toolchain stamped on the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
