package detect_test

import (
	"testing"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

// Its two large components give the converged vectors of Options.K a clear gap, which stage 0 does not show.
func TestKLeavesTheStructureOfARoadNetwork(t *testing.T) {
	t.Parallel()
	result := runCluster(t, networkAt(t, testdata.Public(t, "graphs/usroads.mtx.gz"), false), detect.Options{K: 32})
	if result.Structure != detect.Multiscale || result.Modularity < 0.95 {
		t.Errorf("the structure is %v and the modularity %.4f, expected multiscale and at least 0.95", result.Structure, result.Modularity)
	}
}
