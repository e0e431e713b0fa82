// Package textio is the layer under every file parser: decompression, decoding,
// lines, parallel blocks of lines, numbers, and errors with line numbers.
package textio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
)

const (
	// PeekSize is the minimum size of a read, and the prefix from which formats are recognized.
	PeekSize = 1 << 15
	// MaxLineBytes bounds a line, and admits a METIS hub with millions of neighbors.
	MaxLineBytes = 64 << 20
	// MaxLineCount keeps line and entry indices within 32 bits.
	MaxLineCount = math.MaxInt32
)

// Reader is a buffered input with unbounded lookahead and a line count.
type Reader struct {
	ctx          context.Context
	source       io.Reader
	buffered     []byte
	line         int   // the line on which buffered starts
	err          error // why source has no more bytes: io.EOF or a failure
	closeDecoder func()
}

// NewReader returns a Reader of source that stops when ctx ends.
func NewReader(ctx context.Context, source io.Reader) *Reader {
	return &Reader{ctx: ctx, source: source, line: 1, closeDecoder: func() {}}
}

// ReleaseDecoder frees the resources of Decompress.
func (r *Reader) ReleaseDecoder() { r.closeDecoder() }

// GetLineNumber returns the line of the next byte, not counting bytes taken by Read and ReadByte.
func (r *Reader) GetLineNumber() int { return r.line }

// Err returns the failure that ended the input, or nil.
func (r *Reader) Err() error {
	switch {
	case errors.Is(r.err, io.ErrUnexpectedEOF):
		return errors.New("the compressed data ends early: the file is cut short")
	case errors.Is(r.err, io.EOF):
		return nil
	}
	return r.err
}

// detach returns the remaining input, for a decoder that will replace r.source.
func (r *Reader) detach() io.Reader {
	remainder := *r
	r.buffered, r.err = nil, nil
	return &remainder
}

// Read consumes bytes without counting lines.
func (r *Reader) Read(p []byte) (int, error) {
	if len(r.buffered) == 0 && len(p) < PeekSize {
		r.Peek(1)
	}
	n := copy(p, r.buffered)
	if r.buffered = r.buffered[n:]; n == 0 {
		n = r.fillBuffer(p)
	}
	if n == 0 && len(p) > 0 {
		return 0, r.err
	}
	return n, nil
}

// ReadByte keeps an XML decoder from reading ahead.
func (r *Reader) ReadByte() (byte, error) {
	if len(r.buffered) == 0 && len(r.Peek(1)) == 0 {
		return 0, r.err
	}
	c := r.buffered[0]
	r.buffered = r.buffered[1:]
	return c, nil
}

// fillBuffer reads until p is full or the source ends.
func (r *Reader) fillBuffer(p []byte) (total int) {
	for total < len(p) && r.err == nil {
		if r.err = r.ctx.Err(); r.err == nil {
			var n int
			n, r.err = r.source.Read(p[total:])
			total += n
		}
	}
	return total
}

// Peek returns the buffered bytes: at least n, unless the input ends sooner. They
// stay valid when more are read.
func (r *Reader) Peek(n int) []byte {
	if len(r.buffered) < n && r.err == nil {
		grown := make([]byte, max(n, 2*len(r.buffered), PeekSize))
		kept := copy(grown, r.buffered)
		r.buffered = grown[:kept+r.fillBuffer(grown[kept:])]
	}
	return r.buffered
}

// HasPrefix reports whether the remaining input starts with prefix.
func (r *Reader) HasPrefix(prefix string) bool {
	return bytes.HasPrefix(r.Peek(len(prefix)), []byte(prefix))
}

// Discard consumes n buffered bytes.
func (r *Reader) Discard(n int) {
	r.line += bytes.Count(r.buffered[:n], []byte{'\n'})
	r.buffered = r.buffered[n:]
}

// findLineEnd buffers the line that starts at offset, adds a missing final
// newline, and returns the offset after the line, or -1 if there is none.
func (r *Reader) findLineEnd(offset int) int {
	for {
		switch length := bytes.IndexByte(r.buffered[offset:], '\n') + 1; {
		case length > 0:
			return offset + length
		case len(r.buffered)-offset >= MaxLineBytes:
			r.Discard(offset)
			r.failOnLongLine()
			return -1
		case r.err == nil:
			r.Peek(len(r.buffered) + 1)
		case offset == len(r.buffered):
			return -1
		default:
			r.buffered = append(r.buffered, '\n')
		}
	}
}

func (r *Reader) failOnLongLine() {
	r.buffered, r.err = nil, Errorf(r.line, "the line is over the limit of %d MiB, or a quote is never closed", MaxLineBytes>>20)
}

const (
	// sampleLineCount and sampleBytes bound the cost of inferring a layout.
	sampleLineCount = 64
	sampleBytes     = 1 << 18
	// minSampleLineCount gives a wide table a header and two rows.
	minSampleLineCount = 3
)

// PeekLines returns the first lines without consuming them, and whether they are
// all. Comments and empty rows do not count towards the sample's size.
func (r *Reader) PeekLines() (text []byte, isComplete bool) {
	offset := 0
	for count := 0; count < sampleLineCount && (offset < sampleBytes || count < minSampleLineCount) && offset < MaxLineBytes; {
		end := r.findLineEnd(offset)
		if end < 0 {
			return r.buffered, true
		}
		if line := bytes.Trim(r.buffered[offset:end], " \t\r\n,;"); len(line) > 0 && !IsCommentMark(line[0]) {
			count++
		}
		offset = end
	}
	return r.buffered[:offset], len(r.Peek(offset+1)) == offset
}

// ReadLine consumes a line and returns it without its terminator.
func (r *Reader) ReadLine() (text []byte, line int, ok bool) {
	end := r.findLineEnd(0)
	if end < 0 {
		return nil, r.line, false
	}
	text, r.buffered = r.buffered[:end], r.buffered[end:]
	r.line++
	return bytes.TrimRight(text, "\r\n"), r.line - 1, true
}

// ReadFields is ReadLine split at whitespace. It skips empty lines and comments.
func (r *Reader) ReadFields() (fields [][]byte, line int, ok bool) {
	for {
		text, line, ok := r.ReadLine()
		if fields = AppendFields(nil, text); !ok || len(fields) > 0 && !IsCommentMark(fields[0][0]) {
			return fields, line, ok
		}
	}
}

// IsCommentMark reports whether c starts a comment.
func IsCommentMark(c byte) bool { return c == '#' || c == '%' }

// IsSpace reports whether c separates fields.
func IsSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// AppendFields splits line at runs of whitespace.
func AppendFields(fields [][]byte, line []byte) [][]byte {
	for index := 0; index < len(line); index++ {
		start := index
		for index < len(line) && !IsSpace(line[index]) {
			index++
		}
		if index > start {
			fields = append(fields, line[start:index])
		}
	}
	return fields
}
