package main

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
)

// tableForms are the forms that the extensions of -o ask for.
var tableForms = map[string]report.Form{".md": report.Markdown, ".csv": report.CSV, ".tsv": report.TSV, ".parquet": report.Parquet, ".json": report.JSON}

// tableFlags adds -o, --json and --table, for writeTables.
func (a *app) tableFlags(cmd *cobra.Command, form *report.Form) {
	a.resultFlags(cmd, "write the table to `FILE`: .txt, .md, .csv, .tsv, .parquet or .json")
	choiceFlag(cmd, form, "table", "the `FORM` of the table, unless the extension of -o sets it", report.Forms.Values())
}

// checkTableName refuses an -o that asks for a form which no table has.
func (a *app) checkTableName() error {
	asked := extension(uncompressedName(a.output))
	if _, isKnown := tableForms[asked]; !isKnown && (formOf(a.output) != graphio.ToTSV || slices.Contains(unsupportedExtensions, asked)) {
		return usagef("-o writes .txt, .md, .csv, .tsv, .parquet or .json, not %q; --report writes a page, and --plots the figures", asked)
	}
	return nil
}

// tabular is a result that is read as a table, and as JSON by programs.
type tabular interface {
	json.Marshaler
	Layout(report.Form) report.Document
}

// writeTables writes a result in the form that -o asks for, or else in the given one.
func (a *app) writeTables(form report.Form, result tabular) error {
	if asked, known := tableForms[extension(uncompressedName(a.output))]; known {
		form = asked
	}
	return a.writeResult(result, func(w io.Writer, _ graphio.Output) error { return result.Layout(form).Write(w) })
}
