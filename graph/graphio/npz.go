package graphio

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

var errNPZ = errors.New("the arrays of the .npz file do not fit together")

// npz is a sparse matrix as scipy.sparse.save_npz stores it.
type npz struct {
	in         *input
	archive    *zip.Reader
	rows, cols int
	data       *array
	values     []float64
}

func readNPZ(in *input) (*content, error) {
	if in.hasArrays() {
		return readArrayContent(in)
	}
	whole, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	z := &npz{in: in}
	if z.archive, err = zip.NewReader(bytes.NewReader(whole), int64(len(whole))); err != nil {
		return nil, errors.New("this is not a whole .npz file")
	}
	z.archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	if len(z.archive.File) == 1 {
		return z.readDense()
	}
	format, err := z.array("format")
	if err != nil {
		return nil, err
	}
	shape, err := z.indices("shape", 0, MaxVertices)
	if err != nil {
		return nil, err
	}
	if z.data, err = z.array("data"); err != nil {
		return nil, err
	}
	if len(shape) != 2 {
		return nil, fmt.Errorf("the array has %d dimensions, not 2", len(shape))
	}
	z.rows, z.cols, z.values = int(shape[0]), int(shape[1]), z.data.numbers()
	if err := checkSize(z.rows, z.cols, len(z.values)); err != nil {
		return nil, err
	}
	part, err := z.triplets(strings.ReplaceAll(string(format.data), "\x00", ""))
	if err != nil {
		return nil, err
	}
	if len(part.Rows) > 0 && (int(slices.Max(part.Rows)) >= z.rows || int(slices.Max(part.Cols)) >= z.cols) {
		return nil, errNPZ
	}
	return arrayContent(in, part, z.rows, z.cols)
}

func (z *npz) readDense() (*content, error) {
	a, err := z.array(strings.TrimSuffix(z.archive.File[0].Name, ".npy"))
	if err != nil {
		return nil, err
	}
	dense, err := a.dense()
	if err != nil {
		return nil, err
	}
	return denseContent(z.in, dense)
}

func (z *npz) member(name string) int {
	return slices.IndexFunc(z.archive.File, func(f *zip.File) bool { return f.Name == name+".npy" })
}

func (z *npz) array(name string) (*array, error) {
	at := z.member(name)
	if at < 0 {
		return nil, fmt.Errorf("the .npz file has no array %s: write it with scipy.sparse.save_npz", textio.Quote(name))
	}
	file, err := z.archive.File[at].Open()
	if err != nil {
		return nil, err
	}
	member := textio.NewReader(z.in.ctx, file) // which watches the context
	a, err := readArray(member)
	if err == nil {
		_, err = io.Copy(io.Discard, member) // the checksum is tested at the end
	}
	return a, errors.Join(err, file.Close())
}

// indices reads an array of whole numbers from least to most.
func (z *npz) indices(name string, least, most int) ([]int32, error) {
	a, err := z.array(name)
	if err != nil {
		return nil, err
	}
	if a.fortran && len(a.shape) > 1 || a.kind != 'i' && a.kind != 'u' {
		return nil, errNPZ
	}
	indices := make([]int32, a.len())
	for at := range indices {
		index := a.at(at)
		if index < float64(least) || index > float64(most) {
			return nil, fmt.Errorf("the array %s holds %.0f, outside %d to %d", textio.Quote(name), index, least, most)
		}
		indices[at] = int32(index)
	}
	return indices, nil
}

func (z *npz) triplets(format string) (part sparse.Triplets, err error) {
	part.Values = z.values
	switch format {
	case "csr":
		part.Rows, part.Cols, err = z.compressed(z.rows, z.cols, len(z.values))
	case "csc":
		part.Cols, part.Rows, err = z.compressed(z.cols, z.rows, len(z.values))
	case "coo":
		part.Rows, part.Cols, err = z.coordinates()
	case "bsr":
		return z.blocks()
	case "dia":
		return z.diagonals()
	default:
		err = fmt.Errorf("%s is not a sparse format of scipy", textio.Quote(format))
	}
	return part, err
}

// compressed expands the pointers of so many lines of a given length.
func (z *npz) compressed(lines, length, entries int) (major, minor []int32, err error) {
	starts, err := z.indices("indptr", 0, entries)
	if err != nil {
		return nil, nil, err
	}
	if minor, err = z.indices("indices", 0, length-1); err != nil {
		return nil, nil, err
	}
	if len(starts) != lines+1 || starts[0] != 0 || int(starts[lines]) != entries || len(minor) != entries || !slices.IsSorted(starts) {
		return nil, nil, errNPZ
	}
	major = make([]int32, entries)
	for line := range lines {
		for at := starts[line]; at < starts[line+1]; at++ {
			major[at] = int32(line)
		}
	}
	return major, minor, nil
}

func (z *npz) coordinates() (rows, cols []int32, err error) {
	if z.member("coords") >= 0 { // one array of 2 × n, which recent versions of SciPy may write
		coords, err := z.indices("coords", 0, max(z.rows, z.cols)-1)
		if n := len(z.values); err == nil && len(coords) == 2*n {
			return coords[:n:n], coords[n:], nil
		}
		return nil, nil, cmp.Or(err, errNPZ)
	}
	if rows, err = z.indices("row", 0, z.rows-1); err != nil {
		return nil, nil, err
	}
	if cols, err = z.indices("col", 0, z.cols-1); err == nil && (len(rows) != len(z.values) || len(cols) != len(z.values)) {
		err = errNPZ
	}
	return rows, cols, err
}

func (z *npz) blocks() (part sparse.Triplets, err error) {
	if len(z.data.shape) != 3 || z.data.shape[1] == 0 || z.data.shape[2] == 0 {
		return part, errNPZ
	}
	count, height, width := z.data.shape[0], z.data.shape[1], z.data.shape[2]
	rows, cols, err := z.compressed(z.rows/height, z.cols/width, count)
	if err != nil {
		return part, err
	}
	for at, x := range z.values {
		if block := at / (height * width); x != 0 {
			part.Add(int(rows[block])*height+at/width%height, int(cols[block])*width+at%width, x)
		}
	}
	return part, nil
}

func (z *npz) diagonals() (part sparse.Triplets, err error) {
	offsets, err := z.indices("offsets", -MaxVertices, MaxVertices)
	if err != nil {
		return part, err
	}
	if len(z.data.shape) != 2 || z.data.shape[0] != len(offsets) {
		return part, errNPZ
	}
	for at, x := range z.values {
		j := at % z.data.shape[1]
		if i := j - int(offsets[at/z.data.shape[1]]); x != 0 && i >= 0 && i < z.rows && j < z.cols {
			part.Add(i, j, x)
		}
	}
	return part, nil
}
