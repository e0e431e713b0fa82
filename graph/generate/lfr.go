package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

// maxExponent keeps the powers in a power law far from underflow.
const maxExponent = 10

// firstTileFork is the first random stream that newSampler does not use itself.
const firstTileFork = 4

// LFR is the benchmark of Lancichinetti, Fortunato and Radicchi: degrees and
// community sizes follow power laws. The few edges that fit nowhere are dropped.
type LFR struct {
	// Vertices is 1000 if left 0.
	Vertices int
	// Degree is the mean degree, 20 if left 0.
	Degree float64
	// MaxDegree, if left 0, is 10 times Degree but at most a tenth of Vertices,
	// and at least Degree.
	MaxDegree int
	// MinSize, if left 0, is Degree. MaxSize, if left 0, is 1000 but at most a
	// fifth of Vertices, and more than MaxDegree.
	MinSize, MaxSize int
	// DegreeExponent is 2 and SizeExponent 1 if left 0.
	DegreeExponent, SizeExponent float64
	// Mixing is the share of each vertex's edges that leave its community.
	Mixing float64
}

func (m LFR) withDefaults() LFR {
	m.Vertices, m.Degree = cmp.Or(m.Vertices, 1000), cmp.Or(m.Degree, 20)
	degree := int(math.Ceil(m.Degree))
	m.MaxDegree = cmp.Or(m.MaxDegree, max(degree, min(10*degree, m.Vertices/10)))
	m.MaxSize = cmp.Or(m.MaxSize, max(m.MaxDegree+1, m.MinSize, min(1000, m.Vertices/5)))
	m.MinSize = cmp.Or(m.MinSize, min(degree, m.MaxSize))
	m.DegreeExponent, m.SizeExponent = cmp.Or(m.DegreeExponent, 2), cmp.Or(m.SizeExponent, 1)
	return m
}

func (m LFR) check() error {
	return cmp.Or(
		within("the number of vertices", m.Vertices, 2, MaxVertices),
		within("the mean degree", m.Degree, 1, float64(m.Vertices-1)),
		within("the largest degree", m.MaxDegree, int(math.Ceil(m.Degree)), m.Vertices-1),
		within("the mixing", m.Mixing, 0, 1),
		within("the largest community size", m.MaxSize, int(float64(m.MaxDegree)*(1-m.Mixing))+1, m.Vertices),
		within("the smallest community size", m.MinSize, 1, m.MaxSize),
		within("the degree exponent", m.DegreeExponent, 0, maxExponent),
		within("the size exponent", m.SizeExponent, 0, maxExponent),
		checkGraphSize(float64(m.Vertices), float64(m.Vertices)*m.Degree/2),
	)
}

// Generate draws a graph.
func (m LFR) Generate(ctx context.Context, seed uint64) (*Benchmark, error) {
	return generateGraph(ctx, m, seed)
}

func (m LFR) newSampler(seed uint64, shardEdges int) (*sampler, error) {
	m = m.withDefaults()
	if err := m.check(); err != nil {
		return nil, err
	}
	stream := random.Stream(seed)
	degrees, err := m.degrees(stream.Fork(0))
	if err != nil {
		return nil, err
	}
	starts, err := m.communities(stream.Fork(1))
	if err != nil {
		return nil, err
	}
	truth := starts.partition()
	inside, outside := m.seat(degrees, starts, stream.Fork(2))
	// A community is a range of at most MaxSize vertices, so most pairs need no lookup.
	isInternal := func(u, v int32) bool { return int(max(u-v, v-u)) < m.MaxSize && truth.Labels[u] == truth.Labels[v] }
	shards := appendExternalShards(nil, outside, isInternal, stream, shardEdges)
	shards = appendInternalShards(shards, starts, inside, stream.Fork(3), shardEdges)
	return &sampler{m.Vertices, float64(m.Vertices) * m.Degree / 2, truth, shards}, nil
}

