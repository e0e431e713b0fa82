package memory

import (
	"sync/atomic"
	"syscall"
)

// hugePage is the size of a transparent huge page on the common platforms. Go
// maps its heap in multiples of it.
const hugePage = 2 << 20

// advised remembers huge pages by their number, since the heap reuses them.
var advised [1 << 10]atomic.Uintptr

func adviseHugePages(address, size uintptr) {
	first, end, known := address/hugePage, (address+size-1)/hugePage+1, true
	for page := first; page < end; page++ {
		known = advised[page%uintptr(len(advised))].Swap(page) == page && known
	}
	if !known {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, first*hugePage, (end-first)*hugePage, syscall.MADV_HUGEPAGE) // only a hint
	}
}

func discardPages(pages []byte) { _ = syscall.Madvise(pages, syscall.MADV_DONTNEED) } // only a hint
