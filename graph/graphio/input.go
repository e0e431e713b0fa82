package graphio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// input is a file being read: its decompressed bytes, and what its parser needs.
type input struct {
	Options
	*textio.Reader
	ctx          context.Context
	source       io.Reader
	signed       bool // negative values are allowed
	anyShape     bool // the matrix need not be a graph's
	arcs         bool // direction matters to the caller
	inspecting   bool // the caller takes a graph or a matrix
	isJoinedByID bool // the ids of points must be distinct
	isParquet    bool
	isMapped     bool
	notes        []string
}

// read runs a parser on r, and adds the file's name to its error.
func read[T any](ctx context.Context, r io.Reader, o Options, parse func(*input) (T, error)) (T, error) {
	if validate.IsNil(r) {
		return *new(T), errors.New("graphio: the reader is nil")
	}
	in := &input{Options: o, Reader: textio.NewReader(ctx, o.observeReads(r)), ctx: ctx, source: r}
	if directory, ok := r.(*table.Directory); ok {
		directory.HasNoHeader = o.Header == NoHeader
	}
	in.Decompress()
	defer in.ReleaseDecoder()
	result, err := parse(in)
	if err == nil && !in.isParquet && !in.isMapped {
		_, _ = io.Copy(io.Discard, in) // a checksum comes last; a mismatch surfaces in Err
	}
	if ctx.Err() != nil {
		return *new(T), ctx.Err()
	}
	// A read failure is the cause of whatever the parser reported.
	if err = cmp.Or(in.Err(), err); err == nil {
		return result, nil
	}
	return *new(T), locateError(err, o.Name, r)
}

// locateError returns err as an *Error with the name of the file, or of the part of a directory.
func locateError(err error, name string, source io.Reader) error {
	located, ok := errors.AsType[*Error](err)
	if !ok {
		located = &Error{Err: err}
	}
	if directory, ok := source.(*table.Directory); ok && located.Line > 0 {
		located.Name, located.Line = directory.Locate(located.Line)
	}
	located.Name = cmp.Or(located.Name, name)
	return located
}

func (in *input) note(format string, args ...any) {
	in.notes = append(in.notes, fmt.Sprintf(format, args...))
}

// parseIndex reads one of the numbers 1 to n, and counts it from 0.
func parseIndex(cell []byte, n int) (int32, error) {
	if index, ok := textio.ParseCount(cell); ok && index >= 1 && index <= n {
		return int32(index - 1), nil
	}
	return 0, fmt.Errorf("index %s is not one of 1 to %d", textio.Quote(cell), n)
}

// checked passes on a value that has been parsed, unless it may not be negative and is.
func (in *input) checked(x float64, err error) (float64, error) {
	if err == nil && x < 0 && !in.signed {
		return 0, fmt.Errorf("the weight %v is negative, which a graph's weights cannot be: --weights positive drops such edges, and --weights absolute takes their magnitudes", x)
	}
	return x, err
}

// weight reads a cell as an edge's weight or a matrix's entry.
func (in *input) weight(cell []byte) (float64, error) { return in.checked(textio.ParseFloat(cell)) }
