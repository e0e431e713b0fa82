package generate

import (
	"context"
	"math"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// The edges between communities are cut into tiles if they exceed a shard over
// untiledShardDivisor. A shard then has tilesPerShard tiles, each of which fits in cache.
const untiledShardDivisor, tilesPerShard = 3, 96

// appendShards appends shards of about shardEdges edges, given the stubs before each
// configuration and after the last.
func appendShards(shards []shard, count, shardEdges int, countStubsBefore func(index int) int, newConfiguration func(index int) configuration) []shard {
	runs := parallel.ByWork(count, 2*shardEdges, countStubsBefore)
	for run := range runs.Count() {
		shards = append(shards, func(ctx context.Context) []sparse.Triplets {
			var edgeSets parallel.Local[edgeSet]
			return parallel.Map(runs[run+1]-runs[run], 1, func(worker, index, _ int) sparse.Triplets {
				return newConfiguration(runs[run]+index).connect(ctx, edgeSets.Get(worker))
			})
		})
	}
	return shards
}

// appendInternalShards appends the edges within the communities, each of which is one configuration.
func appendInternalShards(shards []shard, starts blocks, degrees []int32, stream random.Stream, shardEdges int) []shard {
	stubsBefore := make([]int, len(starts))
	for c := range len(starts) - 1 {
		stubsBefore[c+1] = stubsBefore[c] + sumDegrees(degrees[starts[c]:starts[c+1]])
	}
	return appendShards(shards, len(starts)-1, shardEdges, func(c int) int { return stubsBefore[c] }, func(c int) configuration {
		stubs := make([]int32, 0, stubsBefore[c+1]-stubsBefore[c])
		for v := starts[c]; v < starts[c+1]; v++ {
			for range degrees[v] {
				stubs = append(stubs, int32(v))
			}
		}
		return configuration{stubs: stubs, stream: stream.Fork(c)}
	})
}

func sumDegrees(degrees []int32) (sum int) {
	for _, degree := range degrees {
		sum += int(degree)
	}
	return sum
}

// stubGroup is a set of vertices that is spread evenly over the communities.
type stubGroup struct {
	members   []groupMember
	stubCount int
}

type groupMember struct{ vertex, degree int32 }

// newStubGroups assigns the vertices in turn, and skips a group that has more than its fraction of the stubs.
func newStubGroups(degrees []int32, groupCount int) []stubGroup {
	groups, index, stubCount := make([]stubGroup, groupCount), 0, 0
	for v, degree := range degrees {
		for groups[index].stubCount*groupCount > stubCount {
			index = (index + 1) % groupCount
		}
		groups[index].members = append(groups[index].members, groupMember{int32(v), degree})
		groups[index].stubCount += int(degree)
		index, stubCount = (index+1)%groupCount, stubCount+int(degree)
	}
	return groups
}

// selectStubs returns every stride-th stub of the group, from the index first on.
func (g stubGroup) selectStubs(first, stride int) []int32 {
	stubs, offset := make([]int32, 0, g.stubCount/stride+1), first
	for _, member := range g.members {
		for offset -= int(member.degree); offset < 0; offset += stride {
			stubs = append(stubs, member.vertex)
		}
	}
	return stubs
}

// appendExternalShards appends the edges between communities. The vertices form groups, and
// each group divides its stubs evenly among all groups. A pair of groups, a tile, is then one
// configuration, and no edge can occur in two.
func appendExternalShards(shards []shard, degrees []int32, isInternal func(u, v int32) bool, stream random.Stream, shardEdges int) []shard {
	stubCount, groupCount := sumDegrees(degrees), 1
	if stubCount/2 > shardEdges/untiledShardDivisor {
		groupCount = int(math.Sqrt(float64(stubCount) * tilesPerShard / float64(shardEdges)))
	}
	groups := newStubGroups(degrees, groupCount)
	var tiles [][2]int
	for distance := range groupCount { // this order reaches every vertex early
		for a := range groupCount - distance {
			tiles = append(tiles, [2]int{a, a + distance})
		}
	}
	return appendShards(shards, len(tiles), shardEdges, func(tile int) int { return tile * stubCount / len(tiles) }, func(tile int) configuration {
		a, b := tiles[tile][0], tiles[tile][1]
		c := configuration{stubs: groups[a].selectStubs(b, groupCount), isForbidden: isInternal, stream: stream.Fork(firstTileFork + tile)}
		if a != b {
			c.otherStubs = groups[b].selectStubs(a, groupCount)
		}
		return c
	})
}
