package canny

// Trace records the rounds of the Canny detector.
type Trace struct {
	Rounds []Round
	// Signal is the first vector in which steps were found, or else the first of
	// all; nil if there was none.
	Signal *Signal
}

// Round is one pass over newly computed vectors.
type Round struct {
	// Overlaid is the state after intersecting the clusters with a vector's steps,
	// for the last vector that improved them, or the last of all if none did.
	Overlaid Quality
	// Merged is the state after the last merge.
	Merged Quality
	// Kept is Merged if the round was accepted, and else the state before it.
	Kept Quality
	// Accepted is false if the round's gain was too small and it was reverted.
	Accepted bool
}

// Quality is a partition's number of clusters and its modularity.
type Quality struct {
	K          int
	Modularity float64
}

// Signal is the input and the output of the Canny filter for one vector.
type Signal struct {
	// Length is the number of entries in the vector.
	Length int
	// Sorted holds the entries in ascending order, or 4096 evenly spaced quantiles
	// of a longer vector.
	Sorted []float64
	// Response[i] is the filter's response between Sorted[i] and Sorted[i+1].
	Response []float64
	// Peaks are the steps that the filter proposed, and Steps those left after
	// refinement and the signal-to-noise test. Each is the index in Sorted of the
	// first entry above the step.
	Peaks, Steps []int
}
