package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// Directory is a table that is stored as part files, as Spark, Dask and DuckDB
// write it. As a reader it yields the decompressed parts in the order of their names.
type Directory struct {
	// HasNoHeader makes the first line of each part data, even if all are equal.
	HasNoHeader bool

	paths []string
	// firstLines holds each part's first line. If all are equal, they are a header.
	firstLines [][]byte
	// startLines holds, for each part opened so far, the number of lines before it.
	startLines []int
	lineCount  int
	part       io.Reader
	closePart  func()
}

// OpenDirectory lists the parts under root. Names that start with _ or . are
// metadata. The others must be numbered and have one extension.
func OpenDirectory(root string) (*Directory, error) {
	d := &Directory{closePart: func() {}}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.Name() == "_delta_log":
			return errors.New("this is a Delta table, which may keep deleted rows: export it as Parquet")
		case strings.IndexAny(entry.Name(), "_.") == 0 && entry.IsDir():
			return fs.SkipDir
		case strings.IndexAny(entry.Name(), "_.") == 0 || entry.IsDir():
			return nil
		}
		return d.addPart(filepath.Join(root, path))
	})
	if err == nil && len(d.paths) == 0 {
		err = errors.New("the directory has no part files with data")
	}
	return d, err
}

func (d *Directory) addPart(path string) error {
	getExtension := func(path string) string { return strings.TrimRight(filepath.Ext(path), ".0123456789") }
	if name := filepath.Base(path); !strings.ContainsAny(name, "0123456789") || len(d.paths) > 0 && getExtension(path) != getExtension(d.paths[0]) {
		return fmt.Errorf("a directory is read as the numbered parts of one table, and %s is no such part: give the path of one file", textio.Quote(name))
	}
	r, err := d.openPart(path)
	if err != nil {
		return err
	}
	defer d.closePart()
	line := []byte(ParquetMagic)
	if !r.HasPrefix(ParquetMagic) {
		if line, _, _ = r.ReadLine(); line == nil {
			return textio.WrapName(path, r.Err()) // Spark writes empty parts
		}
	}
	d.paths, d.firstLines = append(d.paths, path), append(d.firstLines, bytes.Clone(line))
	return nil
}

func (d *Directory) openPart(path string) (*textio.Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := textio.NewReader(context.Background(), file) // the outer reader watches the context
	r.Decompress()
	d.closePart = sync.OnceFunc(func() {
		r.ReleaseDecoder()
		_ = file.Close() // it was only read
	})
	if byteOrderMark := "\ufeff"; r.HasPrefix(byteOrderMark) {
		r.Discard(len(byteOrderMark))
	}
	return r, nil
}

// HasRepeatedHeader reports whether there are several parts, and all start with one line that is no comment.
func (d *Directory) HasRepeatedHeader() bool {
	first := d.firstLines[0]
	return !d.HasNoHeader && len(d.paths) > 1 && d.findDifferentPart() < 0 && len(first) > 0 && !textio.IsCommentMark(first[0])
}

func (d *Directory) findDifferentPart() int {
	return slices.IndexFunc(d.firstLines, func(line []byte) bool { return !bytes.Equal(line, d.firstLines[0]) })
}

// CheckHeaders returns an error unless all parts start with the same line.
func (d *Directory) CheckHeaders() error {
	if index := d.findDifferentPart(); index >= 0 {
		return textio.WrapName(d.paths[index], fmt.Errorf("the part starts with %s, but %s has the header %s",
			textio.Quote(d.firstLines[index]), filepath.Base(d.paths[0]), textio.Quote(d.firstLines[0])))
	}
	return nil
}

// Read ends each part with a newline, and keeps only the first copy of a repeated header.
func (d *Directory) Read(p []byte) (int, error) {
	if d.part == nil {
		index := len(d.startLines)
		if index == len(d.paths) {
			return 0, io.EOF
		}
		r, err := d.openPart(d.paths[index])
		if err != nil {
			return 0, err
		}
		if index > 0 && d.HasRepeatedHeader() {
			r.Discard(min(len(d.firstLines[0]), len(r.Peek(len(d.firstLines[0])))))
		}
		d.part, d.startLines = io.MultiReader(r, strings.NewReader("\n")), append(d.startLines, d.lineCount)
	}
	n, err := d.part.Read(p)
	if d.lineCount += bytes.Count(p[:n], []byte{'\n'}); errors.Is(err, io.EOF) {
		d.closePart()
		d.part, err = nil, nil
	}
	return n, textio.WrapName(d.paths[len(d.startLines)-1], err)
}

// Locate converts a line of the concatenated parts to a part's path and line.
func (d *Directory) Locate(line int) (path string, partLine int) {
	index, _ := slices.BinarySearch(d.startLines, line)
	return d.paths[index-1], line - d.startLines[index-1]
}

// Close closes the current part.
func (d *Directory) Close() error {
	d.closePart()
	return nil
}
