package words

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"paperpipe/internal/storage/spill"
)

const (
	// A longer word is left to be copied.
	maxWordBytes = 64
	// About what a word costs in a map, at most.
	tallyBytes = 128
)

// Counter finds the commonest words of any amount of text, exactly, within a memory budget.
type Counter struct {
	tally   map[string]*uint64
	most    int // words in the tally
	spilled *spill.Sorter
}

// NewCounter returns a Counter that spills into dir.
func NewCounter(dir string, budget int64) *Counter {
	return &Counter{map[string]*uint64{}, int(max(1, budget/2/tallyBytes)), spill.New(dir, budget/2)}
}

// Close deletes what was spilled.
func (c *Counter) Close() { c.spilled.Close() }

// Add counts words.
func (c *Counter) Add(words []string) error {
	for _, word := range words {
		if count := c.tally[word]; count != nil {
			*count++
		} else if len(word) <= maxWordBytes && utf8.ValidString(word) && !slices.Contains(marks, word) {
			c.tally[strings.Clone(word)] = new(uint64(1)) // a part of a paper would keep all of it alive
		}
	}
	if len(c.tally) >= c.most {
		return c.flush()
	}
	return nil
}

// flush makes a record of each word's length, its bytes and its count, so that sorting brings equal words together.
func (c *Counter) flush() error {
	defer clear(c.tally)
	var record []byte
	for word, count := range c.tally {
		record = binary.AppendUvarint(append(append(record[:0], byte(len(word))), word...), *count)
		if err := c.spilled.Add(record); err != nil {
			return err
		}
	}
	return nil
}

type counted struct {
	word  string
	count uint64
}

// Commonest ends the counting, and returns the vocabulary of up to n words. Ties go by byte order.
func (c *Counter) Commonest(ctx context.Context, n int) (*Vocabulary, error) {
	var best []counted
	prune := func() {
		slices.SortFunc(best, func(a, b counted) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.word, b.word)) })
		best = best[:min(n, len(best))]
	}
	if err := c.flush(); err != nil {
		return nil, err
	}
	err := c.spilled.EachUntil(ctx, func(record []byte) error {
		word := record[1 : 1+record[0]]
		count, _ := binary.Uvarint(record[1+len(word):])
		if last := len(best) - 1; last >= 0 && best[last].word == string(word) {
			best[last].count += count
			return nil
		}
		if len(best) >= 2*n {
			prune()
		}
		best = append(best, counted{string(word), count})
		return nil
	})
	if err != nil {
		return nil, err
	}
	prune()
	words := make([]string, len(best))
	for i, w := range best {
		words[i] = w.word
	}
	return New(words)
}
