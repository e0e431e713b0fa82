package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/sparse"
)

// denseFactor·√n neighbours make a variable dense. It is ordered last, because
// keeping its degree up to date would take quadratic time.
const denseFactor = 10

// none stands for no node, row or step.
const none = -1

// minimumDegree returns a fill-reducing order for the pattern of A + Aᵀ, by the
// approximate minimum degree method of Amestoy, Davis and Duff (1996), and about
// how many entries each triangular factor has in that order.
func minimumDegree(ctx context.Context, a, transposed *sparse.Matrix) (order []int32, fill int, err error) {
	q, dense := newQuotientGraph(a, transposed)
	var pivots []int32
	for q.remaining > 0 {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		p := q.popLeastDegree()
		q.eliminate(p)
		pivots = append(pivots, p)
		width := int(q.nodes[p].weight)
		fill += width*(int(q.nodes[p].degree)+len(dense)) + width*(width+1)/2
	}
	return append(q.postorder(pivots), dense...), fill + len(dense)*(len(dense)+1)/2, nil
}

// quotientGraph holds the pattern of a partly eliminated matrix in no more room
// than the original: an eliminated variable becomes an element, which stands for
// the clique of its neighbours. Variables with equal neighbours are merged.
type quotientGraph struct {
	nodes     []node
	remaining int32   // variables not yet eliminated
	byDegree  []int32 // the first variable of each degree
	least     int32   // no variable has a lower degree
	clock     int32   // the number of pivots so far
	seen      []int   // marks for comparing lists
	stamp     int
	hashed    []hashedVariable
}

type node struct {
	// links has a variable's elements and then its variables, or an element's
	// variables. It may name nodes that have since gone.
	links    []int32
	elements int32
	// weight is how many variables a node stands for, or 0 once it has gone into
	// its parent.
	weight, parent int32
	// degree is a bound on the weight of a variable's neighbours, or the weight
	// of an element's variables.
	degree int32
	// touched is the clock of the last pivot that reached the node. For an
	// element, outside is the weight of its variables that this pivot lacks.
	touched, outside int32
	previous, next   int32 // in the list of its degree
	eliminated       bool
}

type hashedVariable struct{ hash, variable int32 }

func (n *node) isVariable() bool { return n.weight > 0 && !n.eliminated }

func (n *node) absorbInto(parent int32) { n.weight, n.parent, n.links = 0, parent, nil }

func newQuotientGraph(a, transposed *sparse.Matrix) (q *quotientGraph, dense []int32) {
	n, _ := a.Dims()
	q = &quotientGraph{nodes: make([]node, n), byDegree: slices.Repeat([]int32{none}, n+1), seen: make([]int, n)}
	links := make([]int32, 0, 2*a.Nonzeros())
	for i := range int32(n) {
		start := len(links)
		q.stamp++
		q.seen[i] = q.stamp
		for _, m := range []*sparse.Matrix{a, transposed} {
			columns, _ := m.Row(int(i))
			for _, j := range columns {
				if q.seen[j] != q.stamp {
					q.seen[j], links = q.stamp, append(links, j)
				}
			}
		}
		degree := len(links) - start
		q.nodes[i] = node{links: slices.Clip(links[start:]), weight: 1, parent: none, degree: int32(degree)}
		if float64(degree) > denseFactor*math.Sqrt(float64(n)) {
			q.nodes[i].absorbInto(none)
			dense = append(dense, i)
		} else {
			q.enlist(i)
			q.remaining++
		}
	}
	return q, dense
}

func (q *quotientGraph) enlist(i int32) {
	v := &q.nodes[i]
	v.previous, v.next = none, q.byDegree[v.degree]
	if v.next != none {
		q.nodes[v.next].previous = i
	}
	q.byDegree[v.degree], q.least = i, min(q.least, v.degree)
}

func (q *quotientGraph) delist(i int32) {
	v := &q.nodes[i]
	if v.next != none {
		q.nodes[v.next].previous = v.previous
	}
	if v.previous != none {
		q.nodes[v.previous].next = v.next
	} else {
		q.byDegree[v.degree] = v.next
	}
}

func (q *quotientGraph) popLeastDegree() int32 {
	for q.byDegree[q.least] == none {
		q.least++
	}
	p := q.byDegree[q.least]
	q.delist(p)
	return p
}

// eliminate turns the variable p into an element, and updates its neighbours.
func (q *quotientGraph) eliminate(p int32) {
	q.clock++
	pivot := &q.nodes[p]
	pivot.eliminated = true
	clique := q.gatherClique(p)
	q.measureOverlaps(clique)
	q.hashed = q.hashed[:0]
	for _, i := range clique {
		q.relink(i, p)
	}
	q.mergeTwins()
	q.remaining -= pivot.weight

	pivot.links = slices.DeleteFunc(clique, func(i int32) bool { return q.nodes[i].weight == 0 })
	pivot.degree = 0
	for _, i := range pivot.links {
		pivot.degree += q.nodes[i].weight
	}
	for _, i := range pivot.links {
		v := &q.nodes[i]
		v.degree = min(v.degree+pivot.degree, q.remaining) - v.weight
		q.enlist(i)
	}
}

