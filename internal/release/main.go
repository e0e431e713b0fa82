// Release builds an archive of the command and a Python wheel for each platform, and
// their checksums, in dist. Run it from the root of the repository:
//
//	go run ./internal/release [OS/ARCH...]
//	go run ./internal/release -wheel DIRECTORY
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const dist = "dist"

var allPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// artifact is a file of a release.
type artifact struct {
	name    string
	content []byte
}

func main() {
	log.SetFlags(0)
	wheelDirectory := flag.String("wheel", "", "build only this machine's wheel, in `DIRECTORY`")
	flag.Parse()
	stage, err := os.MkdirTemp("", "smoothcut")
	if err == nil {
		err = errors.Join(runRelease(filepath.Join(stage, "smoothcut"), *wheelDirectory, flag.Args()), os.RemoveAll(stage))
	}
	if err != nil {
		log.Fatal("release: ", err)
	}
}

// runRelease assembles each archive's content in directory.
func runRelease(directory, wheelDirectory string, platforms []string) error {
	if err := errors.Join(copyFile(directory, "LICENSE"), gatherLicences(directory)); err != nil {
		return err
	}
	if wheelDirectory != "" {
		return releaseHostWheel(directory, wheelDirectory)
	}
	if err := errors.Join(gatherManual(directory), gatherCompletions(directory)); err != nil {
		return err
	}
	if len(platforms) == 0 {
		platforms = allPlatforms
	}
	var sums []byte
	for _, platform := range platforms {
		artifacts, err := buildArtifacts(directory, platform)
		if err != nil {
			return err
		}
		for _, a := range artifacts {
			if err := a.writeTo(dist); err != nil {
				return err
			}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(a.content), a.name)
		}
	}
	return writeFile(dist, "SHA256SUMS", sums)
}

// writeTo also prints the file's path.
func (a artifact) writeTo(directory string) error {
	fmt.Println(filepath.Join(directory, a.name))
	return writeFile(directory, a.name, a.content)
}

// buildProgram compiles the command into directory, and returns its path.
func buildProgram(directory, platform string, flags ...string) (string, error) {
	system, arch, _ := strings.Cut(platform, "/")
	programPath := filepath.Join(directory, "smoothcut")
	if system == "windows" {
		programPath += ".exe"
	}
	env := []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0"}
	_, err := runGo(env, slices.Concat([]string{"build", "-buildvcs=auto", "-ldflags=-s -w", "-o", programPath}, flags, []string{"./cmd/smoothcut"})...)
	return programPath, err
}

// releaseHostWheel omits -trimpath, and so reuses the packages that other builds have compiled.
func releaseHostWheel(directory, wheelDirectory string) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	programPath, err := buildProgram(directory, platform)
	if err != nil {
		return err
	}
	wheel, err := packWheel(programPath, platform)
	if err != nil {
		return err
	}
	return wheel.writeTo(wheelDirectory)
}

// buildArtifacts returns the archive of directory with the platform's program, and the wheel if the platform has one.
func buildArtifacts(directory, platform string) ([]artifact, error) {
	programPath, err := buildProgram(directory, platform, "-trimpath")
	if err != nil {
		return nil, err
	}
	defer os.Remove(programPath)
	extension, pack := ".tar.gz", packTar
	if strings.HasPrefix(platform, "windows/") {
		extension, pack = ".zip", packZip
	}
	var packed bytes.Buffer
	err = pack(&packed, os.DirFS(filepath.Dir(directory)))
	artifacts := []artifact{{"smoothcut-" + strings.ReplaceAll(platform, "/", "-") + extension, packed.Bytes()}}
	if err != nil || wheelPlatformTags[platform] == nil {
		return artifacts, err
	}
	wheel, err := packWheel(programPath, platform)
	return append(artifacts, wheel), err
}

func packTar(to *bytes.Buffer, files fs.FS) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(to *bytes.Buffer, files fs.FS) error {
	archive := zip.NewWriter(to)
	return errors.Join(archive.AddFS(files), archive.Close())
}

func gatherManual(directory string) error {
	return errors.Join(
		os.CopyFS(filepath.Join(directory, "docs"), os.DirFS("docs")),
		os.CopyFS(filepath.Join(directory, "examples"), os.DirFS("examples")),
		copyFile(directory, "README.md"),
	)
}

func gatherCompletions(directory string) error {
	for shell, name := range map[string]string{"bash": "smoothcut.bash", "zsh": "_smoothcut", "fish": "smoothcut.fish", "powershell": "smoothcut.ps1"} {
		script, err := runGo(nil, "run", "./cmd/smoothcut", "completion", shell)
		if err == nil {
			err = writeFile(filepath.Join(directory, "completions"), name, script)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gatherLicences copies the terms of the modules that are linked into the
// program. Windows needs the most of them.
func gatherLicences(directory string) error {
	listed, err := runGo([]string{"GOOS=windows"}, "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/smoothcut")
	if err != nil {
		return err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		files, err := filepath.Glob(filepath.Join(source, "LICEN*"))
		for _, file := range files {
			err = errors.Join(err, copyFile(filepath.Join(directory, "licenses", module), file))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func runGo(env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	return cmd.Output()
}

func copyFile(directory, source string) error {
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return writeFile(directory, filepath.Base(source), content)
}

func writeFile(directory, name string, content []byte) error {
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(directory, name), content, 0o666)
}
