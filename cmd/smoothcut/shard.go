package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/internal/shard"
)

// shardCommand is hidden: smoothcut.spark runs it, and talks to it through its standard streams.
func (a *app) shardCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "shard", Hidden: true}
	cmd.AddCommand(
		&cobra.Command{Use: "driver", RunE: a.run(func(cmd *cobra.Command, _ []string) error {
			return shard.RunDriver(cmd.Context(), os.Stdin, os.Stdout, a.seed)
		})},
		&cobra.Command{Use: "worker", RunE: a.run(func(*cobra.Command, []string) error {
			return shard.RunWorker(os.Stdin, os.Stdout)
		})},
	)
	return cmd
}
