package main

import (
	"context"
	"io"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
)

// clusterFlags holds the flags of the command cluster.
type clusterFlags struct {
	opts                                          detect.Options
	embedding                                     embeddingChoice
	truthPath, initialLabelsPath, fixedLabelsPath string
	vertexTablePath, statsPath, contingencyPath   string
}

// clusterInputs is the content of the files that the command cluster reads.
type clusterInputs struct {
	network    *graphio.Network
	attributes []graphio.Attribute
	truth      graph.Partition
	classNames []string
	labelSet   graphio.LabelSet
	// opts has the coordinates and the given labels.
	opts detect.Options
}

func (a *app) readClusterInputs(ctx context.Context, path string, flags clusterFlags) (inputs *clusterInputs, err error) {
	inputs = &clusterInputs{opts: flags.opts}
	inputs.opts.Seed, inputs.opts.Progress = a.seed, a.progress
	if inputs.network, err = a.readGraph(ctx, path); err != nil {
		return nil, err
	}
	// The vertex table comes first, since it may add vertices.
	if err = a.readVertexTable(ctx, flags.vertexTablePath, inputs); err != nil {
		return nil, err
	}
	if inputs.truth, inputs.classNames, err = a.readNamedPartition(ctx, flags.truthPath, inputs.network.IDs, graphio.ReadPartition); err != nil {
		return nil, err
	}
	if inputs.opts.FixedLabels, err = a.readGivenLabels(ctx, flags.fixedLabelsPath, inputs); err != nil {
		return nil, err
	}
	if inputs.opts.InitialLabels, err = a.readGivenLabels(ctx, flags.initialLabelsPath, inputs); err != nil {
		return nil, err
	}
	if flags.embedding.method == embed.External {
		inputs.opts.Coordinates, err = a.readCoordinates(ctx, flags.embedding.path, inputs.network)
	} else {
		inputs.opts.Embedding = flags.embedding.method
	}
	return inputs, err
}

// readGivenLabels reads labels in the numbering of inputs.labelSet. An empty path gives nil.
func (a *app) readGivenLabels(ctx context.Context, path string, inputs *clusterInputs) ([]int32, error) {
	p, _, err := a.readNamedPartition(ctx, path, inputs.network.IDs, inputs.labelSet.ReadPartition)
	return p.Labels, err
}

// readVertexTable sets the attributes of inputs and extends its network, unless path is empty.
func (a *app) readVertexTable(ctx context.Context, path string, inputs *clusterInputs) error {
	if path == "" {
		return nil
	}
	table, err := readVertexFile(ctx, path, a.reading, func(ctx context.Context, r io.Reader, opts graphio.Options) (*graphio.VertexTable, error) {
		return graphio.ReadVertexTable(ctx, r, inputs.network, opts)
	})
	if err == nil {
		a.printFileNotes(path, table.Notes)
		inputs.network, inputs.attributes = table.Network, table.Attributes
	}
	return err
}

// newClustering joins result to the inputs that describe it.
func (c *clusterInputs) newClustering(result *detect.Result) *report.Clustering {
	clustering := &report.Clustering{Network: c.network, Result: result, Names: graphio.Numbered(result.Partition.K, 0), Truth: c.truth, ClassNames: c.classNames}
	if result.GivenLabels != nil {
		clustering.Names = c.labelSet.NameClusters(result.GivenLabels)
	}
	for _, attribute := range c.attributes {
		clustering.Attributes = append(clustering.Attributes, compare.Attribute(attribute))
	}
	return clustering
}
