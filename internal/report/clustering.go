package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

const (
	// maxClassColumns keeps the contingency table within a page's width.
	maxClassColumns = 12
	// maxLabelLength bounds the characters of a cluster's or a class's name in a table.
	maxLabelLength = 24
)

// Clustering is a result of detect.Cluster with the inputs that describe it.
type Clustering struct {
	Network *graphio.Network
	Result  *detect.Result
	// Names has the label under which each cluster is written.
	Names graphio.IDs
	// Truth is empty without classes, and ClassNames names its labels.
	Truth      graph.Partition
	ClassNames []string
	Attributes []compare.Attribute
}

func (c *Clustering) formatClusterName(cluster int) string {
	return shorten(c.Names.Name(cluster), maxLabelLength)
}

func (c *Clustering) newClusterCell(cluster int) Cell {
	return Cell{Text: c.formatClusterName(cluster), Swatch: hex(clusterColor(cluster).rgb())}
}

// NewContingencyTable counts the vertices of the largest clusters in each class. The
// classes are in the order of the clusters that they dominate, so matches lie on the diagonal.
func (c *Clustering) NewContingencyTable() (*Table, error) {
	cells, err := compare.CrossTabulate(c.Result.Partition, c.Truth)
	if err != nil {
		return nil, err
	}
	classes, rowCount := selectClasses(cells), min(c.Result.Partition.K, len(palette))
	table := NewTable("cluster")
	for _, class := range classes {
		table.Header = append(table.Header, shorten(c.ClassNames[class], maxLabelLength))
	}
	if otherCount := c.Truth.K - len(classes); otherCount > 0 {
		table.Header = append(table.Header, Grouped(otherCount)+" more")
	}
	counts := make([][]int, min(c.Result.Partition.K, rowCount+1))
	for row := range counts {
		counts[row] = make([]int, len(table.Header)-1)
	}
	for _, cell := range cells {
		column := slices.Index(classes, cell.Class)
		if column < 0 {
			column = len(classes)
		}
		counts[min(int(cell.Cluster), rowCount)][column] += cell.Count
	}
	for row, rowCounts := range counts {
		rowCells := []Cell{Text(Grouped(c.Result.Partition.K-rowCount) + " more")}
		if row < rowCount {
			rowCells[0] = c.newClusterCell(row)
		}
		for column, count := range rowCounts {
			cell := newCountCell(count)
			cell.Strong = row < rowCount && column < len(classes) && count > 0 && count == slices.Max(rowCounts)
			if count == 0 {
				cell.Text = "·"
			}
			rowCells = append(rowCells, cell)
		}
		table.Add(rowCells...)
	}
	return table, nil
}

// selectClasses returns the classes of the largest cells, in the order of those cells' clusters.
func selectClasses(cells []compare.ContingencyCell) []int32 {
	var largestCells []compare.ContingencyCell
	for _, cell := range slices.SortedStableFunc(slices.Values(cells), func(a, b compare.ContingencyCell) int { return b.Count - a.Count }) {
		hasSameClass := func(other compare.ContingencyCell) bool { return other.Class == cell.Class }
		if len(largestCells) < maxClassColumns && !slices.ContainsFunc(largestCells, hasSameClass) {
			largestCells = append(largestCells, cell)
		}
	}
	slices.SortStableFunc(largestCells, func(a, b compare.ContingencyCell) int { return cmp.Compare(a.Cluster, b.Cluster) })
	return each(largestCells, func(cell compare.ContingencyCell) int32 { return cell.Class })
}

func newCountCell(count int) Cell { return number(float64(count), Grouped(count)) }

func formatEnrichment(e compare.Enrichment) string {
	return fmt.Sprintf("%s: %s (%s, elsewhere %s)", shorten(e.Attribute, maxLabelLength), shorten(e.Value, maxTipLength),
		formatPercentage(e.Fraction), formatPercentage(e.OtherFraction))
}

// formatPercentage keeps a decimal below 10%.
func formatPercentage(fraction float64) string {
	if fraction < 0.1 {
		return strings.TrimSuffix(Fixed(100*fraction, 1).Text, ".0") + "%"
	}
	return Fixed(100*fraction, 0).Text + "%"
}
