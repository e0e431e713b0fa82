package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

const (
	embeddingSpeedup = 2
	// maxPeerResidual is ten times the tolerance, which peers interpret in their own ways.
	maxPeerResidual = 1e-5
	// A peer is stopped after peerTimeoutFactor times smoothcut's time, and no earlier than
	// minPeerTimeout. Its imports take up to peerStartTime of that.
	peerTimeoutFactor, minPeerTimeout = 5, 5 * time.Second
	peerStartTime                     = 2 * time.Second
)

var embeddingPeers = []string{"lanczos", "shift-invert", "sklearn-arpack", "sklearn-amg"}

// spectrum is what smoothcut and the peers print.
type spectrum struct{ Values, Residuals []float64 }

func parseSpectrum(s sample) (parsed spectrum, maxResidual float64) {
	if json.Unmarshal(s.stdout, &parsed) != nil || len(parsed.Residuals) == 0 {
		return spectrum{}, math.NaN()
	}
	return parsed, slices.Max(parsed.Residuals)
}

func measureEmbeddingSpeed(b *bench) error {
	table(fmt.Sprintf("Seconds for `embed --embedding eigen -d D`, SciPy's `eigsh` and scikit-learn's `SpectralEmbedding`, all at the tolerance 1e-6, "+
		"with the largest residual. Target: %d× as fast as the fastest peer that reaches %g.", embeddingSpeedup, maxPeerResidual),
		slices.Concat([]string{"graph", "D", "smoothcut"}, embeddingPeers, []string{"speed", "largest difference in λ"})...)
	for _, group := range []struct {
		graphs []string
		dims   []int
	}{{[]string{"vt2010", "facebook-pages"}, []int{2, 16, 128, 512}}, {[]string{"delaunay-100k", "dcsbm-100k"}, []int{2, 16}}} {
		if err := b.eachGraph(group.graphs, func(name, path string) error {
			for _, dim := range group.dims {
				if err := b.compareEigensolvers(name, path, fmt.Sprint(dim)); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) compareEigensolvers(name, path, dim string) error {
	runSmoothcut := b.smoothcut("embed", path, "--embedding", "eigen", "-d", dim, "--json", "-o", b.path("vectors.npy"))
	warmUp, err := runSmoothcut()
	if err != nil {
		return err
	}
	limited := *b
	limited.limit = min(b.limit, max(minPeerTimeout, time.Duration(peerTimeoutFactor*warmUp.seconds*float64(time.Second))))
	programs := []contender{runSmoothcut}
	for _, method := range embeddingPeers {
		programs = append(programs, limited.peer("embedding.py", method, path, dim))
	}
	results := b.race(programs...)
	actual, _ := parseSpectrum(results[0])
	cells, difference := []string{name, dim}, 0.0
	var convergedPeers []sample
	for index, result := range results {
		parsed, residual := parseSpectrum(result)
		if cells = append(cells, result.time()); result.err == nil {
			cells[len(cells)-1] += fmt.Sprintf(", %.0e", residual)
		}
		if index > 0 && residual <= maxPeerResidual && len(parsed.Values) == len(actual.Values) {
			convergedPeers, difference = append(convergedPeers, result), max(difference, floats.Distance(parsed.Values, actual.Values, math.Inf(1)))
		}
	}
	if convergedPeers == nil {
		minSpeedup := (limited.limit - peerStartTime).Seconds() / results[0].seconds
		row(append(cells, fmt.Sprintf("over %.0f× %s", math.Floor(minSpeedup), verdict(minSpeedup >= embeddingSpeedup)), "–")...)
	} else {
		row(append(cells, speedup(embeddingSpeedup, results[0], convergedPeers...), fmt.Sprintf("%.0e", difference))...)
	}
	return nil
}
