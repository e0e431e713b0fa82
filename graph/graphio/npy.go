package graphio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	npyMagic = "\x93NUMPY"
	// npyAlignment is the multiple of bytes at which the data starts.
	npyAlignment = 64
	// maxNPYHeader is far more than the header of any array of numbers takes.
	maxNPYHeader = 1 << 16
	// elementGrain is the chunk of a parallel loop over an array.
	elementGrain = 1 << 15
)

// array is a NumPy array. Its memory follows the bytes that the file really has,
// whatever the header claims.
type array struct {
	shape   []int
	fortran bool // the first index runs fastest
	kind    byte // f, i, u, b, or S and U for text
	size    int  // of an element
	data    []byte
}

// headerValue returns the text between the marks that follow a key of the header's dictionary.
func headerValue(header, key, opening, closing string) string {
	_, rest, _ := strings.Cut(header, "'"+key+"':")
	rest, found := strings.CutPrefix(strings.TrimSpace(rest), opening)
	if value, _, closed := strings.Cut(rest, closing); found && closed {
		return value
	}
	return "?"
}

func readArray(r io.Reader) (*array, error) {
	header, err := readArrayHeader(r)
	if err != nil {
		return nil, err
	}
	dtype := headerValue(header, "descr", "'", "'")
	a := &array{fortran: strings.Contains(header, "'fortran_order': True")}
	if len(dtype) > 2 {
		a.kind = dtype[1]
		a.size, _ = textio.ParseCount([]byte(dtype[2:]))
	}
	isText := (a.kind == 'S' || a.kind == 'U') && a.size > 0 && a.size < maxNPYHeader
	if !isText && !slices.Contains([]string{"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"}, dtype[min(len(dtype), 1):]) {
		return nil, fmt.Errorf("the array's type %s is not real numbers: save it after astype(float)", textio.Quote(dtype))
	}
	if a.kind == 'U' {
		a.size *= 4
	}
	var ok bool
	if a.shape, ok = textio.ParseCounts(bytes.Fields([]byte(strings.ReplaceAll(headerValue(header, "shape", "(", ")"), ",", " ")))); !ok {
		return nil, errors.New("the array's header has no shape")
	}
	count := 1
	for _, n := range a.shape {
		if n > MaxEntries || count*n > MaxEntries {
			return nil, fmt.Errorf("the array is over the limit of %d entries", MaxEntries)
		}
		count *= n
	}
	if err := memory.Check(fmt.Sprintf("reading an array of %d entries", count), float64(count)*float64(a.size+4)); err != nil {
		return nil, err
	}
	if a.data, err = io.ReadAll(io.LimitReader(r, int64(count*a.size))); err != nil {
		return nil, err
	}
	if a.len() < count {
		return nil, fmt.Errorf("the file ends after %d of %d entries", a.len(), count)
	}
	if dtype[0] == '>' && !isText {
		for element := range slices.Chunk(a.data, a.size) {
			slices.Reverse(element)
		}
	}
	return a, nil
}

func readArrayHeader(r io.Reader) (string, error) {
	errHeader := errors.New("this is not a whole .npy array")
	var start [len(npyMagic) + 2]byte // and the version
	if _, err := io.ReadFull(r, start[:]); err != nil || !bytes.HasPrefix(start[:], []byte(npyMagic)) {
		return "", errHeader
	}
	var length [4]byte
	lengthBytes := length[:]
	if start[len(npyMagic)] == 1 {
		lengthBytes = length[:2]
	}
	if _, err := io.ReadFull(r, lengthBytes); err != nil {
		return "", errHeader
	}
	header := make([]byte, min(binary.LittleEndian.Uint32(length[:]), maxNPYHeader))
	if _, err := io.ReadFull(r, header); err != nil || len(header) == maxNPYHeader {
		return "", errHeader
	}
	return string(header), nil
}

func (a *array) len() int { return len(a.data) / a.size }

