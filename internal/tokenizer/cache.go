package tokenizer

import (
	"slices"

	"paperpipe/internal/tokenizer/wordkey"
)

const (
	cacheSets     = 1 << 16 // of 64 bytes each
	maxCachedWord = 128     // bytes; longer words seldom come again
	maxSpareIDs   = 1 << 18
	maxSpareBytes = 1 << 19
)

// cache remembers the ids of recent words. A word belongs to one set of two
// entries, a processor cache line, in which the one used last comes first. The
// few entries that need more room keep it in the spare slices; when those are
// full the whole cache starts afresh.
type cache struct {
	sets       *[cacheSets][2]entry
	spareIDs   []int32
	spareBytes []byte

	homes   [wordkey.BatchSize]uint16 // the set of each word of a batch
	fetched uint32                    // keeps the loads that bring those into the processor's cache
}

type entry struct {
	key wordkey.Key
	// An entry is inline if its key is exact and its ids fit here. If it is not, ids
	// says where they start in spareIDs, where the word starts in spareBytes, and its length.
	ids    [inlineIDs]int32
	count  uint16 // of its ids
	inline bool
}

const inlineIDs = 3

func newCache() cache { return cache{sets: new([cacheSets][2]entry)} }

func home(key wordkey.Key) uint16 { return uint16(key.Hash(0) % cacheSets) }

// appendBatch is appendWord for each word of the batch.
func (e *Encoder) appendBatch(dst []int32) []int32 {
	keys, sets := e.batch.Keys, e.cache.sets
	homes := e.cache.homes[:len(keys)]
	var sum uint32
	for i, key := range keys {
		homes[i] = home(key)
		sum += uint32(sets[homes[i]][0].count)
	}
	e.cache.fetched = sum
	for i, key := range keys {
		if en, n := &sets[homes[i]][0], len(dst); en.key == key && en.inline && n+inlineIDs <= cap(dst) {
			// Writing all the ids and keeping some saves a branch on their number.
			*(*[inlineIDs]int32)(dst[n : n+inlineIDs]) = en.ids
			dst = dst[:n+int(en.count)]
		} else {
			dst = e.appendKey(slices.Grow(dst, inlineIDs), key, e.batch.Word(i))
		}
	}
	return dst
}

func (e *Encoder) appendWord(dst []int32, word string) []int32 {
	return e.appendKey(dst, wordkey.Of(word), word)
}

func (e *Encoder) appendKey(dst []int32, key wordkey.Key, word string) []int32 {
	if len(word) > maxCachedWord {
		return e.appendNewWord(dst, word)
	}
	c := &e.cache
	set := &c.sets[home(key)]
	found := &set[0]
	if !c.holds(found, key, word) {
		set[0], set[1] = set[1], set[0]
		if !c.holds(found, key, word) {
			start := len(dst)
			dst = e.appendNewWord(dst, word)
			c.store(found, key, word, dst[start:])
			return dst
		}
	}
	switch {
	case !found.inline:
		return append(dst, c.spareIDs[found.ids[0]:][:found.count]...)
	case found.count == 1:
		return append(dst, found.ids[0])
	default:
		return append(dst, found.ids[:found.count]...)
	}
}

func (c *cache) holds(en *entry, key wordkey.Key, word string) bool {
	return en.key == key && (key.IsExact() || string(c.spareBytes[en.ids[1]:][:en.ids[2]]) == word)
}

func (c *cache) store(en *entry, key wordkey.Key, word string, ids []int32) {
	if len(c.spareIDs) > maxSpareIDs || len(c.spareBytes) > maxSpareBytes {
		clear(c.sets[:])
		c.spareIDs, c.spareBytes = c.spareIDs[:0], c.spareBytes[:0]
	}
	*en = entry{key: key, count: uint16(len(ids)), inline: key.IsExact() && len(ids) <= inlineIDs}
	if en.inline {
		copy(en.ids[:], ids)
		return
	}
	en.ids = [...]int32{int32(len(c.spareIDs)), int32(len(c.spareBytes)), int32(len(word))}
	c.spareIDs = append(c.spareIDs, ids...)
	if !key.IsExact() {
		c.spareBytes = append(c.spareBytes, word...)
	}
}
