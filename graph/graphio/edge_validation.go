package graphio

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

const (
	// minValidatedRows is the fewest rows among which a pattern is no coincidence.
	minValidatedRows = 5
	// minAlternativeOverlap is the Jaccard index from which two columns hold one kind of id.
	minAlternativeOverlap = 0.2
	// maxLoopDeficit is the factor by which two kinds of vertex can have fewer equal numbers in a row than chance gives.
	maxLoopDeficit = 3
	// maxRelationCount bounds the values of a column that may hold the kind of each edge.
	maxRelationCount = 16
	// minSharedFraction of the vertices occur at both ends, or else other columns may be the ends.
	minSharedFraction = 0.1
	// maxTimedRows bounds the cost of the test for a column of times.
	maxTimedRows = 1 << 14
	// minLeaflessDensity is the number of edges for each vertex from which the first vertex is seldom a leaf.
	minLeaflessDensity = 2
)

var (
	// getItemNamePattern matches the normalized names of what users rate, and
	// getRoleNamePattern those of a role among vertices of one kind.
	getItemNamePattern = compileOnce(`item|movie|product`)
	getRoleNamePattern = compileOnce(`^..?(id)?$|\d|friend|follow|parent|child|neighbo|left|right|first|second|other|call|cit(ed|ing)|contact|manager|from|^to|source|target|ego|alter`)
)

// measureOverlap returns the Jaccard index of two columns' values.
func measureOverlap(s table.Sample, first, second int) float64 {
	return measureSetOverlap(s.GetValues(first), s.GetValues(second))
}

func measureSetOverlap[T string | float64](firstValues, secondValues map[T]bool) float64 {
	sharedCount := 0
	for value := range firstValues {
		if secondValues[value] {
			sharedCount++
		}
	}
	return endCounts{len(firstValues), len(secondValues), sharedCount}.computeOverlap()
}

// endCounts counts the distinct vertices at each end of an edge list.
type endCounts struct{ sources, targets, shared int }

// computeOverlap returns the Jaccard index of the two ends.
func (n endCounts) computeOverlap() float64 {
	return float64(n.shared) / float64(max(1, n.sources+n.targets-n.shared))
}

// countEnds stops after the first part at which isSufficient holds.
func (c *content) countEnds(isSufficient func(counts endCounts, entryCount int) bool) (counts endCounts) {
	const asSource, asTarget = 1, 2
	roles, entryCount := make([]uint8, c.rowIDs.count), 0
	addRole := func(vertices []int32, role uint8, count *int) {
		for _, v := range vertices {
			if roles[v]&role == 0 {
				if roles[v], *count = roles[v]|role, *count+1; roles[v] != role {
					counts.shared++
				}
			}
		}
	}
	for _, part := range c.parts {
		addRole(part.Rows, asSource, &counts.sources)
		addRole(part.Cols, asTarget, &counts.targets)
		if entryCount += len(part.Rows); isSufficient(counts, entryCount) {
			break
		}
	}
	return counts
}

// validate rejects an inferred layout that the complete data contradicts, or that has an equally good alternative.
func (l *edgeList) validate(c *content) error {
	in, entryCount, n := l.in, c.entries(), c.rowIDs.count
	if count := int(l.AmbiguousCommentCount.Load()); count > 0 && c.rowIDs.isText() {
		in.note("skipped %s starting with # or %% that could be edges; put such ids in quotes", textio.FormatCount(count, "comment"))
	}
	if count := int(l.skippedCount.Load()); count > 0 {
		in.note("skipped %s without two ends, such as totals or vertices", textio.FormatCount(count, "row"))
	}
	if declaredCount := findDeclaredEdgeCount(l.Table); entryCount < declaredCount {
		in.note("the file's comments promise %d edges, but it has %d: it may be cut short", declaredCount, entryCount)
	}
	if entryCount < minValidatedRows || isKONECT(l.Table, "") {
		return nil
	}
	if l.unusedNumbers != nil && isNearlyComplete(n, entryCount) && c.census().nonzeros() <= n*n && !in.anyShape {
		return fmt.Errorf("all pairs are listed, so only weights tell them apart: give --weight-column (numbers are in column %s), "+
			"with --weights distance or evalue if small means close, or --weight-column none", l.FormatColumns(l.unusedNumbers...))
	}
	if l.Header == nil && in.Header == DetectHeader {
		if err := l.validateFirstRow(c); err != nil {
			return err
		}
	}
	if in.Bipartite || in.anyShape || !l.areEndsGuessed || l.lastSource > l.source || l.Header == nil && l.Width == 2 {
		return nil
	}
	return l.validateEnds(c)
}

