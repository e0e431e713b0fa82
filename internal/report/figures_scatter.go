package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

const (
	// leastDirections is the fewest vectors in which rows are scaled to length 1.
	// With two, all would lie on a circle and hide each other.
	leastDirections = 3
	// fittedPoints bounds the work of fitting a projection.
	fittedPoints = 20_000
	// ridge keeps a projection from blowing up a direction in which few points vary.
	ridge = 0.01
)

// points are the rows of an embedding, cut to their first dim entries.
type points struct {
	matrix mat.Matrix
	dim    int
	// unit scales every row to length 1.
	unit bool
}

func (p points) getCount() int {
	count, _ := p.matrix.Dims()
	return count
}

// each visits the points in a slice that it reuses.
func (p points) each(visit func(i int, point []float64)) {
	point := make([]float64, p.dim)
	for i := range p.getCount() {
		for j := range point {
			point[j] = p.matrix.At(i, j)
		}
		if length := floats.Norm(point, 2); p.unit && length > 0 {
			floats.Scale(1/length, point)
		}
		visit(i, point)
	}
}

// plane returns a cloud of the vectors first and first+1. The vertex's number
// stands in for a second vector that is missing.
func (p points) plane(first int) (title string, c cloud) {
	c = cloud{x: Axis{Label: fmt.Sprintf("vector %d", first+1)}, y: Axis{Label: fmt.Sprintf("vector %d", first+2)}}
	p.each(func(i int, point []float64) {
		y := float64(i + 1)
		if first+1 < p.dim {
			y = point[first+1]
		}
		c.xs, c.ys = append(c.xs, point[first]), append(c.ys, y)
	})
	if first+1 == p.dim {
		c.y = Axis{Label: "vertex", Whole: true}
		return fmt.Sprintf("Vector %d", first+1), c
	}
	return fmt.Sprintf("Vectors %d and %d", first+1, first+2), c
}

// partingPlane returns the linear map of the points, fitted by least squares, that
// sends each of the first k clusters to a place of its own on a circle. Their two
// principal directions would heap most of them in the middle. It fails if the
// clusters are too few to span a plane.
func (p points) partingPlane(k int, cluster func(i int) int) (c cloud, ok bool) {
	if min(k, p.dim) < leastDirections {
		return c, false
	}
	sums, gram := mat.NewDense(k, p.dim, nil), mat.NewSymDense(p.dim, nil)
	stride := 1 + p.getCount()/fittedPoints
	p.each(func(i int, point []float64) {
		if c := cluster(i); c < k && i%stride == 0 {
			floats.Add(sums.RawRowView(c), point)
			gram.SymRankOne(gram, 1, mat.NewVecDense(p.dim, point))
		}
	})
	damping := ridge * mat.Trace(gram) / float64(p.dim)
	for j := range p.dim {
		gram.SetSym(j, j, gram.At(j, j)+damping)
	}
	var pull, directions mat.Dense
	pull.Mul(sums.T(), placesOnCircle(sums))
	if directions.Solve(gram, &pull) != nil {
		return c, false
	}
	first, second := mat.Col(nil, 0, &directions), mat.Col(nil, 1, &directions)
	c = cloud{x: Axis{Label: "first direction"}, y: Axis{Label: "second direction"}}
	p.each(func(_ int, point []float64) {
		c.xs, c.ys = append(c.xs, floats.Dot(first, point)), append(c.ys, floats.Dot(second, point))
	})
	return c, true
}

// placesOnCircle spaces the rows evenly, each after the nearest one in direction,
// so that clusters which touch stay side by side.
func placesOnCircle(rows *mat.Dense) *mat.Dense {
	k, _ := rows.Dims()
	places, left := mat.NewDense(k, 2, nil), make([]int, k)
	for c := range left {
		left[c] = c
	}
	for last := rows.RawRowView(0); len(left) > 0; {
		closeness := each(left, func(c int) float64 {
			return floats.Dot(last, rows.RawRowView(c)) / max(floats.Norm(rows.RawRowView(c), 2), math.SmallestNonzeroFloat64)
		})
		at := floats.MaxIdx(closeness)
		sin, cos := math.Sincos(2 * math.Pi * float64(len(left)) / float64(k))
		places.SetRow(left[at], []float64{cos, sin})
		last, left = rows.RawRowView(left[at]), slices.Delete(left, at, at+1)
	}
	return places
}

func tipsHint(n int) string {
	if n > maxDots {
		return ""
	}
	return " Point at a dot for its name."
}

// coordinateScatters shows an embedding as it is, in its first two planes.
func coordinateScatters(network *graphio.Network, e *embed.Embedding) (figures []Figure) {
	rows := points{matrix: e.Coordinates(), dim: min(e.Dim(), 4)}
	caption := "Each vertex at its coordinates." + tipsHint(e.Vectors.Rows)
	for first := 0; first < rows.dim; first += 2 {
		title, c := rows.plane(first)
		c.color, c.tip = func(int) Color { return Nth(0) }, func(v int) string { return vertexName(network.IDs, v) }
		figures = append(figures, Figure{fmt.Sprintf("embedding-%d", first/2+1), title, caption, c})
		caption = "The same vertices, further along the embedding."
	}
	return figures
}

