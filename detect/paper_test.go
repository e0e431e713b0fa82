package detect_test

import (
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

func slidesMethod(k int) detect.Options {
	return detect.Options{K: k, Embedding: embed.Paper, Detector: detect.KMeans, NoRefine: true}
}

func TestSlidesMethodOnTheirBlockModel(t *testing.T) {
	made, err := generate.DenseDCSBM{Vertices: 300, Blocks: 4, Between: 0.01}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	if vi := compare.VI(runCluster(t, made.Graph, slidesMethod(4)).Partition, made.Truth); vi > 0.05 {
		t.Errorf("VI %.3f", vi)
	}
}

func TestSlidesMethodReachesThePublishedModularityOfImmuno(t *testing.T) {
	result := runCluster(t, networkAt(t, testdata.Public(t, "graphs/immuno.mtx"), false), slidesMethod(21))
	if result.Partition.K != 21 || result.Modularity < 0.821 {
		t.Errorf("%d clusters with modularity %.3f", result.Partition.K, result.Modularity)
	}
}
