package kernel

// Every arm64 processor has NEON.
var useSIMD = true

var useAVX512 = false
