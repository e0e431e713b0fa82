package main

import (
	"testing"
	"time"
)

func TestLogGetsOccasionalLinesWithAnEstimate(t *testing.T) {
	start := time.Now()
	d := progressDisplay{nextOutput: start.Add(logDelay)}
	for _, step := range []struct {
		seconds  time.Duration
		phase    string // empty for a refresh without a report
		done     float64
		expected string
	}{
		{0, "reading", 0, ""},
		{9, "reading", 0.09, ""},
		{10, "reading", 0.1, "progress: reading, 10%, about 1m30s left\n"},
		{20, "reading", 0.25, ""},
		{40, "", 0, "progress: reading, 25%, about 40s left\n"},
		{90, "", 0, "progress: reading, 25%, 1m30s elapsed\n"},
		{100, "embedding", 0, ""},
		{120, "", 0, "progress: embedding, 20s elapsed\n"},
		{150, "detecting", 0.5, "progress: detecting, 50%, about 50s left\n"},
	} {
		now := start.Add(step.seconds * time.Second)
		if step.phase != "" {
			d.task.update(now, step.phase, step.done)
		}
		if actual := d.render(now); actual != step.expected {
			t.Errorf("after %d s: got %q, expected %q", step.seconds, actual, step.expected)
		}
	}
	if d.end(); d.render(start.Add(time.Hour)) != "" {
		t.Error("a task is shown after its end")
	}
}
