package main

import (
	"time"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
)

// newLibraryRun times the default detect.Cluster in this process, and adds the value modularity.
func (b *bench) newLibraryRun(g *graph.Graph) contender {
	return func() (sample, error) {
		start := time.Now()
		result, err := detect.Cluster(b.ctx, g, detect.Options{})
		seconds := time.Since(start).Seconds()
		if err != nil {
			return sample{}, err
		}
		return newModularitySample(seconds, g.Modularity(result.Partition, 1)), nil
	}
}

func newModularitySample(seconds, modularity float64) sample {
	return sample{seconds: seconds, values: map[string]float64{"modularity": modularity}}
}
