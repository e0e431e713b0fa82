package main

import (
	"fmt"
	"io"
	"log"
	"path/filepath"
	"slices"

	"github.com/smoothcut/smoothcut/detect/precond"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// iterationSlack is how many times a reference count of iterations still meets it.
const iterationSlack = 1.15

var blockMethods = []precond.Method{precond.V0, precond.V1, precond.ZS}

// duffSystems are the matrices of Figure 8.4 of Duff et al. that are at hand, with
// the iterations of a reference implementation whose ZS used METIS.
var duffSystems = []struct {
	name, extension string
	reference       [3]int
}{
	{"rbsb480", ".mtx", [3]int{189, 189, 261}},
	{"685_bus", ".mtx", [3]int{42, 37, 35}},
	{"gre_1107", ".mtx", [3]int{186, 174, 164}},
	{"cage8", ".mtx.gz", [3]int{9, 9, 9}},
	{"cage9", ".mtx.gz", [3]int{9, 9, 8}},
	{"epb1", ".mtx.gz", [3]int{94, 75, 53}},
	{"af23560", ".mtx.gz", [3]int{102, 61, 55}},
	{"e40r0100", ".mtx.gz", [3]int{226, 166, 107}},
}

// blockPreconditioners repeats Figure 8.4 and the block counts of Table 8.1.
func blockPreconditioners(b *bench) error {
	if b.data == "" {
		log.Println("left out Figure 8.4:", errNoData)
		return nil
	}
	table(fmt.Sprintf("Figure 8.4: iterations of unrestarted GMRES to 1e-6, for b = A·1. Cells are those on the scaled and matched system "+
		"(and the reference count), those on the system as given, and the blocks. Target: at most %v× the reference.", iterationSlack),
		"matrix", "V0", "V1", "ZS", "target")
	chart := report.Chart{Title: "Figure 8.4: block Jacobi preconditioners", Width: 760,
		Y:      report.Axis{Label: "GMRES iterations", Log: true},
		Series: []report.Series{{Name: "V0", Style: report.Dots}, {Name: "V1", Style: report.Dots}, {Name: "ZS", Style: report.Dots}}}
	for _, system := range duffSystems {
		if !b.wants(system.name) {
			continue
		}
		m, err := readFile(b.ctx, filepath.Join(b.data, "matrices", system.name+system.extension), graphio.ReadMatrix)
		if err != nil {
			return err
		}
		cells, met := []string{system.name}, true
		for at, method := range blockMethods {
			scaled, given, blocks, err := b.precondition(m.Matrix, method)
			if err != nil {
				return fmt.Errorf("%s, %v: %w", system.name, method, err)
			}
			met = met && float64(scaled) <= iterationSlack*float64(system.reference[at])
			cells = append(cells, fmt.Sprintf("%d (%d), %d, %d", scaled, system.reference[at], given, blocks))
			const apart = 0.15 // so that equal counts do not hide each other
			series := &chart.Series[at]
			series.X, series.Y = append(series.X, float64(len(chart.X.Names))+apart*float64(at-1)), append(series.Y, float64(scaled))
		}
		chart.X.Names = append(chart.X.Names, system.name)
		row(append(cells, verdict(met))...)
	}
	if len(chart.X.Names) < len(duffSystems) {
		return nil
	}
	return writeFile(filepath.Join(b.figures, "duff-preconditioners.svg"), func(w io.Writer) error { return report.WriteSVG(w, chart) })
}

// precondition counts the iterations on the scaled and matched system and on a
// itself, with the same blocks.
func (b *bench) precondition(a *sparse.Matrix, method precond.Method) (scaled, given, blocks int, err error) {
	p, err := precond.New(b.ctx, a, precond.Options{Method: method})
	if err != nil {
		return 0, 0, 0, err
	}
	if given, err = b.iterations(a, p); err != nil {
		return 0, 0, 0, err
	}
	if a, err = p.Diagonal.Apply(a); err != nil {
		return 0, 0, 0, err
	}
	same, ones := graph.Singletons(p.Diagonal.Size), slices.Repeat([]float64{1}, p.Diagonal.Size)
	identity := matching.Product{Transversal: matching.Transversal{ColOf: same.Labels, RowOf: same.Labels, Size: same.K}, RowScale: ones, ColScale: ones}
	jacobi, err := solve.NewBlockJacobi(b.ctx, a, &identity, p.Blocks)
	if err != nil {
		return 0, 0, 0, err
	}
	scaled, err = b.iterations(a, jacobi)
	return scaled, given, p.Blocks.K, err
}

func (b *bench) iterations(a *sparse.Matrix, m solve.Preconditioner) (int, error) {
	n, _ := a.Dims()
	rhs := make([]float64, n)
	a.MulVec(rhs, slices.Repeat([]float64{1}, n))
	result, err := solve.GMRES(b.ctx, a, rhs, m, solve.Settings{Tol: 1e-6, ResidualOnly: true})
	if err != nil {
		return 0, err
	}
	return result.Iterations, result.Err()
}