// at returns an element in storage order. Text is not a number.
func (a *array) at(i int) float64 {
	var word uint64
	switch element := a.data[i*a.size:]; a.size {
	case 1:
		word = uint64(element[0])
	case 2:
		word = uint64(binary.LittleEndian.Uint16(element))
	case 4:
		word = uint64(binary.LittleEndian.Uint32(element))
	case 8:
		word = binary.LittleEndian.Uint64(element)
	}
	switch unused := (64 - 8*a.size) & 63; {
	case a.kind == 'f' && a.size == 8:
		return math.Float64frombits(word)
	case a.kind == 'f' && a.size == 4:
		return float64(math.Float32frombits(uint32(word)))
	case a.kind == 'f':
		return halfFloat(int(word))
	case a.kind == 'i':
		return float64(int64(word<<unused) >> unused)
	case a.kind == 'u' || a.kind == 'b':
		return float64(word)
	}
	return math.NaN()
}

// halfFloat decodes a sign, 5 bits of exponent and 10 of fraction.
func halfFloat(half int) float64 {
	sign, exponent, fraction := float64(1-half>>15*2), half>>10&31, half&1023
	switch exponent {
	case 0:
		return sign * math.Ldexp(float64(fraction), -24)
	case 31:
		return math.NaN()
	}
	return sign * math.Ldexp(float64(1024+fraction), exponent-25)
}

// numbers returns the elements with the last index running fastest.
func (a *array) numbers() []float64 {
	numbers := memory.Make[float64](a.len())
	parallel.For(len(numbers), elementGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			stored := i
			if a.fortran {
				stored = 0
				for rest, axis := i, len(a.shape)-1; axis >= 0; axis-- {
					stored, rest = stored*a.shape[axis]+rest%a.shape[axis], rest/a.shape[axis]
				}
			}
			numbers[i] = a.at(stored)
		}
	})
	return numbers
}