// gatherClique returns the variables that p reaches, and absorbs p's elements.
func (q *quotientGraph) gatherClique(p int32) []int32 {
	pivot := &q.nodes[p]
	clique := make([]int32, 0, pivot.degree)
	gather := func(variables []int32) {
		for _, i := range variables {
			if v := &q.nodes[i]; v.isVariable() && v.touched != q.clock {
				v.touched, clique = q.clock, append(clique, i)
				q.delist(i)
			}
		}
	}
	for _, e := range pivot.links[:pivot.elements] {
		if element := &q.nodes[e]; element.weight > 0 {
			gather(element.links)
			element.absorbInto(p)
		}
	}
	gather(pivot.links[pivot.elements:])
	return clique
}

// measureOverlaps finds how much of each element lies outside the clique.
func (q *quotientGraph) measureOverlaps(clique []int32) {
	for _, i := range clique {
		v := &q.nodes[i]
		for _, e := range v.links[:v.elements] {
			element := &q.nodes[e]
			if element.touched != q.clock {
				element.touched, element.outside = q.clock, element.degree
			}
			element.outside -= v.weight
		}
	}
}

// relink replaces the links of variable i that the new element p covers, and
// leaves in its degree a bound on its neighbours outside p. A variable with none
// is eliminated along with p.
func (q *quotientGraph) relink(i, p int32) {
	v := &q.nodes[i]
	kept, outside, hash := v.links[:0], 0, int32(0)
	for _, e := range v.links[:v.elements] {
		switch element := &q.nodes[e]; {
		case element.weight == 0:
		case element.outside == 0:
			element.absorbInto(p)
		default:
			kept, outside, hash = append(kept, e), outside+int(element.outside), hash+e
		}
	}
	elements := len(kept)
	for _, j := range v.links[v.elements:] {
		if u := &q.nodes[j]; u.isVariable() && u.touched != q.clock {
			kept, outside, hash = append(kept, j), outside+int(u.weight), hash+j
		}
	}
	if outside == 0 {
		q.nodes[p].weight += v.weight
		v.absorbInto(p)
		return
	}
	v.links, v.elements, v.degree = append(kept, p), int32(elements+1), int32(min(int(v.degree), outside))
	v.links[elements], v.links[len(kept)] = p, v.links[elements]
	q.hashed = append(q.hashed, hashedVariable{hash, i})
}

// mergeTwins merges the relinked variables that have the same links.
func (q *quotientGraph) mergeTwins() {
	slices.SortFunc(q.hashed, func(a, b hashedVariable) int {
		return cmp.Compare(int64(a.hash)<<32|int64(a.variable), int64(b.hash)<<32|int64(b.variable))
	})
	for at, first := range q.hashed {
		v := &q.nodes[first.variable]
		for _, second := range q.hashed[at+1:] {
			if v.weight == 0 || second.hash != first.hash {
				break
			}
			if u := &q.nodes[second.variable]; q.sameLinks(u.links, v.links) {
				v.weight += u.weight
				u.absorbInto(first.variable)
			}
		}
	}
}

func (q *quotientGraph) sameLinks(a, b []int32) bool {
	if len(a) != len(b) {
		return false
	}
	q.stamp++
	for _, i := range a {
		q.seen[i] = q.stamp
	}
	return !slices.ContainsFunc(b, func(i int32) bool { return q.seen[i] != q.stamp })
}

// postorder lists each node after its children, which keeps the columns of a
// supernode together: first the elements that it absorbed, then the variables.
func (q *quotientGraph) postorder(pivots []int32) []int32 {
	// The list links are free now: previous becomes the first child.
	for i := range q.nodes {
		q.nodes[i].previous = none
	}
	adopt := func(i int32) {
		if parent := q.nodes[i].parent; parent != none {
			q.nodes[i].next, q.nodes[parent].previous = q.nodes[parent].previous, i
		}
	}
	for i := range q.nodes {
		if !q.nodes[i].eliminated {
			adopt(int32(i))
		}
	}
	for _, p := range slices.Backward(pivots) {
		adopt(p)
	}
	order := make([]int32, 0, len(q.nodes))
	for _, root := range pivots {
		if q.nodes[root].parent != none {
			continue
		}
		for i := root; i != none; {
			if v := &q.nodes[i]; v.previous != none {
				i, v.previous = v.previous, q.nodes[v.previous].next
			} else {
				order, i = append(order, i), v.parent
			}
		}
	}
	return order
}
