// Package sliced keeps sparse matrices in the form that the solvers' inner
// loops run fastest on. One product serves single vectors and panels (see
// package panel), and tells them apart by their length.
package sliced

import (
	"slices"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const height = kernel.SliceRows

const (
	// chunkWork is the number of entries and rows in a chunk: the share of a
	// panel's product that is worth handing to a thread.
	chunkWork = 1 << 12
	// vectorChunks is how many chunks make such a share for a single vector.
	vectorChunks = 4
)

// Padded rounds a number of rows up to whole slices.
func Padded(rows int) int { return (rows + height - 1) / height * height }

// Matrix is an immutable sparse matrix whose rows fall into consecutive bands.
type Matrix struct {
	rows, cols int
	chunks     []chunk
	bands      []int // the first chunk of each band, and the end
}

type chunk struct {
	kernel.Sliced
	firstRow int
}

// Row takes the entries of one row.
type Row struct {
	columns []int32
	values  []float64
	at      int
}

// Add appends an entry.
func (r *Row) Add(column int32, value float64) {
	r.columns[r.at], r.values[r.at] = column, value
	r.at += height
}

// Build makes a matrix whose row i has the entries that fill adds: at most
// lengths[i], in columns that the caller vouches for. The bands end at the given
// rows, which are whole slices; the last is len(lengths). Build calls fill from
// several threads, and not for empty rows.
func Build(lengths []int32, bandEnds []int, cols int, fill func(i int, row *Row)) *Matrix {
	m := &Matrix{rows: len(lengths), cols: cols, bands: []int{0}}
	row := 0
	for _, end := range bandEnds {
		for row < end {
			m.chunks = append(m.chunks, chunk{firstRow: row})
			for work := 0; row < end && work < chunkWork; row += height {
				work += height * (1 + longest(lengths, row))
			}
		}
		m.bands = append(m.bands, len(m.chunks))
	}
	scratch := parallel.Local[Row]{New: func() *Row { return new(Row) }}
	parallel.For(len(m.chunks), 1, func(worker, c, _ int) {
		end := m.rows
		if c+1 < len(m.chunks) {
			end = m.chunks[c+1].firstRow
		}
		m.chunks[c].build(lengths[:end], scratch.Get(worker), fill)
	})
	return m
}

func longest(lengths []int32, first int) int {
	l := (*[height]int32)(lengths[first:])
	return int(max(l[0], l[1], l[2], l[3]))
}

func (c *chunk) build(lengths []int32, out *Row, fill func(i int, row *Row)) {
	c.Slices = make([][3]int32, 0, (len(lengths)-c.firstRow)/height)
	previous, start := 0, 0
	for first := c.firstRow; first < len(lengths); first += height {
		if need := start + height*longest(lengths, first); need > len(out.columns) {
			out.columns = append(out.columns, make([]int32, need)...)
			out.values = append(out.values, make([]float64, need)...)
		}
		end, base := out.fillSlice(start, first, lengths, fill)
		// The slices of a stencil are alike but for their base. Sharing their
		// entries keeps such a matrix in the cache.
		if slices.Equal(out.columns[previous:start], out.columns[start:end]) && slices.Equal(out.values[previous:start], out.values[start:end]) {
			c.Slices = append(c.Slices, [3]int32{int32(previous), int32(start), base})
			continue
		}
		c.Slices = append(c.Slices, [3]int32{int32(start), int32(end), base})
		previous, start = start, end
	}
	c.Columns, c.Values = slices.Clone(out.columns[:start]), slices.Clone(out.values[:start])
}

// fillSlice writes the slice that begins with the row first to the entries from
// start on, with columns that count from the base.
func (r *Row) fillSlice(start, first int, lengths []int32, fill func(i int, row *Row)) (end int, base int32) {
	var ends [height]int
	end = start
	for lane := range height {
		r.at = start + lane
		if lengths[first+lane] > 0 {
			fill(first+lane, r)
		}
		ends[lane] = r.at
		if r.at-lane > end {
			end, base = r.at-lane, r.columns[start+lane]
		}
	}
	for _, at := range ends {
		for ; at < end; at += height {
			r.columns[at], r.values[at] = base, 0
		}
	}
	for at := start; at < end; at++ {
		r.columns[at] -= base
	}
	return end, base
}

// Term is a multiple of a vector or panel.
type Term struct {
	Factor float64
	Of     []float64
	// Lanes, in the first term of a narrow panel, has a further factor for each vector.
	Lanes *[kernel.Lanes]float64
}

// Mul sets dst = factor·M·x plus at most three terms, which may be dst or x.
// What dst held must be finite.
func (m *Matrix) Mul(dst []float64, factor float64, x []float64, terms ...Term) {
	m.MulBands(0, len(m.bands)-1, dst, factor, x, terms...)
}

// MulBands is Mul for the rows of the bands from lo up to hi. Here x may be dst,
// if those rows have no entry in their own columns.
func (m *Matrix) MulBands(lo, hi int, dst []float64, factor float64, x []float64, terms ...Term) {
	chunks := m.chunks[m.bands[lo]:m.bands[hi]]
	if len(chunks) == 0 {
		return
	}
	p := product{width: len(dst) / m.rows, dst: dst, factors: kernel.Factors{factor}, terms: [3][]float64{dst, dst, dst}}
	p.x = x[:m.cols*p.width]
	for t, term := range terms {
		p.factors[t+1] = term.Factor
		for unused := t; unused < len(p.terms); unused++ {
			p.terms[unused] = term.Of[:len(dst)]
		}
	}
	if p.width == kernel.NarrowWidth {
		for lane := range kernel.Lanes {
			factor := p.factors[1]
			if len(terms) > 0 && terms[0].Lanes != nil {
				factor *= terms[0].Lanes[lane]
			}
			p.factors.Lanes()[lane] = float32(factor)
		}
	}
	grain := 1
	if p.width == 1 {
		grain = vectorChunks
	}
	if len(chunks) <= grain {
		p.run(chunks) // The many small colours of coarse levels are spared an allocation.
		return
	}
	shared := p
	parallel.For(len(chunks), grain, func(_, lo, hi int) { shared.run(chunks[lo:hi]) })
}

type product struct {
	width   int
	dst, x  []float64
	terms   [3][]float64
	factors kernel.Factors
}

func (p *product) run(chunks []chunk) {
	for c := range chunks {
		at := chunks[c].firstRow * p.width
		chunks[c].Product(p.dst[at:], p.x, p.terms[0][at:], p.terms[1][at:], p.terms[2][at:], &p.factors, p.width)
	}
}
