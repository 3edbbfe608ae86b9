package dedup

import "context"

const (
	// maxLevel ends the splitting: a file that is still large after 24 bits of
	// the key holds many papers under few keys, and those need no memory.
	maxLevel = 3
	// keyCost is what a key takes in a map, at its emptiest and while it grows.
	keyCost = 128
	// Files of up to minKeys entries are never split, however small the budget.
	minKeys = 4096
	// Files of more than maxKeys entries always are, which is faster than missing the cache.
	maxKeys     = 1 << 20
	slotsPerKey = 16
)

// ends are the first and the latest paper seen under a key.
type ends struct{ first, latest member }

// link pairs each paper with the ends of each of its buckets before it came.
func (b *buckets) link(ctx context.Context, memory int64, pair func(later, earlier uint32) error) error {
	l := linker{maxEntries: min(max(memory/keyCost, minKeys), maxKeys), seen: map[uint64]ends{}, pair: pair}
	return l.linkAll(ctx, b)
}

type linker struct {
	maxEntries int64
	seen       map[uint64]ends
	pair       func(later, earlier uint32) error
}

func (l *linker) linkAll(ctx context.Context, b *buckets) (err error) {
	for _, file := range b.files {
		switch {
		case file == nil:
		case file.size/entrySize > l.maxEntries && b.level < maxLevel:
			err = l.split(ctx, file, &buckets{dir: b.dir, level: b.level + 1})
		default:
			err = l.linkFile(ctx, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *linker) split(ctx context.Context, file *scratch, parts *buckets) error {
	defer parts.discard()
	if err := eachEntry(ctx, file, parts.add); err != nil {
		return err
	}
	return l.linkAll(ctx, parts)
}

// linkFile reads a file twice. Most keys occur once, and a first pass with a few
// bits a key keeps them out of a map that would outgrow the processor's cache.
func (l *linker) linkFile(ctx context.Context, file *scratch) error {
	slots := uint64(min(file.size/entrySize, l.maxEntries)) * slotsPerKey
	slotOf := func(key uint64) uint64 { return mix(key) >> 32 * slots >> 32 }
	once, twice := newBitset(slots), newBitset(slots)
	err := eachEntry(ctx, file, func(key uint64, _ member) error {
		if slot := slotOf(key); once.has(slot) {
			twice.set(slot)
		} else {
			once.set(slot)
		}
		return nil
	})
	if err != nil {
		return err
	}
	clear(l.seen)
	return eachEntry(ctx, file, func(key uint64, m member) error {
		if !twice.has(slotOf(key)) {
			return nil
		}
		return l.add(key, m)
	})
}

func (l *linker) add(key uint64, m member) error {
	bucket, ok := l.seen[key]
	if !ok {
		l.seen[key] = ends{m, m}
		return nil
	}
	l.seen[key] = ends{bucket.first, m}
	if bucket.latest.index == m.index { // two of its own keys are equal
		return nil
	}
	if m.near(bucket.first) {
		if err := l.pair(m.index, bucket.first.index); err != nil {
			return err
		}
	}
	if bucket.latest != bucket.first && m.near(bucket.latest) {
		return l.pair(m.index, bucket.latest.index)
	}
	return nil
}

type bitset []uint64

func newBitset(size uint64) bitset { return make(bitset, size/64+1) }
func (b bitset) set(i uint64)      { b[i/64] |= 1 << (i % 64) }
func (b bitset) has(i uint64) bool { return b[i/64]>>(i%64)&1 != 0 }
