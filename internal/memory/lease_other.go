//go:build !linux

package memory

import (
	"os"

	"github.com/edsrzf/mmap-go"
)

func detachBeforeWrite(*os.File, mmap.MMap) {}
