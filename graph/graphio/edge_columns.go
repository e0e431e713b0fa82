package graphio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// The normalized names by which the columns of an edge list are known, the likeliest first.
var (
	sourceNames = strings.Fields("source from src origin sender start tail follower citing row")
	targetNames = strings.Fields("target to dst dest destination tgt receiver recipient end head followee followed cited col column")
	weightNames = strings.Fields("weight weights edgeweight wt w value strength similarity count score combinedscore")
	indexNames  = []string{"", "id", "index", "edgeid", "unnamed0"}
	// vertexNouns are the stems of pairs such as gene1 and gene2.
	vertexNouns = strings.Fields("node vertex id gene protein user author item name person")

	getEndSuffixPattern = compileOnce(`(node|vertex|user)?(n?id)?$`)
	// getIDNamePattern matches names such as customer_id, PassengerId and Pubmed ID.
	getIDNamePattern = compileOnce(`[ _.-](?i:id)$|[a-z](Id|ID)$`)
	// getNotWeightPattern matches at either end of a name, since "sentiment" contains "time".
	getNotWeightPattern = compileOnce(`^(time([^s]|$)|date|year|epoch|unix|type|label)|(time|date|year|stamp|epoch|unix|type|kind|label|key|layer|group|class|category|colou?r|rank|suid)(s|ms|utc|code)?$`)
	// getEdgeNamePattern matches Cytoscape's name of an edge: "source (interaction) target".
	getEdgeNamePattern = compileOnce(`^(.+?) \([^()]+\) (.+)$`)
	// weightPatterns match the names of numbers that are weights only under Options.Weights.
	weightPatterns = map[Weights]func() *regexp.Regexp{Distance: compileOnce(`dist|cost|length|dissim`), EValue: compileOnce(`^[epq]val|padj|fdr|^p$`)}
)

// edgeColumns is the layout of an edge list. A missing column is -1.
type edgeColumns struct {
	source, target, weight int   // source equals target if one column has both ends
	lastSource, lastTarget int   // greater than source and target if an end spans several columns
	direction              int   // Gephi's Directed or Undirected
	unusedNumbers          []int // the numeric columns, if there is no weight
	// areEndsGuessed is true if neither the header nor the user names the ends.
	areEndsGuessed bool
}

// findNamedEnds finds the source and the target by their names, or as a pair such as gene1
// and gene2. With a gene3, those are the vertices of a matrix.
func findNamedEnds(header []string) (source, target int, ok bool) {
	const maxSearchedColumns = 1 << 10 // keeps a wide matrix quick
	stems := make([]string, min(len(header), maxSearchedColumns))
	for column := range stems {
		stems[column] = getEndSuffixPattern().ReplaceAllString(table.NormalizeName(header[column]), "")
	}
	if source, target = table.FindColumn(stems, sourceNames...), table.FindColumn(stems, targetNames...); source >= 0 && target >= 0 {
		return source, target, true
	}
	for column := 1; column < len(stems); column++ {
		if stem, isPair := findPairStem(header, column-1, column); isPair && slices.Contains(vertexNouns, stem) && table.FindColumn(header, stem+"3") < 0 || stems[column-1] == "u" && stems[column] == "v" {
			return column - 1, column, true
		}
	}
	return 0, 0, false
}

// findPairStem returns the common part of two names that end in 1 and 2, A and B, or the like.
func findPairStem(header []string, first, second int) (stem string, isPair bool) {
	for _, suffixes := range []string{"01", "12", "ab", "uv", "ij", "xy"} {
		if first >= 0 && second < len(header) {
			if stem, found := strings.CutSuffix(table.NormalizeName(header[first]), suffixes[:1]); found && (stem != "" || suffixes[0] > '9') && table.NormalizeName(header[second]) == stem+suffixes[1:] {
				return stem, true
			}
		}
	}
	return "", false
}

// isEdgeHeader also accepts a pair such as R's V1 and V2, unless the ids below have its stem.
func (in *input) isEdgeHeader(names []string, below table.Sample) bool {
	if containsSelectedName(names, in.Source, in.Target, in.Weight) || findEdgeNameColumn(names, below) >= 0 {
		return true
	}
	if source, target, ok := findNamedEnds(names); ok {
		// Names such as u, start and node1 are data if they recur, other than in a repeated header.
		others := slices.DeleteFunc(slices.Clone(below), func(r table.Row) bool {
			return string(r.GetCell(source)) == names[source] && string(r.GetCell(target)) == names[target]
		})
		return slices.Contains([]string{"source", "src"}, table.NormalizeName(names[source])) || !others.ContainsAny(names[source], names[target])
	}
	stem, isPair := findPairStem(names, 0, 1)
	hasStem := func(cell []byte) bool { return strings.HasPrefix(table.NormalizeName(string(cell)), stem) }
	return isPair && slices.Contains([]string{"v", "x", "c", "var", "col", "column", "field"}, stem) && below.CountCells(0, hasStem)+below.CountCells(1, hasStem) == 0
}

