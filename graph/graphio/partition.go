package graphio

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// labelNames are the plain names of a column of labels, the likeliest first.
// Gephi's "Label" is a vertex's name, so it comes late.
var labelNames = []string{"cluster", "clusterid", "community", "communityid", "modularityclass", "class", "partition", "truth",
	"groundtruth", "gt", "membership", "module", "block", "group", "part", "category", "club", "value", "label"}

// labelRows is a partition file before it is joined to the vertices.
type labelRows struct {
	ids    IDs // empty if the labels are in vertex order
	labels IDs // an empty one is missing
	lines  []int
	// integers holds ids and labels as Rows and Cols, as long as all are small integers.
	integers  sparse.Triplets
	firstLine int // of integers
	// mayOverlap is true for lists of communities, where a vertex can have several rows.
	mayOverlap bool
	// prefersIDs is true if the ids are not meant as aliases, as in the files that this package writes.
	prefersIDs bool
}

// ReadPartition reads a label, which may be any text, for each of the given
// vertices. It takes a table of ids and labels, one label a line in vertex order
// (as in METIS's .part, Pajek's .clu and .npy), JSON, and a vertex attribute of
// GML or GraphML, and lists with one community a line. Rows with ids are joined by id, never by their order.
// Options.Separator is ignored for a file that lacks it, or that has tabs.
func ReadPartition(ctx context.Context, r io.Reader, ids IDs, o Options) (*Labeling, error) {
	return read(ctx, r, o, func(in *input) (*Labeling, error) {
		rows, err := in.readLabels(&ids)
		if err != nil {
			return nil, err
		}
		return rows.join(in, &ids)
	})
}

// ReadLabels is ReadPartition without a graph: the vertices are the file's ids, or else count from 0.
func ReadLabels(ctx context.Context, r io.Reader, o Options) (*Labeling, error) {
	return read(ctx, r, o, func(in *input) (*Labeling, error) {
		rows, err := in.readLabels(nil)
		if err != nil {
			return nil, err
		}
		return rows.join(in, rows.collectIDs())
	})
}

// readLabels reads the rows. The ids, which may be nil, help to infer the layout.
func (in *input) readLabels(ids *IDs) (*labelRows, error) {
	if in.hasArrays() {
		return readLabelArrays(in)
	}
	if err := in.findFormat(); err != nil {
		return nil, err
	}
	switch in.Format {
	case NPY:
		return readLabelArray(in)
	case GML:
		return labelsOf(parseGML(in))
	case GraphML:
		return labelsOf(parseGraphML(in))
	case Pajek:
		for fields, _, ok := in.ReadFields(); ok && !bytes.EqualFold(fields[0], []byte("*vertices")); {
			fields, _, ok = in.ReadFields()
		}
	case Auto, EdgeList, Table:
		if in.isParquet {
			break
		}
		sample, _ := in.PeekLines()
		if looksLikeJSON(sample) || in.Format == Auto && in.extension() == ".json" {
			return readLabelJSON(in)
		}
		// The separator may be meant for the graph alone.
		if !bytes.Contains(sample, []byte(in.Separator)) || bytes.Contains(sample, []byte("\t")) {
			in.Separator = ""
		}
	default:
		return nil, fmt.Errorf("a partition is not read from the format %v", in.Format)
	}
	return readLabelTable(in, ids)
}

func readLabelArray(in *input) (*labelRows, error) {
	dense, err := readDenseArray(in)
	if err != nil {
		return nil, err
	}
	if _, cols := dense.Dims(); cols > 1 {
		return nil, fmt.Errorf("the array has %d columns, and labels have one", cols)
	}
	rows := &labelRows{}
	for _, x := range dense.RawMatrix().Data {
		rows.labels.add(textio.AppendFloat(nil, x))
	}
	return rows, nil
}

func labelsOf(a *attributed, err error) (*labelRows, error) {
	if err != nil {
		return nil, err
	}
	names := labelNames
	if a.in.Label != "" {
		names = []string{a.in.Label}
	}
	for _, name := range names {
		if labels := a.attribute(name); labels != nil {
			a.in.note("the labels are the vertex attribute %s (see --label-column)", textio.Quote(name))
			return &labelRows{ids: a.ids, labels: Named(labels), prefersIDs: true}, nil
		}
	}
	return nil, fmt.Errorf("the vertices have no attribute %s: name the one with the labels by --label-column", textio.Quote(names[0]))
}

// jsonText is a JSON string's text, or any other value as it is spelt. Null is empty.
type jsonText []byte

func (t *jsonText) UnmarshalJSON(value []byte) error {
	if value[0] == '{' || value[0] == '[' {
		return errors.New("not a label")
	}
	text := string(value)
	if value[0] == '"' || text == "null" {
		text = ""
		if err := json.Unmarshal(value, &text); err != nil {
			return err
		}
	}
	*t = jsonText(text)
	return nil
}

// readLabelJSON takes records with an id and a cluster, an object from ids to labels, or a list of labels.
func readLabelJSON(in *input) (*labelRows, error) {
	text, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	var (
		records []struct{ ID, Cluster jsonText }
		byID    map[string]jsonText
		list    []jsonText
		rows    labelRows
	)
	switch {
	case json.Unmarshal(text, &records) == nil:
		rows.prefersIDs = true
		for _, record := range records {
			rows.ids.add(record.ID)
			rows.labels.add(record.Cluster)
		}
	case json.Unmarshal(text, &byID) == nil:
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			rows.ids.add([]byte(id))
			rows.labels.add(byID[id])
		}
	case json.Unmarshal(text, &list) == nil:
		for _, label := range list {
			rows.labels.add(label)
		}
	default:
		return nil, errors.New(`the JSON is not a whole list of {"id", "cluster"} records, object from ids to labels, or list of labels`)
	}
	return &rows, nil
}
