package report

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

// Lengths are in CSS pixels.
const (
	mapWidth, mapHeight = 520, 440
	// minRadius keeps a circle visible and clickable, and maxRadius a few circles from filling the map.
	minRadius, maxRadius = 7, 85
	// circleGap leaves the line between two circles visible.
	circleGap = 16
	// filledFraction of the map's area is the first attempt at the circles' area.
	filledFraction = 0.22
	// radiusShrinkFactor applies after each attempt at which the circles overlap.
	radiusShrinkFactor = 0.93
	// maxLayoutScale keeps a few small circles from lying at opposite borders.
	maxLayoutScale = 2
	// These counts suffice for maxCircleCount circles.
	maxLayoutAttempts = 12
	stressEpochCount  = 40
	overlapSweepCount = 60
	// linksPerCircle bounds the lines, since the cuts of a social network form a complete graph.
	linksPerCircle = 2.5
)

// circle has its center as x + iy, with y downwards.
type circle struct {
	center complex128
	radius float64
}

// link is the cut between two circles.
type link struct {
	source, target int
	weight         float64
}

// layOutCircles returns a circle for each vertex of cuts, with an area proportional to its
// volume. The circles do not overlap, and those with a heavy cut are close.
func layOutCircles(cuts *graph.Graph, volumes []float64) []circle {
	totalVolume := 0.0
	for _, volume := range volumes {
		totalVolume += volume
	}
	if totalVolume == 0 { // without edges the circles are equal
		volumes, totalVolume = slices.Repeat([]float64{1}, len(volumes)), float64(len(volumes))
	}
	radii := each(volumes, func(volume float64) float64 { return math.Sqrt(volume / totalVolume) })
	scale := min(math.Sqrt(filledFraction*mapWidth*mapHeight/math.Pi), maxRadius/slices.Max(radii))
	circles := make([]circle, len(volumes))
	setRadii := func() {
		for index, radius := range radii {
			circles[index].radius = max(minRadius, scale*radius)
		}
	}
	setRadii()
	centers := minimizeStress(computeTargetDistances(cuts, circles))
	for range maxLayoutAttempts {
		fitCenters(circles, centers)
		if removeOverlaps(circles) {
			break
		}
		scale *= radiusShrinkFactor
		setRadii()
	}
	return circles
}

// selectLinks returns each circle's heaviest cut and the heaviest others, lightest first.
func selectLinks(cuts *graph.Graph) (links []link) {
	var all []link
	for u := range cuts.Vertices() {
		neighbors, weights := cuts.Neighbors(u)
		for index, v := range neighbors {
			if u < int(v) {
				all = append(all, link{u, int(v), weights[index]})
			}
		}
	}
	slices.SortFunc(all, func(a, b link) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), a.source-b.source, a.target-b.target)
	})
	isLinked := make([]bool, cuts.Vertices())
	for rank, l := range all {
		if float64(rank) < linksPerCircle*float64(len(isLinked)) || !isLinked[l.source] || !isLinked[l.target] {
			links, isLinked[l.source], isLinked[l.target] = append(links, l), true, true
		}
	}
	slices.Reverse(links)
	return links
}

// computeTargetDistances returns the shortest paths over the selected links. A link is
// longer the lighter it is than the heaviest links of its ends.
func computeTargetDistances(cuts *graph.Graph, circles []circle) [][]float64 {
	n, meanRadius := len(circles), 0.0
	distances, maxWeights := make([][]float64, n), make([]float64, n)
	for u := range distances {
		distances[u], meanRadius = slices.Repeat([]float64{math.Inf(1)}, n), meanRadius+circles[u].radius/float64(n)
		distances[u][u] = 0
	}
	links := selectLinks(cuts)
	for _, l := range links {
		maxWeights[l.source], maxWeights[l.target] = l.weight, l.weight
	}
	for _, l := range links {
		strength := math.Sqrt(l.weight/maxWeights[l.source]) * math.Sqrt(l.weight/maxWeights[l.target])
		length := circles[l.source].radius + circles[l.target].radius + meanRadius*(2.5-2*strength)
		distances[l.source][l.target], distances[l.target][l.source] = length, length
	}
	for via := range n {
		for u := range n {
			for v := range n {
				distances[u][v] = min(distances[u][v], distances[u][via]+distances[via][v])
			}
		}
	}
	// Different components are as far apart as the largest one is wide, within a factor.
	diameter := meanRadius * math.Sqrt(float64(n))
	for _, row := range distances {
		for _, distance := range row {
			if !math.IsInf(distance, 1) {
				diameter = max(diameter, distance)
			}
		}
	}
	for u, row := range distances {
		for v := range row {
			if math.IsInf(row[v], 1) {
				row[v] = diameter/2 + circles[u].radius + circles[v].radius
			}
		}
	}
	return distances
}