// validateEnds checks that the two ends hold ids of one kind.
func (l *edgeList) validateEnds(c *content) error {
	_, _, hasAlternative := l.findAlternativeEnds(false)
	minShared := 1
	if hasAlternative {
		minShared += int(minSharedFraction * float64(c.rowIDs.count))
	}
	counts := c.countEnds(func(counts endCounts, entryCount int) bool {
		return counts.shared >= minShared && counts.sources < entryCount
	})
	isKey := counts.sources == c.entries() // as the id of an edge is
	first, second, hasAlternative := l.findAlternativeEnds(isKey)
	ends := "columns " + l.FormatColumns(l.source) + " and " + l.FormatColumns(l.target)
	overlap := ends + " share " + textio.FormatCount(counts.shared, "id")
	confirmation := fmt.Sprintf("--source-column %d --target-column %d", l.source+1, l.target+1)
	hasTwoKinds := counts.shared > 0 && !c.rowIDs.isText() && l.numbersTwoKinds(c)
	switch endWidth := l.findEndWidth(); {
	case counts.shared < minShared && endWidth > 1:
		return fmt.Errorf("%s, and each end seems to take %d columns: give --source-column 1-%[2]d --target-column %d-%d, or else %s",
			overlap, endWidth, endWidth+1, 2*endWidth, confirmation)
	case l.startsWithTimes(c):
		return fmt.Errorf("column %s ascends like a time, and columns %s and %s fit better as the ends of the edges: give --source-column %d --target-column %d, or else %s",
			l.FormatColumns(l.source), l.FormatColumns(l.target), l.FormatColumns(l.weight), l.target+1, l.weight+1, confirmation)
	case hasAlternative && (isKey || counts.shared < minShared):
		return fmt.Errorf("%s, and columns %s and %s fit better as the ends of the edges: give --source-column %d --target-column %d, or else %s",
			overlap, l.FormatColumns(first), l.FormatColumns(second), first+1, second+1, confirmation)
	case counts.shared == 0 && counts.targets <= maxRelationCount && l.Sample.IsText(l.target+1) && len(l.Sample.GetValues(l.target+1)) > 2*counts.targets && l.Header == nil:
		return fmt.Errorf("%s, and the second has only %s, as a kind of edge would: give --target-column %d, or else %s",
			overlap, textio.FormatCount(counts.targets, "value"), l.target+2, confirmation)
	case isKey && (counts.shared == 0 && l.Width > max(l.target, l.weight)+1 || hasTwoKinds && l.Width > l.target+1):
		return fmt.Errorf("%s, and the first differs in every row: if it names the edges, give --source-column %d --target-column %d, or else --bipartite or %s; for points use knn",
			overlap, l.target+1, l.target+2, confirmation)
	case counts.shared == 0:
		l.in.note("no id is both a source and a target; --bipartite scores such a graph with the two-mode null model")
	case hasTwoKinds:
		return fmt.Errorf("%s seem to number two kinds of vertex, and have numbers in common: give --bipartite, or %s if equal numbers are one vertex", ends, confirmation)
	}
	return nil
}

// startsWithTimes recognizes rows of a time and two vertices: the sources ascend, and the weights
// never equal their target, yet share far more values with the targets than the sources do.
func (l *edgeList) startsWithTimes(c *content) bool {
	if l.Header != nil || l.weight != l.target+1 || l.in.Weight != "" || c.rowIDs.isText() {
		return false
	}
	targets, weights, previousSource, rowCount := map[float64]bool{}, map[float64]bool{}, int32(0), 0
	for _, part := range c.parts {
		for index := 0; index < len(part.Rows) && rowCount < maxTimedRows; index++ {
			target, weight := float64(c.rowIDs.number(int(part.Cols[index]))), part.Value(index)
			if part.Rows[index] < previousSource || weight == target || weight != math.Trunc(weight) {
				return false
			}
			targets[target], weights[weight], previousSource, rowCount = true, true, part.Rows[index], rowCount+1
		}
	}
	overlap := measureSetOverlap(targets, weights)
	return len(weights) > maxRelationCount && overlap >= minAlternativeOverlap &&
		overlap > 2*c.countEnds(func(endCounts, int) bool { return false }).computeOverlap()
}

