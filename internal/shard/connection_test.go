package shard

import (
	"bytes"
	"testing"

	"github.com/smoothcut/smoothcut/internal/arrays"
)

func FuzzConnectionRoundTrip(f *testing.F) {
	encode := func(files ...arrays.File) []byte {
		var buffer bytes.Buffer
		_ = newConnection(nil, &buffer).writeFiles(files...) // a buffer accepts all
		return buffer.Bytes()
	}
	valid := encode(newTask(moveOperation), arrays.File{})
	for length := range valid {
		if _, err := newConnection(bytes.NewReader(valid[:length]), nil).readFiles(); err == nil {
			f.Errorf("the first %d of %d bytes gave no error", length, len(valid))
		}
	}
	f.Add(valid)
	f.Fuzz(func(t *testing.T, data []byte) {
		files, err := newConnection(bytes.NewReader(data), nil).readFiles()
		if err != nil {
			return
		}
		again, err := newConnection(bytes.NewReader(encode(files...)), nil).readFiles()
		if err != nil || !bytes.Equal(encode(again...), encode(files...)) {
			t.Errorf("the files changed in a round trip: %v", err)
		}
	})
}
