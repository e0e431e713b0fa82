package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// processCapMiB caps each process of the suite spark, whatever the graph.
const processCapMiB = 1024

// measureSpark runs cluster_edges on shards beside the command, on ever larger graphs.
func measureSpark(b *bench) error {
	if err := b.installPackage(); err != nil {
		return err
	}
	table(fmt.Sprintf("`cluster_edges` on shards, on two executors with each process capped at %d MiB, and in brackets the command. "+
		"A pass is a Spark stage. Target: at most %d× the time for 10× the graph.", processCapMiB, maxGrowth),
		"graph", "modularity", "ARI", "seconds", "passes", "MiB shuffled", "peak MiB: Java, Python, Go")
	if err := b.eachGraph([]string{"com-dblp", "delaunay-1m", "dcsbm-1m", "noisy-sbm"}, b.compareShardsWithCommand); err != nil {
		return err
	}
	for power := 7; math.Pow10(power) <= b.maxEdges; power++ {
		name := fmt.Sprintf("lfr-1e%d", power)
		if !b.wants(name) {
			continue
		}
		path, err := b.make(name, shuffled(lfr(int(math.Pow10(power-1)))))
		if err == nil {
			err = b.compareShardsWithCommand(name, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) compareShardsWithCommand(name, path string) error {
	edgesPath, labelsPath := b.path(name+".parquet"), b.path("labels.parquet")
	defer os.Remove(edgesPath)
	if _, err := b.smoothcut("convert", path, "-o", edgesPath)(); err != nil {
		return err
	}
	sharded, err := b.peer("sharded.py", edgesPath, labelsPath, strconv.Itoa(processCapMiB))()
	if err != nil {
		return err
	}
	flags := []string{"--json"}
	if truthPath := strings.TrimSuffix(path, ".edges") + ".truth"; exists(truthPath) {
		flags = append(flags, "--truth", truthPath)
	}
	scores, err := b.smoothcut(append([]string{"score", edgesPath, labelsPath}, flags...)...)()
	if err != nil {
		return err
	}
	command, err := b.cluster(edgesPath, flags...)()
	if err != nil {
		return err
	}
	formatPair := func(key string) string {
		return fixed(scores.value(key), 4) + " (" + fixed(command.value(key), 4) + ")"
	}
	row(name, formatPair("modularity"), formatPair("ari"), sharded.time()+" ("+command.time()+")", fixed(sharded.value("passes"), 0),
		mebibytes(sharded.value("shuffled_bytes")), fmt.Sprintf("%s, %s, %s (%s)", mebibytes(sharded.value("peak.java")),
			mebibytes(sharded.value("peak.python")), mebibytes(sharded.value("peak.smoothcut")), mebibytes(command.peakBytes)))
	return nil
}
