package bpe

import (
	"math/rand/v2"

	"paperpipe/internal/tokenizer/wordkey"
)

// Counts tallies the words of a corpus. It serves one goroutine at a time;
// count in several and Merge them. Its memory grows with the number of distinct
// words, at about 100 bytes each.
type Counts struct {
	// An open-addressing table, since a Go map takes twice as long, and counting
	// is most of training.
	slots   []slot
	used    int
	letters []byte // every distinct word, end to end
	seed    uint64 // differs between tables, or merging would fill them in clumps
	scratch []byte

	batch   wordkey.Batch
	homes   [wordkey.BatchSize]uint32 // the first slot to try for each word of the batch
	fetched uint32                    // keeps the loads that bring those into the processor's cache
}

type slot struct {
	key           wordkey.Key
	count         int64
	start, length uint32 // in letters; an empty slot has length zero
}

// NewCounts returns an empty tally.
func NewCounts() *Counts {
	return &Counts{slots: make([]slot, 1<<10), seed: rand.Uint64()}
}

// Add counts the words of one document.
func (c *Counts) Add(text string) {
	for text = c.prepare(text); text != ""; {
		at, stop := c.batch.Cut(text, wordkey.ByScript)
		c.addBatch()
		text = c.addEach(text[at:], stop-at)
	}
}

// addEach counts words one by one, up to the one that holds text[last], and returns the rest.
func (c *Counts) addEach(text string, last int) string {
	for text != "" && last >= 0 {
		end := wordEnd(text)
		if text[0] != 0 { // SentencePiece allows no piece with a NUL
			c.add(text[:end], 1)
		}
		text, last = text[end:], last-end
	}
	return text
}

func (c *Counts) addBatch() {
	keys, slots, seed := c.batch.Keys, c.slots, c.seed
	homes, mask := c.homes[:len(keys)], uint64(len(slots)-1)
	var sum uint32
	for i, key := range keys {
		home := key.Hash(seed) & mask
		homes[i] = uint32(home)
		sum += slots[home].length
	}
	c.fetched = sum
	for i, key := range keys {
		// Should the table grow, a home is merely a wrong guess.
		if s := &c.slots[homes[i]]; s.key == key && key.IsExact() {
			s.count++
		} else if word := c.batch.Word(i); len(word) <= maxWordBytes {
			c.addKey(key, word, 1)
		} else {
			c.addEach(word, len(word))
		}
	}
}

// Merge adds the counts of other, which it leaves as it is.
func (c *Counts) Merge(other *Counts) {
	for word, count := range other.all {
		c.add(word, count)
	}
}

// all yields the words in no particular order.
func (c *Counts) all(yield func(word string, count int64) bool) {
	letters := string(c.letters)
	for _, s := range c.slots {
		if s.length > 0 && !yield(letters[s.start:][:s.length], s.count) {
			return
		}
	}
}

func (c *Counts) add(word string, count int64) { c.addKey(wordkey.Of(word), word, count) }

func (c *Counts) addKey(key wordkey.Key, word string, count int64) {
	mask := uint64(len(c.slots) - 1)
	for i := key.Hash(c.seed); ; i++ {
		s := &c.slots[i&mask]
		if s.key == key && (key.IsExact() || string(c.letters[s.start:][:s.length]) == word) {
			s.count += count
			return
		}
		if s.length == 0 {
			*s = slot{key, count, uint32(len(c.letters)), uint32(len(word))}
			c.letters = append(c.letters, word...)
			if c.used++; c.used > len(c.slots)/2 {
				c.grow()
			}
			return
		}
	}
}

func (c *Counts) grow() {
	old := c.slots
	size := 2 * len(old)
	if size <= 1<<18 { // while that costs little memory, rehash less often
		size *= 4
	}
	c.slots = make([]slot, size)
	mask := uint64(len(c.slots) - 1)
	for _, s := range old {
		if s.length == 0 {
			continue
		}
		i := s.key.Hash(c.seed)
		for c.slots[i&mask].length != 0 {
			i++
		}
		c.slots[i&mask] = s
	}
}
