package kernel

import "runtime"

// BeliefWidth is the number of clusters that a vertex keeps a probability for in belief propagation.
const BeliefWidth = 3

// MessageBatchSize is the capacity of a MessageBatch.
const MessageBatchSize = 64

// MessageBatch has edges into one vertex: for each of a sender's clusters, a value for each edge.
type MessageBatch struct {
	// The sender's and the receiver's probabilities of the cluster, and the factor, less 1, by
	// which the edge is likelier if both are in it.
	Sender, Receiver, Coupling [BeliefWidth][MessageBatchSize]float32
	// Message is the sender's probability without the receiver's influence, and
	// LogFactor is ln(1 + Coupling·Message).
	Message, LogFactor [BeliefWidth][MessageBatchSize]float32
}

// ComputeMessages sets Message and LogFactor of the first count edges. Each end's belief includes the
// other's message, so it takes iterationCount >= 1 steps of a fixed-point iteration. It has no NEON version.
func (b *MessageBatch) ComputeMessages(count, iterationCount int) {
	if useSIMD && runtime.GOARCH == "amd64" {
		computeMessagesSIMD(&b.Sender[0][0], count, iterationCount)
		return
	}
	for edge := range count {
		messages := [BeliefWidth]float32{b.Sender[0][edge], b.Sender[1][edge], b.Sender[2][edge]}
		for range iterationCount {
			reverseSum, messageSum := float32(1), float32(1)
			for t := range messages {
				messages[t] = b.Receiver[t][edge] / (1 + b.Coupling[t][edge]*messages[t])
				reverseSum -= b.Receiver[t][edge] - messages[t]
			}
			reverseSum = max(reverseSum, 0) + messages[0]*1e-3 + 1e-12
			for t := range messages {
				messages[t] = b.Sender[t][edge] * reverseSum / (reverseSum + b.Coupling[t][edge]*messages[t])
				messageSum -= b.Sender[t][edge] - messages[t]
			}
			scale := 1 / max(messageSum, messages[0]+messages[1]+messages[2]+1e-30)
			for t := range messages {
				messages[t] *= scale
			}
		}
		for t, message := range messages {
			b.Message[t][edge], b.LogFactor[t][edge] = message, FastLog(1+b.Coupling[t][edge]*message)
		}
	}
}
