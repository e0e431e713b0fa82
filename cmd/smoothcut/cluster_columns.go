package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/report"
)

// levelsFlag is the value of --levels, which sets Levels or AutoLevels.
type levelsFlag struct{ opts *detect.Options }

func (f levelsFlag) Set(text string) error {
	f.opts.Levels, f.opts.AutoLevels = nil, strings.EqualFold(text, "auto")
	if f.opts.AutoLevels {
		return nil
	}
	for field := range strings.SplitSeq(text, ",") {
		var clusterCount int
		if atLeast(&clusterCount, 1).Set(strings.TrimSpace(field)) != nil {
			return errors.New("must be auto, or numbers of clusters >= 1 such as 4,20,100")
		}
		f.opts.Levels = append(f.opts.Levels, clusterCount)
	}
	slices.Sort(f.opts.Levels)
	f.opts.Levels = slices.Compact(f.opts.Levels)
	return nil
}

func (f levelsFlag) String() string {
	if f.opts.AutoLevels {
		return "auto"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(f.opts.Levels), "[]"), " ", ",")
}

func (levelsFlag) Type() string { return "value" }

type levelSummary struct {
	K          int           `json:"k"`
	Modularity report.Number `json:"modularity"`
	Support    report.Number `json:"support"`
	IsSelected bool          `json:"selected"`
}

func summarizeLevels(levels []detect.Level) (summaries []levelSummary) {
	for _, level := range levels {
		summaries = append(summaries, levelSummary{level.Partition.K, report.Number(level.Modularity), report.Number(level.Support), level.IsSelected})
	}
	return summaries
}

// checkColumnFlags refuses an output format that would lose the columns of a flag.
func (a *app) checkColumnFlags() error {
	format := formOf(a.output)
	if format != graphio.ToPart && format != graphio.ToClu {
		return nil
	}
	for _, name := range []string{"levels", "confidence", "vertex-table"} {
		if a.isAnyGiven(name) && a.getValue(name) != "false" {
			return usagef(".%v cannot hold the columns of --%s: write .tsv, .csv, .parquet, .graphml or .json", format, name)
		}
	}
	return nil
}

// listResultColumns returns the columns after the id. levels are those that --levels asks for.
func listResultColumns(result *detect.Result, levels []detect.Level, clusterNames graphio.IDs) []graphio.Column {
	columns := []graphio.Column{clusterNames.SelectColumn("cluster", result.Partition.Labels)}
	for index, level := range levels {
		columns = append(columns, graphio.Numbered(level.Partition.K, 0).SelectColumn(report.FormatLevelName(index), level.Partition.Labels))
	}
	if result.Confidence != nil {
		getConfidence := func(v int) float64 { return roundFraction(result.Confidence[v]) }
		columns = append(columns, graphio.Column{Name: "confidence", GetFloat: getConfidence},
			clusterNames.SelectColumn("second_cluster", result.SecondCluster))
	}
	return columns
}

// setClusterArrays is listResultColumns for --arrays. Clusters are indices into cluster_names.
func setClusterArrays(file arrays.File, c *report.Clustering, levels []detect.Level) {
	setIDs(file, "ids", c.Network.IDs)
	setIDs(file, "cluster_names", c.Names)
	arrays.Set(file, "cluster", c.Result.Partition.Labels)
	for index, level := range levels {
		arrays.Set(file, report.FormatLevelName(index), level.Partition.Labels)
	}
	if c.Result.Confidence != nil {
		arrays.Set(file, "confidence", c.Result.Confidence)
		arrays.Set(file, "second_cluster", c.Result.SecondCluster)
	}
}

// appendAttributeColumns appends the columns of the vertex table, under names that columns do not have.
func (a *app) appendAttributeColumns(columns []graphio.Column, attributes []graphio.Attribute) []graphio.Column {
	reservedNames := []string{"id"}
	for _, column := range columns {
		reservedNames = append(reservedNames, column.Name)
	}
	attributes = slices.Clone(attributes)
	a.notes(graphio.RenameAttributes(attributes, reservedNames...)...)
	for _, attribute := range attributes {
		columns = append(columns, attribute.AsColumn())
	}
	return columns
}
