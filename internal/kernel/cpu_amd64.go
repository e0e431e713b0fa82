package kernel

import "golang.org/x/sys/cpu"

var useSIMD = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// useAVX512 is for routines that arithmetic bounds, and not memory. They give the
// same bits as with AVX2.
var useAVX512 = cpu.X86.HasAVX512F
