package kernel

// RotateRows applies plane rotations to consecutive rows of a float64 panel, from its
// last two rows to its first two. The panel has one row more than there are rotations,
// each a cosine and a sine.
func RotateRows(panel []float64, rotations [][2]float64) {
	panel = panel[:(len(rotations)+1)*Lanes]
	if useSIMD {
		rotateRowsSIMD(panel, rotations)
		return
	}
	for index, rotation := range rotations {
		rows, cos, sin := panel[(len(rotations)-1-index)*Lanes:], rotation[0], rotation[1]
		for lane := range Lanes {
			upper, lower := rows[lane], rows[Lanes+lane]
			rows[lane], rows[Lanes+lane] = cos*upper-sin*lower, sin*upper+cos*lower
		}
	}
}