func inferEdgeColumns(in *input, t *table.Table) (c edgeColumns, err error) {
	if t.Width < 2 {
		return c, textio.Errorf(t.GetFirstLine(), "an edge needs two fields, without brackets around them; for a separator other than blanks, tabs, commas, semicolons and |, give --separator")
	}
	source, target, areNamed := findNamedEnds(t.Header)
	if c.areEndsGuessed = !areNamed && (in.Source == "" || in.Target == ""); !areNamed {
		source, target = guessEnds(in, t)
	}
	var errs [3]error
	c.source, c.lastSource, errs[0] = t.SelectRange(in.Source, source)
	c.target, c.lastTarget, errs[1] = t.SelectRange(in.Target, target)
	c.weight, errs[2] = t.SelectColumn(in.Weight, -1)
	switch err := cmp.Or(errs[:]...); {
	case err != nil:
		return c, err
	case c.source >= 0 && c.source == c.target && c.weight != c.source && c.source == findEdgeNameColumn(t.Header, t.Sample):
		in.note("took both ends of the edges from column %s", t.FormatColumns(c.source))
		c.areEndsGuessed = false
	case c.source < 0 || c.target < 0 || c.isEnd(c.weight) || max(c.source, c.target) <= min(c.lastSource, c.lastTarget):
		return c, errors.New("the source, the target and the weight must be different columns")
	case c.areEndsGuessed && slices.Contains(weightNames, t.GetName(c.target)):
		return c, fmt.Errorf("column %s cannot be an end of the edges: name the ends by --source-column and --target-column", t.FormatColumns(c.target))
	case c.areEndsGuessed && t.Header != nil:
		in.note("took the first row as a header, and columns %s and %s as the ends of the edges (see --header, --source-column, --target-column)",
			t.FormatColumns(c.source), t.FormatColumns(c.target))
	}
	if c.direction = table.FindColumn(t.Header, "type"); in.Weight == "" {
		err = c.inferWeight(in, t, areNamed)
	}
	return c, err
}

func (c *edgeColumns) isEnd(column int) bool {
	return c.source <= column && column <= c.lastSource || c.target <= column && column <= c.lastTarget
}

// guessEnds returns the default ends of a table whose header does not name them.
func guessEnds(in *input, t *table.Table) (source, target int) {
	if in.Source == "" && in.Target == "" {
		if column := findEdgeNameColumn(t.Header, t.Sample); column >= 0 {
			return column, column
		}
		if hasRelationColumn(t) {
			in.note("took columns 1 and 3 as the ends of the edges, and column 2 as their kind (see --target-column)")
			return 0, 2
		}
	}
	if name := t.GetName(0); t.Width > 2 && t.Header != nil && (slices.Contains(indexNames, name) || slices.Contains(weightNames, name)) {
		return 1, 2
	}
	return 0, 1
}

// findEdgeNameColumn returns the column of Cytoscape's edge names, or -1.
func findEdgeNameColumn(header []string, s table.Sample) int {
	const maxNameBytes = 1 << 10 // keeps the test quick on long cells
	column := table.FindColumn(header, "sharedname", "name")
	if column >= 0 && 2*s.CountCells(column, func(cell []byte) bool { return len(cell) < maxNameBytes && getEdgeNamePattern().Match(cell) }) > len(s) {
		return column
	}
	return -1
}

// hasRelationColumn reports whether the second column stands between the ends: as
// arrows, or as words that are no vertices between two columns that share some.
func hasRelationColumn(t *table.Table) bool {
	s := t.Sample
	return t.Header == nil && t.Width > 2 && (s.HasOnly(1, func(cell []byte) bool { return len(bytes.Trim(cell, "<->=")) == 0 }) ||
		s.IsText(1) && s.IsText(2) && !s.IsText(3) && measureOverlap(s, 0, 2) > 0 && measureOverlap(s, 0, 1) == 0)
}

