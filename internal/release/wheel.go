package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// wheelPlatformTags give the oldest systems that Go supports. The program is static, so
// one Linux wheel serves glibc and musl.
var wheelPlatformTags = map[string][]string{
	"linux/amd64":   {"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	"linux/arm64":   {"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	"darwin/amd64":  {"macosx_12_0_x86_64"},
	"darwin/arm64":  {"macosx_12_0_arm64"},
	"windows/amd64": {"win_amd64"},
	"windows/arm64": {"win_arm64"},
}

// packWheel returns the wheel of the Python package with the program at programPath.
// LICENSE and licenses are taken from the program's directory.
func packWheel(programPath, platform string) (artifact, error) {
	tags := wheelPlatformTags[platform]
	if tags == nil {
		return artifact{}, fmt.Errorf("no wheel is defined for %s; the platforms are %s", platform, strings.Join(allPlatforms, ", "))
	}
	info, err := buildinfo.ReadFile(programPath)
	if err != nil {
		return artifact{}, err
	}
	metadata, err := os.ReadFile(filepath.Join("python", "METADATA.in"))
	if err != nil {
		return artifact{}, err
	}
	version := convertVersion(info.Main.Version)
	prefix := "smoothcut-" + version
	description := []byte("Wheel-Version: 1.0\nGenerator: smoothcut\nRoot-Is-Purelib: false\n")
	for _, tag := range tags {
		description = fmt.Appendf(description, "Tag: py3-none-%s\n", tag)
	}

	var packed bytes.Buffer
	wheel := wheelWriter{archive: zip.NewWriter(&packed)}
	stage := os.DirFS(filepath.Dir(programPath))
	err = errors.Join(
		wheel.addTree("", os.DirFS("python/src"), "smoothcut"),
		wheel.addTree(prefix+".data/scripts", stage, filepath.Base(programPath)),
		wheel.addTree(prefix+".dist-info/licenses", stage, "LICENSE"),
		wheel.addTree(prefix+".dist-info", stage, "licenses"),
		wheel.addFile(prefix+".dist-info/METADATA", bytes.Replace(metadata, []byte("{version}"), []byte(version), 1)),
		wheel.addFile(prefix+".dist-info/WHEEL", description),
		wheel.finish(prefix+".dist-info/RECORD"),
	)
	return artifact{prefix + "-py3-none-" + strings.Join(tags, ".") + ".whl", packed.Bytes()}, err
}

var (
	tagPattern           = regexp.MustCompile(`^v(\d+\.\d+\.\d+)(?:-(a|alpha|b|beta|rc)\.?(\d+))?(\+dirty)?$`)
	pseudoVersionPattern = regexp.MustCompile(`^v(\d+\.\d+\.\d+)-(?:.*\.)?(\d{14})-([0-9a-f]{12})`)
)

// convertVersion returns the normalized Python version for a Go module's version.
func convertVersion(version string) string {
	if match := tagPattern.FindStringSubmatch(version); match != nil {
		return match[1] + strings.NewReplacer("alpha", "a", "beta", "b").Replace(match[2]) + match[3] + match[4]
	}
	if match := pseudoVersionPattern.FindStringSubmatch(version); match != nil {
		return match[1] + ".dev" + match[2] + "+g" + match[3]
	}
	return "0.0.0.dev0"
}

// zipEpoch is the earliest time of the format. A constant one makes wheels reproducible.
var zipEpoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// wheelWriter writes a zip archive, and lists its files for RECORD.
type wheelWriter struct {
	archive *zip.Writer
	records [][]string
}

// addTree adds the file or directory root of source under the directory prefix.
func (w *wheelWriter) addTree(prefix string, source fs.FS, root string) error {
	return fs.WalkDir(source, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) == ".pyc" {
			return err
		}
		content, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		return w.addFile(path.Join(prefix, name), content)
	})
}

func (w *wheelWriter) addFile(name string, content []byte) error {
	sum := sha256.Sum256(content)
	w.records = append(w.records, []string{name, "sha256=" + base64.RawURLEncoding.EncodeToString(sum[:]), strconv.Itoa(len(content))})
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: zipEpoch}
	header.SetMode(0o644)
	if path.Base(path.Dir(name)) == "scripts" {
		header.SetMode(0o755)
	}
	file, err := w.archive.CreateHeader(header)
	if err == nil {
		_, err = file.Write(content)
	}
	return err
}

// finish adds the list of files as recordName, and closes the archive.
func (w *wheelWriter) finish(recordName string) error {
	var record bytes.Buffer
	err := csv.NewWriter(&record).WriteAll(append(w.records, []string{recordName, "", ""}))
	return errors.Join(err, w.addFile(recordName, record.Bytes()), w.archive.Close())
}
