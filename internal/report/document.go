package report

import (
	"io"
	"strings"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/enum"
)

// textWidth is the number of columns that text for a terminal keeps within.
const textWidth = 100

// Form is a way to write results out.
type Form int

// The forms. Aligned is for a terminal.
const (
	Aligned Form = iota
	Markdown
	CSV
	TSV
	JSON
	// Parquet is chosen only by the name of an output.
	Parquet
	onPage
)

// Forms names the forms.
var Forms = enum.Names[Form]{Aligned: "text", Markdown: "markdown", CSV: "csv", TSV: "tsv", JSON: "json"}

func (f Form) String() string { return Forms.Name(f) }

// UnmarshalText sets the form from its name.
func (f *Form) UnmarshalText(text []byte) error { return Forms.Parse(f, text) }

// recordOutputs are the forms that hold one table, for programs.
var recordOutputs = map[Form]graphio.Output{CSV: graphio.ToCSV, TSV: graphio.ToTSV, Parquet: graphio.ToParquet}

func (f Form) isForPrograms() bool {
	_, isRecords := recordOutputs[f]
	return isRecords
}

// Document is a sequence of tables and paragraphs.
type Document []block

type block func(io.Writer) error

// Write writes the blocks with an empty line between them.
func (d Document) Write(w io.Writer) error {
	var out strings.Builder
	for i, write := range d {
		if i > 0 {
			out.WriteByte('\n')
		}
		if err := write(&out); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t *Table) block(form Form) block {
	if output, isRecords := recordOutputs[form]; isRecords {
		return func(w io.Writer) error { return t.WriteRecords(w, output) }
	}
	return [...]block{Aligned: t.WriteText, Markdown: t.WriteMarkdown}[form]
}

func jsonBlock[T any](value T) block { return func(w io.Writer) error { return WriteJSON(w, value) } }

func paragraph(text string, form Form) block {
	lines := wrap(printable(text), textWidth)
	if form == Markdown {
		lines = []string{markdownText(text)}
	}
	return func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
		return err
	}
}

// wrap breaks text between words into lines of at most width columns.
func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && displayWidth(lines[last])+1+displayWidth(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