// numbersTwoKinds reports whether integer ends count different things. The signs are
// ranges that end far apart, and rows with equal numbers, which chance gives two kinds.
// Under a header of two nouns one sign suffices; otherwise both ranges must also be without gaps.
func (l *edgeList) numbersTwoKinds(c *content) bool {
	source, target := l.GetName(l.source), l.GetName(l.target)
	_, isPair := findPairStem(l.Header, l.source, l.target)
	hasNouns := l.Header != nil && !isPair && !getRoleNamePattern().MatchString(source) && !getRoleNamePattern().MatchString(target)
	if hasNouns && getItemNamePattern().MatchString(source) != getItemNamePattern().MatchString(target) {
		return true
	}
	limit, sideMaxima := int32((1-minSharedFraction)*float64(c.rowIDs.count-1)), [2]int32{}
	for _, part := range c.parts {
		if len(part.Rows) > 0 {
			sideMaxima = [2]int32{max(sideMaxima[0], slices.Max(part.Rows)), max(sideMaxima[1], slices.Max(part.Cols))}
		}
		if min(sideMaxima[0], sideMaxima[1]) >= limit {
			return hasNouns && maxLoopDeficit*c.census().loops*c.rowIDs.count >= c.entries()
		}
	}
	counts := c.countEnds(func(endCounts, int) bool { return false })
	hasNoGaps := counts.sources == int(sideMaxima[0])+1 && counts.targets == int(sideMaxima[1])+1
	hasLoops := c.census().loops > 0
	return hasNouns && (hasLoops || strings.HasSuffix(target, "id")) || hasNoGaps && (hasLoops || counts.sources == c.entries()) && counts.shared >= minValidatedRows
}

// findEndWidth returns the period with which the leading columns repeat their values, or 1.
// Numbers overlap by chance, and so need more evidence than text such as chr1.
func (l *edgeList) findEndWidth() int {
	s := l.Sample
	for width := 2; 2*width <= min(l.Width, table.MaxInspectedColumns); width++ {
		firstOverlap, secondOverlap := measureOverlap(s, 0, width), measureOverlap(s, 1, width+1)
		if min(firstOverlap, secondOverlap) >= minAlternativeOverlap || width > 2 && firstOverlap >= minAlternativeOverlap && secondOverlap > 0 ||
			s.IsText(0) && firstOverlap > 0 && (secondOverlap > 0 || s.IsNumeric(1) && s.IsNumeric(width+1)) {
			return width
		}
	}
	return 1
}

// findAlternativeEnds returns two other columns that are named as a pair, or that share
// far more ids than the inferred ends. A column with far fewer values than the target is
// an attribute. Weights resemble ids, and so are an alternative only if the source is a key,
// or if they never equal the target, as in rows of a time and two vertices.
func (l *edgeList) findAlternativeEnds(isSourceKey bool) (first, second int, found bool) {
	s := l.Sample
	minOverlap, minValueCount := 2*measureOverlap(s, l.source, l.target), len(s.GetValues(l.target))/2
	for second = 1; second < min(l.Width, table.MaxInspectedColumns); second++ {
		for first = range second {
			isEqual := func(r table.Row) bool { return bytes.Equal(r.GetCell(first), r.GetCell(second)) }
			if first == l.source && (second == l.target || isSourceKey) ||
				(first == l.weight || second == l.weight) && !isSourceKey && (first != l.target || slices.ContainsFunc(s, isEqual)) {
				continue
			}
			_, isPair := findPairStem(l.Header, first, second)
			differs := slices.ContainsFunc(s, func(r table.Row) bool { return !isEqual(r) })
			overlap := measureOverlap(s, first, second)
			if isPair && first <= l.target || differs && overlap > minOverlap && (overlap >= minAlternativeOverlap || s.IsText(first)) && len(s.GetValues(second)) >= minValueCount {
				return first, second, true
			}
		}
	}
	return 0, 0, false
}

