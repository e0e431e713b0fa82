package main

import (
	"cmp"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	estimatedCoreCount = 32
	multicoreSpeedup   = 16 // the target
	listedSiteCount    = 12
)

// estimateMulticoreSpeedup bounds the speed-up of detect.Cluster from the times of its chunks.
func estimateMulticoreSpeedup(b *bench) error {
	table(fmt.Sprintf("An **estimate** of the best possible speed-up of `detect.Cluster` on %[1]d cores, from a run on one thread: "+
		"T₁ / (serial + Σ max(longest chunk, total/%[1]d)) over the outermost loops. A loop inside a chunk shortens that chunk by the same rule. "+
		"It ignores memory bandwidth, synchronization and the work that each thread repeats. Target: %d×.", estimatedCoreCount, multicoreSpeedup),
		"graph", "T₁, seconds", "serial seconds", "estimated seconds", "estimated speed-up")
	recordings := map[string]parallel.Recording{}
	err := b.eachGraph([]string{"delaunay-1m", "lfr-1m", "dcsbm-1m"}, func(name, path string) error {
		recording, err := b.recordMedianRun(path)
		if err != nil {
			return err
		}
		recordings[name] = recording
		estimate := computeSpeedupBound(recording)
		row(name, formatDuration(recording.Total), formatDuration(recording.Serial), formatDuration(recording.Bound),
			fixed(estimate, 1)+"× "+verdict(estimate >= multicoreSpeedup))
		return nil
	})
	for _, name := range slices.Sorted(maps.Keys(recordings)) {
		printLimitingLoops(name, recordings[name].Loops)
	}
	return err
}

// recordMedianRun returns the recording with the median speed-up.
func (b *bench) recordMedianRun(path string) (parallel.Recording, error) {
	network, err := readFile(b.ctx, path, graphio.ReadGraph)
	recordings := make([]parallel.Recording, max(1, b.repeats))
	for index := 0; index < len(recordings) && err == nil; index++ {
		debug.FreeOSMemory()
		recordings[index] = parallel.Record(estimatedCoreCount, func() { _, err = detect.Cluster(b.ctx, network.Graph, detect.Options{}) })
	}
	slices.SortFunc(recordings, func(x, y parallel.Recording) int { return cmp.Compare(computeSpeedupBound(x), computeSpeedupBound(y)) })
	return recordings[len(recordings)/2], err
}

func computeSpeedupBound(recording parallel.Recording) float64 {
	return recording.Total.Seconds() / recording.Bound.Seconds()
}

// printLimitingLoops lists the sites that are furthest from a linear speed-up.
func printLimitingLoops(name string, loops map[parallel.Site]*parallel.LoopTimes) {
	computeExcess := func(site parallel.Site) time.Duration {
		return loops[site].SerialBefore + loops[site].Bound - loops[site].Total/estimatedCoreCount
	}
	sites := slices.SortedFunc(maps.Keys(loops), func(x, y parallel.Site) int { return cmp.Compare(computeExcess(y), computeExcess(x)) })
	table("The loops that limit "+name+" most, with the serial code before them; seconds. A nested loop also counts in the loop around it.",
		"call site", "loops", "chunks", "total", "longest chunks", "estimated", "serial before")
	for _, site := range sites[:min(len(sites), listedSiteCount)] {
		label, times := site.Callers, loops[site]
		if site.IsNested {
			label += " (nested)"
		}
		row(label, strconv.Itoa(times.LoopCount), strconv.Itoa(times.ChunkCount), formatDuration(times.Total),
			formatDuration(times.LongestChunk), formatDuration(times.Bound), formatDuration(times.SerialBefore))
	}
}

func formatDuration(duration time.Duration) string { return fixed(duration.Seconds(), 3) }
