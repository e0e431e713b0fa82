package graphio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// content is what every format's parser returns: entries as the file lists them.
type content struct {
	parts            []sparse.Triplets
	graph            *graph.Graph // replaces parts if the file holds the requested graph
	rowIDs, colIDs   IDs
	direction        direction
	isDense          bool   // the file has a cell for every pair
	hasNamedWeights  bool   // the header calls the values weights or similarities
	hasEValues       bool   // the result of holdsEValues before the entries were consumed
	hasSeparateSides bool   // see splitSides
	sides            []byte // 0 for each vertex on the left and 1 on the right, if the file says
}

// direction is what a file says about the order of an entry's ends.
type direction int

const (
	unstated   direction = iota
	directed             // an entry is an arc, or one entry of a matrix
	undirected           // an entry stands for both directions
)

func (c *content) entries() (count int) {
	for _, part := range c.parts {
		count += len(part.Rows)
	}
	return count
}

// census counts entries by kind. Zeros count only as zeros.
type census struct{ forward, backward, loops, zeros int }

func (n census) nonzeros() int { return n.forward + n.backward + n.loops }

func (c *content) census() (total census) {
	for _, n := range parallel.Map(len(c.parts), 1, func(_, at, _ int) census { return censusOf(c.parts[at]) }) {
		total = census{total.forward + n.forward, total.backward + n.backward, total.loops + n.loops, total.zeros + n.zeros}
	}
	return total
}

func censusOf(part sparse.Triplets) census {
	var forward, backward, zeros int
	cols := part.Cols[:len(part.Rows)]
	for at, i := range part.Rows {
		// Sign bits, since a branch on the order would be mispredicted half the time.
		forward += int(uint32(i-cols[at]) >> 31)
		backward += int(uint32(cols[at]-i) >> 31)
	}
	for at, x := range part.Values {
		if x == 0 {
			zeros++
			forward -= int(uint32(part.Rows[at]-cols[at]) >> 31)
			backward -= int(uint32(cols[at]-part.Rows[at]) >> 31)
		}
	}
	return census{forward, backward, len(cols) - forward - backward - zeros, zeros}
}

// isMirrored reports whether there are arcs, and each has a reverse of exactly equal weight.
func (c *content) isMirrored(n census) bool {
	return n.forward == n.backward && n.forward > 0 && sparse.AreMirrored(c.parts...)
}

// symmetrize replaces entries that are symmetric up to rounding by their exact symmetrization.
func (c *content) symmetrize(in *input, n census) (isSymmetric bool) {
	if c.direction == undirected || n.forward == 0 || n.backward == 0 || n.forward != n.backward && !c.isDense {
		return false
	}
	m, err := c.build(in, false)
	if err == nil {
		m, err = m.Symmetrize()
	}
	if err == nil {
		c.parts = []sparse.Triplets{m.ToTriplets()}
	}
	return err == nil
}

// keep drops the entries of a part that fail a test.
func keep(part *sparse.Triplets, test func(i, j int32, x float64) bool) {
	n := 0
	for at, i := range part.Rows {
		j, x := part.Cols[at], part.Value(at)
		if part.Rows[n], part.Cols[n] = i, j; part.Values != nil {
			part.Values[n] = x
		}
		if test(i, j, x) {
			n++
		}
	}
	memory.Release(part.Rows[n:])
	memory.Release(part.Cols[n:])
	if part.Rows, part.Cols = part.Rows[:n], part.Cols[:n]; part.Values != nil {
		memory.Release(part.Values[n:])
		part.Values = part.Values[:n]
	}
}

// dropMirrors keeps one entry of each mirrored pair.
func (c *content) dropMirrors() {
	parallel.For(len(c.parts), 1, func(_, at, _ int) {
		keep(&c.parts[at], func(i, j int32, _ float64) bool { return i <= j })
	})
	c.direction = undirected
}

// ignoreWeights makes every entry 1, except that a zero stays no edge.
func (c *content) ignoreWeights() {
	parallel.For(len(c.parts), 1, func(_, index, _ int) {
		if part := &c.parts[index]; part.Values != nil {
			keep(part, func(_, _ int32, x float64) bool { return x != 0 })
			memory.Release(part.Values)
			part.Values = nil
		}
	})
}

