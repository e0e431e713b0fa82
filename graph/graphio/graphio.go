// Package graphio reads graphs, matrices, partitions and points from the files
// that people have, and writes results in forms that other tools read.
//
// Readers undo gzip, bzip2 and zstd, find the format from the content and the
// file's name, keep ids as exact text, and say in notes what they merged or
// dropped. Bad input gives an [*Error] with the file and the line.
package graphio

import (
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// Options steers a reader. The zero value detects everything.
type Options struct {
	// Name is the file's name, for messages and for its extension.
	Name string
	// Format overrides detection.
	Format Format
	// Directed asks ReadGraph for a directed graph, as graph.FromArcs builds it.
	Directed bool
	// Bipartite makes the sources and the targets, or the rows and the columns, two
	// kinds of vertex. The graph's modularity is then Barber's.
	Bipartite bool
	// Weights says what the numbers mean.
	Weights Weights
	// Separator is the text between a table's cells. A space stands for any whitespace.
	Separator string
	// Symmetrize says that the file holds one triangle of a symmetric matrix.
	// Entries that it lists in both triangles must be equal, and count once.
	Symmetrize bool
	// Encoding is the WHATWG label of a text file's encoding, such as windows-1252.
	// The default is UTF-8, and a byte order mark overrides it.
	Encoding string
	// Header says whether a table's first row names its columns.
	Header Header
	// Source, Target and Weight pick the columns of an edge list, ID and Label
	// those of a partition, and ID that of a table of points. Each is a name
	// from the header, or a position from 1; Source and Target may be a range
	// such as 1-3. Weight also names an edge attribute of GML and GraphML.
	// Weight and ID may be NoColumn.
	Source, Target, Weight, ID, Label string
	// Names is the vertex attribute of GML or GraphML to use in place of the id.
	Names string
	// MapFile maps an uncompressed .smc file, given as an *os.File, where it would
	// otherwise be copied. The mapping lasts until the process exits.
	MapFile bool
	// Progress is told what fraction of the file is read, or 0 if its size is unknown, and
	// when the graph is being built. Calls may come from several goroutines.
	Progress func(phase string, done float64)
}

// NoColumn as Options.Weight ignores a file's weights, and as Options.ID says
// that a table has no ids.
const NoColumn = table.NoColumn

// Network is a graph as read from a file.
type Network struct {
	Graph *graph.Graph
	// Arcs has the weight of the arc from i to j in entry (i, j), loops included.
	// It is nil unless Options.Directed is set, and Options.Bipartite is not.
	Arcs   *sparse.Matrix
	IDs    IDs
	Format Format
	// Notes say what was merged, dropped or assumed, one sentence each.
	Notes []string
}

// Matrix is a sparse matrix of any shape and sign as read from a file.
type Matrix struct {
	Matrix         *sparse.Matrix
	RowIDs, ColIDs IDs
	Format         Format
	Notes          []string
}

// Labeling is a partition file joined to a graph's vertices.
type Labeling struct {
	// IDs names the vertices.
	IDs IDs
	// Labels has an index into Names for each vertex, or Unlabeled. With nothing
	// missing, graph.Partition{Labels, len(Names)} is a partition of the graph.
	Labels []int32
	// Names are the labels as the file spelt them, in order of their first vertex.
	Names []string
	// Missing counts the vertices that the file gives no label.
	Missing int
	Notes   []string
}

// Unlabeled marks a vertex that a partition file leaves out.
const Unlabeled = -1

// Points is a table of feature vectors, one a row.
type Points struct {
	Data *mat.Dense
	// IDs come from the id column, or else count the rows from 0.
	IDs IDs
	// Columns names the features. It is nil if the table has no header.
	Columns []string
	Notes   []string
}

// ErrEncoding is wrapped by the error for an id or a label that is not valid UTF-8.
var ErrEncoding = textio.ErrEncoding

// Error is an error in an input file, with the file's Name and the Line from 1, or 0.
type Error = textio.Error
