package feed

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"paperpipe/internal/storage/spill"
)

// openRows is how many rows are filled at once. With as many, a row of abstracts has about 1% to spare.
const openRows = 64

// pack shuffles a split's documents and fills rows with them: start marks, and
// then each document and its end marks. A document is cut only if no row could
// hold it. The shuffle is a sort by hash, so it needs no more than the memory budget.
func pack(ctx context.Context, s *Shards, o Options, c codec, tempDir string, add func(row, _ []int32) error) error {
	sorter := spill.New(tempDir, o.Memory/2)
	defer sorter.Close()
	start, end := s.Marks.Start, s.Marks.End
	var record []byte
	var pieces uint64
	err := s.each(ctx, o, func(ids, _ []int32) error {
		for piece := range slices.Chunk(ids, o.MaxSource-len(start)-len(end)) {
			pieces++
			record = c.append(binary.BigEndian.AppendUint64(record[:0], mix(pieces)), piece)
			if err := sorter.Add(record); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	var open [][]int32
	var piece []int32
	err = sorter.EachUntil(ctx, func(record []byte) error {
		piece = append(c.decode(piece[:0], record[8:]), end...)
		best, fullest := -1, 0 // the fullest row that has room, and the fullest of all
		for i, row := range open {
			if len(row)+len(piece) <= o.MaxSource && (best < 0 || len(row) > len(open[best])) {
				best = i
			}
			if len(row) > len(open[fullest]) {
				fullest = i
			}
		}
		switch {
		case best < 0 && len(open) < openRows:
			best, open = len(open), append(open, slices.Clone(start))
		case best < 0:
			if err := add(open[fullest], nil); err != nil {
				return err
			}
			best, open[fullest] = fullest, open[fullest][:len(start)]
		}
		open[best] = append(open[best], piece...)
		return nil
	})
	for _, row := range open {
		err = cmp.Or(err, add(row, nil))
	}
	return err
}

// codec stores ids in two bytes where the vocabulary allows, which halves a corpus's index.
type codec struct{ wide bool }

// narrowIDs leaves room among 16-bit numbers for the negative tag that means no tag.
const narrowIDs, narrowShift = 65_000, 128

func (c codec) width() int {
	if c.wide {
		return 4
	}
	return 2
}

func (c codec) append(dst []byte, ids []int32) []byte {
	for _, id := range ids {
		if c.wide {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(id))
		} else {
			dst = binary.LittleEndian.AppendUint16(dst, uint16(id+narrowShift))
		}
	}
	return dst
}

func (c codec) decode(dst []int32, data []byte) []int32 {
	for ; len(data) > 0; data = data[c.width():] {
		if c.wide {
			dst = append(dst, int32(binary.LittleEndian.Uint32(data)))
		} else {
			dst = append(dst, int32(binary.LittleEndian.Uint16(data))-narrowShift)
		}
	}
	return dst
}
