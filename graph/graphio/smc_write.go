package graphio

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// writeSMC writes the arcs of a directed graph, and otherwise the adjacency matrix and the loops.
func writeSMC(w io.Writer, ids IDs, g *graph.Graph) error {
	if validate.IsNil(w) {
		return errNilWriter
	}
	sides, err := listSides(g)
	if err := cmp.Or(err, checkNativeLayout()); err != nil {
		return err
	}
	header := smcHeader{Magic: [len(smcMagic)]byte([]byte(smcMagic)), Version: smcVersion, VertexCount: int64(g.Vertices())}
	var sections [sectionCount][]byte
	m := g.Adjacency()
	if g.Arcs() != nil {
		m, header.Flags = g.Arcs(), smcDirected
	} else if slices.ContainsFunc(g.Self(), func(self float64) bool { return self != 0 }) {
		sections[loopsSection] = memory.AsBytes(g.Self())
	}
	if _, _, weights := m.Raw(); slices.Contains(weights, 0) {
		m = m.Filter(func(_, _ int, weight float64) bool { return weight != 0 })
	}
	offsets, columns, weights := m.Raw()
	sections[offsetsSection], sections[columnsSection], sections[sidesSection] = memory.AsBytes(offsets), memory.AsBytes(columns), sides
	header.FirstID = ids.encodeSections(sections[idsSection:])
	if ids.aliases != nil {
		header.Flags |= smcHasAliases
		header.FirstAlias = ids.aliases.encodeSections(sections[aliasesSection:])
	}
	if ids.prefersAliases {
		header.Flags |= smcPrefersAliases
	}
	for index, section := range sections {
		header.SectionSizes[index] = int64(len(section))
	}
	header.WeightWidth = findWeightWidth(weights)
	header.SectionSizes[weightsSection] = int64(header.WeightWidth) * int64(len(weights))

	out := &checksumWriter{destination: w}
	out.write(header.encode())
	for index, section := range sections {
		if index == weightsSection {
			out.writeWeights(weights, header.WeightWidth)
		}
		out.write(section)
		out.write(make([]byte, getPaddingSize(int(header.SectionSizes[index]))))
	}
	return out.writeChecksums()
}

// listSides returns 0 for each vertex on the left of a bipartite graph and 1 for each on
// the right, or nil for any other graph.
func listSides(g *graph.Graph) ([]byte, error) {
	if !hasSides(g) {
		return nil, nil
	}
	sides := make([]byte, g.Vertices())
	for v, netOutDegree := range g.GetNetOutDegrees() {
		if math.Abs(netOutDegree) != g.Degrees()[v] {
			return nil, errors.New("graphio: the net out-degrees of a graph without arcs must be those of two sides")
		}
		if math.Signbit(netOutDegree) {
			sides[v] = 1
		}
	}
	return sides, nil
}

// encodeSections sets the first idSectionCount sections, and returns the first id of a range.
func (ids *IDs) encodeSections(sections [][]byte) (first int64) {
	sections[idNumbersSection], sections[idBoundsSection], sections[idTextSection] = memory.AsBytes(ids.numbers), memory.AsBytes(ids.bounds), ids.text
	return int64(ids.first)
}

// findWeightWidth returns the fewest bytes that hold each weight exactly.
func findWeightWidth(weights []float64) uint32 {
	switch {
	case len(weights) == 0:
		return 0
	case slices.ContainsFunc(weights, func(weight float64) bool { return float64(float32(weight)) != weight }):
		return 8
	}
	return 4
}

// checksumWriter computes the checksum of each block that it writes, and keeps the first error.
type checksumWriter struct {
	destination io.Writer
	size        int
	checksums   []uint32
	err         error
}

func (w *checksumWriter) write(data []byte) {
	for len(data) > 0 && w.err == nil {
		if w.size%smcBlockSize == 0 {
			w.checksums = append(w.checksums, 0)
		}
		length, checksum := min(len(data), smcBlockSize-w.size%smcBlockSize), &w.checksums[len(w.checksums)-1]
		*checksum = crc32.Update(*checksum, crc32.IEEETable, data[:length])
		_, w.err = w.destination.Write(data[:length])
		data, w.size = data[length:], w.size+length
	}
}

func (w *checksumWriter) writeWeights(weights []float64, width uint32) {
	if width == 8 {
		w.write(memory.AsBytes(weights))
		return
	}
	var narrowed []float32
	for chunk := range slices.Chunk(weights, smcBlockSize/4) {
		narrowed = narrowed[:0]
		for _, weight := range chunk {
			narrowed = append(narrowed, float32(weight))
		}
		w.write(memory.AsBytes(narrowed))
	}
}

func (w *checksumWriter) writeChecksums() error {
	if w.err != nil {
		return w.err
	}
	return binary.Write(w.destination, binary.LittleEndian, w.checksums)
}
