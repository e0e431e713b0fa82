package detect

// The fractions of a large graph's time that have typically passed after each step.
const (
	renumberedFraction = 0.12
	// The default embedding ends at relaxedFraction, and a converged one at convergedFraction.
	relaxedFraction, convergedFraction = 0.3, 0.6
	aggregatedFraction                 = 0.6
	fittedFraction                     = 0.7
	selectedFraction                   = 0.9
	iteratedFraction                   = 0.96
)

func (o Options) getEmbeddedFraction() float64 {
	if (o.Detector == Auto || o.Detector == Multilevel) && o.hasDefaultEmbedding() {
		return relaxedFraction
	}
	return convergedFraction
}

func (o Options) reportProgress(phase string, done float64) {
	if o.Progress != nil {
		o.Progress(phase, done)
	}
}

// reportProgress never reports less than before, since steps may run again for another candidate.
func (s *pipelineState) reportProgress(phase string, done float64) {
	s.doneFraction = max(s.doneFraction, done)
	s.opts.reportProgress(phase, s.doneFraction)
}
