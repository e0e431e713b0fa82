package main

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
)

// centralMemberCount is the number of columns of central members in --cluster-stats.
const centralMemberCount = 5

var recordFormats = []graphio.Output{graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToJSON}

// writeClusterTables writes the files of --cluster-stats and --contingency-table.
func (a *app) writeClusterTables(flags clusterFlags, clustering *report.Clustering) error {
	if err := a.writeColumns(flags.statsPath, clustering, listStatsColumns); err != nil {
		return err
	}
	return a.writeColumns(flags.contingencyPath, clustering, listContingencyColumns)
}

// writeColumns writes a table in the format of path's extension, unless path is empty.
func (a *app) writeColumns(path string, clustering *report.Clustering, listColumns func(*report.Clustering) (int, []graphio.Column, error)) error {
	if path == "" {
		return nil
	}
	rowCount, columns, err := listColumns(clustering)
	if err != nil {
		return err
	}
	return a.writeFile(path, func(w io.Writer) error {
		if formOf(path) == graphio.ToJSON {
			return graphio.WriteRecords(w, rowCount, columns...)
		}
		return graphio.WriteTable(w, formOf(path), rowCount, columns...)
	})
}

func listStatsColumns(c *report.Clustering) (rowCount int, columns []graphio.Column, err error) {
	p := c.Result.Partition
	rows, err := compare.DescribeClusters(c.Network.Graph, p, centralMemberCount)
	if err != nil {
		return 0, nil, err
	}
	columns = []graphio.Column{
		c.Names.SelectColumn("cluster", collectIndices(p.K, func(row int) int32 { return int32(row) })),
		{Name: "size", GetInteger: func(row int) int64 { return int64(rows[row].Size) }},
		{Name: "volume", GetFloat: func(row int) float64 { return rows[row].Volume }},
		{Name: "conductance", GetFloat: func(row int) float64 { return rows[row].Conductance }},
		{Name: "density", GetFloat: func(row int) float64 { return rows[row].Density }},
		c.Names.SelectColumn("linked_cluster", collectIndices(p.K, func(row int) int32 { return rows[row].LinkedCluster })),
		{Name: "link_weight", GetFloat: func(row int) float64 { return rows[row].LinkWeight }},
	}
	for rank := range centralMemberCount {
		members := collectIndices(p.K, func(row int) int32 {
			if rank >= len(rows[row].CentralMembers) {
				return -1
			}
			return rows[row].CentralMembers[rank]
		})
		// Ids are text, since many JSON readers round long numbers.
		columns = append(columns, graphio.Column{
			Name:      "central_member_" + strconv.Itoa(rank+1),
			GetText:   func(row int) []byte { return c.Network.IDs.Append(nil, int(members[row])) },
			IsMissing: func(row int) bool { return members[row] < 0 },
		})
	}
	if len(c.Attributes) == 0 {
		return p.K, columns, nil
	}
	enrichments, err := compare.FindEnrichments(p, c.Attributes)
	for rank := range compare.MaxEnrichments {
		columns = append(columns, listEnrichmentColumns(enrichments, rank)...)
	}
	return p.K, columns, err
}

// listEnrichmentColumns returns the columns of each cluster's enrichment of the given rank, from 0.
func listEnrichmentColumns(enrichments [][]compare.Enrichment, rank int) []graphio.Column {
	columns := []graphio.Column{
		{Name: "attribute", GetText: func(row int) []byte { return []byte(enrichments[row][rank].Attribute) }},
		{Name: "value", GetText: func(row int) []byte { return []byte(enrichments[row][rank].Value) }},
		{Name: "fraction", GetFloat: func(row int) float64 { return roundFraction(enrichments[row][rank].Fraction) }},
		{Name: "other_fraction", GetFloat: func(row int) float64 { return roundFraction(enrichments[row][rank].OtherFraction) }},
	}
	for index := range columns {
		columns[index].Name += "_" + strconv.Itoa(rank+1)
		columns[index].IsMissing = func(row int) bool { return rank >= len(enrichments[row]) }
	}
	return columns
}

func listContingencyColumns(c *report.Clustering) (rowCount int, columns []graphio.Column, err error) {
	cells, err := compare.CrossTabulate(c.Result.Partition, c.Truth)
	clusterTotals, classTotals := make([]float64, c.Result.Partition.K), make([]float64, c.Truth.K)
	for _, cell := range cells {
		clusterTotals[cell.Cluster] += float64(cell.Count)
		classTotals[cell.Class] += float64(cell.Count)
	}
	return len(cells), []graphio.Column{
		c.Names.SelectColumn("cluster", collectIndices(len(cells), func(row int) int32 { return cells[row].Cluster })),
		graphio.Named(c.ClassNames).SelectColumn("class", collectIndices(len(cells), func(row int) int32 { return cells[row].Class })),
		{Name: "count", GetInteger: func(row int) int64 { return int64(cells[row].Count) }},
		{Name: "cluster_fraction", GetFloat: func(row int) float64 {
			return roundFraction(float64(cells[row].Count) / clusterTotals[cells[row].Cluster])
		}},
		{Name: "class_fraction", GetFloat: func(row int) float64 { return roundFraction(float64(cells[row].Count) / classTotals[cells[row].Class]) }},
	}, err
}

// printContingencyTable prints the largest clusters against the classes, with --verbose.
func (a *app) printContingencyTable(c *report.Clustering) error {
	if !a.verbose || c.Truth.Labels == nil {
		return nil
	}
	table, err := c.NewContingencyTable()
	if err != nil {
		return err
	}
	var text strings.Builder
	err = table.WriteText(&text)
	a.detail("vertices by cluster and class:\n%s", strings.TrimSuffix(text.String(), "\n"))
	return err
}

func collectIndices(rowCount int, getIndex func(row int) int32) []int32 {
	indices := make([]int32, rowCount)
	for row := range indices {
		indices[row] = getIndex(row)
	}
	return indices
}

// roundFraction rounds to 6 decimals.
func roundFraction(fraction float64) float64 { return math.Round(fraction*1e6) / 1e6 }
