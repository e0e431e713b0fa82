package detect

import "github.com/smoothcut/smoothcut/internal/canny"

// Trace records the Rounds of the Canny detector, and the first Signal that had steps.
type Trace = canny.Trace

// Round is one pass of the Canny detector over newly computed vectors. It has the
// Quality after intersecting (Overlaid), merging (Merged) and the acceptance test (Kept).
type Round = canny.Round

// Quality is a partition's number of clusters K and its Modularity.
type Quality = canny.Quality

// Signal is the input (Sorted) and the output (Response, Peaks, Steps) of the Canny
// filter for one vector.
type Signal = canny.Signal
