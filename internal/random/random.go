// Package random gives counter-based random numbers: a value depends only on
// the seed and its index, so threads may draw in any order.
package random

import "math/rand/v2"

// Stream is an endless, indexable sequence of random numbers. Convert a seed
// to start one.
type Stream uint64

// Bits returns the i-th 64 random bits (the SplitMix64 generator).
func (s Stream) Bits(i int) uint64 {
	z := uint64(s) + (uint64(i)+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Float returns the i-th number as uniform on [0, 1).
func (s Stream) Float(i int) float64 { return float64(s.Bits(i)>>11) / (1 << 53) }

// Signed returns the i-th number as uniform on [−1, 1).
func (s Stream) Signed(i int) float64 { return 2*s.Float(i) - 1 }

// Fork returns the i-th independent stream under s.
func (s Stream) Fork(i int) Stream { return Stream((^s).Bits(i)) }

// Rand returns a sequential generator, for use by one goroutine.
func (s Stream) Rand() *rand.Rand { return rand.New(rand.NewPCG(s.Bits(0), s.Bits(1))) }
