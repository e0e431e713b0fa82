package graphio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// Features is a matrix of feature vectors, in the storage of its file.
type Features struct {
	// Data is a *sparse.Matrix for a sparse format, and otherwise a *mat.Dense.
	Data mat.Matrix
	// RowIDs name the points, and ColIDs the features.
	RowIDs, ColIDs IDs
	// IsTransposed is true if the rows of Data are the columns of the file.
	IsTransposed bool
	Format       Format
	Notes        []string
}

// ReadFeatures is ReadPoints without the dense copy of a sparse matrix.
func ReadFeatures(ctx context.Context, r io.Reader, o Options) (*Features, error) {
	return read(ctx, r, o, func(in *input) (*Features, error) {
		in.acceptMatrix()
		if err := in.findFormat(); err != nil {
			return nil, err
		}
		if slices.Contains([]Format{Auto, Table, EdgeList, NPY}, in.Format) {
			return readDenseFeatures(in)
		}
		c, err := formats[in.Format].read(in)
		if err != nil {
			return nil, err
		}
		m, err := c.matrix(in)
		if err != nil {
			return nil, err
		}
		return &Features{Data: m.Matrix, RowIDs: m.RowIDs, ColIDs: m.ColIDs, Format: m.Format, Notes: m.Notes}, nil
	})
}

func readDenseFeatures(in *input) (*Features, error) {
	in.Encoding = "" // findFormat has decoded the text, and readPoints calls it again
	points, err := in.readPoints()
	if err != nil {
		return nil, err
	}
	f := &Features{Data: points.Data, RowIDs: points.IDs, ColIDs: Numbered(points.Data.RawMatrix().Cols, 0), Format: cmp.Or(in.Format, Table), Notes: points.Notes}
	if points.Columns != nil {
		f.ColIDs = Named(points.Columns)
	}
	return f, nil
}

// Transpose makes the columns the points. Their names must be distinct and not empty.
func (f *Features) Transpose() error {
	if validate.IsNil(f.Data) {
		return errors.New("graphio: Features.Data is nil")
	}
	if f.ColIDs.isText() {
		if index := f.ColIDs.finder()(nil); index >= 0 {
			return fmt.Errorf("the columns are the points, but numeric column %d has no name", index+1)
		}
		if name := f.ColIDs.repeated(); name != nil {
			return fmt.Errorf("the columns are the points, but two have the name %q", name)
		}
	}
	switch data := f.Data.(type) {
	case *sparse.Matrix:
		f.Data = data.Transpose()
	case *mat.Dense:
		f.Data = mat.DenseCopyOf(data.T())
	default:
		return fmt.Errorf("graphio: Features.Data must be a *sparse.Matrix or a *mat.Dense, got %T", data)
	}
	f.RowIDs, f.ColIDs, f.IsTransposed = f.ColIDs, f.RowIDs, !f.IsTransposed
	return nil
}
