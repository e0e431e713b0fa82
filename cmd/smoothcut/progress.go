package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	// progressDelay keeps a bar from flashing up in a short run.
	progressDelay = 200 * time.Millisecond
	// A log gets its first line of progress after logDelay, and then one every logInterval.
	logDelay, logInterval = 10 * time.Second, 30 * time.Second
	// refreshInterval keeps the times current while a phase reports nothing.
	refreshInterval = time.Second
	// A rate needs at least minEstimateTime and minEstimateFraction of the work.
	minEstimateTime, minEstimateFraction = time.Second, 0.01
	// barWidth and maxPhaseWidth keep the line within 80 columns.
	barWidth, maxPhaseWidth = 20, 28
)

// task is work whose completed fraction only rises.
type task struct {
	phase             string
	start, lastUpdate time.Time
	startDone, done   float64
}

// update continues the task, or starts another if done has fallen.
func (t *task) update(now time.Time, phase string, done float64) {
	if t.start.IsZero() || done < t.done {
		t.start, t.startDone = now, done
	}
	t.phase, t.done, t.lastUpdate = phase, done, now
}

// formatTime extrapolates the mean rate, and gives the elapsed time where that has no basis or is overdue.
func (t *task) formatTime(now time.Time) string {
	measured, gained := t.lastUpdate.Sub(t.start), t.done-t.startDone
	if measured >= minEstimateTime && gained >= minEstimateFraction {
		remaining := time.Duration(float64(measured)*(1-t.done)/gained) - now.Sub(t.lastUpdate)
		if remaining = remaining.Round(time.Second); remaining > 0 {
			return fmt.Sprintf("about %v left", remaining)
		}
	}
	return fmt.Sprintf("%v elapsed", now.Sub(t.start).Truncate(time.Second))
}

// progressDisplay shows a task on standard error: as a bar on a terminal, and
// otherwise as an occasional line. It is safe for concurrent use.
type progressDisplay struct {
	lock       sync.Mutex
	task       task
	isTerminal bool
	nextOutput time.Time // zero before the first report
	bar        string    // as it stands on the terminal
}

func (d *progressDisplay) report(phase string, done float64) {
	d.lock.Lock()
	defer d.lock.Unlock()
	now := time.Now()
	if d.nextOutput.IsZero() {
		if d.isTerminal, d.nextOutput = term.IsTerminal(int(os.Stderr.Fd())), now.Add(logDelay); d.isTerminal {
			d.nextOutput = now.Add(progressDelay)
		}
		go d.refreshPeriodically()
	}
	d.task.update(now, phase, min(max(done, 0), 1))
	printNonEmpty(d.render(now))
}

func (d *progressDisplay) refreshPeriodically() {
	for range time.Tick(refreshInterval) {
		d.lock.Lock()
		printNonEmpty(d.render(time.Now()))
		d.lock.Unlock()
	}
}

// render returns the output that is due, if any.
func (d *progressDisplay) render(now time.Time) string {
	t := &d.task
	switch {
	case t.start.IsZero() || now.Before(d.nextOutput):
		return ""
	case d.isTerminal:
		return d.replaceBar(fmt.Sprintf("[%-*s] %3.0f%% %.*s, %s", barWidth, strings.Repeat("=", int(t.done*barWidth)), 100*t.done, maxPhaseWidth, t.phase, t.formatTime(now)))
	}
	d.nextOutput = now.Add(logInterval)
	if t.done == 0 {
		return fmt.Sprintf("progress: %s, %s\n", t.phase, t.formatTime(now))
	}
	return fmt.Sprintf("progress: %s, %.0f%%, %s\n", t.phase, 100*t.done, t.formatTime(now))
}

// replaceBar uses no escape codes, which not every terminal knows.
func (d *progressDisplay) replaceBar(bar string) (output string) {
	if bar != d.bar {
		output, d.bar = fmt.Sprintf("\r%*s\r%s", len(d.bar), "", bar), bar
	}
	return output
}

// end erases the bar, and shows nothing until the next report.
func (d *progressDisplay) end() {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.task = task{}
	printNonEmpty(d.replaceBar(""))
}

// printNonEmpty spares the system call that most reports do not need.
func printNonEmpty(output string) {
	if output != "" {
		fmt.Fprint(os.Stderr, output)
	}
}
