package apitest

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing/iotest"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/sparse"
)

// mutation is a bad or extreme replacement for a valid argument.
type mutation struct {
	name  string
	value reflect.Value
	// isInvalid tells that a function with an error result must return an error.
	isInvalid bool
}

func newMutation[T any](name string, isInvalid bool, value T) mutation {
	return mutation{name, reflect.ValueOf(&value).Elem(), isInvalid}
}

// listMutations returns the replacements for a valid value: those for its kind, those
// for its type, and those of each exported field down to the given depth.
func listMutations(valid reflect.Value, depth int) (mutations []mutation) {
	valueType := valid.Type()
	add := func(name string, isInvalid bool, value reflect.Value) {
		mutations = append(mutations, mutation{name, value.Convert(valueType), isInvalid})
	}
	switch valueType.Kind() {
	case reflect.Int:
		for _, value := range []int{0, -1, vertexCount + 1, 1<<32 + 1, math.MaxInt, math.MinInt} {
			add(fmt.Sprint(value), false, reflect.ValueOf(value))
		}
	case reflect.Int32:
		for _, value := range []int32{-1, vertexCount, 1 << 30, math.MaxInt32, math.MinInt32} {
			add(fmt.Sprint(value), false, reflect.ValueOf(value))
		}
	case reflect.Float32, reflect.Float64:
		for _, value := range []float64{math.NaN(), math.Inf(1), -1, 0, 1e300} {
			add(fmt.Sprint(value), math.IsNaN(value), reflect.ValueOf(value))
		}
	case reflect.Bool:
		add("negated", false, reflect.ValueOf(!valid.Bool()))
	case reflect.String:
		add("garbage", false, reflect.ValueOf("\x00\xff?"))
	case reflect.Func, reflect.Interface:
		add("nil", false, reflect.Zero(valueType))
	case reflect.Slice:
		mutations = listSliceMutations(valid, depth)
	case reflect.Struct:
		add("zero", false, reflect.Zero(valueType))
		mutations = append(mutations, listFieldMutations(valid, depth)...)
	case reflect.Pointer:
		add("nil", valueType.Elem().Kind() == reflect.Struct && !valid.IsNil(), reflect.Zero(valueType))
		add("zero", false, reflect.New(valueType.Elem()))
		if !valid.IsNil() && valueType.Elem().Kind() == reflect.Struct {
			for _, m := range listFieldMutations(valid.Elem(), depth) {
				add(m.name, false, m.value.Addr())
			}
		}
	default:
	}
	return append(mutations, listTypeMutations(valueType)...)
}

func listFieldMutations(valid reflect.Value, depth int) (mutations []mutation) {
	for index := 0; depth > 0 && index < valid.NumField(); index++ {
		field := valid.Type().Field(index)
		if !field.IsExported() {
			continue
		}
		for _, m := range listMutations(valid.Field(index), depth-1) {
			changed := reflect.New(valid.Type()).Elem()
			changed.Set(valid)
			changed.Field(index).Set(m.value)
			mutations = append(mutations, mutation{field.Name + "=" + m.name, changed, m.isInvalid})
		}
	}
	return mutations
}

func listSliceMutations(valid reflect.Value, depth int) []mutation {
	copySlice := func(length int) reflect.Value {
		copied := reflect.MakeSlice(valid.Type(), length, length)
		reflect.Copy(copied, valid)
		return copied
	}
	mutations := []mutation{{"nil", reflect.Zero(valid.Type()), false}, {"too long", copySlice(valid.Len() + 1), false}}
	if last := valid.Len() - 1; last >= 0 {
		mutations = append(mutations, mutation{"too short", copySlice(last), false})
		for _, m := range listMutations(valid.Index(last), depth) {
			changed := copySlice(valid.Len())
			changed.Index(last).Set(m.value)
			mutations = append(mutations, mutation{"last=" + m.name, changed, m.isInvalid})
		}
	}
	return mutations
}

