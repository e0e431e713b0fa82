package embed

import "github.com/smoothcut/smoothcut/internal/enum"

// Method names a way to compute an embedding.
type Method int

const (
	// AMG is the block bootstrap, which improves a whole block of smooth
	// vectors in each stage.
	AMG Method = iota
	// Paper is the bootstrap of Cutillo, D'Ambra and Vassilevski, which adds one
	// smooth vector in each stage.
	Paper
	// Eigen gives converged eigenvectors of L x = λ D x.
	Eigen
	// External marks the coordinates of [FromCoordinates]. It is not among [Methods].
	External Method = -1
)

var methodNames = enum.Names[Method]{AMG: "amg", Paper: "paper", Eigen: "eigen"}

// Methods lists all methods.
func Methods() []Method { return methodNames.Values() }

func (m Method) String() string {
	if m == External {
		return "external"
	}
	return methodNames.Name(m)
}

// MarshalText returns the method's name.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText sets the method from its name.
func (m *Method) UnmarshalText(text []byte) error { return methodNames.Parse(m, text) }
