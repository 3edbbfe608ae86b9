package tokenizer

// pairTable maps a pair of numbers that are not negative to a value. It is read
// many times for each new word, where it is much quicker than a Go map. The
// zero table is empty.
type pairTable[V any] struct {
	slots []pairSlot[V] // a power of two of them, at most half in use
	used  int
}

type pairSlot[V any] struct {
	key   uint64 // zero in an empty slot
	value V
}

// slot returns where a pair is or would go, and its key.
func (t *pairTable[V]) slot(a, b int32) (*pairSlot[V], uint64) {
	key := uint64(a)<<32 | uint64(b) | 1<<63
	for i := key * 0x9e3779b97f4a7c15 >> 36; ; i++ {
		if s := &t.slots[i&uint64(len(t.slots)-1)]; s.key == key || s.key == 0 {
			return s, key
		}
	}
}

// get returns nil for a pair that is not there. The pointer is good until the next put.
func (t *pairTable[V]) get(a, b int32) *V {
	if t.used > 0 {
		if s, _ := t.slot(a, b); s.key != 0 {
			return &s.value
		}
	}
	return nil
}

// pairs yields the pairs in no particular order.
func (t *pairTable[V]) pairs(yield func(a, b int32) bool) {
	for _, s := range t.slots {
		if s.key != 0 && !yield(s.pair()) {
			return
		}
	}
}

func (s pairSlot[V]) pair() (a, b int32) { return int32(s.key << 1 >> 33), int32(s.key) }

func (t *pairTable[V]) put(a, b int32, value V) {
	if 2*t.used >= len(t.slots) {
		old := t.slots
		t.slots = make([]pairSlot[V], max(2*len(old), 16))
		for _, s := range old {
			if s.key != 0 {
				moved, _ := t.slot(s.pair())
				*moved = s
			}
		}
	}
	s, key := t.slot(a, b)
	if s.key == 0 {
		t.used++
	}
	*s = pairSlot[V]{key, value}
}