func (c *content) network(in *input) (*Network, error) {
	n := c.rowIDs.count
	switch {
	case n != c.colIDs.count:
		return nil, fmt.Errorf("a graph's matrix must be square, and this one is %d × %d (--bipartite and blocks take any shape)", n, c.colIDs.count)
	case n == 0:
		return nil, errors.New("the graph has no vertices")
	}
	g, err := c.graph, error(nil)
	if g == nil {
		g, err = c.buildGraph(in)
	}
	if err == nil && in.Bipartite {
		g, err = c.withTwoModeNullModel(g)
	}
	if err != nil {
		return nil, err
	}
	return &Network{Graph: g, Arcs: g.Arcs(), IDs: c.rowIDs, Format: in.Format, Notes: in.notes}, nil
}

// buildGraph consumes the entries, and notes what it merged and dropped.
func (c *content) buildGraph(in *input) (g *graph.Graph, err error) {
	if in.Progress != nil {
		in.Progress("building the graph", 0)
	}
	if in.Format == EdgeList {
		c.applyVertexDeclarations()
	}
	counts, declared := c.census(), c.direction
	if c.isMirrored(counts) || c.symmetrize(in, counts) {
		if c.dropMirrors(); !in.Format.holdsMatrix() && !in.Directed {
			in.note("every edge is listed in both directions, and counts once")
		}
		counts.backward = 0
		if len(c.parts) == 1 { // symmetrize may have summed entries
			remaining := c.census()
			counts.forward, counts.loops = remaining.forward, remaining.loops
		}
	}
	n := c.rowIDs.count
	c.hasEValues = in.Format == EdgeList && c.holdsEValues()
	if in.Directed && !in.Bipartite {
		arcs, err := sparse.Builder{Rows: n, Cols: n, Mirror: c.direction == undirected, Consume: true}.Build(in.ctx, c.parts...)
		if err != nil {
			return nil, err
		}
		if g, err = graph.FromArcs(arcs); err != nil {
			return nil, err
		}
		if declared == undirected {
			in.note("the file is undirected, so each edge is an arc in both directions")
		}
		in.noteRepeats(c.repeats(counts, arcs), "arc")
	} else {
		if g, err = (graph.Builder{Vertices: n, Consume: true}).Build(in.ctx, c.parts...); err != nil {
			return nil, err
		}
		c.noteMerged(in, counts, g)
	}
	if counts.zeros > 0 {
		in.note("dropped %s of weight zero", textio.FormatCount(counts.zeros, "edge"))
	}
	return g, c.validateSimilarities(in, g)
}

func (in *input) noteRepeats(repeats int, what string) {
	if repeats > 0 {
		in.note("summed %s", textio.FormatCount(repeats, "repeated "+what))
	}
}

func (c *content) noteMerged(in *input, counts census, g *graph.Graph) {
	merged := counts.nonzeros() - g.Edges()
	for v := 0; v < g.Vertices() && counts.loops > 0; v++ {
		if g.Self()[v] != 0 {
			merged--
		}
	}
	switch bothWays := counts.forward > 0 && counts.backward > 0; {
	case merged > 0 && bothWays && c.direction != undirected:
		in.note("summed %s between the same two vertices, in either direction; --directed keeps the directions apart",
			textio.FormatCount(merged, "repeated edge"))
	case c.direction == directed && counts.forward+counts.backward > 0:
		in.note("the arcs are read as undirected edges; --directed keeps their directions")
		fallthrough
	default:
		in.noteRepeats(merged, "edge")
	}
}

func (c *content) build(in *input, mirror bool) (*sparse.Matrix, error) {
	return sparse.Builder{Rows: c.rowIDs.count, Cols: c.colIDs.count, Mirror: mirror}.Build(in.ctx, c.parts...)
}

// repeats returns how many of the counted entries were summed into others in m.
func (c *content) repeats(counts census, m *sparse.Matrix) int {
	if c.direction != undirected {
		return counts.nonzeros() - m.Nonzeros()
	}
	diagonal := 0
	for i := 0; i < c.rowIDs.count && counts.loops > 0; i++ {
		columns, _ := m.Row(i)
		if _, found := slices.BinarySearch(columns, int32(i)); found {
			diagonal++
		}
	}
	return counts.nonzeros() - diagonal - (m.Nonzeros()-diagonal)/2
}

