package main

import (
	"encoding/json"
	"fmt"
	"time"
)

const (
	solverSpeedup = 2
	// solverLimit cuts off a peer that is the wrong tool for a problem.
	solverLimit = 20 * time.Second
)

var stencilProblems = []string{"poisson-1000x1000", "poisson-100x100x100", "anisotropic-500x500"}

func solveSpeed(b *bench) error {
	table(fmt.Sprintf("CG to 1e-8 on a random right-hand side. Cells are iterations, then seconds for set-up and solve; here nobody's reading counts. "+
		"The graphs give their Laplacians. Target: %d× as fast as the best peer.", solverSpeedup),
		"problem", "solve --precond amg", "pyamg Ruge-Stüben", "pyamg aggregation", "scipy Jacobi", "speed", "operator complexity", "whole process")
	for _, name := range stencilProblems {
		if b.wants(name) {
			if err := b.raceSolvers(name); err != nil {
				return err
			}
		}
	}
	return b.eachGraph([]string{"usroads", "com-dblp"}, func(name, edges string) error { return b.raceSolvers(name, edges) })
}

func (b *bench) raceSolvers(name string, edges ...string) error {
	matrix, rhs, err := b.system(name, edges...)
	if err != nil {
		return err
	}
	limited := *b
	limited.limit = min(b.limit, solverLimit)
	contenders := []contender{b.smoothcut("solve", matrix, "--rhs", rhs, "--precond", "amg", "--json", "-o", b.path("x.npy"))}
	for _, method := range []string{"ruge-stuben", "aggregation", "jacobi"} {
		contenders = append(contenders, limited.peer("solve.py", "run", method, matrix, rhs))
	}
	results := b.race(contenders...)
	whole, ours, cells := results[0], &results[0], []string{name}
	ours.seconds = solveSeconds(whole)
	for _, s := range results {
		cells = append(cells, fixed(s.value("iterations"), 0)+", "+s.time())
	}
	row(append(cells, speedup(solverSpeedup, *ours, results[1:]...), fixed(ours.value("operator_complexity"), 2), whole.time())...)
	return nil
}

func solveSeconds(s sample) float64 { return s.value("seconds.setup") + s.value("seconds.solve") }

// system returns the files of a stencil problem, or of the Laplacian of an edge list.
func (b *bench) system(name string, edges ...string) (matrix, rhs string, err error) {
	matrix, rhs = b.path(name+"-system.mtx"), b.path(name+"-rhs.npy")
	if !exists(rhs) { // which is written last
		_, err = b.peer("solve.py", append([]string{"make", name, matrix, rhs}, edges...)...)()
	}
	return matrix, rhs, err
}

func solveStages(b *bench) error {
	matrix, rhs, err := b.system("anisotropic-500x500")
	if err != nil {
		return err
	}
	table("`solve --stages N` on the anisotropic problem. The set-up includes measuring ρ. Target: ρ falls from row to row.",
		"stages", "ρ", "iterations", "set-up seconds", "solve seconds", "target")
	before := 1.0
	for _, stages := range []int{1, 2, 4, 8} {
		s, err := b.smoothcut("solve", matrix, "--rhs", rhs, "--stages", fmt.Sprint(stages), "--residual-only", "--json")()
		if err != nil {
			return err
		}
		var printed struct{ Rho []float64 }
		if err := json.Unmarshal(s.stdout, &printed); err != nil {
			return err
		}
		rho := printed.Rho[stages-1]
		row(fmt.Sprint(stages), fixed(rho, 3), fixed(s.value("iterations"), 0), fixed(s.value("seconds.setup"), 2),
			fixed(s.value("seconds.solve"), 2), verdict(rho < before))
		before = rho
	}
	return nil
}