// validateFirstRow checks a first row that was read as an edge without the user's word.
func (l *edgeList) validateFirstRow(c *content) error {
	const advice = "give --header yes to skip it, or --header no if it is an edge"
	const pandasMessage = "the row counts the columns, as a header by pandas does: %s"
	first, n, otherCount := l.Sample[0], c.rowIDs.count, c.entries()-1
	sizes, _ := textio.ParseCounts(first.Cells)
	switch {
	case len(sizes) > 1 && (sizes[len(sizes)-1] == otherCount || sizes[0] == otherCount && len(sizes) == 2) && sizes[0] >= n-2:
		// No path or cycle starts so by chance.
		if len(sizes) == 2 && sizes[1] > n || len(sizes) == 3 && sizes[0] == sizes[1] {
			return textio.Errorf(first.Line, "the row looks like the counts of vertices and edges: %s", advice)
		}
		l.in.note("the first row was read as an edge, but may hold the counts of vertices and edges: if so, give --header yes")
	case first.CountsColumns() && l.Width == 2 && l.Comments == nil && !c.rowIDs.isText() && l.hasUnrelatedFirstRow(c):
		return textio.Errorf(first.Line, pandasMessage, advice)
	case first.CountsColumns() && (l.UsesSeparator(",") || l.UsesSeparator("\t") && l.Width > 2 && l.Comments == nil || c.rowIDs.isText()):
		// As an edge, 0-1 is listed once, and is seldom the only edge of vertex 0.
		if zeroCount, _, pairCount := c.countFirstEdge(); c.rowIDs.isText() && zeroCount == 1 || pairCount > 1 || zeroCount == 1 && l.Width > 2 {
			return textio.Errorf(first.Line, pandasMessage, advice)
		} else if zeroCount == 1 || l.Width > 2 {
			l.in.note("the first row was read as an edge, but counts the columns: if it is a header by pandas, give --header yes")
		}
	case c.rowIDs.isText():
		if zeroCount, oneCount, _ := c.countFirstEdge(); zeroCount+oneCount == 2 {
			l.in.note("the first row, %s and %s, was read as an edge that touches no other: if it is a header, give --header yes",
				textio.Quote(first.GetCell(l.source)), textio.Quote(first.GetCell(l.target)))
		}
	}
	return nil
}

// hasUnrelatedFirstRow reports whether the row 0, 1 is unlike the start of an edge list. A list
// that is sorted, or numbered by first appearance, continues with one of the first three vertices.
func (l *edgeList) hasUnrelatedFirstRow(c *content) bool {
	if part := c.parts[0]; (l.UsesSeparator(",") || l.UsesSeparator("\t")) && len(part.Rows) > 1 && min(part.Rows[1], part.Cols[1]) > 2 {
		return true
	}
	if !l.UsesSeparator(",") || c.entries() < minLeaflessDensity*c.rowIDs.count {
		return false
	}
	zeroCount, _, _ := c.countFirstEdge()
	return zeroCount == 1
}

// countFirstEdge counts the entries at vertex 0, at vertex 1, and from 0 to 1.
func (c *content) countFirstEdge() (zeroCount, oneCount, pairCount int) {
	var counts [2]int
	for _, part := range c.parts {
		for index, u := range part.Rows {
			if v := part.Cols[index]; min(u, v) < 2 {
				if counts[min(u, v)]++; u+v == 1 {
					counts[1]++
					pairCount += int(v)
				}
			}
		}
	}
	return counts[0], counts[1], pairCount
}

// findDeclaredEdgeCount returns the count in KONECT's second comment or after SNAP's "Edges:", or 0.
func findDeclaredEdgeCount(t *table.Table) int {
	for index, comment := range t.Comments {
		words := strings.Fields(comment)
		position := slices.Index(words, "Edges:") + 1
		if position < len(words) && (position > 0 || index == 1 && isKONECT(t, "")) {
			count, _ := textio.ParseCount([]byte(words[position]))
			return count
		}
	}
	return 0
}
