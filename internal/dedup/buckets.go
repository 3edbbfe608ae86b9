package dedup

import (
	"context"
	"encoding/binary"
)

const (
	fanBits   = 6
	entrySize = 12 // a key and a paper's index

	// maxLevel ends the splitting: a file that is still large after 24 bits of
	// the key holds many papers under few keys, and those need no memory.
	maxLevel = 3
	// keyCost is what a key takes in a map, at its emptiest and while it grows.
	keyCost = 64
	// Files of up to minKeys entries are never split, however small the budget.
	minKeys = 4096
)

// buckets groups papers by key in linear time. It deals the entries into files
// by some bits of the key, so each file keeps them in the order they came, and
// deals a file again by the next bits if its keys might not fit in memory.
type buckets struct {
	dir   string
	level int
	files [1 << fanBits]*scratch
}

func (b *buckets) add(key uint64, index uint32) (err error) {
	i := key >> (b.level * fanBits) % (1 << fanBits)
	if b.files[i] == nil {
		if b.files[i], err = newScratch(b.dir); err != nil {
			return err
		}
	}
	entry, err := b.files[i].reserve(entrySize)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint64(entry, key)
	binary.LittleEndian.PutUint32(entry[8:], index)
	return nil
}

// ends are the first and the latest paper seen under a key.
type ends struct{ first, latest uint32 }

// link pairs each paper with the ends of each of its buckets before it came.
func (b *buckets) link(ctx context.Context, memory int64, pair func(later, earlier uint32) error) error {
	l := linker{maxEntries: max(memory/keyCost, minKeys), seen: map[uint64]ends{}, pair: pair}
	return l.linkAll(ctx, b)
}

func (b *buckets) discard() {
	for _, file := range b.files {
		if file != nil {
			file.discard()
		}
	}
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
			clear(l.seen)
			err = eachEntry(ctx, file, l.add)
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

func (l *linker) add(key uint64, index uint32) error {
	bucket, ok := l.seen[key]
	if !ok {
		l.seen[key] = ends{index, index}
		return nil
	}
	l.seen[key] = ends{bucket.first, index}
	if err := l.pair(index, bucket.first); err != nil || bucket.latest == bucket.first {
		return err
	}
	return l.pair(index, bucket.latest)
}

func eachEntry(ctx context.Context, file *scratch, visit func(key uint64, index uint32) error) error {
	return file.eachBlock(ctx, func(block []byte) error {
		for ; len(block) > 0; block = block[entrySize:] {
			if err := visit(binary.LittleEndian.Uint64(block), binary.LittleEndian.Uint32(block[8:])); err != nil {
				return err
			}
		}
		return nil
	})
}
