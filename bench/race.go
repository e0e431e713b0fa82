package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// slowPeer is the time above which repeats would add minutes and little accuracy.
const slowPeer = 4 * time.Second

var errTimeLimit = errors.New("over the time limit")

// sample is what one run measured, or the medians of several.
type sample struct {
	seconds   float64
	peakBytes float64
	// values are the numbers of the JSON object that the program printed, under
	// keys such as "k" and "seconds.read". A truth value is 1 or 0.
	values map[string]float64
	stdout []byte
	// err is why a contender dropped out of a race. Its figures are then NaN.
	err error
}

// value returns a number that the program printed, or NaN.
func (s sample) value(key string) float64 {
	if x, ok := s.values[key]; ok {
		return x
	}
	return math.NaN()
}

// contender runs a program once.
type contender func() (sample, error)

// smoothcut runs the command, timed as a whole process.
func (b *bench) smoothcut(args ...string) contender {
	return func() (sample, error) { return b.measure(b.path("smoothcut"), args...) }
}

// peer runs a script of bench/peers. Its time is the "seconds" that it prints.
func (b *bench) peer(script string, args ...string) contender {
	return func() (sample, error) {
		s, err := b.measure(b.python, append([]string{filepath.Join("bench", "peers", script)}, args...)...)
		s.seconds = s.value("seconds")
		return s, err
	}
}

// race runs the contenders in turn, again and again, so that a drift in the
// machine's speed hits all alike. It returns the medians of each.
func (b *bench) race(contenders ...contender) []sample {
	runs := make([][]sample, len(contenders))
	for round := range max(1, b.repeats) {
		for i, run := range contenders {
			if round > 0 {
				if last := runs[i][len(runs[i])-1]; last.err != nil || last.value("seconds") > slowPeer.Seconds() {
					continue
				}
			}
			s, err := run()
			if err != nil {
				s, runs[i] = sample{seconds: math.NaN(), peakBytes: math.NaN(), err: err}, nil
				if !errors.Is(err, errTimeLimit) {
					log.Println(err)
				}
			}
			runs[i] = append(runs[i], s)
		}
	}
	results := make([]sample, len(runs))
	for i := range runs {
		results[i] = medians(runs[i])
	}
	return results
}

func medians(runs []sample) sample {
	median := func(figure func(sample) float64) float64 {
		figures := make([]float64, len(runs))
		for i, s := range runs {
			figures[i] = figure(s)
		}
		slices.Sort(figures)
		return (figures[(len(runs)-1)/2] + figures[len(runs)/2]) / 2
	}
	result := runs[0]
	result.seconds = median(func(s sample) float64 { return s.seconds })
	result.peakBytes = median(func(s sample) float64 { return s.peakBytes })
	for key := range result.values {
		result.values[key] = median(func(s sample) float64 { return s.value(key) })
	}
	return result
}

// measure runs a program under the meter.
func (b *bench) measure(program string, args ...string) (sample, error) {
	self, err := os.Executable()
	if err != nil {
		return sample{}, err
	}
	cmd := exec.CommandContext(b.ctx, self, append([]string{meterCommand, b.limit.String(), program}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	if err != nil {
		return sample{}, fmt.Errorf("%s %v failed: %s", program, args, bytes.TrimSpace(stderr.Bytes()))
	}
	var m metered
	if err := json.Unmarshal(printed, &m); err != nil {
		return sample{}, err
	}
	if m.TimedOut {
		return sample{}, errTimeLimit
	}
	s := sample{seconds: m.Seconds, peakBytes: m.PeakBytes, stdout: m.Stdout, values: map[string]float64{}}
	var object any
	if json.Unmarshal(m.Stdout, &object) == nil {
		flatten(s.values, "", object)
	}
	return s, nil
}

func flatten(values map[string]float64, key string, value any) {
	switch value := value.(type) {
	case float64:
		values[key] = value
	case bool:
		if values[key] = 0; value {
			values[key] = 1
		}
	case map[string]any:
		if key != "" {
			key += "."
		}
		for name, member := range value {
			flatten(values, key+name, member)
		}
	}
}
