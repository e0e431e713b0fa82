package search

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// ensembleSize searches run side by side. Many small ensembles gain more than one large one.
	ensembleSize = 2
	// maxFailedRounds ends the search on a graph whose optimum is easy to find.
	maxFailedRounds = 6
)

// resolutionFactors start the schedules of the searches. Different ones make different errors.
var resolutionFactors = [...]float64{4, 8, 16}

// EstimateWork returns the cost of one search of g, in edges.
func EstimateWork(g *graph.Graph) int { return g.Edges() + vertexWork*g.Vertices() }

// IterateSearch improves p by up to searchCount further searches of the whole graph.
func (s *Search) IterateSearch(g *graph.Graph, p graph.Partition, searchCount int) graph.Partition {
	if searchCount == 0 {
		return p
	}
	maxModularity := g.Modularity(p, s.Resolution)
	for failedRounds := 0; searchCount > 0 && failedRounds < maxFailedRounds; searchCount -= ensembleSize {
		failedRounds++
		improved, isUnanimous := s.recombinePartitions(g, p, min(searchCount, ensembleSize)*EstimateWork(g))
		if isUnanimous {
			break
		}
		if modularity := g.Modularity(improved, s.Resolution); modularity > maxModularity+minGain {
			p, maxModularity, failedRounds = improved, modularity, 0
		}
	}
	return p
}

// recombinePartitions follows Ovelgönne and Geyer-Schulz (2013). It runs independent searches,
// contracts the subclusters on which they all agree with p, and recurses with half the budget.
// isUnanimous tells that every search found p itself.
func (s *Search) recombinePartitions(g *graph.Graph, p graph.Partition, workBudget int) (_ graph.Partition, isUnanimous bool) {
	size := min(ensembleSize, workBudget/EstimateWork(g))
	if size == 0 {
		return p, false
	}
	stream := s.NextStream()
	members := parallel.Map(size, 1, func(_, index, _ int) graph.Partition {
		seed := stream.Bits(index)
		member, factor := New(s.ctx, s.Resolution, seed), resolutionFactors[seed%uint64(len(resolutionFactors))]
		run := func(g *graph.Graph) graph.Partition {
			return member.RunLouvainWithResolutionSchedule(g, factor).Partition
		}
		if index > 0 { // in order, a chain is always cut into the same equal parts
			return member.RunInRandomOrder(g, run)
		}
		return run(g)
	})
	subclusters := p
	for _, member := range members {
		subclusters = subclusters.IntersectWith(member)
	}
	if !slices.ContainsFunc(append(members, p), func(member graph.Partition) bool { return member.K != subclusters.K }) {
		return p, true
	}
	subclusters = g.SplitDisconnectedClusters(subclusters)
	coarse := g.Contract(subclusters)
	members = append(members, p)
	modularities := parallel.Map(len(members), 1, func(_, index, _ int) float64 {
		members[index] = New(s.ctx, s.Resolution, stream.Bits(size+index)).RunLeidenIteration(coarse, members[index].RestrictTo(subclusters)).Partition
		return coarse.Modularity(members[index], s.Resolution)
	})
	best := members[floats.MaxIdx(modularities)]
	if coarse.Vertices() < g.Vertices() {
		best, _ = s.recombinePartitions(coarse, best, size*EstimateWork(g)/2)
	}
	return s.RunLeidenIteration(g, subclusters.ComposeWith(best)).Partition, false
}

// RecombineWith improves p by moving the subclusters on which it agrees with q.
func (s *Search) RecombineWith(g *graph.Graph, p, q graph.Partition) graph.Partition {
	subclusters := g.SplitDisconnectedClusters(p.IntersectWith(q))
	coarse := g.Contract(subclusters)
	improved := s.RunLeidenIteration(coarse, s.RunLocalMoving(coarse, p.RestrictTo(subclusters), Constraints{}).Partition)
	return s.RunLeidenIteration(g, subclusters.ComposeWith(improved.Partition)).Partition
}

// Iterate improves p by roundCount rounds of recombination, or with keepsClusterCount of refinement.
func (s *Search) Iterate(g *graph.Graph, p graph.Partition, roundCount int, keepsClusterCount bool, reportProgress func(done float64)) graph.Partition {
	maxModularity := g.Modularity(p, s.Resolution)
	for round := 0; round < roundCount && s.ctx.Err() == nil; round++ {
		reportProgress(float64(round) / float64(roundCount))
		var improved graph.Partition
		if keepsClusterCount {
			improved = s.RefineWithClusterCount(g, p.Clone())
		} else {
			improved, _ = s.recombinePartitions(g, p, ensembleSize*EstimateWork(g))
		}
		if modularity := g.Modularity(improved, s.Resolution); modularity > maxModularity {
			p, maxModularity = improved, modularity
		}
	}
	return p
}
