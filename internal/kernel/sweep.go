package kernel

// Sweep is one step of a three-term recurrence on a block, in the operator
// T = M⁻¹(W − ddᵀ/2m):
//
//	dst = Alpha·T·X + Beta·X + Gamma·dst
type Sweep struct {
	// Offsets, Columns and Weights are W without its diagonal; nil Weights are ones.
	Offsets []int
	Columns []int32
	Weights []float32
	// MaxWeight caps the Weights.
	MaxWeight float32
	// Terms has three numbers for each row: Wᵢᵢ, dᵢ and 1/Mᵢ.
	Terms []float32
	// Mean is dᵀX/2m, one value for each column.
	Mean               []float32
	X                  []float32
	Stride             int
	Alpha, Beta, Gamma float32
}

// Rows computes the rows from lo up to hi in dst, which starts at row lo, and sets sums to their part of dᵀdst.
func (s *Sweep) Rows(dst []float32, lo, hi int, sums []float32) {
	if !useSIMD {
		s.rowsGo(dst, lo, hi, sums)
		return
	}
	panel := sweepWeightedSIMD
	if s.Weights == nil {
		panel = sweepPatternSIMD
	}
	offsets := s.Offsets[lo : hi+1]
	for j := 0; j < s.Stride; j += Lanes {
		at := lo*s.Stride + j
		panel(dst[j:], s.X[at:], s.X[j:], s.Stride, offsets, s.Columns, s.Weights, safeLookahead(offsets, s.Columns),
			s.Terms[3*lo:], s.Mean[j:], sums[j:], s.Alpha, s.Beta, s.Gamma, s.MaxWeight)
	}
}

func (s *Sweep) rowsGo(rows []float32, lo, hi int, sums []float32) {
	clear(sums)
	for i := lo; i < hi; i++ {
		self, degree, invMass := s.Terms[3*i], s.Terms[3*i+1], s.Terms[3*i+2]
		for j := 0; j < s.Stride; j += Lanes {
			var wx [Lanes]float32
			for at := s.Offsets[i]; at < s.Offsets[i+1]; at++ {
				addScaled(&wx, s.getWeight(at), panelAt(s.X, int(s.Columns[at])*s.Stride+j))
			}
			x, dst := panelAt(s.X, i*s.Stride+j), panelAt(rows, (i-lo)*s.Stride+j)
			for l := range Lanes {
				tx := invMass * (wx[l] + self*x[l] - degree*s.Mean[j+l])
				dst[l] = s.Alpha*tx + s.Beta*x[l] + s.Gamma*dst[l]
				sums[j+l] += degree * dst[l]
			}
		}
	}
}

func (s *Sweep) getWeight(entry int) float32 {
	if weight := weightAt(s.Weights, entry); s.Weights == nil || weight < s.MaxWeight {
		return weight
	}
	return s.MaxWeight
}

func panelAt(block []float32, at int) *[Lanes]float32 { return (*[Lanes]float32)(block[at:]) }

func weightAt(weights []float32, at int) float32 {
	if weights == nil {
		return 1
	}
	return weights[at]
}

func addScaled(dst *[Lanes]float32, scale float32, x *[Lanes]float32) {
	for l := 0; l < Lanes; l += 4 {
		dst[l] += scale * x[l]
		dst[l+1] += scale * x[l+1]
		dst[l+2] += scale * x[l+2]
		dst[l+3] += scale * x[l+3]
	}
}
