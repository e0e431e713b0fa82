package kernel

import "testing"

func TestComputeMessages(t *testing.T) {
	for _, count := range []int{1, 13, MessageBatchSize} {
		for iterationCount := 1; iterationCount <= 3; iterationCount++ {
			compareWithReference(t, func() (results []float32) {
				var batch MessageBatch
				values := uniform(3*BeliefWidth*count, 0, 0.3)
				for cluster := range BeliefWidth {
					for edge := range count {
						batch.Sender[cluster][edge], batch.Receiver[cluster][edge], batch.Coupling[cluster][edge] = values[0], values[1], 100*values[2]
						values = values[3:]
					}
				}
				batch.ComputeMessages(count, iterationCount)
				for cluster := range BeliefWidth {
					results = append(append(results, batch.Message[cluster][:count]...), batch.LogFactor[cluster][:count]...)
				}
				return results
			})
		}
	}
}
