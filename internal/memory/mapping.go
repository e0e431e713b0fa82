package memory

import (
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// MapFile maps a whole file read-only. The mapping lasts until the process exits,
// because nothing tracks the slices that point into it.
func MapFile(file *os.File) ([]byte, error) {
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	detachBeforeWrite(file, mapping)
	return mapping, nil
}

func getAddress[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }
