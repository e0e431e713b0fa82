package kernel

import (
	"math"
	"testing"
)

func TestRotateRows(t *testing.T) {
	for _, rotationCount := range []int{0, 1, 9} {
		var rotations [][2]float64
		for _, angle := range uniform64(rotationCount, -3, 3) {
			rotations = append(rotations, [2]float64{math.Cos(angle), math.Sin(angle)})
		}
		compareWithReference(t, func() []float64 {
			panel := uniform64((rotationCount+2)*Lanes, -1, 1) // the last row must stay unchanged
			RotateRows(panel, rotations)
			return panel
		})
	}
}
