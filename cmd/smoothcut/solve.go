package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
	"github.com/smoothcut/smoothcut/solve"
)

type solveSummary struct {
	// Iterations is the sum over the right-hand sides, and the next two are maxima.
	Iterations     int           `json:"iterations"`
	Residual       report.Number `json:"residual"`
	BackwardError  report.Number `json:"backward_error"`
	Converged      bool          `json:"converged"`
	RightHandSides int           `json:"right_hand_sides"`
	Seconds        struct {
		Setup float64 `json:"setup"`
		Solve float64 `json:"solve"`
	} `json:"seconds"`
	Method  string `json:"method"`
	Precond string `json:"precond"`
	// For amg: the first hierarchy, and ρ after each stage where it was measured.
	Levels             []amg.LevelSize `json:"levels,omitempty"`
	OperatorComplexity float64         `json:"operator_complexity,omitempty"`
	Rho                []float64       `json:"rho,omitempty"`
	// For v0, v1 and zs.
	Blocks int      `json:"blocks,omitempty"`
	Notes  []string `json:"notes"`
}

type solveFlags struct {
	preconditioning
	solve.Settings
	rhs, idColumn string
	laplacian     bool
}

func (a *app) solveCommand() *cobra.Command {
	var f solveFlags
	cmd := &cobra.Command{
		Use:   "solve MATRIX",
		Short: "Solve a sparse linear system",
		Long: `Solve A x = b, and write x with a column for each right-hand side.

amg is for symmetric definite matrices, and for Laplacians whose b sums to zero
on each component; it runs under flexible CG. v0, v1 and zs are block Jacobi for
any nonsingular matrix, under GMRES; lu is a sparse LU with refinement. jacobi and
none take CG for a symmetric matrix and GMRES otherwise. auto starts with amg or
zs, by the same test, and falls back to lu.
Without convergence no x is written, and the exit status is 1.`,
		Example: `  smoothcut solve stiffness.mtx --rhs load.txt -o x.txt
  smoothcut solve graph.edges --laplacian --rhs currents.txt -o potentials.npy
  smoothcut solve unsymmetric.mtx --precond v1 --json

  # Four bootstrap stages, with their levels and convergence factors.
  smoothcut solve anisotropic.mtx --stages 4 -v --json`,
		Args: takes("MATRIX"),
		RunE: a.run(func(cmd *cobra.Command, args []string) error {
			if f.Tol >= 1 || f.amg.Rho >= 1 {
				return usagef("--tol and --rho must lie under 1")
			}
			if f.laplacian && a.reading.Directed {
				return usagef("--laplacian is that of an undirected graph, and takes no --directed")
			}
			if f.laplacian && a.reading.Symmetrize {
				return usagef("--laplacian reads a graph, and takes no --symmetrize")
			}
			if f.rhs == "" && f.idColumn != "" {
				return usagef("--id-column has no meaning without --rhs")
			}
			if err := f.checkFlags(cmd); err != nil {
				return err
			}
			return a.solve(cmd.Context(), args[0], f)
		}),
	}
	flags := cmd.Flags()
	a.inputFlag(cmd, &f.rhs, "rhs", "read b from `FILE`: columns of numbers, with or without ids, .mtx or .npy (default: b = A·1)")
	flags.StringVar(&f.idColumn, "id-column", "", "the `COLUMN` of the ids in the --rhs file, or none")
	flags.BoolVar(&f.laplacian, "laplacian", false, "read a graph, and take its Laplacian for A")
	flags.Var(positive(&f.Tol), "tol", "stop at the backward error and relative residual `T` (default 1e-8)")
	flags.BoolVar(&f.ResidualOnly, "residual-only", false, "stop on the relative residual alone, as published counts do; x may then be wrong")
	flags.Var(atLeast(&f.MaxIterations, 1), "max-iterations", "give up after `N` iterations (default 10000)")
	flags.Var(atLeast(&f.Restart, 1), "restart", "restart GMRES after `N` iterations (default: 400 to 2000, as memory allows)")
	f.addFlags(cmd)
	a.entriesFlag(cmd)
	a.addSymmetrizeFlag(cmd)
	a.resultFlags(cmd, "write x to `FILE`: text, .parquet, .npy or .mtx", graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToNPY, graphio.ToMTX)
	a.reportFlags(cmd)
	a.graphFlags(cmd)
	return cmd
}

