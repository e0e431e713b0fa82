package main

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

// takes accepts exactly the named arguments.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s needs %s (a file, or - for standard input)", cmd.Name(), strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// inputFlag adds a flag that names a file to read, which no output may replace.
func (a *app) inputFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().Var(fileName(path), name, usage)
	a.inputPaths = append(a.inputPaths, path)
}

// outputFlag adds a flag that names a file to write. The path is checked before
// the work starts, and so is its extension, if forms are given.
func (a *app) outputFlag(cmd *cobra.Command, path *string, name, usage string, forms ...graphio.Output) {
	shorthand := ""
	if name == "output" {
		shorthand = "o"
	}
	cmd.Flags().VarP(fileName(path, forms...), name, shorthand, usage)
	a.outputPaths = append(a.outputPaths, path)
}

// resultFlags adds -o and --json, for writeResult.
func (a *app) resultFlags(cmd *cobra.Command, usage string, forms ...graphio.Output) {
	a.outputFlag(cmd, &a.output, "output", usage, forms...)
	cmd.Flags().BoolVar(&a.json, "json", false, "print a summary as JSON in place of the table")
}

// formatFlags adds the flags that steer the reading of any input.
func (a *app) formatFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &a.reading.Format, "format", "read the input as `NAME`", graphio.Formats.Values())
	choiceFlag(cmd, &a.reading.Header, "header", "`WHETHER` the first row names the columns",
		[]graphio.Header{graphio.DetectHeader, graphio.WithHeader, graphio.NoHeader})
	cmd.Flags().Var(parsed[string]{&a.reading.Separator, parseSeparator}, "separator", "the `TEXT` between the cells of a table, or tab or space (default: infer it)")
	cmd.Flags().Var(parsed[string]{&a.reading.Encoding, parseEncoding}, "encoding", "the `NAME` of the text encoding, such as windows-1252 (default: UTF-8)")
}

func parseSeparator(text string) (string, error) {
	if text == "" || strings.ContainsAny(text, "\"\r\n") {
		return "", errors.New("must be text without quotes and line ends")
	}
	return cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", "space": " "}[text], text), nil
}

func parseEncoding(name string) (string, error) {
	if _, err := htmlindex.Get(name); err != nil {
		return "", errors.New("must name an encoding, such as utf-8, windows-1252, latin1, utf-16le, shift_jis or gbk")
	}
	return name, nil
}

// graphFlags adds the flags for reading a graph or a matrix.
func (a *app) graphFlags(cmd *cobra.Command) {
	a.formatFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&a.reading.Source, "source-column", "", "the `COLUMN` of an edge's source: a name, a position from 1, or a range such as 1-3")
	flags.StringVar(&a.reading.Target, "target-column", "", "the `COLUMN` of an edge's target")
	flags.StringVar(&a.reading.Weight, "weight-column", "", "the `COLUMN` or attribute of an edge's weight, or none")
	choiceFlag(cmd, &a.reading.Weights, "weights", "the `MEANING` of the numbers", graphio.WeightsNames.Values())
	flags.BoolVar(&a.reading.Bipartite, "bipartite", false, "sources and targets, or rows and columns, are two kinds of vertex")
	flags.StringVar(&a.reading.Names, "name-attribute", "", "name the vertices of GML or GraphML by `ATTRIBUTE`, such as label")
}

// directedFlag adds --directed, which readGraph obeys.
func (a *app) directedFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.reading.Directed, "directed", false, "keep the direction of the edges, and use directed modularity")
}

// entriesFlag adds --directed to a command that reads a matrix.
func (a *app) entriesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.reading.Directed, "directed", false, "take each line of an edge list as one entry, not as an edge in both directions")
}

// addSymmetrizeFlag adds --symmetrize, which readMatrix obeys.
func (a *app) addSymmetrizeFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.reading.Symmetrize, "symmetrize", false, "the file holds one triangle of a symmetric matrix")
}

// truthFlags adds --truth and the flags for reading partition files.
func (a *app) truthFlags(cmd *cobra.Command, path *string) {
	a.inputFlag(cmd, path, "truth", "score against the classes in `FILE`")
	cmd.Flags().StringVar(&a.reading.ID, "id-column", "", "the `COLUMN` of the ids in a truth or partition file, or none")
	cmd.Flags().StringVar(&a.reading.Label, "label-column", "", "the `COLUMN` of the labels in a truth or partition file")
}

// choiceFlag adds a flag for an enumeration, with its names in the help and in
// shell completion. The default is the value that the target has now.
func choiceFlag[E fmt.Stringer, P interface {
	*E
	encoding.TextUnmarshaler
}](cmd *cobra.Command, target P, name, usage string, choices []E) {
	parse := func(text string) (choice E, err error) {
		err = P(&choice).UnmarshalText([]byte(text))
		return choice, err
	}
	addChoices(cmd, parsed[E]{target, parse}, name, usage, choices)
}

func addChoices[E fmt.Stringer](cmd *cobra.Command, value pflag.Value, name, usage string, choices []E) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = choice.String()
	}
	cmd.Flags().Var(value, name, usage+": "+strings.Join(names, ", "))
	// This fails only for a flag that is missing or has its completion already.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

// fileName is a flag value that takes a path, for one of the forms if any are given.
// An empty one, as from a shell variable that is not set, must not turn the flag off.
func fileName(target *string, forms ...graphio.Output) pflag.Value {
	return parsed[string]{target, func(text string) (string, error) {
		if text == "" {
			return "", errors.New("must name a file")
		}
		return text, checkForm(text, forms)
	}}
}

// atLeast is a flag value that takes whole numbers from least up.
func atLeast(target *int, least int) pflag.Value {
	return parsed[int]{target, func(text string) (int, error) {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || int(n) < least {
			return 0, fmt.Errorf("must be a whole number from %d to %d", least, math.MaxInt32)
		}
		return int(n), nil
	}}
}

// positive is a flag value that takes finite numbers above 0.
func positive(target *float64) pflag.Value {
	return parsed[float64]{target, func(text string) (float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(x > 0) || math.IsInf(x, 1) {
			return 0, errors.New("must be a number above 0")
		}
		return x, nil
	}}
}

// parsed is a flag value with its own parser.
type parsed[T any] struct {
	target *T
	parse  func(text string) (T, error)
}

func (p parsed[T]) Set(text string) (err error) {
	*p.target, err = p.parse(text)
	return err
}

func (p parsed[T]) String() string { return fmt.Sprint(*p.target) }

func (p parsed[T]) Type() string { return "value" }
