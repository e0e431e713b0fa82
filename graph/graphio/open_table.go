package graphio

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// OpenDirectory opens a table that is stored as part files, as Spark writes it.
// Pass the result itself, not a wrapper, to any reader of this package.
func OpenDirectory(path string) (io.ReadCloser, error) {
	directory, err := table.OpenDirectory(path)
	if err != nil {
		return nil, locateError(err, path, nil)
	}
	return directory, nil
}

// openTable is the one entry to tables, in text or Parquet.
func (in *input) openTable(isKnownHeader func(names []string, below table.Sample) bool) (*table.Table, error) {
	if in.isParquet {
		return table.OpenParquet(in.ctx, in.source, in.Reader)
	}
	directory, isDirectory := in.source.(*table.Directory)
	t, err := table.OpenText(in.Reader, table.Options{
		Separator: in.Separator, IsKnownHeader: isKnownHeader, HasNoHeader: in.Header == NoHeader,
		HasHeader: in.Header == WithHeader || isDirectory && directory.HasRepeatedHeader(),
	})
	if err != nil {
		return nil, err
	}
	if t.TitleCount > 0 {
		in.note("skipped %s above the table", textio.FormatCount(t.TitleCount, "title line"))
	}
	if isDirectory && t.Header != nil {
		err = directory.CheckHeaders()
	}
	return t, err
}

// startsWithColumnNumbers reports whether the first row may be pandas's header 0, 1, 2, ….
func (in *input) startsWithColumnNumbers(t *table.Table) bool {
	return in.Header == DetectHeader && t.Header == nil && len(t.Sample) > 1 && t.Sample[0].CountsColumns()
}

// containsSelectedName reports whether names include a column name that the user gave.
func containsSelectedName(names []string, selectors ...string) bool {
	return slices.ContainsFunc(selectors, func(selector string) bool {
		name := table.NormalizeName(selector)
		return selector != NoColumn && strings.ContainsFunc(name, unicode.IsLetter) && table.FindColumn(names, name) >= 0
	})
}

// isTotalName reports whether cell labels a spreadsheet's row of sums.
func isTotalName(cell []byte) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, table.NormalizeName(string(cell)))
}

// compileOnce keeps regular expressions out of the start-up time.
func compileOnce(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
