package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

// files sees to it that outputs are written whole or not at all, and never over
// an input or each other. Each goes to a temporary file beside its target, and
// commit renames them all.
type files struct {
	// inputPaths and outputPaths point to the values of the flags that name files.
	inputPaths, outputPaths []*string
	inputs                  []fs.FileInfo

	lock   sync.Mutex // guards staged against the signal handler
	staged []stagedFile
}

type stagedFile struct {
	file   *os.File
	target string
	// isCopied is true if file is not in the directory of target, and so cannot be renamed.
	isCopied bool
}

// checkPaths notes the inputs and tries every output, so that a wrong path is
// reported before the work and not after it.
func (f *files) checkPaths(args []string) error {
	inputs := append(givenPaths(f.inputPaths), args...)
	if first := slices.Index(inputs, standardStream); first >= 0 && slices.Contains(inputs[first+1:], standardStream) {
		return usagef("only one input can come from standard input")
	}
	for _, path := range inputs {
		info, err := os.Stat(path)
		if path == standardStream {
			info, err = os.Stdin.Stat()
		}
		if err != nil {
			return fileError("read", inputName(path), err)
		}
		f.inputs = append(f.inputs, statInputFiles(path, info)...)
	}
	defer f.discard()
	for _, path := range givenPaths(f.outputPaths) {
		// Opening a named pipe and closing it again would send its reader away.
		if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
			continue
		}
		if err := f.stage(path, func(io.Writer) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// statInputFiles returns what reading path may read: the files of a 10x matrix, or
// path itself, with its entries if it is a directory. It follows symbolic links, whose
// targets may lie outside the directory. The reader reports any errors.
func statInputFiles(path string, info fs.FileInfo) (infos []fs.FileInfo) {
	tenX, _ := graphio.FindTenXFiles(path)
	paths := []string{tenX.Matrix, tenX.Barcodes, tenX.Features}
	if tenX.Matrix == "" {
		infos = append(infos, info)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

// isInput reports whether the existing file at path is an input, or lies at any
// depth in an input directory.
func (f *files) isInput(path string, existing fs.FileInfo) bool {
	matchesInput := func(info fs.FileInfo) bool {
		return slices.ContainsFunc(f.inputs, func(input fs.FileInfo) bool { return os.SameFile(info, input) })
	}
	if matchesInput(existing) {
		return true
	}
	if path == "" || path == standardStream {
		return false
	}
	target, err := resolve(path)
	for ; err == nil && target != filepath.Dir(target); target = filepath.Dir(target) {
		if parent, err := os.Stat(filepath.Dir(target)); err == nil && matchesInput(parent) {
			return true
		}
	}
	return false
}

func givenPaths(flags []*string) (paths []string) {
	for i, path := range flags {
		if *path != "" && !slices.Contains(flags[:i], path) { // commands share some
			paths = append(paths, *path)
		}
	}
	return paths
}

// stage writes an output. If a reader closes its pipe early, as head does, that
// is no failure, and the other outputs are still written.
func (f *files) stage(path string, write func(io.Writer) error) error {
	file, err := f.open(path)
	if err == nil {
		err = write(file)
		if file != os.Stdout && file != os.Stderr {
			err = cmp.Or(err, file.Close())
		}
	}
	if err == nil || isClosedPipe(err, runtime.GOOS) {
		return nil
	}
	if file == os.Stdout {
		path = "standard output"
	}
	if errors.As(err, new(syscall.Errno)) {
		return fileError("write", path, err)
	}
	return err
}

func (f *files) open(path string) (*os.File, error) {
	existing, err := os.Stat(path)
	if path == "" || path == standardStream {
		existing, err = os.Stdout.Stat()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return f.createTemporary(path, nil)
	} else if err != nil {
		return nil, err
	}
	if existing.Mode().IsRegular() && f.isInput(path, existing) {
		return nil, usagef("%s is an input, and will not be overwritten", cmp.Or(path, "standard output"))
	}
	// Such as /dev/stdout, which must not be replaced when it leads to a file.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(existing, info) {
			return stream, nil
		}
	}
	// A device or a pipe is written in place. For a file this tests the permission.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil || !existing.Mode().IsRegular() {
		return file, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	return f.createTemporary(path, existing)
}

// createTemporary creates the temporary file for path. existing describes the file that
// it will replace, or is nil.
func (f *files) createTemporary(path string, existing fs.FileInfo) (*os.File, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	if slices.ContainsFunc(f.staged, func(s stagedFile) bool { return s.target == target }) {
		return nil, usagef("two outputs would go to %s", path)
	}
	// os.CreateTemp would ignore the umask and make the file private.
	name := filepath.Join(filepath.Dir(target), fmt.Sprintf(".smoothcut-%x.tmp", rand.Uint64()))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	isCopied := existing != nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS))
	if isCopied { // a writable file in a read-only directory, as in a container
		file, err = os.CreateTemp("", "smoothcut-*.tmp")
	}
	if err != nil {
		return nil, err
	}
	if existing != nil && !isCopied {
		_ = file.Chmod(existing.Mode().Perm()) // some file systems have no permissions
	}
	f.staged = append(f.staged, stagedFile{file, target, isCopied})
	return file, nil
}

