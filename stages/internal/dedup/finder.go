package dedup

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"paperpipe/internal/storage/spill"
)

// Finder finds the near-duplicates among more papers than fit in memory.
//
// Add writes a paper's profile to a file, and its band and title keys to buckets.
// Each then pairs every paper with the first and the latest earlier paper under each
// of its keys, which keeps the work linear however many papers share a key, and
// judges the pairs in order of the later paper, when the fate of every earlier
// one is known. None of this depends on the budget. A Finder is for one goroutine.
type Finder struct {
	dir      string
	memory   int64
	profiles *scratch
	buckets  *buckets
	count    uint32
	last     uint64
}

// NewFinder returns a Finder that holds about memory bytes and two bits a paper.
// The rest goes to tempDir, or to the system's temporary folder if that is empty.
func NewFinder(tempDir string, memory int64) (*Finder, error) {
	profiles, err := newScratch(tempDir)
	if err != nil {
		return nil, fmt.Errorf("find near-duplicates: %w", err)
	}
	return &Finder{dir: tempDir, memory: memory, profiles: profiles, buckets: &buckets{dir: tempDir}}, nil
}

// Add takes the next paper. Numbers must ascend, and may have gaps.
func (f *Finder) Add(number uint64, s *Sketch) error {
	switch {
	case f.count > 0 && number <= f.last:
		return fmt.Errorf("find near-duplicates: paper %d was added after paper %d", number, f.last)
	case f.count == math.MaxUint32:
		return errors.New("find near-duplicates: the limit is 4,294,967,295 papers; divide the input")
	case s.blank():
		return nil
	}
	if err := f.store(number, s); err != nil {
		return fmt.Errorf("store near-duplicate sketches: %w", err)
	}
	f.count, f.last = f.count+1, number
	return nil
}

// A record is a paper's number and its profile.
const recordSize = 8 + profileSize

func (f *Finder) store(number uint64, s *Sketch) error {
	record, err := f.profiles.reserve(recordSize)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint64(record, number)
	s.profile.encode(record[8:])
	for band, key := range s.keys {
		// The band's own bins are equal in any pair, so it gets the glimpse of the other half.
		if err := f.buckets.add(key, member{f.count, s.glimpse[1-band%2]}); err != nil {
			return err
		}
	}
	if s.profile.title.missing() {
		return nil
	}
	// Distinct works with one abstract share their bands, and would hide each other from their copies.
	return f.buckets.add(s.profile.title.key(), member{f.count, s.glimpse[0]})
}

// load returns what store wrote for the paper at an index.
func (f *Finder) load(index uint32) (number uint64, p profile, err error) {
	var record [recordSize]byte
	if _, err := f.profiles.file.ReadAt(record[:], int64(index)*int64(recordSize)); err != nil {
		return 0, p, fmt.Errorf("read near-duplicate sketches: %w", err)
	}
	p.decode(record[8:])
	return binary.LittleEndian.Uint64(record[:]), p, nil
}

// Each calls visit once for each near-duplicate, in ascending order, with an
// earlier paper that it resembles and their similarity from 0 to 1. That twin
// is itself no near-duplicate if any such was found.
func (f *Finder) Each(ctx context.Context, visit func(number, twin uint64, similarity float64) error) error {
	pairs := spill.New(f.dir, f.memory/2)
	defer pairs.Close()
	var pair [8]byte
	err := f.buckets.link(ctx, f.memory/2, func(later, earlier uint32) error {
		binary.BigEndian.PutUint32(pair[:], later)
		binary.BigEndian.PutUint32(pair[4:], earlier)
		return pairs.Add(pair[:])
	})
	if err == nil {
		err = f.profiles.flush()
	}
	if err != nil {
		return fmt.Errorf("find near-duplicates: %w", err)
	}

	j := judge{finder: f, removed: newBitset(uint64(f.count)), claimed: newBitset(uint64(f.count)), visit: visit}
	err = pairs.Each(func(pair []byte) error {
		return j.add(ctx, binary.BigEndian.Uint32(pair), binary.BigEndian.Uint32(pair[4:]))
	})
	if err != nil {
		return err
	}
	return j.decide()
}

// Close deletes the Finder's files.
func (f *Finder) Close() {
	f.profiles.discard()
	f.buckets.discard()
}
