package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// ParseNumber reads a cell with a decimal point or comma. It rejects one whose
// punctuation could be a thousands separator.
func (d *dialect) ParseNumber(cell []byte) (float64, error) {
	x, err := textio.ParseFloat(cell)
	switch {
	case err == nil && d.hasDecimalComma && isGroupedBy(cell, '.'):
		return 0, fmt.Errorf("%s is ambiguous beside decimal commas: save the file without thousands separators", textio.Quote(cell))
	case err == nil || textio.IsFloat(cell) || len(cell) == 0:
		return x, err
	case isGroupedBy(cell, ',') && !d.hasDecimalComma:
		return 0, fmt.Errorf("the comma in %s is ambiguous: save the file with decimal points and without thousands separators", textio.Quote(cell))
	}
	if x, commaErr := textio.ParseFloat(replaceDecimalComma(cell)); commaErr == nil {
		return x, nil
	} else if IsNumeric(cell) {
		err = fmt.Errorf("%s is not a plain number: save the file without thousands separators, units or typographic signs", textio.Quote(cell))
	}
	return 0, err
}

// isDecimalComma reports whether cell has a comma that is no thousands separator,
// which holds for any comma in a number if semicolons separate the cells.
func (d *dialect) isDecimalComma(cell []byte) bool {
	return bytes.IndexByte(cell, ',') >= 0 && textio.IsFloat(replaceDecimalComma(cell)) && (d.UsesSeparator(";") || !isGroupedBy(cell, ','))
}

func replaceDecimalComma(cell []byte) []byte { return bytes.Replace(cell, []byte(","), []byte("."), 1) }

// isGroupedBy reports whether cell is one to three digits, the mark and three digits.
func isGroupedBy(cell []byte, mark byte) bool {
	before, after, _ := bytes.Cut(bytes.TrimLeft(cell, "+-"), []byte{mark})
	_, isInteger := textio.ParseCount(after)
	return isInteger && len(after) == 3 && len(before) >= 1 && len(before) <= 3 && before[0] != '0'
}

// maxNumberBytes exceeds any float64 in fixed notation, and spares longer text the parsing.
const maxNumberBytes = 1 << 10

// getFormattedNumberPattern matches what a spreadsheet displays: grouped digits, a
// decimal comma, a typographic minus, a currency sign or a percent sign.
var getFormattedNumberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+−]?[$€£]?\d+(,\d+|[\pZ'’]\d{3})*(\.\d+|(\.\d{3})*,\d+)?([eE][-+]?\d+)?(\pZ?[%$€£])?$`)
})

// IsNumeric reports whether cell is meant as a number, however it is formatted.
func IsNumeric(cell []byte) bool {
	return len(cell) > 0 && len(cell) < maxNumberBytes && (textio.IsFloat(cell) || cell[0]|0x20-'a' >= 26 && getFormattedNumberPattern().Match(cell))
}

func isNotNumeric(cell []byte) bool { return !IsNumeric(cell) }

// missingValues are what R, pandas, databases and spreadsheets write for no value.
var missingValues = []string{"", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"}

// IsMissing reports whether cell is empty or a placeholder such as NA.
func IsMissing(cell []byte) bool { return slices.Contains(missingValues, string(cell)) }
