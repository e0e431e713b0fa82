package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/smoothcut/smoothcut/compare"
)

// maxNameLength is that of the longest method name, to which a file's is cut so
// that tables fit a terminal.
const maxNameLength = 22

const columnsLegend = "The method default is what the command cluster runs. The column cond is the mean conductance, " +
	"and discon the number of disconnected clusters. The detection time of a refined row includes the refinement."

// Comparison presents a comparison of methods.
type Comparison struct {
	*compare.Comparison
	Options compare.Options
}

// methodRow is a method before or after refinement.
type methodRow struct {
	*compare.Entry
	outcome      *compare.Outcome
	refined      bool
	mean, spread compare.Scores
}

func (c Comparison) rows() (rows []methodRow) {
	for _, entry := range c.Entries {
		for i, outcome := range entry.Outcomes() {
			mean, spread := outcome.Summary()
			rows = append(rows, methodRow{entry, outcome, i > 0, mean, spread})
		}
	}
	return rows
}

func (c Comparison) hasTruth() bool { return c.Options.Truth.Labels != nil }

// Notes say what was left out, and what a reader could misread.
func (c Comparison) Notes() (notes []string) {
	const leftOut = "%[2]v was left out, as it may take minutes on a graph of this size: name it with --%[1]s to run it"
	for _, embedding := range c.SlowEmbeddings {
		notes = append(notes, fmt.Sprintf(leftOut, "embedding", embedding))
	}
	for _, baseline := range c.SlowBaselines {
		notes = append(notes, fmt.Sprintf(leftOut, "baseline", baseline))
	}
	if c.Options.K > 0 && slices.ContainsFunc(c.Entries, func(e *compare.Entry) bool { return e.Pipeline == nil }) {
		notes = append(notes, "the baselines and partition files keep their own number of clusters")
	}
	if slices.ContainsFunc(c.Entries, refinementLoses) {
		notes = append(notes, "refinement can lower the modularity: it may fit a higher resolution, to keep small clusters apart")
	}
	return append(notes, c.explainAngles()...)
}

func refinementLoses(e *compare.Entry) bool {
	const visible = 1e-4
	plain, _ := e.Plain.Summary()
	final, _ := e.Final().Summary()
	return final.Modularity < plain.Modularity-visible
}

// Layout returns the comparison in the given form. A table for programs holds the methods' scores alone.
func (c Comparison) Layout(form Form) Document {
	switch {
	case form == JSON:
		return Document{jsonBlock(c)}
	case form.isForPrograms():
		return Document{c.records().block(form)}
	}
	d := Document{c.table(form).block(form), paragraph(c.legend(), form)}
	if verdict := c.getVerdict(); verdict != "" {
		d = append(d, paragraph(verdict, form))
	}
	if c.Embeddings != nil {
		d = append(d, c.newEmbeddingsTable(form).block(form), paragraph(c.getEmbeddingsLegend(), form))
	}
	if angles := c.newAnglesTable(form); angles != nil {
		d = append(d, angles.block(form), paragraph(anglesLegend, form))
	}
	if entries := c.succeeded(); len(entries) > 1 {
		d = append(d, paragraph("VI between methods: unrefined below the diagonal, refined above it.", form))
		perTable := (textWidth - maxNameLength - len("00 ")) / len(" 0.00")
		if form == Markdown {
			perTable = len(entries)
		}
		for first := 0; first < len(entries); first += perTable {
			d = append(d, c.distanceTable(entries, first, min(first+perTable, len(entries))).block(form))
		}
	}
	return d
}

func (c Comparison) legend() string {
	if c.Options.Repeat > 1 {
		return describeSeeds(c.Options.Repeat) + " " + columnsLegend
	}
	return columnsLegend
}

func (c Comparison) succeeded() []*compare.Entry {
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *compare.Entry) bool { return e.Err != nil })
}

// table is for people, and the form onPage is that for HTML.
func (c Comparison) table(form Form) *Table {
	columns := selectColumns(scoreColumns, c.hasTruth())
	table := NewTable(append([]string{"method"}, each(columns, func(col column) string { return col.name })...)...)
	for _, row := range c.rows() {
		if row.Err != nil {
			if !row.refined {
				addFailure(table, row.label(form), row.Err, form)
			}
			continue
		}
		cells := []Cell{Text(row.label(form))}
		for _, col := range columns {
			cell := col.newCellWithSpread(row.mean, row.spread)
			cell.Strong = row.outcome == row.Final() && c.findLeader(col) == row.Entry
			cells = append(cells, cell)
		}
		table.addWithSpreads(form, cells)
	}
	return table
}

// findLeader returns the method that is measurably the best in a column, or nil.
func (c Comparison) findLeader(col column) *compare.Entry {
	return c.FindLeader(func(s compare.Scores) float64 { return col.better * col.of(s) }, math.Pow10(-col.decimals))
}

// getVerdict names the best method by the truth and by modularity, where there is one.
func (c Comparison) getVerdict() string {
	if len(c.succeeded()) < 2 {
		return ""
	}
	if c.Options.Repeat <= 1 {
		return "One seed cannot tell which method is best: --repeat 5 measures the spread over seeds."
	}
	var sentences []string
	for _, col := range selectColumns([]column{viColumn, modularityColumn}, c.hasTruth()) {
		text := fmt.Sprintf("No method leads in %s by more than the spread over seeds.", col.name)
		if leader := c.findLeader(col); leader != nil {
			mean, _ := leader.Final().Summary()
			text = fmt.Sprintf("“%s” has the best %s, %s, by more than the spread over seeds.", leader.Name, col.name, col.cell(mean).Text)
		}
		sentences = append(sentences, text)
	}
	return strings.Join(sentences, " ")
}

// getDisplayName cuts a name to fit a terminal or a page.
func getDisplayName(name string, form Form) string {
	if form == Markdown {
		return name
	}
	return shorten(name, maxNameLength)
}

// label is the full name in Markdown, which drops an indent.
func (row methodRow) label(form Form) string {
	switch {
	case form == Markdown && row.refined:
		return row.Name + ", refined"
	case row.refined:
		return "  refined"
	}
	return getDisplayName(row.Name, form)
}

func addFailure(table *Table, name string, err error, form Form) {
	lines := []string{"failed: " + err.Error()}
	if form == Aligned {
		lines = wrap(lines[0], textWidth-maxNameLength-columnGap)
	}
	for _, line := range lines {
		table.Add(Text(name), Text(line))
		name = ""
	}
}

// distanceTable has the columns of the entries from first up to end.
func (c Comparison) distanceTable(entries []*compare.Entry, first, end int) *Table {
	table := &Table{Header: []string{""}, tight: true}
	for j := first; j < end; j++ {
		table.Header = append(table.Header, strconv.Itoa(j+1))
	}
	for i, a := range entries {
		row := []Cell{Text(fmt.Sprintf("%2d %s", i+1, shorten(a.Name, maxNameLength)))}
		for j := first; j < end; j++ {
			distance := math.NaN()
			if j < i {
				distance = c.VI(a.Plain, entries[j].Plain)
			} else if j > i {
				distance = c.VI(a.Final(), entries[j].Final())
			}
			row = append(row, distanceCell(distance))
		}
		table.Add(row...)
	}
	return table
}
