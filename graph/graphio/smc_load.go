package graphio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// maxSectionSize keeps the sum of the sizes from overflowing.
	maxSectionSize = 1 << 48
	// bufferGrowth bounds the buffer of a stream by this multiple of the bytes that have arrived.
	bufferGrowth = 16
)

// smcFile is a .smc file in memory, with correct checksums but unvalidated sections.
type smcFile struct {
	smcHeader
	sections [sectionCount][]byte
}

func newDamageError(cause error) error { return fmt.Errorf("the .smc file is damaged: %w", cause) }

// loadSMC maps or reads the whole input, and verifies its size and checksums.
func loadSMC(in *input) (*smcFile, error) {
	header, err := parseSMCHeader(in.Peek(smcHeaderSize))
	if err := cmp.Or(checkNativeLayout(), err); err != nil {
		return nil, err
	}
	var starts [sectionCount]int
	bodySize := smcHeaderSize
	for index, size := range header.SectionSizes {
		starts[index] = bodySize
		bodySize += int(size) + getPaddingSize(int(size))
	}
	fileSize := bodySize + smcChecksumSize*parallel.Chunks(bodySize, smcBlockSize)
	data, err := in.loadBytes(fileSize + 1) // one more reveals trailing data
	switch {
	case err != nil:
		return nil, err
	case len(data) < fileSize:
		return nil, fmt.Errorf("the .smc file is truncated: it has %d of %d bytes", len(data), fileSize)
	case len(data) > fileSize:
		return nil, newDamageError(fmt.Errorf("it continues after its declared size of %d bytes", fileSize))
	}
	file := &smcFile{smcHeader: header}
	for index, start := range starts {
		end := start + int(header.SectionSizes[index])
		file.sections[index] = data[start:end:end]
	}
	return file, cmp.Or(parallel.Map(bodySize, smcBlockSize, func(_, lo, hi int) error {
		expected := binary.LittleEndian.Uint32(data[bodySize+lo/smcBlockSize*smcChecksumSize:])
		if in.ctx.Err() == nil && crc32.ChecksumIEEE(data[lo:hi]) != expected {
			return newDamageError(fmt.Errorf("bytes %d to %d do not match their checksum", lo, hi-1))
		}
		return in.ctx.Err()
	})...)
}

func parseSMCHeader(data []byte) (header smcHeader, err error) {
	if !bytes.HasPrefix(data, []byte(smcMagic)) {
		return header, errors.New("the file does not start with the .smc signature: smoothcut convert writes such files")
	}
	// Another version may have another header, so its checksum cannot come first.
	if rest := data[len(smcMagic):]; len(rest) >= 4 && binary.LittleEndian.Uint32(rest) > smcVersion {
		return header, fmt.Errorf("the .smc file has version %d, and this program reads up to version %d: use a newer smoothcut",
			binary.LittleEndian.Uint32(rest), smcVersion)
	}
	if _, err := binary.Decode(data, binary.LittleEndian, &header); err != nil {
		return header, fmt.Errorf("the .smc file is truncated: it has %d bytes, and its header needs %d", len(data), smcHeaderSize)
	}
	if !bytes.HasPrefix(data, header.encode()) {
		return header, newDamageError(errors.New("the header does not match its checksum"))
	}
	isValid := header.Version > 0 && header.Flags&^smcKnownFlags == 0 && header.VertexCount > 0 && header.VertexCount <= MaxVertices
	for _, size := range header.SectionSizes {
		isValid = isValid && size >= 0 && size <= maxSectionSize
	}
	if !isValid {
		return header, newDamageError(errors.New("the header has an invalid version, flag, vertex count or section size"))
	}
	return header, nil
}

// loadBytes returns the input from its start, aligned for any number type. It reads
// at most maxSize bytes of a stream.
func (in *input) loadBytes(maxSize int) ([]byte, error) {
	if file, ok := in.source.(*os.File); ok && in.MapFile && startsWithSMCMagic(file) {
		in.isMapped = true
		return memory.MapFile(file)
	}
	capacities := []int{maxSize}
	for capacity := maxSize; capacity > smcBlockSize; capacities = append(capacities, capacity) {
		capacity /= bufferGrowth
	}
	var data []byte
	for _, capacity := range slices.Backward(capacities) {
		if err := memory.Check("reading the .smc file", float64(capacity)); err != nil {
			return nil, err
		}
		grown := memory.Reserve[byte](capacity)
		length := copy(grown, data)
		memory.Release(data)
		count, _ := io.ReadFull(in, grown[length:]) // a failure surfaces in Err
		if data = grown[:length+count]; len(data) < len(grown) {
			break
		}
	}
	return data, nil
}

// startsWithSMCMagic is false for a pipe and for a compressed file.
func startsWithSMCMagic(file *os.File) bool {
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	var prefix [len(smcMagic)]byte
	_, err := file.ReadAt(prefix[:], 0)
	return err == nil && string(prefix[:]) == smcMagic
}
