package main

import (
	"fmt"
	"io"
	"log"
	"path/filepath"
	"strings"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// cannySlowdown is how many times the default's time the Canny detector may take.
const cannySlowdown = 3

func cannySpeed(b *bench) error {
	table(fmt.Sprintf("`cluster --detector canny` beside the default. Cells are modularity, then seconds. Target: within %d× the time.", cannySlowdown),
		"graph", "default", "canny", "time")
	return b.eachGraph([]string{"delaunay-1m", "dcsbm-1m", "lfr-1m"}, func(name, path string) error {
		results := b.race(b.cluster(path, "--json"), b.cluster(path, "--json", "--detector", "canny"))
		usual, canny := results[0], results[1]
		ratio := canny.seconds / usual.seconds
		row(name, fixed(usual.value("modularity"), 4)+", "+usual.time(), fixed(canny.value("modularity"), 4)+", "+canny.time(),
			fixed(ratio, 1)+"× "+verdict(ratio <= cannySlowdown))
		return nil
	})
}

// cannyGrowth shows that the detector's time is linear with every embedding and scaling.
func cannyGrowth(b *bench) error {
	table("`cluster --detector canny --no-refine`. Cells are modularity, then seconds.",
		"graph", "embedding", "scaling", "10,000 vertices", "100,000 vertices", "growth")
	small := map[string]recipe{"delaunay-100k": geometric("delaunay", 10_000), "lfr-100k": shuffled(lfr(10_000))}
	return b.eachGraph([]string{"delaunay-100k", "lfr-100k"}, func(name, large string) error {
		kind := strings.TrimSuffix(name, "-100k")
		path, err := b.make(kind+"-10k", small[name])
		if err != nil {
			return err
		}
		for _, method := range embed.Methods() {
			for _, scaling := range detect.Scalings() {
				flags := []string{"--json", "--detector", "canny", "--no-refine", "--embedding", method.String(), "--scaling", scaling.String()}
				results := b.race(b.cluster(path, flags...), b.cluster(large, flags...))
				cell := func(s sample) string { return fixed(s.value("modularity"), 3) + ", " + s.time() }
				row(kind, method.String(), scaling.String(), cell(results[0]), cell(results[1]), fixed(results[1].seconds/results[0].seconds, 1)+"×")
			}
		}
		return nil
	})
}

func blocksSpeed(b *bench) error {
	table("Seconds for all of `blocks`, and for scipy's `svds` to find 8 singular vectors of the matrix once it is read and scaled. Target: faster with the default embedding.",
		"matrix", "blocks", "blocks --embedding eigen", "svds", "speed", "speed with eigen")
	for _, name := range []string{"af23560", "e40r0100", "epb1"} {
		if !b.wants(name) {
			continue
		}
		if b.data == "" {
			log.Printf("left out %s: %v", name, errNoData)
			continue
		}
		path, scaled := filepath.Join(b.data, "matrices", name+".mtx.gz"), b.path(name+"-scaled.mtx")
		found, err := b.blocks(path, detect.BlockOptions{})
		if err != nil {
			return err
		}
		if err := writeFile(scaled, func(w io.Writer) error { return graphio.WriteMatrix(w, found.Scaled) }); err != nil {
			return err
		}
		output := b.path("blocks.tsv")
		results := b.race(b.smoothcut("blocks", path, "-o", output), b.smoothcut("blocks", path, "-o", output, "--embedding", "eigen"),
			b.peer("svds.py", scaled))
		amg, eigen, svds := results[0], results[1], results[2]
		row(name, amg.time(), eigen.time(), svds.time(), speedup(1, amg, svds), speedup(0, eigen, svds))
	}
	return nil
}

func (b *bench) blocks(path string, opts detect.BlockOptions) (*detect.BlockStructure, error) {
	m, err := readFile(b.ctx, path, graphio.ReadMatrix)
	if err != nil {
		return nil, err
	}
	return detect.Blocks(b.ctx, m.Matrix, opts)
}
