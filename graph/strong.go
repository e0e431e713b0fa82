package graph

import (
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

// StrongComponents returns the strong components of the arcs that a square
// matrix stores, numbered so that no arc leads to a lower number.
func StrongComponents(arcs *sparse.Matrix) Partition {
	if arcs.CheckSquare() != nil {
		return newInvalidPartition()
	}
	// Tarjan's search, with its own stack in place of recursion.
	type visit struct {
		vertex, number int32
		next           int
	}
	n, _ := arcs.Dims()
	offsets, heads := arcs.GetRows().Offsets, arcs.GetRows().Columns
	// low is 0 before a vertex is seen, then the lowest visit number that it
	// reaches, and −1 − c once it lies in the c-th finished component.
	low := memory.Make[int32](n)
	var path []visit
	var open []int32
	var seen, finished int32
	enter := func(v int32) {
		seen++
		low[v] = seen
		path, open = append(path, visit{v, seen, offsets[v]}), append(open, v)
	}
	for root := range int32(n) {
		if low[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			v, end := top.vertex, offsets[top.vertex+1]
			for ; top.next < end && low[heads[top.next]] != 0; top.next++ {
				if reached := low[heads[top.next]]; reached > 0 {
					low[v] = min(low[v], reached)
				}
			}
			if top.next < end {
				enter(heads[top.next])
				continue
			}
			if low[v] == top.number {
				for low[v] > 0 {
					low[open[len(open)-1]] = -1 - finished
					open = open[:len(open)-1]
				}
				finished++
			}
			path = path[:len(path)-1]
		}
	}
	for v := range low {
		low[v] += finished
	}
	return Partition{low, int(finished)}
}