// inferWeight takes the column with a weight's name. Failing that, it takes the
// candidate that follows unnamed ends, or the only candidate.
func (c *edgeColumns) inferWeight(in *input, t *table.Table, areEndsNamed bool) error {
	s := slices.DeleteFunc(slices.Clone(t.Sample), func(r table.Row) bool { return len(r.GetCell(c.source)) == 0 })
	next := max(c.lastSource, c.lastTarget) + 1
	others := t.FilterColumns(func(column int) bool {
		return !c.isEnd(column) && (t.Header == nil && column >= next || !slices.Contains(indexNames, t.GetName(column)))
	})
	numeric := slices.DeleteFunc(slices.Clone(others), func(column int) bool { return !s.IsNumeric(column) })
	candidates := slices.DeleteFunc(slices.Clone(numeric), func(column int) bool { return !c.isWeightCandidate(t, column) })
	switch c.weight = findNamedWeight(in, t, others); {
	case c.weight >= 0 && s.HasOnly(c.weight, isPlaceholder) && (t.IsComplete || t.GetName(c.weight) != "weight"):
		in.note("column %s is empty, so the edges have no weights", t.FormatColumns(c.weight))
		c.weight = -1
		return nil
	case c.weight >= 0, isKONECT(t, "unweighted"):
	case t.Header == nil && (s.HasOnly(next, isDictionary) || isKONECT(t, "") && next < t.Width):
		c.weight = next
		return nil
	case !areEndsNamed && slices.Contains(candidates, next), t.Header == nil && !s.IsNumeric(next) && s.CountCells(next, table.IsNumeric) > 0:
		c.weight = next
	case len(candidates) == 1:
		c.weight = candidates[0]
	case len(numeric) == 1 && t.GetName(numeric[0]) == "evalue" && !in.anyShape:
		return fmt.Errorf("column %s holds e-values: give --weights evalue, or --weight-column none", t.FormatColumns(numeric...))
	case len(numeric) > 0:
		c.unusedNumbers = numeric
		in.note("the edges have no weights: column %s may hold timestamps, ids or distances (see --weight-column, --weights)", t.FormatColumns(numeric...))
	}
	if c.weight >= 0 && !strings.HasPrefix(t.GetName(c.weight), "weight") && (t.Header != nil || len(others) > 1) {
		in.note("took column %s as the weight (--weight-column none ignores it)", t.FormatColumns(c.weight))
	}
	return nil
}

// findNamedWeight returns the one of columns whose name best fits in.Weights, or -1.
func findNamedWeight(in *input, t *table.Table, columns []int) int {
	names := make([]string, t.Width)
	for _, column := range columns {
		names[column] = t.GetName(column)
	}
	if getPattern := weightPatterns[in.Weights]; getPattern != nil && slices.ContainsFunc(names, getPattern().MatchString) {
		return slices.IndexFunc(names, getPattern().MatchString)
	}
	if column := table.FindColumn(names, weightNames...); column >= 0 {
		return column
	}
	return slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "weight") })
}

func isPlaceholder(cell []byte) bool { return table.IsMissing(cell) || string(cell) == "-" }

// isWeightCandidate excludes times, ids, distances, and the properties of the two ends.
func (c *edgeColumns) isWeightCandidate(t *table.Table, column int) bool {
	if name := t.GetName(column); name != "" {
		_, endsPair := findPairStem(t.Header, column-1, column)
		_, startsPair := findPairStem(t.Header, column, column+1)
		if startsPair || endsPair && !c.isEnd(column-1) || getIDNamePattern().MatchString(t.Header[column]) || getNotWeightPattern().MatchString(name) ||
			weightPatterns[Distance]().MatchString(name) || weightPatterns[EValue]().MatchString(name) || t.Sample.CountsRows(column) {
			return false
		}
	}
	return !holdsTimestamps(t.Sample, column)
}

const (
	// minTimestamp and maxTimestamp are the Unix times of 1985 and 2100.
	minTimestamp, maxTimestamp = 473_385_600, 4_102_444_800
	// maxRoundDigits is the most significant digits of a scaled weight, which is too round for a time.
	maxRoundDigits = 4
)

// holdsTimestamps recognizes dates such as 20200131, and Unix times in seconds to nanoseconds.
func holdsTimestamps(s table.Sample, column int) bool {
	isRound := func(cell []byte) bool {
		return len(bytes.TrimRight(cell, "0.")) <= maxRoundDigits || bytes.ContainsAny(cell, "eE")
	}
	return !s.HasOnly(column, isRound) && s.HasOnly(column, func(cell []byte) bool {
		seconds, _ := textio.ParseFloat(cell)
		if date, err := time.Parse("20060102", string(cell)); err == nil {
			seconds = float64(date.Unix())
		}
		return slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, func(unit float64) bool { return seconds/unit >= minTimestamp && seconds/unit <= maxTimestamp })
	})
}

// isKONECT reports whether the first comment is KONECT's, such as "sym
// unweighted", and has the given word, if any.
func isKONECT(t *table.Table, word string) bool {
	if len(t.Comments) == 0 {
		return false
	}
	words := strings.Fields(t.Comments[0])
	return len(words) == 2 && slices.Contains([]string{"sym", "asym", "bip"}, words[0]) && (word == "" || slices.Contains(words, word))
}

func isDictionary(cell []byte) bool { return len(cell) > 1 && cell[0] == '{' }

// parseDictionaryWeight returns the number under 'weight' in networkx's attributes, or else 1.
func parseDictionaryWeight(cell []byte) (float64, error) {
	for _, key := range []string{`'weight':`, `"weight":`} {
		if _, value, found := bytes.Cut(cell, []byte(key)); found {
			if end := bytes.IndexAny(value, ",})"); end >= 0 {
				value = value[:end]
			}
			return textio.ParseFloat(bytes.TrimSpace(value[bytes.IndexByte(value, '(')+1:])) // np.float64(2.5)
		}
	}
	return 1, nil
}