// matrix builds the matrix. That of an undirected graph is symmetric.
func (c *content) matrix(in *input) (*Matrix, error) {
	counts := c.census()
	if c.direction == undirected && c.isMirrored(counts) {
		c.dropMirrors()
		counts.backward = 0
	}
	m, err := c.build(in, c.direction == undirected)
	if err == nil && c.direction == unstated && !in.Directed && !hasMutualPair(m) {
		in.note("no pair is listed in both directions, so the list is read as a symmetric matrix; --directed takes it as it is")
		c.direction = undirected
		m, err = c.build(in, true)
	}
	if err != nil {
		return nil, err
	}
	repeats := c.repeats(counts, m)
	if _, _, values := m.Raw(); repeats > 0 && slices.ContainsFunc(values, func(x float64) bool { return math.IsInf(x, 0) }) {
		return nil, errors.New("repeated entries add up to more than 1e308")
	}
	if in.noteRepeats(repeats, "entry"); counts.zeros > 0 {
		in.note("dropped %s", textio.FormatCount(counts.zeros, "stored zero"))
	}
	return &Matrix{Matrix: m, RowIDs: c.rowIDs, ColIDs: c.colIDs, Format: in.Format, Notes: in.notes}, nil
}

// sortedEntry is At for a matrix with ascending columns.
func sortedEntry(m *sparse.Matrix, i, j int) float64 {
	columns, values := m.Row(i)
	if at, found := slices.BinarySearch(columns, int32(j)); found {
		return values[at]
	}
	return 0
}

// findPair returns the first entry off the diagonal of a square matrix with
// ascending columns that passes a test together with its mirror image.
func findPair(m *sparse.Matrix, test func(x, mirror float64) bool) (i, j int, found bool) {
	n, _ := m.Dims()
	for i := range n {
		columns, values := m.Row(i)
		for at, j := range columns {
			if int(j) != i && test(values[at], sortedEntry(m, int(j), i)) {
				return i, int(j), true
			}
		}
	}
	return 0, 0, false
}

func hasMutualPair(m *sparse.Matrix) bool {
	_, _, found := findPair(m, func(_, mirror float64) bool { return mirror != 0 })
	return found
}

// symmetry is how a matrix file leaves out entries.
type symmetry int

const (
	general symmetry = iota
	symmetric
	skew
)

// applySymmetry completes the one triangle that a file should list. If it lists
// both, equal mirrored entries count once and unequal ones are an error.
func (c *content) applySymmetry(in *input, s symmetry) error {
	if c.direction = directed; s == general {
		return nil
	}
	if rows, cols := c.rowIDs.count, c.colIDs.count; rows != cols {
		return fmt.Errorf("a matrix of %d × %d cannot be symmetric", rows, cols)
	}
	sign := 1.0
	if s == skew {
		sign = -1
	}
	counts := c.census()
	if counts.forward > 0 && counts.backward > 0 {
		if err := c.keepOneTriangle(in, sign); err != nil {
			return err
		}
	}
	if s == symmetric {
		c.direction = undirected
		return nil
	}
	if counts.forward+counts.backward > 0 && !in.signed {
		return errors.New("a skew-symmetric matrix has negative entries, which a graph's weights cannot be")
	}
	var mirrors sparse.Triplets
	for _, part := range c.parts {
		for at, i := range part.Rows {
			if j := part.Cols[at]; i != j {
				mirrors.Add(int(j), int(i), -part.Value(at))
			}
		}
	}
	c.parts = append(c.parts, mirrors)
	return nil
}

func (c *content) keepOneTriangle(in *input, sign float64) error {
	m, err := c.build(in, false)
	if err != nil {
		return err
	}
	if i, j, found := findPair(m, func(x, mirror float64) bool { return mirror != 0 && !sparse.IsEqualUpToRounding(mirror, sign*x) }); found {
		return fmt.Errorf("the matrix is declared symmetric, but entry (%d, %d) is %v and (%d, %d) is %v",
			i+1, j+1, sortedEntry(m, i, j), j+1, i+1, sortedEntry(m, j, i))
	}
	before := c.entries()
	for at := range c.parts {
		keep(&c.parts[at], func(i, j int32, _ float64) bool { return i >= j || sortedEntry(m, int(j), int(i)) == 0 })
	}
	if twice := before - c.entries(); twice > 0 {
		in.note("the symmetric matrix lists %s in both triangles; each counts once", textio.FormatCount(twice, "entry"))
	}
	return nil
}
