package dedup

import (
	"context"
	"encoding/binary"
	"math/bits"
)

const (
	fanBits   = 6
	entrySize = 16 // a member and 32 bits of its key, beyond those that chose the file
)

// member is a paper in a bucket.
type member struct {
	index   uint32
	glimpse uint64
}

// near rules out most papers that share a key by way of one stock sentence,
// before they cost a read from disk. Of 64 bits, about 16 differ at the least
// similarity that counts and 32 between strangers.
func (m member) near(other member) bool { return bits.OnesCount64(m.glimpse^other.glimpse) <= 22 }

// buckets groups papers by key in linear time. It deals the entries into files
// by some bits of the key, so each file keeps them in the order they came, and
// deals a file again by the next bits if its keys might not fit in memory.
type buckets struct {
	dir   string
	level int
	files [1 << fanBits]*scratch
}

func (b *buckets) add(key uint64, m member) (err error) {
	i := key % (1 << fanBits)
	if b.files[i] == nil {
		if b.files[i], err = newScratch(b.dir); err != nil {
			return err
		}
	}
	entry, err := b.files[i].reserve(entrySize)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(entry, uint32(key>>fanBits))
	binary.LittleEndian.PutUint32(entry[4:], m.index)
	binary.LittleEndian.PutUint64(entry[8:], m.glimpse)
	return nil
}

func (b *buckets) discard() {
	for _, file := range b.files {
		if file != nil {
			file.discard()
		}
	}
}

func eachEntry(ctx context.Context, file *scratch, visit func(key uint64, m member) error) error {
	return file.eachBlock(ctx, func(block []byte) error {
		for ; len(block) > 0; block = block[entrySize:] {
			m := member{binary.LittleEndian.Uint32(block[4:]), binary.LittleEndian.Uint64(block[8:])}
			if err := visit(uint64(binary.LittleEndian.Uint32(block)), m); err != nil {
				return err
			}
		}
		return nil
	})
}