// minimizeStress returns points whose distances approximate the given ones, by stochastic
// gradient descent over the pairs. Their principal axis is horizontal.
func minimizeStress(distances [][]float64) []complex128 {
	random := rand.New(rand.NewPCG(0, 0))
	points, maxDistance := make([]complex128, len(distances)), 0.0
	var pairs [][2]int
	for u := range points {
		points[u] = complex(random.Float64(), random.Float64())
		for v := range u {
			pairs, maxDistance = append(pairs, [2]int{u, v}), max(maxDistance, distances[u][v])
		}
	}
	for epoch := range stressEpochCount {
		// The step starts where it satisfies any pair fully, and ends where it barely moves the closest.
		stepSize := maxDistance * maxDistance * math.Pow(minRadius/maxDistance, 2*float64(epoch)/(stressEpochCount-1))
		random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		for _, pair := range pairs {
			u, v := pair[0], pair[1]
			shift := computeShift(points[u], points[v], distances[u][v]) * complex(min(1, stepSize/(distances[u][v]*distances[u][v])), 0)
			points[u], points[v] = points[u]+shift, points[v]-shift
		}
	}
	var mean, secondMoment complex128
	for _, point := range points {
		mean += point / complex(float64(len(points)), 0)
	}
	for _, point := range points {
		secondMoment += (point - mean) * (point - mean)
	}
	return each(points, func(point complex128) complex128 { return (point - mean) * cmplx.Rect(1, -cmplx.Phase(secondMoment)/2) })
}

// computeShift returns what to add to a and subtract from b so that they have the given distance.
func computeShift(a, b complex128, distance float64) complex128 {
	if a == b {
		return complex(distance/2, 0)
	}
	return (a - b) * complex((distance/cmplx.Abs(a-b)-1)/2, 0)
}

// fitCenters scales centers to the map. It stretches one axis by at most maxStretch.
func fitCenters(circles []circle, centers []complex128) {
	const maxStretch = 1.4
	xs, ys := each(centers, func(z complex128) float64 { return real(z) }), each(centers, func(z complex128) float64 { return imag(z) })
	xScale, xMiddle := fitAxis(circles, xs, mapWidth)
	yScale, yMiddle := fitAxis(circles, ys, mapHeight)
	xScale, yScale = min(xScale, maxStretch*yScale), min(yScale, maxStretch*xScale)
	for index := range circles {
		circles[index].center = complex(mapWidth/2+xScale*(xs[index]-xMiddle), mapHeight/2+yScale*(ys[index]-yMiddle))
	}
}

// fitAxis returns the largest scale at which the circles fit in length, and the coordinate that then lies in its middle.
func fitAxis(circles []circle, coordinates []float64, length float64) (scale, middle float64) {
	scale = maxLayoutScale
	for u := range circles {
		for v := range u {
			scale = min(scale, (length-circleGap-circles[u].radius-circles[v].radius)/math.Abs(coordinates[u]-coordinates[v]))
		}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for index, c := range circles {
		low, high = min(low, coordinates[index]-c.radius/scale), max(high, coordinates[index]+c.radius/scale)
	}
	return scale, (low + high) / 2
}

// removeOverlaps pushes the circles apart within the map, and reports whether most of circleGap is then between all.
func removeOverlaps(circles []circle) (isSeparated bool) {
	for sweep := 0; sweep < overlapSweepCount && !isSeparated; sweep++ {
		isSeparated = true
		for u := range circles {
			for v := range u {
				a, b := &circles[u], &circles[v]
				if gap := cmplx.Abs(a.center-b.center) - a.radius - b.radius; gap < circleGap {
					shift := computeShift(a.center, b.center, a.radius+b.radius+circleGap)
					a.center, b.center, isSeparated = a.center+shift, b.center-shift, isSeparated && gap > circleGap*0.75
				}
			}
		}
		for index, c := range circles {
			inset := c.radius + circleGap/2
			circles[index].center = complex(min(max(real(c.center), inset), mapWidth-inset), min(max(imag(c.center), inset), mapHeight-inset))
			isSeparated = isSeparated && cmplx.Abs(circles[index].center-c.center) < circleGap/8.0
		}
	}
	return isSeparated
}
