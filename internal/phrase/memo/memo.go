// Package memo remembers what a pure function made of the words met lately.
// Text repeats a few thousand words, so most are worked out once.
package memo

import (
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

const (
	slots   = 1 << 16
	longest = 31 // bytes of a word that is remembered
)

// Words has a fixed size: a word has two places, and takes them from others. It is safe for concurrent use.
type Words[T any] struct {
	work    func(word string) T
	entries [slots]atomic.Pointer[entry[T]]
}

type entry[T any] struct {
	size  uint8
	word  [longest]byte
	value T
}

func (e *entry[T]) holds(word string) bool { return e != nil && string(e.word[:e.size]) == word }

// New returns a memory for work. work may keep its argument, which is a copy and holds no longer text alive.
func New[T any](work func(word string) T) *Words[T] { return &Words[T]{work: work} }

// Of returns what work makes of word. The caller must not change it.
func (w *Words[T]) Of(word string) *T {
	if len(word) > longest {
		value := w.work(word)
		return &value
	}
	at := xxh3.HashString(word) % slots
	first, second := &w.entries[at], &w.entries[at^1]
	e := first.Load()
	if e.holds(word) {
		return &e.value
	}
	if other := second.Load(); other.holds(word) {
		return &other.value
	}
	if e != nil { // it may be a common word, so it gets a second chance
		second.Store(e)
	}
	e = &entry[T]{size: uint8(len(word))}
	e.value = w.work(string(e.word[:copy(e.word[:], word)]))
	first.Store(e)
	return &e.value
}
