package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

// ContingencyCell counts the vertices that are in one cluster and one class.
type ContingencyCell struct {
	Cluster, Class int32
	Count          int
}

// CrossTabulate returns the nonzero cells of the table of p's clusters against the classes,
// by cluster and then by descending count. A vertex with a negative class is left out.
func CrossTabulate(p, classes graph.Partition) ([]ContingencyCell, error) {
	if err := p.Validate(len(classes.Labels)); err != nil {
		return nil, err
	}
	if classes.K < 0 || classes.K > len(classes.Labels) {
		return nil, fmt.Errorf("compare: classes.K must be from 0 to %d, got %d", len(classes.Labels), classes.K)
	}
	if err := checkLabelRange("classes.Labels", classes.Labels, classes.K); err != nil {
		return nil, err
	}
	var cells []ContingencyCell
	counter, groups := newLabelCounter(classes.Labels, classes.K), p.Groups()
	for c := range p.K {
		start := len(cells)
		counter.countLabels(groups.Of(c))
		for _, class := range counter.presentLabels {
			cells = append(cells, ContingencyCell{int32(c), class, counter.counts[class]})
		}
		slices.SortFunc(cells[start:], func(a, b ContingencyCell) int { return cmp.Or(b.Count-a.Count, int(a.Class-b.Class)) })
	}
	return cells, nil
}

func checkLabelRange(name string, labels []int32, labelCount int) error {
	if v := slices.IndexFunc(labels, func(label int32) bool { return int(label) >= labelCount }); v >= 0 {
		return fmt.Errorf("compare: %s[%d] must be < %d, got %d", name, v, labelCount, labels[v])
	}
	return nil
}

// labelCounter counts the labels of one set of vertices at a time, in time proportional to the set.
type labelCounter struct {
	labels []int32 // of each vertex; negative if missing
	counts []int
	// presentLabels have a nonzero count, and total is the sum of the counts.
	presentLabels []int32
	total         int
}

func newLabelCounter(labels []int32, labelCount int) *labelCounter {
	return &labelCounter{labels: labels, counts: make([]int, labelCount)}
}

func (c *labelCounter) countLabels(vertices []int32) {
	for _, label := range c.presentLabels {
		c.counts[label] = 0
	}
	c.presentLabels, c.total = c.presentLabels[:0], 0
	for _, v := range vertices {
		if label := c.labels[v]; label >= 0 {
			if c.counts[label] == 0 {
				c.presentLabels = append(c.presentLabels, label)
			}
			c.counts[label]++
			c.total++
		}
	}
}
