package ledger

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"

	"paperpipe/internal/storage/spill"
)

// Builder makes a ledger file.
type Builder struct {
	sorter  *spill.Sorter
	holders []Holder
	entries int64
	entry   [entrySize]byte
}

// NewBuilder returns a builder that sorts with an empty sorter.
func NewBuilder(sorter *spill.Sorter) *Builder { return &Builder{sorter: sorter} }

// Entries counts what has been added.
func (b *Builder) Entries() int64 { return b.entries }

// Index adds a holder. each passes its ids to add, and returns its model.
func (b *Builder) Index(name string, each func(add func(id string) error) (model string, err error)) error {
	model, err := each(func(id string) error { return b.add(Hash(id), len(b.holders)) })
	b.holders = append(b.holders, Holder{name, model})
	return err
}

func (b *Builder) add(hash uint64, holder int) error {
	b.entries++
	binary.BigEndian.PutUint64(b.entry[:], hash)
	binary.BigEndian.PutUint32(b.entry[8:], uint32(holder))
	return b.sorter.Add(b.entry[:])
}

// Absorb adds those holders of another file that are still alive.
func (b *Builder) Absorb(f *File, alive map[string]bool) (err error) {
	numbers := map[*Holder]int{}
	for i, holder := range f.Holders {
		if alive[holder.Name] {
			numbers[&f.Holders[i]] = len(b.holders)
			b.holders = append(b.holders, holder)
		}
	}
	var p page
	for n := range f.fences {
		if p, err = f.read(n, p); err != nil {
			return err
		}
		for i := range p.len() {
			holder, err := f.holder(p, i)
			if number, ok := numbers[holder]; ok {
				err = b.add(p.hash(i), number)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Write writes the file. w should be buffered.
func (b *Builder) Write(ctx context.Context, w io.Writer) error {
	var tail []byte
	written := 0
	err := b.sorter.EachUntil(ctx, func(entry []byte) error {
		if written%pageEntries == 0 {
			tail = append(tail, entry[:8]...)
		}
		written++
		_, err := w.Write(entry)
		return err
	})
	if err != nil {
		return err
	}
	holders, err := json.Marshal(b.holders)
	if err != nil {
		return err
	}
	tail = binary.BigEndian.AppendUint64(append(tail, holders...), uint64(written))
	tail = binary.BigEndian.AppendUint32(tail, uint32(len(holders)))
	_, err = w.Write(binary.BigEndian.AppendUint32(tail, Version))
	return err
}
