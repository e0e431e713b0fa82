// Package arrays is the file format in which the Python package and the command
// exchange named arrays. Both sides come from one wheel and no file outlives a call, so
// the format has no version and is in native byte order.
//
// After Magic, each array is two blocks: its key "TYPE NAME", and its data. A block is
// a uint64 length and that many bytes, padded to a multiple of 8. TYPE is int32, int64,
// float64, int between Go processes, or json for a list of strings. python/src/smoothcut/_arrays.py is the other side.
package arrays

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/memory"
)

// Magic starts a file.
const Magic = "\x93SMARRAY"

const alignment = 8

// File maps each array's key to its data.
type File map[string][]byte

type number interface{ int | int32 | int64 | float64 }

func formatKey[T number](name string) string { return fmt.Sprintf("%T %s", T(0), name) }

// Get returns an array without a copy. It is nil if it is empty, or f has none of that name and type.
func Get[T number](f File, name string) []T { return memory.FromBytes[T](f[formatKey[T](name)]) }

// Set adds an array without a copy.
func Set[T number](f File, name string, values []T) { f[formatKey[T](name)] = memory.AsBytes(values) }

// GetScalar returns the first element of an array, or 0 if there is none.
func GetScalar[T number](f File, name string) T {
	if values := Get[T](f, name); len(values) > 0 {
		return values[0]
	}
	return 0
}

// SetScalar adds an array of one element.
func SetScalar[T number](f File, name string, value T) { Set(f, name, []T{value}) }

// HasFlag reports whether f has a nonzero int32 scalar of that name.
func (f File) HasFlag(name string) bool { return GetScalar[int32](f, name) != 0 }

// SetFlag adds a scalar for HasFlag.
func (f File) SetFlag(name string, isSet bool) { SetScalar(f, name, int32(branchless.One(isSet))) }

// GetStrings returns a list of strings, or nil if f has none of that name.
func (f File) GetStrings(name string) (values []string, err error) {
	if data, exists := f["json "+name]; exists {
		err = json.Unmarshal(data, &values)
	}
	return values, err
}

// SetStrings adds a list of strings.
func (f File) SetStrings(name string, values []string) {
	f["json "+name], _ = json.Marshal(values) // strings always marshal
}

// Parse returns the arrays in data, which must start with Magic at an address that is a multiple of 8.
func Parse(data []byte) (File, error) {
	var blocks [][]byte
	offset := len(Magic)
	for offset+alignment <= len(data) {
		length := binary.NativeEndian.Uint64(data[offset:])
		offset += alignment
		if length > uint64(len(data)-offset) {
			return nil, fmt.Errorf("a block of %d bytes exceeds the file's size of %d", length, len(data))
		}
		end := offset + int(length)
		blocks, offset = append(blocks, data[offset:end:end]), end+getPadding(end)
	}
	if offset != len(data) || len(blocks)%2 != 0 {
		return nil, errors.New("the file ends within an array")
	}
	f := File{}
	for pair := range slices.Chunk(blocks, 2) {
		f[string(pair[0])] = pair[1]
	}
	return f, nil
}

// GetSize returns the number of bytes that Write writes.
func (f File) GetSize() (size int) {
	for _, chunk := range f.listChunks() {
		size += len(chunk)
	}
	return size
}

func (f File) listChunks() [][]byte {
	chunks := [][]byte{[]byte(Magic)}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		for _, block := range [][]byte{[]byte(key), f[key]} {
			chunks = append(chunks, binary.NativeEndian.AppendUint64(nil, uint64(len(block))), block, make([]byte, getPadding(len(block))))
		}
	}
	return chunks
}

// Write writes the arrays in the order of their keys.
func (f File) Write(w io.Writer) error {
	for _, chunk := range f.listChunks() {
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

func getPadding(length int) int { return -length & (alignment - 1) }
