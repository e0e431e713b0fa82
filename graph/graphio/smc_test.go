package graphio_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// smcSpec is a .smc file in the terms of docs/formats.md, independent of the package's writer.
type smcSpec struct {
	version, flags, weightWidth uint32
	vertexCount                 int64
	sections                    [11][]byte
}

func encodeNumbers[T int32 | int64 | uint32 | float32 | float64](numbers ...T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, numbers)
	return data
}

func newKiteSpec() smcSpec {
	return smcSpec{version: 1, weightWidth: 4, vertexCount: 4, sections: [11][]byte{
		0: encodeNumbers[int64](0, 2, 4, 7, 8), 1: encodeNumbers[int32](1, 2, 0, 2, 0, 1, 3, 2),
		2: encodeNumbers[float32](2.5, 1, 2.5, 3, 1, 3, 4, 4), 6: encodeNumbers[int64](0, 1, 2, 3, 4), 7: []byte("abcd"),
	}}
}

func (s smcSpec) encode() []byte {
	data := slices.Concat([]byte("\x89SMC\r\n\x1a\n"), encodeNumbers(s.version, s.flags), encodeNumbers(s.vertexCount, 0, 0))
	for _, section := range s.sections {
		data = append(data, encodeNumbers(int64(len(section)))...)
	}
	data = append(data, encodeNumbers(s.weightWidth)...)
	data = append(data, encodeNumbers(crc32.ChecksumIEEE(data))...)
	for _, section := range s.sections {
		data = slices.Concat(data, section, make([]byte, (8-len(section)%8)%8))
	}
	for block := range slices.Chunk(slices.Clone(data), 1<<20) {
		data = append(data, encodeNumbers(crc32.ChecksumIEEE(block))...)
	}
	return data
}

func readBytes(t *testing.T, data []byte, o graphio.Options) (*graphio.Network, error) {
	return graphio.ReadGraph(t.Context(), bytes.NewReader(data), o)
}

func convertNetwork(t *testing.T, n *graphio.Network, format graphio.Output) []byte {
	var file bytes.Buffer
	must(t, graphio.WriteGraph(&file, format, n.IDs, n.Graph))
	return file.Bytes()
}

func TestSMCVersion1MatchesItsSpecification(t *testing.T) {
	stored, err := os.ReadFile("testdata/kite-v1.smc")
	must(t, err)
	n, err := readBytes(t, stored, graphio.Options{})
	must(t, err)
	if expected := newKiteSpec().encode(); !bytes.Equal(stored, expected) || !bytes.Equal(convertNetwork(t, n, graphio.ToSMC), expected) {
		t.Errorf("the stored or the written file differs from %x", expected)
	}
}

func TestConversionKeepsTheNetwork(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		options graphio.Options
	}{
		"consecutive ids":  {text: "5 6\n6 7\n"},
		"ids with gaps":    {text: "-4 9\n9 99999999999\n"},
		"loops, float64":   {text: "b a 0.1\na a 3\nc b 1e300\n"},
		"isolated, repeat": {text: "z z 0\nx y 1\ny x 1\nx y 1\n"},
		"arcs":             {"c a 2\na c 0.3\nb b 1\nd a 1\n", graphio.Options{Directed: true}},
		"mirrored arcs":    {"1 2\n2 1\n", graphio.Options{Directed: true}},
		"sides":            {"u x\nv y\nv x\n", graphio.Options{Bipartite: true}},
	} {
		expected, err := readBytes(t, []byte(c.text), c.options)
		must(t, err)
		for _, format := range []graphio.Output{graphio.ToSMC, graphio.ToCSV, graphio.ToParquet} {
			actual, err := readBytes(t, convertNetwork(t, expected, format), c.options)
			if err != nil || !reflect.DeepEqual(actual.Graph, expected.Graph) || edgesOf(actual) != edgesOf(expected) {
				t.Errorf("%s as .%v: got %+v, %v, expected %s", name, format, actual, err, edgesOf(expected))
			}
		}
	}
}

func TestOptionsApplyToSMCAsToItsSource(t *testing.T) {
	const text = "1 2 0.5\n2 3 4\n3 3 1\n3 4 2\n"
	for _, c := range []struct{ converting, reading graphio.Options }{
		{graphio.Options{Directed: true}, graphio.Options{}},
		{graphio.Options{}, graphio.Options{Weight: graphio.NoColumn}},
		{graphio.Options{}, graphio.Options{Weights: graphio.Distance}},
	} {
		source, err := readBytes(t, []byte(text), c.converting)
		must(t, err)
		expected, err := readBytes(t, []byte(text), c.reading)
		must(t, err)
		if actual, err := readBytes(t, convertNetwork(t, source, graphio.ToSMC), c.reading); err != nil || !reflect.DeepEqual(actual.Graph, expected.Graph) {
			t.Errorf("%+v: got %+v, %v, expected %s", c, actual, err, edgesOf(expected))
		}
	}
}

func TestSMCKeepsAliases(t *testing.T) {
	source, err := readBytes(t, []byte("*Vertices 2\n1 ann\n2 bob\n*Edges\n1 2\n"), graphio.Options{})
	must(t, err)
	n, err := readBytes(t, convertNetwork(t, source, graphio.ToSMC), graphio.Options{})
	must(t, err)
	if l, err := graphio.ReadPartition(t.Context(), strings.NewReader("id,cluster\n2,y\n1,x\n"), n.IDs, graphio.Options{}); err != nil || !slices.Equal(l.Names, []string{"x", "y"}) {
		t.Errorf("got %+v, %v", l, err)
	}
}

