package graphio

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strconv"
)

// The layout of a .smc file, as docs/formats.md specifies it: a header, the
// sections, and a checksum for each block of both.
const (
	smcMagic   = "\x89SMC\r\n\x1a\n"
	smcVersion = 1
	// smcAlignment lets a section be used in place as an array of any number type.
	smcAlignment = 8
	// smcBlockSize is the number of bytes under one checksum, and so the unit of parallel verification.
	smcBlockSize    = 1 << 20
	smcChecksumSize = crc32.Size
)

// The bits of smcHeader.Flags.
const (
	smcDirected = 1 << iota
	smcHasAliases
	smcPrefersAliases
	smcKnownFlags = 1<<iota - 1
)

// The sections, in the order of the file.
const (
	offsetsSection = iota
	columnsSection
	weightsSection
	loopsSection
	sidesSection
	idsSection
	aliasesSection = idsSection + idSectionCount
	sectionCount   = aliasesSection + idSectionCount
)

// The sections of a list of ids, from idsSection or aliasesSection on.
const (
	idNumbersSection = iota
	idBoundsSection
	idTextSection
	idSectionCount
)

type smcHeader struct {
	Magic               [len(smcMagic)]byte
	Version, Flags      uint32
	VertexCount         int64
	FirstID, FirstAlias int64
	SectionSizes        [sectionCount]int64
	WeightWidth         uint32
	Checksum            uint32 // of the fields above
}

var smcHeaderSize = binary.Size(smcHeader{})

// encode returns the header's bytes with the correct checksum.
func (h *smcHeader) encode() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, h) // cannot fail for a type of fixed size
	fields := data[:len(data)-smcChecksumSize]
	return binary.LittleEndian.AppendUint32(fields, crc32.ChecksumIEEE(fields))
}

func getPaddingSize(sectionSize int) int { return -sectionSize & (smcAlignment - 1) }

// checkNativeLayout refuses a processor on which the sections are not Go slices.
func checkNativeLayout() error {
	if strconv.IntSize != 64 || binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("the .smc format needs a 64-bit little-endian processor")
	}
	return nil
}
