package ranker

import (
	"paperpipe/internal/extract/document"
)

// counts says in how many training papers a phrase was met.
type counts struct {
	text uint32 // in the text
	part uint32 // in the text, and within a keyphrase
	key  uint32 // in the text, and a keyphrase
	gold uint32 // a keyphrase, in the text or not
	main uint32 // in the title, or more than once in the text
}

// evidence orders phrases by how much is known of them, for pruning.
func (c counts) evidence() uint32 { return c.text + 3*c.gold }

// keyRate estimates how often the phrase is a keyphrase where it occurs.
func (c counts) keyRate() float32 { return (float32(c.key) + 0.02) / (float32(c.text) + 2) }

// partRate estimates how often it is at least a part of one.
func (c counts) partRate() float32 { return (float32(c.part) + 0.3) / (float32(c.text) + 2) }

// mainRate estimates how often a paper that has the phrase dwells on it.
func (c counts) mainRate() float32 { return (float32(c.main) + 0.3) / (float32(c.text) + 2) }

// fingerprint is what the table keeps of a phrase. The words cannot be read back from it.
func fingerprint(key document.Key) uint32 { return uint32(key >> 32) }

const (
	maxEntries = 700_000 // about 4 bytes each in a stored ranker
	indexBits  = 19
)

// table holds the counts of the phrases with at least minEvidence.
type table struct {
	format
	papers      uint32
	minEvidence uint32
	entries     []entry  // by rising fingerprint
	index       []uint32 // where the entries with each value of the top bits start
}

type entry struct {
	fingerprint uint32
	counts
}

func (t *table) buildIndex() {
	t.index = make([]uint32, 1<<indexBits+1)
	for _, e := range t.entries {
		t.index[e.fingerprint>>(32-indexBits)+1]++
	}
	for i := range 1 << indexBits {
		t.index[i+1] += t.index[i]
	}
}

func (t *table) lookup(key document.Key) counts {
	f := fingerprint(key)
	top := f >> (32 - indexBits)
	for _, e := range t.entries[t.index[top]:t.index[top+1]] {
		if e.fingerprint == f {
			return e.counts
		}
	}
	return counts{}
}

// fetch brings the entries of some keys into the processor's cache. These reads
// do not wait on one another, as those of lookups do. The result only keeps them from being optimised away.
//
//go:noinline
func (t *table) fetch(keys []document.Key) (sum uint32) {
	for _, key := range keys {
		if i := int(t.index[fingerprint(key)>>(32-indexBits)]); i+2 < len(t.entries) {
			sum += t.entries[i].fingerprint + t.entries[i+2].fingerprint
		}
	}
	return sum
}

// without returns lookups as they would be had the paper with these labels and main phrases not
// been counted. A training paper then looks as new as a user's will, which
// lets the same papers give the counts and fit the models that read them.
func (t *table) without(own labels, main map[document.Key]bool) func(document.Key) counts {
	return func(key document.Key) counts {
		c := t.lookup(key)
		if c.text == 0 {
			return counts{}
		}
		c.text--
		if main[key] {
			c.main -= min(c.main, 1)
		}
		if isGold, isPart := own[key]; isPart {
			c.part -= min(c.part, 1)
			if isGold {
				c.key, c.gold = c.key-min(c.key, 1), c.gold-min(c.gold, 1)
			}
		}
		if c.evidence() < t.minEvidence {
			return counts{}
		}
		return c
	}
}