// resolve returns the absolute path that writing to path would reach, through
// symbolic links, also if the last one dangles. The links must not form a loop.
func resolve(path string) (string, error) {
	for {
		directory, name := filepath.Split(path)
		directory, err := filepath.EvalSymlinks(directory + ".")
		if err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(directory, name))
		if err != nil {
			return filepath.Abs(filepath.Join(directory, name))
		}
		if path = link; !filepath.IsAbs(link) {
			path = directory + string(filepath.Separator) + link
		}
	}
}

// commit gives the temporary files their names.
func (f *files) commit() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	for ; len(f.staged) > 0; f.staged = f.staged[1:] {
		if err := f.staged[0].replaceTarget(); err != nil {
			return fileError("write", f.staged[0].target, err)
		}
	}
	return nil
}

// replaceTarget renames the temporary file. A target that cannot be replaced, such as a
// bind mount or another user's file in a sticky directory, is overwritten in place.
func (s stagedFile) replaceTarget() error {
	if !s.isCopied {
		err := os.Rename(s.file.Name(), s.target)
		if info, statErr := os.Stat(s.target); err == nil || statErr != nil || !info.Mode().IsRegular() {
			return err
		}
	}
	if err := overwriteFile(s.target, s.file.Name()); err != nil {
		return err
	}
	return os.Remove(s.file.Name())
}

// overwriteFile copies sourcePath into targetPath. It first writes the part beyond the
// old size, so that a full disk leaves the old content intact.
func overwriteFile(targetPath, sourcePath string) (err error) {
	source, err := os.Open(sourcePath)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(targetPath, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, target.Close()) }()
	oldSize, err := target.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	tailSize, err := io.Copy(target, io.NewSectionReader(source, oldSize, math.MaxInt64-oldSize))
	if err != nil {
		return errors.Join(err, target.Truncate(oldSize))
	}
	headSize, err := io.Copy(io.NewOffsetWriter(target, 0), io.NewSectionReader(source, 0, oldSize))
	if err != nil {
		return err
	}
	return target.Truncate(headSize + tailSize)
}

// discard removes the temporary files.
func (f *files) discard() {
	f.abandon()
	f.lock.Unlock()
}

// abandon removes the temporary files and keeps the lock, so that no other is
// made, and no error reported, while the process exits.
func (f *files) abandon() {
	f.lock.Lock()
	for _, s := range f.staged {
		_ = s.file.Close() // Windows cannot remove an open file
		_ = os.Remove(s.file.Name())
	}
	f.staged = nil
}

// fileError names the user's path, in place of a system call and a temporary name.
func fileError(verb, path string, err error) error {
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, err)
}