func (a *app) solve(ctx context.Context, path string, f solveFlags) error {
	m, err := a.readSystem(ctx, path, f.laplacian)
	if err != nil {
		return err
	}
	b, err := a.readRightHandSides(ctx, f, m)
	if err != nil {
		return err
	}
	s := &systemSolver{app: a, flags: f, matrix: m.Matrix, columns: b.Data, summary: solveSummary{Notes: append([]string{}, m.Notes...)}}
	for _, note := range b.Notes {
		s.addNote(note)
	}
	var failure error
	if f.kind == autoPrecond {
		failure = s.solveWithFallbacks(ctx)
	} else {
		failure = addAdvice(s.tryMethod(ctx, f.kind, f.MaxIterations, solve.MaxFill))
	}
	if failure != nil && s.failedResult == nil {
		return failure
	}
	worst, summary := s.completeSummary(), &s.summary
	method := summary.Method + " with " + summary.Precond
	if err := a.writeReport(path, func() *report.Page {
		page := report.SolvePage(m, method, worst, cmp.Or(f.Tol, solve.DefaultTol), s.setupTime, s.solveTime)
		page.Notes = summary.Notes
		return page
	}); err != nil {
		return err
	}
	if failure != nil {
		return a.reportFailure(*summary, failure)
	}
	var ids graphio.IDs
	if b.HasIDs {
		ids = m.ColIDs
	}
	if err := a.writeResult(summary, func(w io.Writer, form graphio.Output) error { return graphio.WriteSolutions(w, form, ids, s.columns) }); err != nil {
		return err
	}
	a.summary("%s: backward error %.2g, relative residual %.2g after %s; set-up %.2f s, solve %.2f s", method, summary.BackwardError,
		summary.Residual, counted(summary.Iterations, "iteration", "iterations"), s.setupTime.Seconds(), s.solveTime.Seconds())
	return nil
}

// completeSummary returns the result that failed, or else that with the largest backward error.
func (s *systemSolver) completeSummary() *solve.Result {
	summary, results := &s.summary, s.results
	if summary.Converged = s.failedResult == nil; !summary.Converged {
		results = append(results, s.failedResult)
	}
	for _, result := range results {
		summary.Iterations += result.Iterations
		summary.Residual = max(summary.Residual, report.Number(result.Residual))
		summary.BackwardError = max(summary.BackwardError, report.Number(result.BackwardError))
	}
	summary.setMethod(s.method)
	_, summary.RightHandSides = s.columns.Dims()
	summary.Seconds.Setup, summary.Seconds.Solve = s.setupTime.Seconds(), s.solveTime.Seconds()
	return cmp.Or(s.failedResult, slices.MaxFunc(results, func(x, y *solve.Result) int { return cmp.Compare(x.BackwardError, y.BackwardError) }))
}

// reportFailure keeps the page and the JSON of an iteration that did not
// converge, since they tell why, and returns the failure.
func (a *app) reportFailure(summary solveSummary, failure error) error {
	if a.json {
		if err := a.writeFile(standardStream, func(w io.Writer) error { return report.WriteJSON(w, summary) }); err != nil {
			return err
		}
	}
	return errors.Join(failure, a.commit())
}

func addAdvice(err error) error {
	if errors.Is(err, solve.ErrIndefinite) || errors.Is(err, solve.ErrUnsymmetric) {
		return fmt.Errorf("%w; --precond zs, v0, v1 and lu take any nonsingular matrix", err)
	}
	return err
}

// readSystem reads a square matrix, or the Laplacian of a graph.
func (a *app) readSystem(ctx context.Context, path string, laplacian bool) (*graphio.Matrix, error) {
	if laplacian {
		network, err := a.readGraph(ctx, path)
		if err != nil {
			return nil, err
		}
		return &graphio.Matrix{Matrix: solve.Laplacian(network.Graph), RowIDs: network.IDs, ColIDs: network.IDs, Notes: network.Notes}, nil
	}
	m, err := a.readMatrix(ctx, path)
	if err != nil {
		return nil, err
	}
	if rows, cols := m.Matrix.Dims(); rows != cols {
		return nil, fmt.Errorf("%s is %d × %d, but a system needs a square matrix", inputName(path), rows, cols)
	}
	return m, nil
}

// readRightHandSides reads b, or computes A·1 if there is no --rhs.
func (a *app) readRightHandSides(ctx context.Context, f solveFlags, m *graphio.Matrix) (*graphio.RightHandSides, error) {
	rowCount, _ := m.Matrix.Dims()
	if rowCount == 0 {
		return nil, errors.New("the matrix has no rows")
	}
	if f.rhs == "" {
		sums := solve.ComputeRowSums(m.Matrix)
		b := &graphio.RightHandSides{Data: mat.NewDense(rowCount, 1, sums)}
		if !slices.ContainsFunc(sums, func(sum float64) bool { return sum != 0 }) {
			b.Notes = []string{"the rows sum to zero, so b = A·1 is zero and so is x; give another b with --rhs"}
		}
		return b, nil
	}
	b, err := readFile(ctx, f.rhs, graphio.Options{ID: f.idColumn},
		func(ctx context.Context, r io.Reader, opts graphio.Options) (*graphio.RightHandSides, error) {
			return graphio.ReadRightHandSides(ctx, r, m.RowIDs, f.laplacian, opts)
		})
	if err != nil {
		return nil, err
	}
	for index, note := range b.Notes {
		b.Notes[index] = inputName(f.rhs) + ": " + note
	}
	return b, nil
}
