package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

// invocation is the parsed command line. Rules read it by flag name, so they need
// nothing of a command's own state, and a flag that the command lacks is never given.
type invocation struct {
	command *cobra.Command
	args    []string
}

func (v invocation) isCommand(names ...string) bool { return slices.Contains(names, v.command.Name()) }

func (v invocation) isAnyGiven(flags ...string) bool {
	return slices.ContainsFunc(flags, v.command.Flags().Changed)
}

// getValue returns the value of a flag, or its default, as text.
func (v invocation) getValue(name string) string {
	if flag := v.command.Flags().Lookup(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// isAnyEmbeddingListed reports whether the value of --embedding, a name or compare's list,
// has one of methods. The default is amg.
func (v invocation) isAnyEmbeddingListed(methods ...string) bool {
	names := []string{"amg"}
	if v.isAnyGiven("embedding") {
		names = strings.Fields(strings.Trim(v.getValue("embedding"), "[]"))
	}
	return slices.ContainsFunc(methods, func(method string) bool { return slices.Contains(names, method) })
}

// findActiveFlag returns the first of flags that is given and asks for something, or "".
// A value that only turns a feature off is satisfied wherever the feature is absent.
func (v invocation) findActiveFlag(flags []string) string {
	for _, name := range flags {
		if v.isAnyGiven(name) && !slices.Contains([]string{"false", "none", "no", "auto", "[]"}, v.getValue(name)) {
			return name
		}
	}
	return ""
}

// flagRule says that flags have no effect on a command line for which isViolated is true.
type flagRule struct {
	flags []string
	// condition completes the message "--FLAG has no effect ...".
	condition  string
	isViolated func(v invocation) bool
}

var flagRules = []flagRule{
	{[]string{"verbose"}, "with --quiet", func(v invocation) bool { return v.getValue("quiet") == "true" }},
	{[]string{"output"}, `as "-" with --json, which takes standard output`, func(v invocation) bool {
		return v.getValue("json") == "true" && v.getValue("output") == standardStream
	}},
	{[]string{"table"}, "with --json, unless -o names a file for the table", func(v invocation) bool {
		return v.getValue("json") == "true" && !v.isAnyGiven("output") && v.getValue("table") != "json"
	}},
	{[]string{"table"}, "where the extension of -o sets another format", func(v invocation) bool {
		format, isSet := tableForms[extension(uncompressedName(v.getValue("output")))]
		return isSet && format.String() != v.getValue("table")
	}},
	{[]string{"id-column", "label-column"}, "without --truth or a partition file; --source-column and --target-column select the columns of a graph", func(v invocation) bool {
		return v.isCommand("cluster", "compare", "tune") && len(v.args) == 1 && !v.isAnyGiven("truth", "initial-labels", "fixed-labels", "vertex-table")
	}},
	{[]string{"label-column"}, "on --vertex-table, whose columns are all attributes", func(v invocation) bool {
		return v.isCommand("cluster") && !v.isAnyGiven("truth", "initial-labels", "fixed-labels")
	}},
	{[]string{"contingency-table"}, "without --truth", func(v invocation) bool { return !v.isAnyGiven("truth") }},
	{[]string{"iterations"}, "with --no-refine", func(v invocation) bool { return v.getValue("no-refine") == "true" }},
	{[]string{"weights"}, "with --weight-column none", func(v invocation) bool {
		return v.getValue("weight-column") == graphio.NoColumn && v.getValue("weights") != "similarity"
	}},
	{[]string{"directed"}, "with --bipartite", func(v invocation) bool { return v.getValue("bipartite") == "true" }},
	{[]string{"detector", "scaling"}, "with --embedding none, which leaves only the default method, baselines and files", func(v invocation) bool {
		return v.isCommand("compare") && v.isAnyGiven("embedding") && v.getValue("embedding") == "[]"
	}},
	{[]string{"dimensions"}, "unless --embedding lists amg, paper or eigen", func(v invocation) bool {
		return v.isCommand("compare") && !v.isAnyEmbeddingListed("amg", "paper", "eigen")
	}},
	{[]string{"restart"}, "with amg, which runs under CG and not GMRES", func(v invocation) bool {
		return v.getValue("precond") == "amg" || v.isAnyGiven("stages", "rho", "cycle", "composition")
	}},
	{[]string{"size-ratio"}, "with -k 1", func(v invocation) bool { return v.getValue("blocks") == "1" }},
}

// checkFlagRules refuses a flag that the rest of the command line leaves without effect.
func (v invocation) checkFlagRules() error {
	for _, rule := range flagRules {
		if name := v.findActiveFlag(rule.flags); name != "" && rule.isViolated(v) {
			return usagef("--%s has no effect %s", name, rule.condition)
		}
	}
	return nil
}

var tableInputFormats = []graphio.Format{graphio.EdgeList, graphio.Table}

// formatRules list the input formats that have what some flags select. A rule without
// a command applies to all.
var formatRules = []struct {
	flags   []string
	formats []graphio.Format
	command string
}{
	{[]string{"source-column", "target-column"}, []graphio.Format{graphio.EdgeList}, ""},
	{[]string{"weight-column"}, []graphio.Format{graphio.EdgeList, graphio.GML, graphio.GraphML}, ""},
	{[]string{"name-attribute"}, []graphio.Format{graphio.GML, graphio.GraphML}, ""},
	{[]string{"header"}, tableInputFormats, ""},
	{[]string{"id-column", "label-column", "separator"}, tableInputFormats, "knn"},
}

// checkFormatFlags refuses a flag that has no effect on the format of the main input,
// which is known only once the file is read.
func (v invocation) checkFormatFlags(format graphio.Format) error {
	for _, rule := range formatRules {
		name := v.findActiveFlag(rule.flags)
		if name != "" && v.isCommand(cmp.Or(rule.command, v.command.Name())) && !slices.Contains(rule.formats, format) {
			names := make([]string, len(rule.formats))
			for index, f := range rule.formats {
				names[index] = f.String()
			}
			return usagef("--%s has no effect on the format %v; it applies to %s", name, format, strings.Join(names, ", "))
		}
	}
	return nil
}