// coloring gives the points of the listed vertices the colours of a partition whose clusters
// are numbered from the largest.
type coloring struct {
	ids       graphio.IDs
	vertices  []int32
	partition graph.Partition
	// formatName names a cluster in a tooltip. It is nil if its label would mean nothing to the reader.
	formatName func(cluster int) string
}

func (c coloring) getCluster(row int) int { return int(c.partition.Labels[c.vertices[row]]) }

func (c coloring) paint(points cloud) cloud {
	points.color = func(row int) Color { return clusterColor(c.getCluster(row)) }
	points.tip = func(row int) string {
		name := vertexName(c.ids, int(c.vertices[row]))
		if c.formatName == nil {
			return name
		}
		return fmt.Sprintf("%s (cluster %s)", name, c.formatName(c.getCluster(row)))
	}
	return points
}

// newEmbeddingScatters shows each embedding in the colours of the truth, or else of the default's clusters.
func (c Comparison) newEmbeddingScatters(network *graphio.Network) (figures []Figure) {
	colors, source := coloring{network.IDs, c.EmbeddedVertices, c.Entries[0].Final().Partition, strconv.Itoa}, "the default method's clusters"
	if c.hasTruth() {
		colors.partition, colors.formatName, source = rankClasses(c.Options.Truth), nil, "the true classes"
	}
	if colors.partition.Labels == nil {
		return nil
	}
	coloredCount := min(colors.partition.K, len(palette))
	if colors.partition.K > coloredCount {
		source = fmt.Sprintf("the %d largest of %s", coloredCount, source)
	}
	for index, e := range c.Embeddings {
		if e.Err != nil {
			continue
		}
		rows := points{matrix: e.Points, dim: e.Dim, unit: true}
		caption := fmt.Sprintf("All %d vectors, with each row scaled to length 1, under the linear map that best sends %s to separate places on a circle.", e.Dim, source)
		scatter, ok := rows.partingPlane(coloredCount, colors.getCluster)
		if !ok {
			var title string
			rows.unit = false
			title, scatter = rows.plane(0)
			caption = fmt.Sprintf("%s, coloured by %s.", title, source)
		}
		scatter = colors.paint(scatter)
		// Dots in every scatter of a long list would swell the page.
		scatter.isRaster = len(c.Embeddings)*len(c.EmbeddedVertices) > maxDotsOnPage
		figures = append(figures, Figure{fmt.Sprint("scatter-", index+1), shorten(e.Name, maxTipLength), caption, scatter})
	}
	return figures
}

// rankClasses numbers a truth's classes from the largest. A vertex without one gets a number that has no colour.
func rankClasses(truth graph.Partition) graph.Partition {
	known := graph.NewPartition(slices.DeleteFunc(slices.Clone(truth.Labels), func(label int32) bool { return label < 0 })).LargestFirst()
	ranked := graph.Partition{Labels: slices.Repeat([]int32{int32(len(palette))}, len(truth.Labels)), K: known.K}
	for v, label := range truth.Labels {
		if label >= 0 {
			ranked.Labels[v], known.Labels = known.Labels[0], known.Labels[1:]
		}
	}
	return ranked
}

// clusterScatters shows an embedding as k-means sees it, coloured by cluster.
func clusterScatters(network *graphio.Network, prepared *detect.Prepared, p graph.Partition, formatName func(cluster int) string) []Figure {
	e := prepared.Embedding
	rows := points{matrix: e.Coordinates(), dim: min(e.Dim(), max(p.K-1, 2))}
	if e.Method == embed.External {
		rows.dim = e.Dim()
	}
	colors := coloring{network.IDs, prepared.Vertices, p, formatName}

	caption := "Each vertex in its cluster's colour."
	if rows.unit = rows.dim >= leastDirections; rows.unit {
		caption += fmt.Sprintf(" Its coordinates in the first %d vectors are scaled to length 1.", rows.dim)
	}
	if p.K > len(palette) {
		caption += fmt.Sprintf(" Clusters after the %d largest are grey.", len(palette))
	}
	if aside := len(p.Labels) - len(prepared.Vertices); aside > 0 {
		caption += fmt.Sprintf(" The %s vertices of small components are not embedded.", Grouped(aside))
	}
	title, c := rows.plane(0)
	figures := []Figure{{"embedding-1", title, caption + tipsHint(len(prepared.Vertices)), colors.paint(c)}}
	if c, ok := rows.partingPlane(min(p.K, len(palette)), colors.getCluster); ok {
		figures = append(figures, Figure{"embedding-2", "Projected to part the clusters",
			"The same points under the linear map that best sends each coloured cluster to its own place on a circle.", colors.paint(c)})
	}
	return figures
}
