// Package spill sorts more records than fit in memory.
package spill

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Sorter orders records as bytes.Compare does, so a record is its key in
// big-endian form followed by its payload. When the records fill their room
// it writes them out as a sorted run; Each merges the runs. The order never
// depends on the budget. A Sorter is for one goroutine.
type Sorter struct {
	dir     string
	budget  int
	spilled int // bytes that have left memory
	data    []byte
	index   []entry
	spare   []entry // for order to deal into
	runs    []*run
}

// entry finds a record in Sorter.data. Its prefix settles most comparisons
// without a cache miss.
type entry struct {
	prefix       uint64
	offset, size uint32
}

const (
	entrySize = 16
	maxBudget = 1 << 31 // keeps offsets within 32 bits
	maxRuns   = 64      // bounds open files and read buffers

	// Runs start small and grow with what has been spilled, so only a huge sort takes its whole budget.
	firstRun  = 8 << 20
	runGrowth = 16
)

// New returns a Sorter that holds about budget bytes at most and spills into dir,
// or into the system's temporary folder if dir is empty.
func New(dir string, budget int64) *Sorter {
	// Half is kept back for the copies that growing a slice and sorting make.
	return &Sorter{dir: dir, budget: int(min(budget/2, maxBudget))}
}

// Add copies a record in.
func (s *Sorter) Add(record []byte) error {
	if len(s.index) > 0 && s.held()+len(record) > s.room() {
		if err := s.flush(); err != nil {
			return fmt.Errorf("spill to disk: %w", err)
		}
	}
	var prefix [8]byte
	copy(prefix[:], record)
	s.index = append(roomFor(s.index, 1), entry{binary.BigEndian.Uint64(prefix[:]), uint32(len(s.data)), uint32(len(record))})
	s.data = append(roomFor(s.data, len(record)), record...)
	return nil
}

// room is the whole budget if the caller gave no folder, for the system's may not be writable.
func (s *Sorter) room() int {
	if s.dir == "" {
		return s.budget
	}
	return min(s.budget, max(firstRun, s.spilled/runGrowth))
}

func (s *Sorter) held() int { return len(s.data) + entrySize*len(s.index) }

// roomFor doubles a full slice. append adds only a quarter, and so leaves four times the slice as garbage.
func roomFor[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) || len(s) > firstRun/4 {
		return s
	}
	return slices.Grow(s, len(s)+n)
}

// Cursor ends the adding and returns a function that gives the records in
// order, then io.EOF. A record is valid until the next call. A new Cursor
// starts again from the first record and ends the one before it.
func (s *Sorter) Cursor() (func() ([]byte, error), error) {
	if len(s.runs) == 0 {
		return s.inMemory(), nil
	}
	if len(s.index) > 0 {
		if err := s.flush(); err != nil {
			return nil, fmt.Errorf("spill to disk: %w", err)
		}
	}
	s.data, s.index, s.spare = nil, nil, nil
	return merge(s.runs)
}

// Each calls visit on every record that Cursor would give, until the first error.
func (s *Sorter) Each(visit func(record []byte) error) error {
	next, err := s.Cursor()
	if err != nil {
		return err
	}
	return drain(next, visit)
}

// EachUntil is Each for a caller that can be cancelled.
func (s *Sorter) EachUntil(ctx context.Context, visit func(record []byte) error) error {
	return s.Each(func(record []byte) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return visit(record)
	})
}

// Close frees the memory and deletes the runs.
func (s *Sorter) Close() {
	for _, r := range s.runs {
		r.discard()
	}
	s.data, s.index, s.spare, s.runs = nil, nil, nil, nil
}

func (s *Sorter) record(e entry) []byte { return s.data[e.offset : e.offset+e.size] }

func (s *Sorter) inMemory() func() ([]byte, error) {
	s.order()
	rest := s.index
	return func() ([]byte, error) {
		if len(rest) == 0 {
			return nil, io.EOF
		}
		record := s.record(rest[0])
		rest = rest[1:]
		return record, nil
	}
}

// flush turns the records in memory into a run. Whenever maxRuns runs of one
// level have gathered they become one of the next, so a record is rewritten a
// logarithmic number of times.
func (s *Sorter) flush() error {
	r, err := writeRun(s.dir, s.inMemory())
	if err != nil {
		return err
	}
	s.runs, s.spilled = append(s.runs, r), s.spilled+s.held()
	s.data, s.index = s.data[:0], s.index[:0]

	for len(s.runs) >= maxRuns {
		first := len(s.runs) - maxRuns
		tail := s.runs[first:]
		if tail[0].level != tail[maxRuns-1].level {
			break
		}
		next, err := merge(tail)
		if err != nil {
			return err
		}
		merged, err := writeRun(s.dir, next)
		if err != nil {
			return err
		}
		merged.level = tail[0].level + 1
		for _, r := range tail {
			r.discard()
		}
		s.runs = append(s.runs[:first], merged)
	}
	return nil
}

func drain(next func() ([]byte, error), visit func([]byte) error) error {
	for {
		record, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(record); err != nil {
			return err
		}
	}
}
