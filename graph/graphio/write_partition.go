package graphio

import (
	"io"

	"github.com/smoothcut/smoothcut/graph"
)

// WritePartition writes the cluster of every vertex: as a ToTSV, ToCSV or ToParquet table
// under the header id, cluster; in vertex order as METIS's ToPart or Pajek's
// ToClu; as a ToJSON list of records; or as an attribute in ToGraphML. Only
// ToGraphML uses g, for its edges or arcs, and g may be nil. It also repeats the
// attributes of a GML or GraphML file from which ids were read.
func WritePartition(w io.Writer, form Output, ids IDs, p graph.Partition, g *graph.Graph) error {
	if err := checkLabels(p, ids); err != nil {
		return err
	}
	return WriteVertexColumns(w, form, ids, g, Column{Name: "cluster", GetInteger: func(v int) int64 { return int64(p.Labels[v]) }})
}
