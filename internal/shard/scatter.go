package shard

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/sparse"
)

// Each entry that is sent to a shard is outgoing or incoming, as its row is the edge's source or target.
const (
	outgoing = "outgoing"
	incoming = "incoming"
)

func setTriplets(file arrays.File, name string, triplets sparse.Triplets) {
	arrays.Set(file, name+" rows", triplets.Rows)
	arrays.Set(file, name+" columns", triplets.Cols)
	arrays.Set(file, name+" values", triplets.Values)
}

func getTriplets(file arrays.File, name string) sparse.Triplets {
	return sparse.Triplets{Rows: arrays.Get[int32](file, name+" rows"), Cols: arrays.Get[int32](file, name+" columns"),
		Values: arrays.Get[float64](file, name+" values")}
}

// scatterTriplets adds each triplet to the message for the shard of its row, counted from that
// shard's first. bounds has the first row of each shard, and the number of rows.
func scatterTriplets(messages []arrays.File, name string, triplets sparse.Triplets, bounds []int32) {
	shards := make([]int32, len(triplets.Rows))
	for index, row := range triplets.Rows {
		shard, _ := slices.BinarySearch(bounds, row+1)
		shards[index] = int32(shard - 1)
	}
	groups := sparse.GroupBy(shards, len(messages))
	for shard, message := range messages {
		members := groups.Of(shard)
		part := sparse.Triplets{Rows: selectElements(triplets.Rows, members), Cols: selectElements(triplets.Cols, members),
			Values: selectElements(triplets.Values, members)}
		for index := range part.Rows {
			part.Rows[index] -= bounds[shard]
		}
		setTriplets(message, name, part)
	}
}

// selectElements returns nil for nil values.
func selectElements[T any](values []T, indices []int32) []T {
	if values == nil {
		return nil
	}
	selected := make([]T, len(indices))
	for position, index := range indices {
		selected[position] = values[index]
	}
	return selected
}

func newMessages(bounds []int32) []arrays.File {
	messages := make([]arrays.File, len(bounds)-1)
	for shard := range messages {
		messages[shard] = arrays.File{}
		arrays.Set(messages[shard], "range", []int32{bounds[shard], bounds[shard+1], bounds[len(bounds)-1]})
	}
	return messages
}

// newEdgeScatterer sends the input's edges, whose ends are keys, to the shards of both ends.
func newEdgeScatterer(task arrays.File) operation {
	keys, bounds := newKeyIndex(arrays.Get[int64](task, "keys")), arrays.Get[int32](task, "bounds")
	maxWeight := arrays.GetScalar[float64](task, "max_weight")
	return func(inputs []arrays.File) ([]arrays.File, error) {
		sources, hasSources := keys.findVertices(arrays.Get[int64](inputs[0], "sources"))
		targets, hasTargets := keys.findVertices(arrays.Get[int64](inputs[0], "targets"))
		if !hasSources || !hasTargets {
			return nil, errors.New("the edges changed between two readings: persist or checkpoint them first")
		}
		weights := arrays.Get[float64](inputs[0], "weights")
		for index := range weights {
			weights[index] /= maxWeight // so that no sum overflows
		}
		messages := newMessages(bounds)
		scatterTriplets(messages, outgoing, sparse.Triplets{Rows: sources, Cols: targets, Values: weights}, bounds)
		scatterTriplets(messages, incoming, sparse.Triplets{Rows: targets, Cols: sources, Values: weights}, bounds)
		return messages, nil
	}
}

// keyIndex finds a key among ascending ones. Its leading bits select a bucket, which
// is short for hashes and for consecutive integers.
type keyIndex struct {
	keys         []int64
	bucketStarts []int32
	shift        int
}

func newKeyIndex(keys []int64) keyIndex {
	const keysPerBucketBits = 2
	span := uint64(keys[len(keys)-1] - keys[0])
	index := keyIndex{keys: keys, shift: max(0, bits.Len64(span)-bits.Len(uint(len(keys)))+keysPerBucketBits)}
	index.bucketStarts = make([]int32, span>>index.shift+2)
	for _, key := range keys {
		index.bucketStarts[index.getBucket(key)+1]++
	}
	for bucket := range index.bucketStarts[1:] {
		index.bucketStarts[bucket+1] += index.bucketStarts[bucket]
	}
	return index
}

func (k keyIndex) getBucket(key int64) uint64 {
	return min(uint64(key-k.keys[0])>>k.shift, uint64(len(k.bucketStarts)-2))
}

func (k keyIndex) findVertices(keys []int64) (vertices []int32, hasAll bool) {
	vertices = make([]int32, len(keys))
	for index, key := range keys {
		bucket := k.getBucket(key)
		position, isFound := slices.BinarySearch(k.keys[k.bucketStarts[bucket]:k.bucketStarts[bucket+1]], key)
		if !isFound {
			return nil, false
		}
		vertices[index] = k.bucketStarts[bucket] + int32(position)
	}
	return vertices, true
}

// contractShard sends each row of the shard's contraction to the shard of its cluster.
func contractShard(task arrays.File, s *shard) []arrays.File {
	bounds := arrays.Get[int32](task, "bounds")
	labels, clusters := s.localizeLabels(arrays.Get[int32](task, "labels"), int(bounds[len(bounds)-1]))
	coarse, loops := s.matrix.Contract(nil, labels, len(clusters))
	for row, loop := range s.scaleLoops(task) {
		loops[labels[row]] += loop
	}
	triplets := coarse.Map(func(_, _ int, weight float64) float64 { return weight * s.unit }).ToTriplets()
	for cluster, loop := range loops {
		if loop > 0 {
			triplets.Add(cluster, cluster, loop*s.unit)
		}
	}
	triplets.Rows, triplets.Cols = selectElements(clusters, triplets.Rows), selectElements(clusters, triplets.Cols)
	messages := newMessages(bounds)
	scatterTriplets(messages, outgoing, triplets, bounds)
	return messages
}
