package main

import (
	"fmt"
	"os"

	"github.com/smoothcut/smoothcut/internal/report"
)

// console writes to standard error. Only progress is safe for concurrent use.
type console struct {
	quiet, verbose bool
	display        progressDisplay
}

// summary prints a line, unless --quiet.
func (c *console) summary(format string, args ...any) {
	if !c.quiet {
		c.endProgress()
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}

// detail prints a line only with --verbose.
func (c *console) detail(format string, args ...any) {
	if c.verbose {
		c.summary(format, args...)
	}
}

// notes prints each note on a line, unless --quiet.
func (c *console) notes(notes ...string) {
	for _, note := range notes {
		c.summary("note: %s", note)
	}
}

// progress shows the phase and the fraction that is done, unless --quiet.
func (c *console) progress(phase string, done float64) {
	if !c.quiet {
		c.display.report(phase, done)
	}
}

func (c *console) endProgress() { c.display.end() }

// counted returns "1 edge" or "1,234 edges".
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return report.Grouped(n) + " " + many
}
