package embed

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/sparse"
)

// minPeerVolumeRatio, of the largest component's volume, keeps the components of a graph that
// has only small ones.
const minPeerVolumeRatio = 0.25

// Components names the components that are embedded. The others lie at the origin.
type Components int

const (
	// LargeComponents leaves out those that are too small for modularity to split, since
	// each would take up a vector.
	LargeComponents Components = iota
	// AllComponents leaves out only isolated vertices.
	AllComponents
)

var componentNames = enum.Names[Components]{LargeComponents: "large", AllComponents: "all"}

func (c Components) String() string { return componentNames.Name(c) }

// UnmarshalText sets the choice from its name.
func (c *Components) UnmarshalText(text []byte) error { return componentNames.Parse(c, text) }

// SelectVertices returns the vertices of these components of g, ascending, and a note on any others.
func (c Components) SelectVertices(g *graph.Graph) (vertices []int32, notes []string) {
	if g.Validate() != nil {
		return nil, nil
	}
	vertices = slices.DeleteFunc(graph.Singletons(g.Vertices()).Labels, func(v int32) bool { return g.Degrees()[v] == 0 })
	if c == AllComponents || g.Edges() == 0 {
		return vertices, nil
	}
	components := g.Components()
	if components.K == 1 {
		return vertices, nil
	}
	volumes, sizes := components.SumByCluster(g.Degrees()), components.Sizes()
	isSmall, maxVolume, smallCount := objective.FindIndivisibleComponents(g, components, volumes, 1), 0.0, 0
	for component, volume := range volumes {
		if sizes[component] > 1 {
			maxVolume = max(maxVolume, volume)
		}
	}
	for component, volume := range volumes {
		if isSmall[component] = sizes[component] == 1 || isSmall[component] && volume < minPeerVolumeRatio*maxVolume; isSmall[component] {
			smallCount++
		}
	}
	vertices = slices.DeleteFunc(vertices, func(v int32) bool { return isSmall[components.Labels[v]] })
	if smallCount > 0 {
		notes = append(notes, fmt.Sprintf("the graph has %d components; its small ones and isolated vertices (%d in all, with %d of the %d vertices) "+
			"are left out, and lie at the origin", components.K, smallCount, g.Vertices()-len(vertices), g.Vertices()))
	}
	return vertices, notes
}

// scatterRows returns the embedding with rowCount rows, of which the listed ones are e's.
func (e *Embedding) scatterRows(rows []int32, rowCount int) *Embedding {
	full := *e
	full.Vectors = sparse.NewBlock(rowCount, e.Dim())
	if e.Exact != nil {
		full.Exact = mat.NewDense(rowCount, e.Dim(), nil)
	}
	for index, v := range rows {
		copy(full.Vectors.Row(int(v)), e.Vectors.Row(index))
		if e.Exact != nil {
			full.Exact.SetRow(int(v), e.Exact.RawRowView(index))
		}
	}
	return &full
}
