//go:build !linux

package memory

func adviseHugePages(_, _ uintptr) {}

func discardPages([]byte) {}