func TestMappedSMCOfSeveralBlocksEqualsItsSource(t *testing.T) {
	benchmark, err := generate.Grid{Shape: []int{300, 300}}.Generate(t.Context(), 0)
	must(t, err)
	expected := &graphio.Network{Graph: benchmark.Graph, IDs: graphio.Numbered(300*300, 0)}
	data, path := convertNetwork(t, expected, graphio.ToSMC), filepath.Join(t.TempDir(), "grid")
	must(t, os.WriteFile(path, data, 0o600))
	for _, isMapped := range []bool{false, true} {
		file, err := os.Open(path)
		must(t, err)
		actual, err := graphio.ReadGraph(t.Context(), file, graphio.Options{MapFile: isMapped})
		must(t, err)
		must(t, file.Close())
		if !reflect.DeepEqual(actual.Graph, expected.Graph) {
			t.Errorf("the graph differs with MapFile=%v", isMapped)
		}
	}
	data[len(data)-100]++
	if _, err := readBytes(t, data, graphio.Options{}); !strings.Contains(fmt.Sprint(err), "bytes 2097152 to") {
		t.Errorf("a changed byte in the third block gives %v", err)
	}
}

func TestEveryTruncationAndBitFlipOfSMCIsRefused(t *testing.T) {
	data, o := newKiteSpec().encode(), graphio.Options{Name: "kite.smc"}
	for index := range data {
		if _, err := readBytes(t, data[:index], o); err == nil || index >= 8 && !strings.Contains(err.Error(), "truncated") {
			t.Errorf("the first %d bytes give %v", index, err)
		}
		for bit := range 8 {
			changed := slices.Clone(data)
			changed[index] ^= 1 << bit
			if _, err := readBytes(t, changed, o); !strings.Contains(fmt.Sprint(err), "the .smc") {
				t.Errorf("bit %d of byte %d gives %v", bit, index, err)
			}
		}
	}
	if _, err := readBytes(t, append(data, 0), o); !strings.Contains(fmt.Sprint(err), "continues after") {
		t.Errorf("a trailing byte gives %v", err)
	}
}

func TestInvalidSMCWithCorrectChecksumsIsRefused(t *testing.T) {
	setSection := func(index int, data []byte) func(*smcSpec) { return func(s *smcSpec) { s.sections[index] = data } }
	for message, change := range map[string]func(*smcSpec){
		"has version 2":        func(s *smcSpec) { s.version = 2 },
		"invalid version":      func(s *smcSpec) { s.flags = 8 },
		"section sizes":        func(s *smcSpec) { s.weightWidth = 8 },
		"row offsets":          setSection(0, encodeNumbers[int64](0, 9, 4, 7, 8)),
		"column index":         setSection(1, encodeNumbers[int32](1, 2, 0, 2, 0, 1, 4, 2)),
		"twice":                setSection(1, encodeNumbers[int32](1, 1, 0, 0, 0, 1, 3, 2)),
		"symmetric":            setSection(1, encodeNumbers[int32](1, 2, 0, 2, 0, 1, 3, 1)),
		"diagonal":             setSection(1, encodeNumbers[int32](1, 2, 0, 2, 0, 1, 2, 3)),
		"weight 0":             setSection(2, encodeNumbers[float32](0, 1, 0, 3, 1, 3, 4, 4)),
		"not negative":         setSection(2, encodeNumbers[float32](-1, 1, -1, 3, 1, 3, 4, 4)),
		"must be finite":       setSection(3, encodeNumbers(0, math.NaN(), 0, 0)),
		"is infinite":          setSection(3, encodeNumbers(1e308, 1e308, 0, 0)),
		"within its side":      setSection(4, []byte{0, 1, 1, 0}),
		"offsets of the ids":   setSection(6, encodeNumbers[int64](0, 1, 9, 3, 4)),
		"id 2 is not UTF-8":    setSection(7, []byte("ab\xffd")),
		"id 2 does not ascend": func(s *smcSpec) { s.sections[5], s.sections[6] = encodeNumbers[int64](1, 5, 5, 6), nil },
	} {
		spec := newKiteSpec()
		change(&spec)
		if _, err := readBytes(t, spec.encode(), graphio.Options{}); !strings.Contains(fmt.Sprint(err), message) {
			t.Errorf("got %v, expected %q", err, message)
		}
	}
}

func FuzzSMC(f *testing.F) { fuzzFormat(f, graphio.SMC, "*.smc") }

// FuzzSMCSections passes the checksums, which stop nearly all inputs of FuzzSMC.
func FuzzSMCSections(f *testing.F) {
	for index, section := range newKiteSpec().sections {
		f.Add(byte(index), section, byte(0), byte(4), byte(index))
	}
	f.Fuzz(func(t *testing.T, index byte, section []byte, flags, weightWidth, choices byte) {
		spec := newKiteSpec()
		spec.sections[index%11], spec.flags, spec.weightWidth = section, uint32(flags), uint32(weightWidth)
		o := fuzzedOptions(graphio.Auto, choices)
		o.Bipartite = choices&2 != 0
		if n, err := readBytes(t, spec.encode(), o); !refused(t, err) {
			checkMatrix(t, n.Graph.Adjacency())
			if !n.Graph.Adjacency().IsSymmetric() || len(convertNetwork(t, n, graphio.ToCSV)) == 0 {
				t.Errorf("the graph %s was accepted", edgesOf(n))
			}
		}
	})
}
