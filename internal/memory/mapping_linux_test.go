package memory

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

const testBytes = 16 << 20

func mapNewFile(t *testing.T, content []byte) (file *os.File, mapping []byte) {
	path := filepath.Join(t.TempDir(), "mapped")
	err := os.WriteFile(path, content, 0o600)
	if err == nil {
		file, err = os.Open(path)
	}
	if err == nil {
		t.Cleanup(func() { _ = file.Close() })
		mapping, err = MapFile(file)
	}
	if err != nil || !bytes.Equal(mapping, content) {
		t.Fatalf("the mapping differs from the file: %v", err)
	}
	return file, mapping
}

// readResidentSetSize counts the pages of files too.
func readResidentSetSize(t *testing.T) int {
	var mappedPages, residentPages int
	text, err := os.ReadFile("/proc/self/statm")
	if _, scanErr := fmt.Sscan(string(text), &mappedPages, &residentPages); scanErr != nil {
		t.Fatal(err, scanErr)
	}
	return residentPages * os.Getpagesize()
}

func TestReleaseDropsThePagesOfAFile(t *testing.T) {
	content := bytes.Repeat([]byte{7}, testBytes)
	_, mapping := mapNewFile(t, content)
	residentBytes := readResidentSetSize(t)
	Release(mapping[100:])
	if droppedBytes := residentBytes - readResidentSetSize(t); droppedBytes < testBytes/2 {
		t.Errorf("Release dropped %v of %d bytes", droppedBytes, testBytes)
	}
}

func TestMappingSurvivesAnOverwriteOfItsFile(t *testing.T) {
	content := bytes.Repeat([]byte{7}, testBytes)
	file, mapping := mapNewFile(t, content)
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		t.Skip("the file system grants no leases: ", err)
	}
	if err := os.WriteFile(file.Name(), []byte("short"), 0o600); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(mapping, content) {
		t.Error("the mapping has changed")
	}
}

func TestReleaseKeepsTheBytesAroundItsArgument(t *testing.T) {
	s := Reserve[byte](testBytes)
	copy(s, bytes.Repeat([]byte{7}, testBytes))
	if Release(s[1 : testBytes-1]); s[0] != 7 || s[testBytes/2] != 0 || s[testBytes-1] != 7 {
		t.Errorf("the first, middle and last bytes are %d, %d and %d", s[0], s[testBytes/2], s[testBytes-1])
	}
}
