package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/internal/report"
)

// reporting holds the flags of a command's page and figures.
type reporting struct {
	page, plots string
	plotFormat  report.ImageFormat
}

func (r reporting) isRequested() bool { return r.page != "" || r.plots != "" }

// reportFlags adds --report, --plots and --plot-format, for writeReport.
func (a *app) reportFlags(cmd *cobra.Command) {
	a.outputFlag(cmd, &a.reporting.page, "report", "write a page with figures to `FILE`.html")
	cmd.Flags().Var(parsed[string]{&a.reporting.plots, func(path string) (string, error) { return path, checkFolder(path) }},
		"plots", "write each figure to a file in `DIR`")
	choiceFlag(cmd, &a.reporting.plotFormat, "plot-format", "the `FORMAT` of those files", report.ImageFormats.Values())
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch asked := extension(uncompressedName(a.reporting.page)); {
		case !slices.Contains([]string{"", ".html", ".htm"}, asked):
			return usagef("--report writes .html, not %q; --plots writes the figures as files", asked)
		case a.reporting.plots == "" && cmd.Flags().Changed("plot-format"):
			return usagef("--plot-format needs --plots")
		}
		return nil
	}
}

// checkFolder refuses, before the work, a path where no folder can be.
func checkFolder(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		err = syscall.ENOTDIR
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fileError("write to", path, err)
	}
	return nil
}

// writeReport builds the page on the input at path, if a flag asks for it.
func (a *app) writeReport(path string, build func() *report.Page) error {
	if !a.reporting.isRequested() {
		return nil
	}
	a.progress("drawing", 1)
	page := build()
	page.Subject, page.Command, page.Version = filepath.Base(inputName(path)), commandLine(os.Args[1:]), version()
	if a.reporting.page != "" {
		if err := a.writeFile(a.reporting.page, page.WriteHTML); err != nil {
			return err
		}
	}
	if a.reporting.plots == "" {
		return nil
	}
	if err := os.MkdirAll(a.reporting.plots, 0o777); err != nil {
		return fileError("write to", a.reporting.plots, err)
	}
	format := a.reporting.plotFormat
	for _, figure := range page.Figures() {
		name := filepath.Join(a.reporting.plots, figure.Name+"."+format.String())
		if err := a.writeFile(name, func(w io.Writer) error { return format.Write(w, figure.Picture) }); err != nil {
			return err
		}
	}
	return nil
}

// commandLine returns the command as a POSIX shell would take it again.
func commandLine(args []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,:=+@"
	words := []string{"smoothcut"}
	for _, arg := range args {
		if arg == "" || strings.Trim(arg, plain) != "" {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// writeClusterReport is writeReport for a clustering that opts gave. It embeds the graph
// again for the figures, since detect.Cluster frees its embedding early.
func (a *app) writeClusterReport(ctx context.Context, path string, clustering *report.Clustering, opts detect.Options) error {
	if !a.reporting.isRequested() {
		return nil
	}
	// Stage 0 is enough to cluster with, but its vectors make a poor picture of a mesh.
	if len(clustering.Result.Stages) <= 1 && (opts.Detector == detect.Auto || opts.Detector == detect.Multilevel) {
		opts.Detector = detect.Canny
	}
	prepared, err := detect.Prepare(ctx, clustering.Network.Graph, detect.Options{
		K: opts.K, Scaling: opts.Scaling, Embedding: opts.Embedding, Coordinates: opts.Coordinates, Detector: opts.Detector,
		Stages: opts.Stages, Tau: opts.Tau, Resolution: opts.Resolution, Seed: opts.Seed, Progress: opts.Progress,
	})
	if err != nil {
		return err
	}
	a.progress("drawing", 1)
	page, err := report.NewClusterPage(clustering, prepared)
	if err != nil {
		return err
	}
	return a.writeReport(path, func() *report.Page { return page })
}
