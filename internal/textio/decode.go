package textio

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ZipMagic starts a zip archive.
const ZipMagic = "PK\x03\x04"

// maxZstdWindow bounds the memory that a zstd header may claim. It is the zstd program's own default.
const maxZstdWindow = 128 << 20

// Decompress undoes gzip, bzip2 and zstd. An error surfaces in Err.
func (r *Reader) Decompress() {
	switch head := r.Peek(1); {
	case r.HasPrefix("\x1f\x8b"):
		members := &gzipMembers{source: bufio.NewReaderSize(r.detach(), PeekSize)}
		r.source, r.err = members, members.openMember()
	case r.HasPrefix("BZh") && bytes.Index(head, []byte("1AY&SY")) == 4:
		r.source = bzip2.NewReader(r.detach())
	case r.HasPrefix("\x28\xb5\x2f\xfd"), r.HasPrefix("\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		decoder, err := zstd.NewReader(r.detach(), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if r.source, r.err = decoder, err; err == nil {
			r.closeDecoder = decoder.Close
		}
	case r.HasPrefix("\xfd7zXZ"):
		r.buffered, r.err = nil, errors.New("xz compression is not read: pipe the file through xz -dc")
	}
}

// gzipMembers reads concatenated gzip members, and ignores zero padding after them as gzip does.
type gzipMembers struct {
	member gzip.Reader
	source *bufio.Reader
}

func (g *gzipMembers) openMember() error {
	c, err := g.source.ReadByte()
	for err == nil && c == 0 {
		c, err = g.source.ReadByte()
	}
	if err != nil {
		return err
	}
	_ = g.source.UnreadByte() // cannot fail after ReadByte
	err = g.member.Reset(g.source)
	g.member.Multistream(false)
	return err
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) {
		err = g.openMember()
	}
	return n, err
}

// DecodeText converts the input to UTF-8 with LF or CRLF line ends. A byte order
// mark overrides encodingName, which is a WHATWG label, or empty for UTF-8.
func (r *Reader) DecodeText(encodingName string) error {
	var decoder transform.Transformer = transform.Nop
	if encodingName != "" {
		encoding, err := htmlindex.Get(encodingName)
		if err != nil {
			return fmt.Errorf("the encoding %s is unknown", Quote(encodingName))
		}
		decoder = encoding.NewDecoder()
	}
	// UTF-8 without a byte order mark would pass unchanged, so the copy is omitted.
	if head := r.Peek(1); encodingName != "" || len(head) > 0 && head[0] >= 0xef {
		r.source = transform.NewReader(r.detach(), unicode.BOMOverride(decoder))
	}
	head := r.Peek(PeekSize)
	switch {
	case r.HasPrefix(ZipMagic):
		return errors.New("this is a zip archive or a workbook: unpack it, or save the sheet as CSV")
	case len(head) > 262 && string(head[257:262]) == "ustar" && bytes.IndexByte(head, 0) >= 0:
		return errors.New("this is a tar archive: unpack it first")
	case bytes.IndexByte(head, 0) >= 0:
		return fmt.Errorf("the file has NUL bytes: it is no text file, or %w", ErrEncoding)
	case bytes.Count(head, []byte{'\r'}) > 2*bytes.Count(head, []byte{'\n'}):
		r.source = carriageReturnReplacer{r.detach()}
	}
	return nil
}

// ErrEncoding is wrapped by the error for text that is not valid UTF-8.
var ErrEncoding = errors.New("is not UTF-8: name the file's encoding, such as --encoding windows-1252 or utf-16le")

// carriageReturnReplacer converts the line ends of classic Mac OS.
type carriageReturnReplacer struct{ io.Reader }

func (r carriageReturnReplacer) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for index, c := range p[:n] {
		if c == '\r' {
			p[index] = '\n'
		}
	}
	return n, err
}
