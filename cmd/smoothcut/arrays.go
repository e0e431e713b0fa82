package main

import (
	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/arrays"
)

// addArraysFlag adds the hidden flag by which the Python package gets a result as binary arrays.
func (a *app) addArraysFlag(cmd *cobra.Command) {
	a.outputFlag(cmd, new(string), "arrays", "write the result to `FILE` for the Python package")
	cmd.Flags().Lookup("arrays").Hidden = true
}

// writeArrays writes the arrays that setArrays adds, if --arrays is given.
func (a *app) writeArrays(setArrays func(arrays.File)) error {
	if !a.isAnyGiven("arrays") {
		return nil
	}
	file := arrays.File{}
	setArrays(file)
	return a.writeFile(a.getValue("arrays"), file.Write)
}

// setIDs adds ids as integers if all are, and otherwise as strings.
func setIDs(file arrays.File, name string, ids graphio.IDs) {
	column := ids.SelectColumn(name, collectIndices(ids.Len(), func(row int) int32 { return int32(row) }))
	if column.GetInteger == nil {
		names := make([]string, ids.Len())
		for v := range names {
			names[v] = ids.Name(v)
		}
		file.SetStrings(name, names)
		return
	}
	numbers := make([]int64, ids.Len())
	for v := range numbers {
		numbers[v] = column.GetInteger(v)
	}
	arrays.Set(file, name, numbers)
}
