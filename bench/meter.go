package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"time"
)

// meterCommand makes this program run and measure another. Linux counts the
// parent's peak memory as the child's too, so the parent must be a fresh process.
const meterCommand = "meter"

type metered struct {
	Seconds, PeakBytes float64
	TimedOut           bool
	Stdout             []byte
}

func meter(limit string, command []string) {
	timeout, err := time.ParseDuration(limit)
	if err == nil {
		err = runMetered(timeout, command)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runMetered(timeout time.Duration, command []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	stdout, err := cmd.Output()
	if err != nil && ctx.Err() == nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(metered{time.Since(start).Seconds(), peakBytes(cmd.ProcessState), err != nil, stdout})
}
