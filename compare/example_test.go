package compare_test

import (
	"context"
	"fmt"
	"log"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/generate"
)

func ExampleMethods() {
	ctx := context.Background()
	planted, err := generate.DCSBM{Vertices: 200, Blocks: 4, Degree: 20, Mixing: 0.1}.Generate(ctx, 1)
	if err != nil {
		log.Fatal(err)
	}
	comparison, err := compare.Methods(ctx, planted.Graph, compare.Options{
		Truth:      planted.Truth,
		Embeddings: []embed.Method{embed.AMG},
		Baselines:  []compare.Baseline{compare.Leiden},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range comparison.Entries {
		mean, _ := entry.Final().Summary()
		fmt.Printf("%s: K %.0f, NMI %.1f\n", entry.Name, mean.K, mean.NMI)
	}
	// Output:
	// default: K 4, NMI 1.0
	// amg+kmeans: K 4, NMI 1.0
	// amg+canny: K 4, NMI 1.0
	// amg+stochastic+canny: K 4, NMI 1.0
	// leiden: K 4, NMI 1.0
}

func ExampleTune() {
	ctx := context.Background()
	planted, err := generate.DCSBM{Vertices: 1000, Blocks: 4, Degree: 20, Mixing: 0.1}.Generate(ctx, 1)
	if err != nil {
		log.Fatal(err)
	}
	tuning, err := compare.Tune(ctx, planted.Graph, compare.TuneOptions{Truth: planted.Truth, MaxStages: 3})
	if err != nil {
		log.Fatal(err)
	}
	result, err := detect.Cluster(ctx, planted.Graph, detect.Options{Stages: tuning.Recommended})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Partition.K, "clusters")
	// Output: 4 clusters
}
