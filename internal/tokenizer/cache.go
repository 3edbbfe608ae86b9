package tokenizer

import "paperpipe/internal/tokenizer/wordkey"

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
}

type entry struct {
	key    wordkey.Key
	length uint16 // of the word; zero in an empty entry
	count  uint16 // of its ids
	// The ids if the entry is inline, or else where they start in spareIDs and
	// where the word starts in spareBytes.
	ids [3]int32
}

func (en *entry) inline() bool {
	return en.length <= wordkey.Exact && int(en.count) <= len(en.ids)
}

func newCache() cache { return cache{sets: new([cacheSets][2]entry)} }

func (e *Encoder) appendWord(dst []int32, word string) []int32 {
	if len(word) > maxCachedWord {
		return e.appendNewWord(dst, word)
	}
	c := &e.cache
	key := wordkey.Of(word)
	set := &c.sets[key.Hash(0)%cacheSets]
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
	case !found.inline():
		return append(dst, c.spareIDs[found.ids[0]:][:found.count]...)
	case found.count == 1:
		return append(dst, found.ids[0])
	default:
		return append(dst, found.ids[:found.count]...)
	}
}

func (c *cache) holds(en *entry, key wordkey.Key, word string) bool {
	return en.key == key && int(en.length) == len(word) &&
		(len(word) <= wordkey.Exact || string(c.spareBytes[en.ids[1]:][:len(word)]) == word)
}

func (c *cache) store(en *entry, key wordkey.Key, word string, ids []int32) {
	if len(c.spareIDs) > maxSpareIDs || len(c.spareBytes) > maxSpareBytes {
		clear(c.sets[:])
		c.spareIDs, c.spareBytes = c.spareIDs[:0], c.spareBytes[:0]
	}
	*en = entry{key: key, length: uint16(len(word)), count: uint16(len(ids))}
	if en.inline() {
		copy(en.ids[:], ids)
		return
	}
	en.ids[0], en.ids[1] = int32(len(c.spareIDs)), int32(len(c.spareBytes))
	c.spareIDs = append(c.spareIDs, ids...)
	if len(word) > wordkey.Exact {
		c.spareBytes = append(c.spareBytes, word...)
	}
}
