package graphio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// join gives each vertex its row's label.
func (r *labelRows) join(in *input, ids *IDs) (*Labeling, error) {
	if l := r.joinIntegers(ids); l != nil {
		l.IDs, l.Notes = *ids, in.notes
		return l, nil
	}
	r.convertToText()
	var rowOf []int32 // of each vertex, or -1
	var err error
	if r.ids.count == 0 {
		rowOf, err = r.inOrder(in, ids)
	} else {
		rowOf, err = r.byID(in, ids)
	}
	if err != nil {
		return nil, err
	}
	l, index := &Labeling{IDs: *ids, Labels: rowOf}, map[string]int32{}
	for v, row := range rowOf {
		if row < 0 || len(r.labels.name(int(row))) == 0 {
			l.Labels[v] = Unlabeled
			l.Missing++
			continue
		}
		name := canonicalize(r.labels.name(int(row)))
		label, found := index[string(name)]
		if !found {
			label, l.Names = int32(len(l.Names)), append(l.Names, string(name))
			index[l.Names[label]] = label
		}
		l.Labels[v] = label
	}
	if r.ids.count == 0 && len(l.Names) == ids.count && ids.count >= minValidatedRows && !table.IsNumeric([]byte(l.Names[0])) {
		return nil, fmt.Errorf("the file has one column, and all its lines differ, such as %s: if they hold ids and labels, give --separator", textio.Quote(l.Names[0]))
	}
	l.dropPlaceholders(in)
	l.noteNoiseLabel(in)
	noteSpellings(in, Named(l.Names), "labels", "classes")
	if l.Missing == ids.count && ids.count > 0 {
		return nil, errors.New("the file gives no vertex a label")
	}
	if l.Missing > 0 {
		in.note("the file gives no label to %s of %d, such as %s", textio.FormatCount(l.Missing, "vertex"), ids.count, textio.Quote(ids.Name(slices.Index(l.Labels, Unlabeled))))
	}
	l.Notes = in.notes
	return l, nil
}

// noteNoiseLabel points out the label by which DBSCAN and others mark unassigned vertices.
func (l *Labeling) noteNoiseLabel(in *input) {
	if label := slices.IndexFunc(l.Names, func(name string) bool { return name == "-1" || name == "-1.0" }); label >= 0 {
		count := 0
		for _, other := range l.Labels {
			if int(other) == label {
				count++
			}
		}
		in.note("the label -1 of %s counts as one class; if it marks noise, leave those cells empty to exclude them", textio.FormatCount(count, "vertex"))
	}
}

// joinIntegers is the fast path of join. It returns nil unless every vertex has exactly one row.
func (r *labelRows) joinIntegers(ids *IDs) *Labeling {
	numbers, labels := r.integers.Rows, r.integers.Cols
	if len(numbers) == 0 || len(numbers) != ids.count || ids.isText() || int(slices.Max(labels)) > ids.count {
		return nil
	}
	l := &Labeling{Labels: slices.Repeat([]int32{Unlabeled}, ids.count)}
	for row, id := range numbers {
		v := row // as in a file that this package wrote
		if ids.number(v) != int64(id) {
			v = ids.findNumber(int64(id))
		}
		if v < 0 || l.Labels[v] != Unlabeled {
			return nil
		}
		l.Labels[v] = labels[row]
	}
	positions := make([]int32, ids.count+1) // in Names, from 1
	for v, label := range l.Labels {
		if positions[label] == 0 {
			l.Names = append(l.Names, strconv.Itoa(int(label)))
			positions[label] = int32(len(l.Names))
		}
		l.Labels[v] = positions[label] - 1
	}
	return l
}

// convertToText moves the integers to ids and labels.
func (r *labelRows) convertToText() {
	var digits [textio.WordDigits]byte
	for row, id := range r.integers.Rows {
		r.ids.add(textio.AppendInt(digits[:0], int64(id)))
		r.labels.add(textio.AppendInt(digits[:0], int64(r.integers.Cols[row])))
		r.lines = append(roomFor(r.lines, 1), r.firstLine+row)
	}
	r.integers = sparse.Triplets{}
}

// collectIDs returns the distinct ids in the order of the rows.
func (r *labelRows) collectIDs() *IDs {
	if r.convertToText(); r.ids.count == 0 {
		count := r.labels.count
		if count > 1 && !table.IsNumeric(r.labels.name(0)) && table.IsNumeric(r.labels.name(1)) {
			count-- // a header
		}
		return new(Numbered(count, 0))
	}
	if numbers, ok := r.ids.wholeNumbers(); ok && slices.IsSorted(numbers) {
		numbers = slices.Compact(numbers)
		return &IDs{count: len(numbers), numbers: numbers}
	}
	var ids IDs
	names, _ := r.ids.withoutGuards()
	for row, find := 0, names.finder(); row < names.count; row++ {
		if find(names.name(row)) == row {
			ids.add(names.name(row))
		}
	}
	return &ids
}