// degrees draws the degrees, descending, from the power law whose lower end
// gives the wanted mean.
func (m LFR) degrees(stream random.Stream) ([]int32, error) {
	law := powerLaw{lo: 1, hi: float64(m.MaxDegree), exponent: m.DegreeExponent}
	if law.mean() > m.Degree {
		return nil, fmt.Errorf("with degrees up to %d and exponent %v the mean degree is at least %.3g, not %v",
			m.MaxDegree, m.DegreeExponent, law.mean(), m.Degree)
	}
	const bisections = 40
	for step := (law.hi - law.lo) / 2; step > law.hi/(1<<bisections); step /= 2 {
		if raised := (powerLaw{law.lo + step, law.hi, law.exponent}); raised.mean() <= m.Degree {
			law = raised
		}
	}
	degrees := make([]int32, m.Vertices)
	parallel.For(len(degrees), drawGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			// Rounding at random keeps the mean.
			degrees[v] = int32(min(law.hi, law.quantile(stream.Float(2*v))+stream.Float(2*v+1)))
		}
	})
	slices.Sort(degrees)
	slices.Reverse(degrees)
	return degrees, nil
}

// communities draws sizes that add up to the number of vertices, largest first.
func (m LFR) communities(stream random.Stream) (blocks, error) {
	most := m.Vertices / m.MinSize
	if most*m.MaxSize < m.Vertices {
		return nil, fmt.Errorf("%d vertices cannot be divided into communities of %d to %d", m.Vertices, m.MinSize, m.MaxSize)
	}
	law, rng := powerLaw{float64(m.MinSize), float64(m.MaxSize + 1), m.SizeExponent}, stream.Rand()
	var sizes []int
	excess := -m.Vertices
	for excess < 0 && len(sizes) < most {
		size := min(max(int(law.quantile(rng.Float64())), m.MinSize), m.MaxSize)
		sizes, excess = append(sizes, size), excess+size
	}
	for c := 0; excess != 0; c = (c + 1) % len(sizes) {
		if size := sizes[c] - cmp.Compare(excess, 0); size >= m.MinSize && size <= m.MaxSize {
			sizes[c], excess = size, excess+size-sizes[c]
		}
	}
	slices.Sort(sizes)
	starts := blocks{0}
	for _, size := range slices.Backward(sizes) {
		starts = append(starts, starts[len(starts)-1]+size)
	}
	return starts, nil
}

// seat gives each degree, largest first, to a random free vertex in a community
// with room for its inside edges. It returns each vertex's two degrees.
func (m LFR) seat(degrees []int32, starts blocks, stream random.Stream) (inside, outside []int32) {
	inside, outside = make([]int32, m.Vertices), make([]int32, m.Vertices)
	seats := graph.Singletons(m.Vertices).Labels // taken up to i, then free
	opened := 0                                  // communities whose seats may be taken
	for i, degree := range degrees {
		wanted := float64(degree) * (1 - m.Mixing)
		for opened+1 < len(starts) && (starts[opened] == i || float64(starts[opened+1]-starts[opened]-1) >= wanted) {
			opened++
		}
		j := i + int(stream.Float(2*i)*float64(starts[opened]-i))
		seats[i], seats[j] = seats[j], seats[i]
		inside[seats[i]] = min(degree, int32(wanted+stream.Float(2*i+1)))
		outside[seats[i]] = degree - inside[seats[i]]
	}
	return inside, outside
}

// powerLaw has a density in proportion to x^−exponent from lo to hi.
type powerLaw struct{ lo, hi, exponent float64 }

// moment is the integral of x^(order − exponent).
func (p powerLaw) moment(order float64) float64 {
	power, span := order+1-p.exponent, math.Log(p.hi/p.lo)
	if power == 0 {
		return span
	}
	return math.Pow(p.lo, power) * math.Expm1(power*span) / power
}

func (p powerLaw) mean() float64 { return p.moment(1) / p.moment(0) }

func (p powerLaw) quantile(share float64) float64 {
	power, span := 1-p.exponent, math.Log(p.hi/p.lo)
	if power == 0 {
		return p.lo * math.Exp(share*span)
	}
	return p.lo * math.Exp(math.Log1p(share*math.Expm1(power*span))/power)
}
