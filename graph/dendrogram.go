package graph

import (
	"github.com/smoothcut/smoothcut/internal/validate"
)

// Dendrogram is a forest of merges. Its nodes are numbered from 0: first the
// leaves, and then one for each merge.
type Dendrogram struct {
	LeafCount int
	Merges    []Merge
	// Stats has an entry for each node.
	Stats ClusterStats
}

// Merge joins two nodes, between which the edges have the given weight.
type Merge struct {
	Children [2]int32
	Weight   float64
}

// GetLevel returns the partition of the leaves into k clusters, or into the roots
// if there are more than k.
func (d *Dendrogram) GetLevel(k int) Partition {
	return d.Cut(func(mergeIndex int) bool { return mergeIndex >= d.LeafCount-k })
}

// Cut returns the partition of the leaves that results from undoing the merges for
// which isCut is true, and all merges above them.
func (d *Dendrogram) Cut(isCut func(mergeIndex int) bool) Partition {
	if isCut == nil || !d.isValid() {
		return newInvalidPartition()
	}
	nodeCount := d.LeafCount + len(d.Merges)
	isUndone, labels := make([]bool, nodeCount), Singletons(nodeCount).Labels
	for index, merge := range d.Merges {
		isUndone[d.LeafCount+index] = isCut(index) || isUndone[merge.Children[0]] || isUndone[merge.Children[1]]
	}
	for node := nodeCount - 1; node >= d.LeafCount; node-- {
		if children := d.Merges[node-d.LeafCount].Children; !isUndone[node] {
			labels[children[0]], labels[children[1]] = labels[node], labels[node]
		}
	}
	return NewPartition(labels[:d.LeafCount])
}

// isValid reports whether each merge joins earlier nodes.
func (d *Dendrogram) isValid() bool {
	for index, merge := range d.Merges {
		if !validate.AreIndices(merge.Children[:], d.LeafCount+index) {
			return false
		}
	}
	return isVertexCount(d.LeafCount) && isVertexCount(d.LeafCount+len(d.Merges))
}