// dropPlaceholders takes NA for a missing label among numbers. Among words it may be a word.
func (l *Labeling) dropPlaceholders(in *input) {
	isPlaceholder := func(name string) bool { return table.IsMissing([]byte(name)) }
	first := slices.IndexFunc(l.Names, isPlaceholder)
	if first < 0 {
		return
	}
	var kept []string
	places := make([]int32, len(l.Names))
	for label, name := range l.Names {
		switch places[label] = Unlabeled; {
		case isPlaceholder(name):
		case table.IsNumeric([]byte(name)):
			places[label], kept = int32(len(kept)), append(kept, name)
		default:
			in.note("the label %s counts as a class; leave the cell empty where a vertex has none", textio.Quote(l.Names[first]))
			return
		}
	}
	for v, label := range l.Labels {
		if label != Unlabeled {
			if l.Labels[v] = places[label]; places[label] == Unlabeled {
				l.Missing++
			}
		}
	}
	l.Names = kept
}

// inOrder allows a first row too many, if it is text that no other row has: a header.
func (r *labelRows) inOrder(in *input, ids *IDs) ([]int32, error) {
	first := 0
	if r.labels.count == ids.count+1 && in.Header == DetectHeader && r.labels.finder()(r.labels.name(0)) == 0 && !table.IsNumeric(r.labels.name(0)) {
		first = 1
	}
	if r.labels.count-first != ids.count {
		return nil, fmt.Errorf("the file has %s and no ids, but the graph has %s", textio.FormatCount(r.labels.count, "label"), textio.FormatCount(ids.count, "vertex"))
	}
	if ids.count > 0 && ids.isText() && ids.aliases == nil {
		in.note("the file has no ids, so its labels go to the vertices in order of first appearance, from %s", textio.Quote(ids.name(0)))
	}
	rowOf := make([]int32, ids.count)
	for v := range rowOf {
		rowOf[v] = int32(first + v)
	}
	return rowOf, nil
}

// vertices returns the vertex of each row, or -1, under the reading of the ids
// that finds the most: as they stand, without a CSV's guards, or as aliases.
func (r *labelRows) vertices(in *input, ids *IDs) (best []int32, most int) {
	spellings := []IDs{r.ids}
	if plain, changed := r.ids.withoutGuards(); changed {
		spellings = []IDs{plain, r.ids}
	}
	for primary := ids; ids != nil && (most < r.ids.count || primary.prefersAliases); ids = ids.aliases {
		find := ids.finderOfEquivalents()
		for _, names := range spellings {
			vertices, found := make([]int32, names.count), 0
			for row := range vertices {
				if vertices[row] = int32(find(names.name(row))); vertices[row] >= 0 {
					found++
				}
			}
			if found > most {
				best, most = vertices, found
			} else if found == most && ids != primary && primary.prefersAliases && !slices.Equal(vertices, best) && (!r.prefersIDs || !slices.IsSorted(best)) {
				in.note("the ids match both the vertices' id and their name or label, and are joined to the latter, as networkx writes them")
				best = vertices
			}
		}
	}
	return best, most
}

func (r *labelRows) byID(in *input, ids *IDs) ([]int32, error) {
	vertices, found := r.vertices(in, ids)
	if found == 0 && ids.count > 0 {
		return nil, fmt.Errorf("none of the file's ids, such as %s, is a vertex of the graph, such as %s; "+
			"--id-column names the ids, and --id-column none joins by the order of the rows", textio.Quote(r.ids.name(r.ids.count-1)), textio.Quote(ids.Name(0)))
	}
	rowOf, overlapping := slices.Repeat([]int32{-1}, ids.count), map[int32]bool{}
	for row, v := range vertices {
		if v < 0 {
			continue
		}
		if before := int(rowOf[v]); before >= 0 && !bytes.Equal(r.labels.name(before), r.labels.name(row)) {
			if overlapping[v] = true; r.mayOverlap {
				continue
			}
			return nil, textio.Errorf(r.line(row), "vertex %s has two labels, %s and %s", textio.Quote(r.ids.name(row)), textio.Quote(r.labels.name(before)), textio.Quote(r.labels.name(row)))
		}
		rowOf[v] = int32(row)
	}
	for v := range overlapping {
		rowOf[v] = -1
	}
	if len(overlapping) > 0 {
		in.note("the communities overlap: left out %s with more than one", textio.FormatCount(len(overlapping), "vertex"))
	}
	unknownRow := slices.Index(vertices, -1)
	if unknownRow < 0 {
		return rowOf, nil
	}
	if r.isShifted(ids, rowOf) {
		return nil, fmt.Errorf("the file's ids are off by one: it has %s, and the graph's vertices run from %d to %d",
			textio.Quote(r.ids.name(unknownRow)), ids.number(0), ids.number(ids.count-1))
	}
	// One unknown id in the first row, where every vertex has its label, is a header.
	if unknownRow > 0 || found < r.ids.count-1 || slices.Contains(rowOf, -1) || table.IsNumeric(r.ids.name(0)) {
		in.note("skipped %s whose id is not in the graph, such as %s", textio.FormatCount(r.ids.count-found, "row"), textio.Quote(r.ids.name(unknownRow)))
	}
	return rowOf, nil
}

// isShifted reports whether the file counts from 0 where the graph counts from 1, or the reverse.
func (r *labelRows) isShifted(ids *IDs, rowOf []int32) bool {
	numbers, ok := r.ids.wholeNumbers()
	if !ok || ids.isText() || len(numbers) != ids.count || !slices.Contains(rowOf, -1) {
		return false
	}
	by := slices.Min(numbers) - ids.number(0)
	return (by == 1 || by == -1) && slices.Max(numbers)-ids.number(ids.count-1) == by
}

func (r *labelRows) line(row int) int {
	if r.lines == nil {
		return 0
	}
	return r.lines[row]
}
