package graphio

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// Attribute is a column of a vertex table. It converts to a compare.Attribute.
type Attribute struct {
	Name string
	// Labels has an index into Values for each vertex, or Unlabeled if it has no value.
	Labels []int32
	// Values are the distinct cells as the file spelt them.
	Values []string
	// Numbers has the number of each of Values. It is nil unless all are numbers.
	Numbers []float64
}

// newAttribute collects the cells of a column. rowIndices has the row of each vertex, or -1.
func newAttribute(t *table.Table, column int, cells *IDs, rowIndices []int32) Attribute {
	attribute := Attribute{Name: getAttributeName(t, column), Labels: slices.Repeat([]int32{Unlabeled}, len(rowIndices))}
	isNumeric := isNumberColumn(t, cells)
	expectedCount := 0 // growing the map takes half the time of a column of distinct values
	if len(t.Sample.GetValues(column)) == len(t.Sample) {
		expectedCount = cells.count
	}
	text, labels := string(cells.text), make(map[string]int32, expectedCount)
	attribute.Values = make([]string, 0, expectedCount)
	for v, row := range rowIndices {
		// Among words, NA may be a word.
		if row < 0 || len(cells.name(int(row))) == 0 || isNumeric && table.IsMissing(cells.name(int(row))) {
			continue
		}
		value := text[cells.bounds[row]:cells.bounds[row+1]]
		label, isKnown := labels[value]
		if !isKnown {
			label, attribute.Values = int32(len(attribute.Values)), append(attribute.Values, value)
			labels[value] = label
			if isNumeric {
				number, _ := t.ParseNumber(cells.name(int(row))) // isNumberColumn has checked it
				attribute.Numbers = append(attribute.Numbers, number)
			}
		}
		attribute.Labels[v] = label
	}
	return attribute
}

// isNumberColumn reports whether all cells are missing or numbers, and any is a number. Codes such as
// 007 and +4930, and integers that a float64 would round, are text.
func isNumberColumn(t *table.Table, cells *IDs) (hasNumber bool) {
	for row := range cells.count {
		cell := cells.name(row)
		if table.IsMissing(cell) {
			continue
		}
		x, err := t.ParseNumber(cell)
		hasLeadingZero := len(cell) > 1 && cell[0] == '0' && cell[1]-'0' <= 9
		if err != nil || hasLeadingZero || cell[0] == '+' || math.Abs(x) >= 1<<53 && !bytes.ContainsAny(cell, ".,eE") {
			return false
		}
		hasNumber = true
	}
	return hasNumber
}

// noteIrregularValues points out a cell that makes a column of numbers text, and values that look alike.
func (a Attribute) noteIrregularValues(in *input, t *table.Table, column int) {
	if a.Numbers != nil {
		return
	}
	if !t.Sample.IsNumeric(column) {
		if len(a.Values) <= maxComparedNames {
			noteSpellings(in, Named(a.Values), "attributes", "values")
		}
		return
	}
	for _, value := range a.Values {
		if _, err := t.ParseNumber([]byte(value)); err != nil && !table.IsMissing([]byte(value)) {
			in.note("the attribute %s is read as text: %v", textio.Quote(a.Name), err)
			return
		}
	}
}

// AsColumn returns the attribute as a column of integers, numbers or text. Numbers of
// which two differ only in spelling, such as the versions 1.1 and 1.10, stay text.
func (a Attribute) AsColumn() Column {
	column := Named(a.Values).SelectColumn(a.Name, a.Labels)
	if column.GetText == nil || len(a.Numbers) != len(a.Values) || len(slices.Compact(slices.Sorted(slices.Values(a.Numbers)))) < len(a.Numbers) {
		return column
	}
	return Column{Name: a.Name, GetFloat: func(v int) float64 {
		if a.Labels[v] < 0 {
			return math.NaN()
		}
		return a.Numbers[a.Labels[v]]
	}}
}

// RenameAttributes makes the names differ from each other and from reservedNames, also
// in letter case, which databases ignore. A name that is taken gets the suffix _2, _3, ….
func RenameAttributes(attributes []Attribute, reservedNames ...string) (notes []string) {
	lastSuffixes, isOriginal := map[string]int{}, map[string]bool{}
	for _, name := range reservedNames {
		lastSuffixes[strings.ToLower(name)] = 1
	}
	for _, attribute := range attributes {
		isOriginal[strings.ToLower(attribute.Name)] = true
	}
	for index, attribute := range attributes {
		name, key := attribute.Name, strings.ToLower(attribute.Name)
		for lastSuffixes[strings.ToLower(name)] > 0 || name != attribute.Name && isOriginal[strings.ToLower(name)] {
			lastSuffixes[key]++
			name = attribute.Name + "_" + strconv.Itoa(lastSuffixes[key])
		}
		if lastSuffixes[strings.ToLower(name)] = 1; name != attribute.Name {
			attributes[index].Name = name
			notes = append(notes, "the attribute "+textio.Quote(attribute.Name)+" is written as "+textio.Quote(name)+", since another column has its name")
		}
	}
	return notes
}
