package textio

import (
	"fmt"
	"strconv"
	"strings"
)

// maxQuotedBytes keeps a long cell from flooding a message.
const maxQuotedBytes = 40

// Error is an error in an input file.
type Error struct {
	Name string
	Line int // from 1, or 0 if the error concerns no single line
	Err  error
}

func (e *Error) Error() string {
	message := e.Err.Error()
	if e.Line > 0 {
		message = fmt.Sprintf("line %d: %s", e.Line, message)
	}
	if e.Name != "" {
		message = e.Name + ": " + message
	}
	return message
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error on the given line.
func Errorf(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// WrapLine returns err as an *Error on the given line, and nil for nil.
func WrapLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Line: line, Err: err}
}

// Quote quotes the start of a cell for a message.
func Quote[T string | []byte](cell T) string {
	if len(cell) > maxQuotedBytes {
		return strconv.Quote(string(cell[:maxQuotedBytes])) + "…"
	}
	return strconv.Quote(string(cell))
}

// FormatCount returns count with noun in the singular or the plural.
func FormatCount(count int, noun string) string {
	if count != 1 {
		noun = strings.NewReplacer("vertexs", "vertices", "entrys", "entries").Replace(noun + "s")
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// WrapName returns err as an *Error in the named file, and nil for nil.
func WrapName(name string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Name: name, Err: err}
}
