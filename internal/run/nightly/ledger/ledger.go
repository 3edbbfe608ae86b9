// Package ledger is an index from ids to the files that may hold them. Looking up
// some ids reads a page for each, however many are indexed.
//
// A ledger file is its entries in order, the first hash of each page, its holders
// as JSON, and a footer. An entry is an id's hash and the number of a holder.
package ledger

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"
)

// Version numbers the layout and the hash. Another version's files are made again.
const Version = 2

const (
	entrySize   = 8 + 4
	pageEntries = 256
	footerSize  = 8 + 4 + 4 // the number of entries, the holders' length, the version
)

// ErrUnreadable means that a file is damaged or of another version.
var ErrUnreadable = errors.New("not a ledger file of this version")

// Hash is the key of an id. A collision only costs a needless look at a holder.
func Hash(id string) uint64 { return xxh3.HashString(id) }

// Holder is something that has ids. It may lose some once it is indexed, but must gain none.
type Holder struct {
	Name  string `json:"name"`
	Model string `json:"model,omitempty"` // of its rows, if it has any
}

// File is an open ledger file.
type File struct {
	Holders []Holder
	Entries int64
	data    io.ReaderAt
	fences  []uint64
}

// Open reads all of a file but its entries.
func Open(data io.ReaderAt, size int64) (*File, error) {
	var footer [footerSize]byte
	if size < footerSize {
		return nil, ErrUnreadable
	}
	if _, err := data.ReadAt(footer[:], size-footerSize); err != nil {
		return nil, err
	}
	entries, holders := binary.BigEndian.Uint64(footer[:]), uint64(binary.BigEndian.Uint32(footer[8:]))
	pages := (entries + pageEntries - 1) / pageEntries
	if binary.BigEndian.Uint32(footer[12:]) != Version || entries > uint64(size) ||
		entries*entrySize+pages*8+holders+footerSize != uint64(size) {
		return nil, ErrUnreadable
	}
	f := &File{Entries: int64(entries), data: data, fences: make([]uint64, pages)}
	tail := make([]byte, pages*8+holders)
	if _, err := data.ReadAt(tail, f.Entries*entrySize); err != nil {
		return nil, err
	}
	for i := range f.fences {
		f.fences[i] = binary.BigEndian.Uint64(tail[i*8:])
	}
	if json.Unmarshal(tail[pages*8:], &f.Holders) != nil {
		return nil, ErrUnreadable
	}
	return f, nil
}

type page []byte

func (p page) len() int          { return len(p) / entrySize }
func (p page) hash(i int) uint64 { return binary.BigEndian.Uint64(p[i*entrySize:]) }

func (f *File) holder(p page, i int) (*Holder, error) {
	if n := binary.BigEndian.Uint32(p[i*entrySize+8:]); int64(n) < int64(len(f.Holders)) {
		return &f.Holders[n], nil
	}
	return nil, ErrUnreadable
}

func (f *File) read(n int, into page) (page, error) {
	first := int64(n) * pageEntries
	into = slices.Grow(into[:0], pageEntries*entrySize)[:min(pageEntries, f.Entries-first)*entrySize]
	_, err := f.data.ReadAt(into, first*entrySize)
	return into, err
}

// Find adds to found the names of the holders of some hashes, which are best given in order.
func (f *File) Find(hashes []uint64, found map[string]bool) (err error) {
	var p page
	loaded := -1
	for _, hash := range hashes {
		// A hash's entries may begin on the page before the first that starts with it.
		after, _ := slices.BinarySearch(f.fences, hash)
		for n := max(after-1, 0); n < len(f.fences) && f.fences[n] <= hash; n++ {
			if n != loaded {
				if p, err = f.read(n, p); err != nil {
					return err
				}
				loaded = n
			}
			for i := sort.Search(p.len(), func(i int) bool { return p.hash(i) >= hash }); i < p.len() && p.hash(i) == hash; i++ {
				holder, err := f.holder(p, i)
				if err != nil {
					return err
				}
				found[holder.Name] = true
			}
		}
	}
	return nil
}
