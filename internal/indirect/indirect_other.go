//go:build !amd64

package indirect

import "unsafe"

func addRows(c *Contraction, members []int32) int { return c.addRowsGo(members) }

func renameColumns(r *Rows, dst, rows, positions []int32) int32 {
	return r.renameColumnsGo(dst, rows, positions)
}

func findUnmarkedColumns(r *Rows, dst, rows []int32, marks []uint64) int {
	return r.findUnmarkedColumnsGo(dst, rows, marks)
}

func prefetchLabelled(_, _ []int32, _ unsafe.Pointer, _ uintptr) {}
