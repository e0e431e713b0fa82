package graphio

import (
	"bytes"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// formulaGuard makes a spreadsheet show a cell as text.
const formulaGuard = '\''

// needsGuard reports whether a spreadsheet would run the cell as a formula, or
// would once its guards were off: so guarding can always be undone. A signed
// number is harmless and stays as it is.
func needsGuard(cell []byte) bool {
	for len(cell) > 0 && (cell[0] == formulaGuard || cell[0] == ' ') {
		cell = cell[1:]
	}
	if len(cell) == 0 {
		return false
	}
	switch cell[0] {
	case '+', '-':
		return len(bytes.Trim(cell[1:], "0123456789.")) > 0
	case '=', '@', '\t', '\r':
		return true
	}
	return false
}

// withoutGuards undoes the guards of a CSV file. If any id is a bare formula the
// file has no guards, and apostrophes are part of its ids.
func (ids *IDs) withoutGuards() (plain IDs, changed bool) {
	for v := 0; ids.isText() && v < ids.count; v++ {
		if name := ids.name(v); needsGuard(name) {
			if changed = name[0] == formulaGuard; !changed {
				break
			}
		}
	}
	if !changed {
		return *ids, false
	}
	for v := range ids.count {
		if name := ids.name(v); needsGuard(name) {
			plain.add(name[1:])
		} else {
			plain.add(name)
		}
	}
	return plain, true
}

// AppendCell appends text as one cell of a ToTSV or ToCSV table: quoted where
// it must be, and in CSV guarded against running as a spreadsheet formula.
func AppendCell(dst, text []byte, form Output) []byte {
	quote := len(text) == 0 || text[0] == ' ' || text[len(text)-1] == ' ' || text[0] == '#' || text[0] == '%'
	for _, c := range text {
		quote = quote || c == '"' || c == '\t' || c == '\n' || c == '\r' || form == ToCSV && (c == ',' || c == ';')
	}
	if quote {
		dst, text = append(dst, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))
	}
	if form == ToCSV && needsGuard(text) {
		dst = append(dst, formulaGuard)
	}
	if dst = append(dst, text...); quote {
		dst = append(dst, '"')
	}
	return dst
}

// appendCell appends the id of vertex v as a cell.
func (ids *IDs) appendCell(dst []byte, v int, form Output) []byte {
	if ids.isText() {
		return AppendCell(dst, ids.name(v), form)
	}
	return textio.AppendInt(dst, ids.number(v))
}
