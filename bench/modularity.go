package main

import (
	"encoding/json"
	"fmt"
)

// compareModularity scores the default and --resolution 1 against igraph's Leiden.
func compareModularity(b *bench) error {
	table(fmt.Sprintf("Cells are modularity Q at resolution 1, then seconds. Target: Q at most %v under that of Leiden's two iterations, "+
		"with `--resolution 1` and by default. The default is exempt where it reports a structure other than `multiscale`.", modularitySlack),
		"graph", "structure", "default", "`--resolution 1`", "Leiden", "default's target", "target at resolution 1")
	graphNames := []string{"web-NotreDame", "soc-Epinions1", "github-devs", "email-Enron", "as-22july06"}
	return b.eachGraph(graphNames, func(name, path string) error {
		scorer, err := b.newPartitionScorer(path)
		if err != nil {
			return err
		}
		results := b.race(scorer.ours("--json"), scorer.ours("--json", "--resolution", "1"), scorer.theirs("leiden", 0))
		byDefault, unitResolution, leiden := results[0], results[1], results[2]
		formatVerdict := func(s sample) string { return verdict(modularity(s) >= modularity(leiden)-modularitySlack) }
		structure, defaultVerdict := parseStructure(byDefault), formatVerdict(byDefault)
		if structure != "-" && structure != "multiscale" {
			defaultVerdict = "exempt"
		}
		row(name, structure, formatModularity(byDefault), formatModularity(unitResolution), formatModularity(leiden),
			defaultVerdict, formatVerdict(unitResolution))
		return nil
	})
}

// parseStructure returns the key "structure" of cluster --json, or "-" if it is absent.
func parseStructure(s sample) string {
	var summary struct{ Structure string }
	if json.Unmarshal(s.stdout, &summary) != nil || summary.Structure == "" {
		return "-"
	}
	return summary.Structure
}

func formatModularity(s sample) string { return fixed(modularity(s), 4) + ", " + s.time() }
