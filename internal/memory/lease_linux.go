package memory

import (
	"os"
	"time"
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// leasePollInterval bounds the delay of a writer, beyond the time for the copy.
const leasePollInterval = 50 * time.Millisecond

// detachBeforeWrite keeps a mapping valid if another process overwrites or truncates
// its file. A lease blocks that process until the pages have been copied. The
// kernel grants one only to the file's owner, and only while no writer has it open.
func detachBeforeWrite(file *os.File, mapping mmap.MMap) {
	descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return
	}
	controlLease := func(command, argument int) (int, error) { return unix.FcntlInt(uintptr(descriptor), command, argument) }
	if _, err := controlLease(unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		_ = unix.Close(descriptor) // it was only read
		return
	}
	go func() {
		// Polling leaves SIGIO, which also announces the writer, to the main package.
		for state := unix.F_RDLCK; state == unix.F_RDLCK; state, _ = controlLease(unix.F_GETLEASE, 0) {
			time.Sleep(leasePollInterval)
		}
		if replaceByCopy(mapping) == nil {
			_, _ = controlLease(unix.F_SETLEASE, unix.F_UNLCK) // it expires in any case
		}
		_ = unix.Close(descriptor)
	}()
}

// replaceByCopy moves anonymous pages with the same content to the mapping's address, in one atomic step.
func replaceByCopy(mapping mmap.MMap) error {
	size := uintptr(len(mapping))
	pages, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	copy(unsafe.Slice((*byte)(pages), size), mapping)
	_, err = unix.MremapPtr(pages, size, unsafe.Pointer(&mapping[0]), size, unix.MREMAP_FIXED|unix.MREMAP_MAYMOVE)
	return err
}
