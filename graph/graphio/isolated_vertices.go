package graphio

import (
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// addIsolatedVertices returns a copy of network with a vertex for each of newIDs. positions
// has the new index of each old vertex, ascending, and then that of each new one.
func addIsolatedVertices(network *Network, newIDs IDs) (extended *Network, positions []int32, err error) {
	extended = new(*network)
	extended.IDs, positions = mergeIDs(&network.IDs, &newIDs)
	g := network.Graph
	if network.Arcs != nil {
		if extended.Arcs, err = expandMatrix(network.Arcs, positions); err != nil {
			return nil, nil, err
		}
		extended.Graph, err = graph.FromArcs(extended.Arcs)
		return extended, positions, err
	}
	adjacency, err := expandMatrix(g.Adjacency(), positions)
	if err != nil {
		return nil, nil, err
	}
	extended.Graph = graph.New(adjacency, scatterValues(g.Self(), positions))
	if netOutDegrees := g.GetNetOutDegrees(); netOutDegrees != nil {
		extended.Graph = extended.Graph.WithNetOutDegrees(scatterValues(netOutDegrees, positions))
	}
	return extended, positions, extended.Graph.Validate()
}

// mergeIDs keeps integers in ascending order, and appends any other newIDs.
func mergeIDs(ids, newIDs *IDs) (merged IDs, positions []int32) {
	positions = graph.Singletons(ids.count + newIDs.count).Labels
	if newNumbers, ok := newIDs.wholeNumbers(); ok && !ids.isText() && ids.aliases == nil && ids.attributes == nil {
		numbers := make([]int64, ids.count, len(positions))
		for v := range numbers {
			numbers[v] = ids.number(v)
		}
		numbers = append(numbers, newNumbers...)
		merged = IDs{count: len(numbers), numbers: slices.Sorted(slices.Values(numbers))}
		for v, number := range numbers {
			positions[v] = int32(merged.findNumber(number))
		}
		return merged, positions
	}
	return concatIDs(ids, newIDs), positions
}

// concatIDs returns ids and then newIDs, as text. A new id is its own alias.
func concatIDs(ids, newIDs *IDs) IDs {
	all := IDs{prefersAliases: ids.prefersAliases, attributes: ids.attributes}
	var name []byte
	for v := range ids.count {
		name = ids.Append(name[:0], v)
		all.add(name)
	}
	if all.addAll(*newIDs); ids.aliases != nil {
		all.aliases = new(concatIDs(ids.aliases, newIDs))
	}
	return all
}

// expandMatrix moves row and column i of a square matrix to positions[i], which ascend over its rows.
func expandMatrix(m *sparse.Matrix, positions []int32) (*sparse.Matrix, error) {
	oldOffsets, oldColumns, values := m.Raw()
	offsets, columns := make([]int, len(positions)+1), make([]int32, len(oldColumns))
	for row := range len(oldOffsets) - 1 {
		offsets[positions[row]+1] = m.RowLength(row)
	}
	for row := range positions {
		offsets[row+1] += offsets[row]
	}
	for index, column := range oldColumns {
		columns[index] = positions[column]
	}
	return sparse.New(len(positions), len(positions), offsets, columns, values)
}

// scatterValues returns a slice as long as positions, with values[i] at positions[i], and zero elsewhere.
func scatterValues[T int32 | float64](values []T, positions []int32) []T {
	scattered := make([]T, len(positions))
	for index, value := range values {
		scattered[positions[index]] = value
	}
	return scattered
}
