package graphio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// smcGrain is the number of weights or ids in a chunk of a parallel loop.
const smcGrain = 1 << 16

// readSMC uses the file's arrays in place, unless the options change the edges.
func readSMC(in *input) (*content, error) {
	file, err := loadSMC(in)
	if err != nil {
		return nil, err
	}
	c, err := file.decodeContent()
	if err != nil {
		return nil, newDamageError(err)
	}
	if in.Weights == DetectWeights { // the conversion has settled what the numbers mean
		in.Weights = Similarity
	}
	if c.sides != nil && !in.Bipartite && !in.anyShape {
		in.note("the graph has two sides; --bipartite scores it with the two-mode null model")
	}
	if in.anyShape || in.arcs != (c.direction == directed) || in.Weights != Similarity || in.Weight == NoColumn {
		c.parts, c.graph = []sparse.Triplets{appendEdges(sparse.Triplets{}, c.graph)}, nil
	}
	return c, nil
}

// decodeContent validates every section.
func (f *smcFile) decodeContent() (*content, error) {
	if err := f.checkSectionSizes(); err != nil {
		return nil, err
	}
	g, err := f.decodeGraph()
	if err != nil {
		return nil, err
	}
	ids, err := decodeIDs(f.sections[idsSection:], g.Vertices(), f.FirstID)
	if err == nil && f.Flags&smcHasAliases != 0 {
		ids.aliases = new(IDs)
		*ids.aliases, err = decodeIDs(f.sections[aliasesSection:], g.Vertices(), f.FirstAlias)
	}
	ids.prefersAliases = f.Flags&smcPrefersAliases != 0
	c := &content{graph: g, rowIDs: ids, colIDs: ids, direction: undirected, sides: memory.FromBytes[byte](f.sections[sidesSection])}
	if g.Arcs() != nil {
		c.direction = directed
	}
	return c, cmp.Or(err, checkSides(g, c.sides))
}

func (f *smcFile) checkSectionSizes() error {
	n, sizes, width := f.VertexCount, f.SectionSizes, int64(f.WeightWidth)
	isEmptyOr := func(section int, size int64) bool { return sizes[section] == 0 || sizes[section] == size }
	isValid := sizes[offsetsSection] == 8*(n+1) && sizes[columnsSection]%4 == 0 &&
		(width == 0 || width == 4 || width == 8) && sizes[weightsSection] == sizes[columnsSection]/4*width &&
		isEmptyOr(loopsSection, 8*n) && isEmptyOr(sidesSection, n) &&
		(f.Flags&smcDirected == 0 || sizes[loopsSection]+sizes[sidesSection] == 0)
	for _, first := range []int{idsSection, aliasesSection} {
		isValid = isValid && isEmptyOr(first+idNumbersSection, 8*n) && isEmptyOr(first+idBoundsSection, 8*(n+1))
	}
	if !isValid {
		return errors.New("the section sizes contradict the vertex count, the weight width or the flags")
	}
	return nil
}

func (f *smcFile) decodeGraph() (*graph.Graph, error) {
	n, weights := int(f.VertexCount), f.decodeWeights()
	m, err := sparse.New(n, n, memory.FromBytes[int](f.sections[offsetsSection]), memory.FromBytes[int32](f.sections[columnsSection]), weights)
	if err != nil {
		return nil, err
	}
	// The symmetry test skips zeros, and so would miss one without a mirrored entry.
	if slices.Contains(parallel.Map(len(weights), smcGrain, func(_, lo, hi int) bool { return slices.Contains(weights[lo:hi], 0) }), true) {
		return nil, errors.New("an edge has the weight 0")
	}
	if f.Flags&smcDirected != 0 {
		return graph.FromArcs(m)
	}
	g := graph.New(m, memory.FromBytes[float64](f.sections[loopsSection]))
	if math.IsInf(g.Volume(), 0) {
		return nil, errors.New("the sum of the weights is infinite")
	}
	return g, g.Validate()
}

func (f *smcFile) decodeWeights() []float64 {
	if f.WeightWidth != 4 {
		return memory.FromBytes[float64](f.sections[weightsSection])
	}
	narrowed := memory.FromBytes[float32](f.sections[weightsSection])
	weights := memory.Reserve[float64](len(narrowed))
	parallel.For(len(weights), smcBlockSize, func(_, lo, hi int) {
		for index := lo; index < hi; index++ {
			weights[index] = float64(narrowed[index])
		}
		memory.Release(narrowed[lo:hi])
	})
	return weights
}

func decodeIDs(sections [][]byte, count int, first int64) (IDs, error) {
	if bounds := memory.FromBytes[int](sections[idBoundsSection]); bounds != nil {
		ids := IDs{count: count, text: sections[idTextSection], bounds: bounds}
		if bounds[0] != 0 || bounds[count] != len(ids.text) || !slices.IsSorted(bounds) {
			return ids, errors.New("the offsets of the ids must rise from 0 to the size of their text")
		}
		return ids, checkEach(count, "id %d is not UTF-8", func(v int) bool { return utf8.Valid(ids.name(v)) })
	}
	if numbers := memory.FromBytes[int64](sections[idNumbersSection]); numbers != nil {
		return IDs{count: count, numbers: numbers}, checkEach(count, "integer id %d does not ascend", func(v int) bool { return v == 0 || numbers[v-1] < numbers[v] })
	}
	if first > math.MaxInt64-int64(count-1) {
		return IDs{}, fmt.Errorf("%d ids from %d on overflow", count, first)
	}
	return Numbered(count, int(first)), nil
}

func checkSides(g *graph.Graph, sides []byte) error {
	return checkEach(len(sides), "vertex %d has an invalid side, or an edge within its side", func(u int) bool {
		neighbors, _ := g.Neighbors(u)
		return sides[u] <= 1 && g.Self()[u] == 0 && !slices.ContainsFunc(neighbors, func(v int32) bool { return sides[v] == sides[u] })
	})
}

// checkEach formats an error with the first index in [0, count) that is not valid.
func checkEach(count int, format string, isValid func(index int) bool) error {
	return cmp.Or(parallel.Map(count, smcGrain, func(_, lo, hi int) error {
		for index := lo; index < hi; index++ {
			if !isValid(index) {
				return fmt.Errorf(format, index)
			}
		}
		return nil
	})...)
}
