package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const batterySeedCount = 3

// runBattery runs bench/battery, which prints its own tables.
func runBattery(b *bench) error {
	for seed := range batterySeedCount {
		args := []string{"-B", filepath.Join("bench", "battery", "run.py"), b.path("smoothcut"),
			"--work", b.path("battery"), "--seed", strconv.Itoa(seed), "--only", b.only.String()}
		if b.data != "" {
			args = append(args, "--data", b.data)
		}
		if seed > 0 {
			args = append(args, "--suites", "planted,noise,irregular") // the others do not depend on the seed
		}
		cmd := exec.CommandContext(b.ctx, b.python, args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	return nil
}
