package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	//go:embed page.html
	pageLayout string
	//go:embed page.css
	pageStyle string
)

// Page is a report on one run.
type Page struct {
	// Title says what was done, and Subject to which input.
	Title, Subject string
	// Command and Version tell how to make the page again.
	Command, Version string
	Facts            []Fact
	// Verdict is the main finding in a sentence.
	Verdict  string
	Notes    []string
	Sections []Section
}

// Fact is a headline figure.
type Fact struct{ Label, Value string }

// Section is a heading over figures and a table, each of which may be missing.
type Section struct {
	Title   string
	Figures []Figure
	Table   *Table
	// Legend explains the table.
	Legend string
	// Markup precedes the figures on the page, and FileFigures replace it among the files.
	Markup      template.HTML
	FileFigures []Figure
}

// Figure is a picture with its words. Name is the stem of its file.
type Figure struct {
	Name, Title, Caption string
	Picture              Picture
}

// Figures lists the figures of all sections.
func (p *Page) Figures() (figures []Figure) {
	for _, section := range p.Sections {
		figures = slices.Concat(figures, section.FileFigures, section.Figures)
	}
	return figures
}

// add appends a section, unless it is empty.
func (p *Page) add(s Section) {
	if s.Figures != nil || s.Table != nil || s.Markup != "" {
		p.Sections = append(p.Sections, s)
	}
}

// WriteHTML writes the page as one file that has no script and loads nothing.
func (p *Page) WriteHTML(w io.Writer) error {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(pageStyle) },
		"text":  printable,
		"words": func(line string) []string { return strings.SplitAfter(line, " ") },
		"wide":  func(p Picture) bool { return p.size().X > 1.25*standardWidth },
		"svg": func(p Picture) (template.HTML, error) {
			var svg strings.Builder
			err := writeSVG(&svg, p, true)
			return template.HTML(svg.String()), err // svgCanvas has escaped all text
		},
	}).Parse(pageLayout)
	if err != nil {
		return err
	}
	var page strings.Builder
	if err := layout.Execute(&page, p); err != nil {
		return err
	}
	_, err = io.WriteString(w, page.String())
	return err
}

// sentence gives a remark a capital and a full stop.
func sentence(remark string) string {
	if remark == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(remark)
	if first < utf8.RuneSelf { // a capital ρ would be another symbol
		first = unicode.ToUpper(first)
	}
	return string(first) + remark[size:] + "."
}
