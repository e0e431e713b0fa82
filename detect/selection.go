package detect

import (
	"fmt"
)

// selection is the outcome of a detector.
type selection struct {
	candidate
	structure Structure
	reason    string
	scores    []CandidateScores
	notes     []string
	trace     *Trace
}

// isByModularity reports whether the selection has no other objective than modularity.
func (s selection) isByModularity() bool { return s.structure == Multiscale || s.structure == Untested }

// detectAuto is the detector Auto.
func (s *pipelineState) detectAuto() (selection, error) {
	e := s.newEvidence()
	var selected selection
	if s.opts.selectsModel() {
		if err := s.measureEvidence(e); err != nil {
			return selected, err
		}
		selected = selectPartition(e)
	} else {
		s.generateModularityCandidates(e)
		selected = selection{candidate: selectByModularity(e.candidates), reason: "modularity chose K"}
	}
	if s.opts.K > 0 {
		selected.candidate = s.selectWithClusterCount(e, selected)
	}
	for _, c := range e.candidates {
		c.scores.IsSelected = &c.Labels[0] == &selected.Labels[0]
		selected.scores = append(selected.scores, c.scores)
	}
	return selected, nil
}

// selectPartition decides what kind of structure the graph has, and which candidate shows it.
func selectPartition(e *evidence) selection {
	switch {
	case e.isNoise && e.components.K == 1:
		return selection{candidate: *e.components, structure: Random,
			reason: "no eigenvalue stands out from those of a random graph with these degrees"}
	case e.isNoise:
		return selection{candidate: *e.components, structure: BlockModel,
			reason: fmt.Sprintf("within its %d large components the graph looks random", e.components.K)}
	case len(e.blockModels) > 0:
		best := findBestCandidate(e.blockModels, getGain)
		return selection{candidate: best, structure: BlockModel,
			reason: fmt.Sprintf("a block model with %d groups leaves only noise", best.K)}
	case e.arePartsDistinct:
		return selection{candidate: *e.parts, structure: Eigengap, reason: describeParts(e.parts.K, e.gapK)}
	}
	return selection{candidate: selectByModularity(e.candidates), structure: Multiscale, reason: "no number of clusters stands out, so modularity chose K"}
}

func describeParts(partCount, gapK int) string {
	switch gapK {
	case 0:
		return fmt.Sprintf("%d parts are joined by bottlenecks, or not at all", partCount)
	case partCount:
		return fmt.Sprintf("the spectrum has a gap after %d eigenvalues", gapK)
	}
	return fmt.Sprintf("the spectrum has a gap after %d eigenvalues, and bottlenecks make it %d parts", gapK, partCount)
}

// selectByModularity returns the candidate with the highest modularity, to be refined by modularity.
func selectByModularity(candidates []*candidate) candidate {
	best := findBestCandidate(candidates, getModularity)
	best.refinement, best.resolution = iterateSearch, 0
	return best
}
