package textio

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// blockSize keeps a block in cache from its reading to its parsing.
	blockSize = 1 << 18
	// lockSpinTimeout exceeds the time to read a block; waking a thread would take longer still.
	lockSpinTimeout = 300 * time.Microsecond
	// blockPadding is the capacity after a block: parsers load words past a line's end.
	blockPadding = kernel.PairLine
)

// Block is a run of complete lines. The last one too ends in a newline.
type Block struct {
	Text            []byte
	Line, LineCount int // Line is the number of the first line
}

// FindLastLineEnd returns the length of the complete lines in text.
func FindLastLineEnd(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

// Scan parses the remaining input in blocks on all cores, and returns their
// results in order, or the file's first error. Workers read under a lock, so one
// decompresses while the others parse. A block ends at findEnd(text), and its
// text is overwritten once parse returns.
func Scan[T any](r *Reader, findEnd func(text []byte) int, parse func(worker int, b Block) (T, error)) ([]T, error) {
	var (
		lock       sync.Mutex
		results    []T
		firstErr   error
		errorIndex int
	)
	parallel.For(parallel.Workers(), 1, func(worker, _, _ int) {
		var buffer []byte
		acquireLock(&lock)
		defer lock.Unlock()
		for firstErr == nil {
			b, ok := r.readBlock(&buffer, findEnd)
			if !ok {
				return
			}
			index := len(results)
			results = append(results, *new(T))
			result, err := runUnlocked(&lock, func() (T, error) { return parse(worker, b) })
			if results[index] = result; err != nil && (firstErr == nil || index < errorIndex) {
				firstErr, errorIndex = err, index
			}
		}
	})
	if firstErr == nil {
		firstErr = r.Err()
	}
	return results, firstErr
}

func runUnlocked[T any](lock *sync.Mutex, run func() (T, error)) (T, error) {
	lock.Unlock()
	defer acquireLock(lock)
	return run()
}

// acquireLock spins before it sleeps.
func acquireLock(lock *sync.Mutex) {
	for start := time.Now(); !lock.TryLock(); {
		if time.Since(start) > lockSpinTimeout {
			lock.Lock()
			return
		}
	}
}

// readBlock reads into the worker's buffer, which it grows for a long line.
func (r *Reader) readBlock(buffer *[]byte, findEnd func([]byte) int) (b Block, ok bool) {
	if len(r.buffered) == 0 && r.err != nil {
		return b, false
	}
	text, end := append((*buffer)[:0], r.buffered...), 0
	size := len(text) // sufficient for a small file
	if r.err == nil {
		size = max(size, blockSize)
	}
	for ; end == 0; size *= 2 {
		if len(text) >= MaxLineBytes && size > len(text) {
			r.failOnLongLine()
			return b, false
		}
		text = slices.Grow(text, size+1+blockPadding-len(text))
		text = text[:len(text)+r.fillBuffer(text[len(text):size])]
		if end = findEnd(text); r.err != nil {
			if len(text) == 0 || text[len(text)-1] != '\n' {
				text = append(text, '\n')
			}
			end = len(text)
		}
	}
	*buffer, r.buffered = text, bytes.Clone(text[end:])
	b = Block{Text: text[:end], Line: r.line, LineCount: bytes.Count(text[:end], []byte{'\n'})}
	if b.LineCount > MaxLineCount-r.line {
		r.buffered, r.err = nil, Errorf(0, "the file is over the limit of %d lines", MaxLineCount)
		return b, false
	}
	r.line += b.LineCount
	return b, true
}
