package indirect

import "unsafe"

//go:noescape
func addRows(c *Contraction, members []int32) int

//go:noescape
func renameColumns(r *Rows, dst, rows, positions []int32) int32

//go:noescape
func findUnmarkedColumns(r *Rows, dst, rows []int32, marks []uint64) int

//go:noescape
func prefetchLabelled(columns, labels []int32, elements unsafe.Pointer, elementSize uintptr)