func listTypeMutations(valueType reflect.Type) []mutation {
	build := func(rows, cols int, entries sparse.Triplets) *sparse.Matrix {
		return must(sparse.FromTriplets(rows, cols, entries))
	}
	corner := sparse.Triplets{Rows: []int32{0, 1}, Cols: []int32{vertexCount - 1, 0}}
	replaceValues := func(value float64) *sparse.Matrix {
		return newMatrix().Map(func(int, int, float64) float64 { return value })
	}
	switch valueType {
	case reflect.TypeFor[*sparse.Matrix]():
		return []mutation{
			newMutation("0 × 0", false, build(0, 0, sparse.Triplets{})),
			newMutation("no entries", false, build(vertexCount, vertexCount, sparse.Triplets{})),
			newMutation("wide", false, build(2, vertexCount, corner)),
			newMutation("tall", false, build(2, vertexCount, corner).Transpose()),
			newMutation("unsymmetric", false, build(vertexCount, vertexCount, corner)),
			newMutation("smaller", false, build(1, 1, sparse.Triplets{Rows: []int32{0}, Cols: []int32{0}})),
			newMutation("NaN", false, replaceValues(math.NaN())),
			newMutation("+Inf", false, replaceValues(math.Inf(1))),
			newMutation("negative", false, replaceValues(-1)),
			newMutation("stored zeros", false, replaceValues(0)),
			newMutation("invalid", true, newMatrix().WithValues([]float64{1})),
		}
	case reflect.TypeFor[*graph.Graph]():
		return []mutation{
			newMutation("no vertices", false, must(graph.FromEdges(0))),
			newMutation("one vertex", false, must(graph.FromEdges(1))),
			newMutation("no edges", false, must(graph.FromEdges(vertexCount))),
			newMutation("larger", false, must(graph.FromEdges(2*vertexCount, corner))),
			newMutation("directed", false, must(graph.FromArcs(build(vertexCount, vertexCount, corner)))),
			newMutation("zero weights", false, graph.New(newGraph().Adjacency().Map(func(int, int, float64) float64 { return 0 }), nil)),
			newMutation("not square", true, graph.New(build(2, vertexCount, corner), nil)),
			newMutation("unsymmetric", true, graph.New(build(vertexCount, vertexCount, corner), nil)),
		}
	case reflect.TypeFor[graph.Partition]():
		labels := slices.Repeat([]int32{1 << 30}, vertexCount)
		return []mutation{
			newMutation("huge labels and K", true, graph.Partition{Labels: labels, K: 1<<30 + 1}),
			newMutation("unused label", false, graph.Partition{Labels: newPartition().Labels, K: 3}),
			newMutation("labels at least K", true, graph.Partition{Labels: newPartition().Labels, K: 1}),
			newMutation("3 labels", true, graph.Singletons(3)),
			newMutation("singletons", false, graph.Singletons(vertexCount)),
		}
	case reflect.TypeFor[*sparse.Block]():
		return []mutation{
			newMutation("unpadded", false, &sparse.Block{Rows: vertexCount, Cols: 3, Stride: 3, Data: make([]float32, 3*vertexCount)}),
			newMutation("fewer rows", false, sparse.NewBlock(3, 4)),
			newMutation("wider", false, sparse.NewBlock(vertexCount, 40)),
			newMutation("no columns", false, sparse.NewBlock(vertexCount, 0)),
		}
	case reflect.TypeFor[mat.Matrix]():
		return []mutation{
			newMutation[mat.Matrix]("nil *Dense", true, (*mat.Dense)(nil)),
			newMutation[mat.Matrix]("nil *sparse.Matrix", true, (*sparse.Matrix)(nil)),
			newMutation[mat.Matrix]("zero Dense", false, &mat.Dense{}),
			newMutation[mat.Matrix]("zero sparse.Matrix", false, &sparse.Matrix{}),
			newMutation[mat.Matrix]("NaN", false, mat.NewDense(1, 1, []float64{math.NaN()})),
		}
	case reflect.TypeFor[graphio.IDs]():
		return []mutation{newMutation("one name", false, graphio.Named([]string{"a"})), newMutation("negative count", false, graphio.Numbered(-1, 0))}
	case reflect.TypeFor[*float64]():
		return []mutation{newMutation("NaN", true, new(math.NaN())), newMutation("-1", true, new(-1.0)), newMutation("1e300", false, new(1e300))}
	case reflect.TypeFor[io.Reader]():
		return []mutation{
			newMutation[io.Reader]("empty", false, strings.NewReader("")),
			newMutation("failing", true, iotest.ErrReader(io.ErrClosedPipe)),
		}
	}
	return nil
}
