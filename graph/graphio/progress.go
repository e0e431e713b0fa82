package graphio

import (
	"fmt"
	"io"
	"os"
)

// progressReader reports the bytes that are read from source, before any decompression.
type progressReader struct {
	source         io.Reader
	report         func(phase string, done float64)
	position, size int64 // size is 0 if it is unknown
}

// observeReads returns source, with reports if Options.Progress is set.
func (o Options) observeReads(source io.Reader) io.Reader {
	if o.Progress == nil {
		return source
	}
	r := &progressReader{source: source, report: o.Progress}
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			r.size = info.Size()
		}
	}
	return r
}

func (r *progressReader) Read(p []byte) (int, error) {
	count, err := r.source.Read(p)
	if r.position += int64(count); r.size > 0 {
		r.report("reading", min(1, float64(r.position)/float64(r.size)))
	} else {
		r.report(fmt.Sprintf("reading, %d MB so far", r.position/1e6), 0)
	}
	return count, err
}