// dense returns a matrix, or a vector as one column.
func (a *array) dense() (*mat.Dense, error) {
	switch {
	case a.kind == 'S' || a.kind == 'U':
		return nil, errors.New("the array holds text, not numbers")
	case len(a.shape) == 0 || len(a.shape) > 2:
		return nil, fmt.Errorf("the array has %d dimensions, not 1 or 2", len(a.shape))
	case a.len() == 0:
		return nil, table.ErrNoRows
	}
	numbers, cols := a.numbers(), a.len()/a.shape[0]
	if at := slices.IndexFunc(numbers, func(x float64) bool { return !isFinite(x) }); at >= 0 {
		return nil, fmt.Errorf("entry [%d, %d] is not a finite number", at/cols, at%cols)
	}
	return mat.NewDense(a.shape[0], cols, numbers), nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func readDenseArray(r io.Reader) (*mat.Dense, error) {
	a, err := readArray(r)
	if err != nil {
		return nil, err
	}
	return a.dense()
}

// readNPY reads a dense matrix, or a graph's edges.
func readNPY(in *input) (*content, error) {
	a, err := readArray(in)
	if err != nil {
		return nil, err
	}
	dense, err := a.dense()
	if err != nil {
		return nil, err
	}
	rows, cols := dense.Dims()
	edges := mat.Matrix(dense)
	if rows == 2 {
		edges = dense.T()
	}
	isEdgeIndex := (a.kind == 'i' || a.kind == 'u') && min(rows, cols) == 2
	if rows != cols && (!in.anyShape || in.inspecting) && (isEdgeIndex || !in.Bipartite && holdsEdges(edges)) {
		in.acceptGraph()
		return readEdgeIndex(in, edges)
	}
	return denseContent(in, dense)
}

// holdsEdges reports whether m is two columns of whole numbers with a value in common, and at most
// one more. A matrix of 0 and 1 does not count: it is the incidence matrix of a bipartite graph.
func holdsEdges(m mat.Matrix) bool {
	rows, cols := m.Dims()
	if cols < 2 || cols > 3 {
		return false
	}
	sources, targets := mat.Col(nil, 0, m), mat.Col(nil, 1, m)
	isNoID := func(x float64) bool { return x < 0 || x != math.Trunc(x) }
	if slices.ContainsFunc(sources, isNoID) || slices.ContainsFunc(targets, isNoID) {
		return false
	}
	slices.Sort(sources)
	return max(sources[rows-1], slices.Max(targets)) > 1 && slices.ContainsFunc(targets, func(id float64) bool {
		_, isShared := slices.BinarySearch(sources, id)
		return isShared
	})
}

// readEdgeIndex reads m × 2 integers as an edge list, such as PyTorch Geometric's edge_index. A third column has the weights.
func readEdgeIndex(in *input, ends mat.Matrix) (*content, error) {
	edgeCount, width := ends.Dims()
	vertices := newVertexSet()
	w := vertices.worker(0)
	w.begin(edgeCount, width > 2)
	for index := range edgeCount {
		u, v, weight := ends.At(index, 0), ends.At(index, 1), 1.0
		if width > 2 {
			weight = ends.At(index, 2)
		}
		switch _, err := in.checked(weight, nil); {
		case err != nil:
			return nil, fmt.Errorf("in edge %d, %w", index, err)
		case min(u, v) < 0 || max(u, v) >= 1<<53:
			return nil, fmt.Errorf("edge %d has an id outside 0 to 2^53", index)
		case max(u, v) < smallIDs:
			w.add(int32(u), int32(v), weight)
		default:
			w.addEdge(textio.AppendFloat(nil, u), textio.AppendFloat(nil, v), weight)
		}
	}
	part, err := w.end()
	if err != nil {
		return nil, err
	}
	columns := "the two ends"
	if width > 2 {
		columns += " and the weights"
	}
	in.note("read the array as %s of %s", columns, textio.FormatCount(edgeCount, "edge"))
	c := &content{parts: []sparse.Triplets{part}}
	c.rowIDs = vertices.number(in, c.parts)
	if c.colIDs = c.rowIDs; in.Bipartite {
		c.splitSides()
	}
	return c, nil
}

func denseContent(in *input, dense *mat.Dense) (*content, error) {
	var part sparse.Triplets
	rows, cols := dense.Dims()
	for at, x := range dense.RawMatrix().Data {
		if x != 0 || in.Weights.isZeroStrongest() {
			part.Add(at/cols, at%cols, x)
		}
	}
	c, err := arrayContent(in, part, rows, cols)
	if err == nil {
		c.isDense = true
	}
	return c, err
}

// arrayContent checks the values of a binary format, which has no lines to name.
func arrayContent(in *input, part sparse.Triplets, rows, cols int) (*content, error) {
	for at, x := range part.Values {
		_, err := in.checked(x, nil)
		if !isFinite(x) {
			err = fmt.Errorf("%v is not a finite number", x)
		}
		if err != nil {
			return nil, fmt.Errorf("in entry [%d, %d], %w", part.Rows[at], part.Cols[at], err)
		}
	}
	return &content{parts: []sparse.Triplets{part}, rowIDs: Numbered(rows, 0), colIDs: Numbered(cols, 0), direction: directed}, nil
}

// writeNPY writes rows × cols doubles under the given shape, such as "3, 2".
func writeNPY(w io.Writer, shape string, rows, cols int, at func(i, j int) float64) error {
	header := "{'descr': '<f8', 'fortran_order': False, 'shape': (" + shape + "), }"
	start := []byte(npyMagic + "\x01\x00")
	header += strings.Repeat(" ", -(len(start)+2+len(header)+1)&(npyAlignment-1)) + "\n"
	start = binary.LittleEndian.AppendUint16(start, uint16(len(header)))
	return writeRows(w, string(start)+header, rows, cols, func(dst []byte, i int) []byte {
		for j := range cols {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(at(i, j)))
		}
		return dst
	})
}
