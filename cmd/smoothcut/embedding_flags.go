package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// addStagesFlag adds a flag that takes a number of bootstrap stages. 0 becomes embed.StageZero,
// since the options take 0 for their default.
func addStagesFlag(cmd *cobra.Command, stages *int, name, usage string) {
	cmd.Flags().Var(parsed[int]{stages, func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		switch {
		case err != nil || count < 0 || count > amg.MaxStages:
			return 0, fmt.Errorf("must be a whole number from 0 to %d", amg.MaxStages)
		case count == 0:
			return embed.StageZero, nil
		}
		return count, nil
	}}, name, usage)
}

// addTauFlag adds --tau, which leaves tau nil unless it is given.
func addTauFlag(cmd *cobra.Command, tau **float64) {
	cmd.Flags().Var(parsed[*float64]{tau, func(text string) (*float64, error) {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !(value >= 0 && value <= embed.MaxTau) {
			return nil, fmt.Errorf("must be a number from 0 to %g", float64(embed.MaxTau))
		}
		return &value, nil
	}}, "tau", "add `T` mean edge weights to every degree (default: amg adapts it, and eigen takes 0)")
}

// addDimensionsFlag adds -d.
func addDimensionsFlag(cmd *cobra.Command, dim *int, usage string) {
	cmd.Flags().VarP(parsed[int]{dim, func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 || count > embed.MaxDim {
			return 0, fmt.Errorf("must be a whole number from 1 to %d", embed.MaxDim)
		}
		return count, nil
	}}, "dimensions", "d", usage)
}

// embeddingChoice is a value of --embedding: a method, or embed.External with a file of coordinates.
type embeddingChoice struct {
	method embed.Method
	path   string
}

// parseEmbeddingChoice takes what is no method's name for a path. A bare word that names no file is a misspelt method.
func (a *app) parseEmbeddingChoice(text string) (choice embeddingChoice, err error) {
	if err = choice.method.UnmarshalText([]byte(text)); err == nil {
		return choice, nil
	}
	if _, statErr := os.Stat(text); statErr != nil && text != standardStream && !strings.ContainsAny(text, `./\`) {
		return choice, fmt.Errorf("%w, or name a file of coordinates", err)
	}
	a.inputPaths = append(a.inputPaths, &text)
	return embeddingChoice{embed.External, text}, nil
}

func (c embeddingChoice) String() string { return cmp.Or(c.path, c.method.String()) }

// readCoordinates reads a file of coordinates for the network. It may lack only vertices of
// small components, which then lie at the origin.
func (a *app) readCoordinates(ctx context.Context, path string, network *graphio.Network) (*mat.Dense, error) {
	coordinates, err := readFile(ctx, path, graphio.Options{},
		func(ctx context.Context, r io.Reader, opts graphio.Options) (*graphio.Embedding, error) {
			return graphio.ReadEmbedding(ctx, r, network.IDs, opts)
		})
	if err != nil {
		return nil, err
	}
	if len(coordinates.Missing) > 0 {
		embedded, _ := embed.LargeComponents.SelectVertices(network.Graph)
		for _, v := range coordinates.Missing {
			if _, isEmbedded := slices.BinarySearch(embedded, v); isEmbedded {
				return nil, fmt.Errorf("%s has no coordinates for %s, such as %q; it may lack only isolated vertices and small components",
					inputName(path), counted(len(coordinates.Missing), "vertex", "vertices"), network.IDs.Name(int(v)))
			}
		}
	}
	for _, note := range coordinates.Notes {
		a.notes(inputName(path) + ": " + note)
	}
	return coordinates.Data, nil
}

// checkEmbeddingFlags refuses stages or a τ that the method does not have.
func checkEmbeddingFlags(method embed.Method, stages int, tau *float64) error {
	name := method.String()
	if method == embed.External {
		name = "FILE"
	}
	switch {
	case stages != 0 && method != embed.AMG && method != embed.Paper:
		return usagef("--embedding %s has no stages", name)
	case stages == embed.StageZero && method == embed.Paper:
		return usagef("--embedding paper has no stage 0")
	case tau != nil && method != embed.AMG && method != embed.Eigen:
		return usagef("--tau is for --embedding amg or eigen, not %s", name)
	}
	return nil
}
