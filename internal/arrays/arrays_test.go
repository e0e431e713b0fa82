package arrays

import (
	"bytes"
	"slices"
	"testing"
)

func writeExample(t *testing.T) []byte {
	t.Helper()
	file := File{}
	Set(file, "odd", []int32{1, -2, 3})
	Set(file, "weights", []float64{0.5})
	file.SetStrings("ids", []string{"é", ""})
	var written bytes.Buffer
	if err := file.Write(&written); err != nil {
		t.Fatal(err)
	}
	return written.Bytes()
}

func TestParseReturnsTheWrittenArrays(t *testing.T) {
	file, err := Parse(writeExample(t))
	if err != nil {
		t.Fatal(err)
	}
	ids, err := file.GetStrings("ids")
	if err != nil || !slices.Equal(ids, []string{"é", ""}) ||
		!slices.Equal(Get[int32](file, "odd"), []int32{1, -2, 3}) || !slices.Equal(Get[float64](file, "weights"), []float64{0.5}) {
		t.Errorf("parsed %q with the error %v", file, err)
	}
	if actual := Get[int64](file, "odd"); actual != nil {
		t.Errorf("Get with another type returned %v, expected nil", actual)
	}
}

func TestParseReturnsNoPartialArray(t *testing.T) {
	data := writeExample(t)
	complete, _ := Parse(data)
	for length := len(Magic); length < len(data); length++ {
		file, _ := Parse(data[:length])
		for key, actual := range file {
			if !bytes.Equal(actual, complete[key]) {
				t.Errorf("the first %d bytes give %q = %v, expected %v", length, key, actual, complete[key])
			}
		}
	}
}
