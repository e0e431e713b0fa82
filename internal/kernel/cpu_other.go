//go:build !amd64 && !arm64

package kernel

var useSIMD = false

var useAVX512 = false
