package nightly

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/run/nightly/ledger"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

const (
	ledgerDir    = "ledger/"
	ledgerSuffix = ".ids"
	ledgerMemory = 128 << 20
)

// index says which parts and which segments of input may hold an id. It only saves
// time: whatever it does not cover is read whole, and indexed at the end of the run.
type index struct {
	files  []indexFile
	models map[string]string // of each holder that it covers
}

type indexFile struct {
	*ledger.File
	path   string
	handle io.Closer
}

func (j *Job) openIndex() error {
	j.index.models = map[string]string{}
	var paths []string
	complete := true
	for _, f := range j.Store.Manifest().Files {
		if !strings.HasPrefix(f.Path, ledgerDir) || !strings.HasSuffix(f.Path, ledgerSuffix) {
			continue
		}
		paths = append(paths, f.Path)
		if whole, err := j.whole(f.Path); err != nil {
			return err
		} else if !whole {
			complete = false
			continue
		}
		handle, err := vfs.Open(j.path(f.Path))
		if err != nil {
			return err
		}
		file, err := ledger.Open(handle, f.Bytes)
		if err != nil {
			if _ = handle.Close(); !errors.Is(err, ledger.ErrUnreadable) {
				return err
			}
			complete = false
			continue
		}
		j.index.files = append(j.index.files, indexFile{file, f.Path, handle})
		for _, holder := range file.Holders {
			j.index.models[holder.Name] = holder.Model
		}
	}
	if !complete { // what is lost may be part of what another file covers
		j.index.close()
		clear(j.index.models)
		j.remove(paths...)
	}
	return nil
}

func (x *index) close() {
	for _, f := range x.files {
		_ = f.handle.Close()
	}
	x.files = nil
}

func (x *index) covers(holder string) bool {
	_, covered := x.models[holder]
	return covered
}

// find returns a test of whether a holder may have any of some sorted hashes.
func (x *index) find(hashes []uint64) (func(holder string) bool, error) {
	found := map[string]bool{}
	for _, f := range x.files {
		if err := f.Find(hashes, found); err != nil {
			return nil, err
		}
	}
	return func(holder string) bool { return found[holder] || found[gainedBy(holder)] || !x.covers(holder) }, nil
}

// Besides the identity.Key of each id, the ledger has entries for the other names
// that can withdraw a paper, and for the arrivals that a part's rows come from.

func aliasEntry(key string) string { return "=" + key }

func arrivalEntry(number int64) string { return "#" + strconv.FormatInt(number, 10) }

// gainedBy names the holder of the entries that updates have added to a part.
func gainedBy(holder string) string { return holder + "+" }

// updateIndex adds a file for what is not covered. The new file takes in those of about its
// own size, so that there are few, and an entry is rewritten a logarithmic number of times.
func (j *Job) updateIndex(ctx context.Context, in *Input) error {
	defer j.index.close()
	sorter := spill.New(j.TempDir(), min(j.SortMemory(), ledgerMemory))
	defer sorter.Close()
	b, alive, added := ledger.NewBuilder(sorter), map[string]bool{}, false
	cover := func(holder string, each func(add func(string) error) (string, error)) error {
		if alive[holder] || j.index.covers(holder) {
			alive[holder] = true
			return nil
		}
		alive[holder], added = true, true
		return b.Index(holder, each)
	}
	for _, p := range j.readable(current, undo, history, deletions) {
		alive[gainedBy(string(p))] = true
		if err := cover(string(p), func(add func(string) error) (string, error) { return j.models[p], j.indexPart(ctx, p, add) }); err != nil {
			return err
		}
	}
	for _, s := range in.segments {
		if _, settled := j.state.Settled[s.name]; !settled {
			continue
		}
		err := cover(s.name, func(add func(string) error) (string, error) {
			keys, err := j.RecordKeys(ctx, s.Segment)
			for i := 0; i < len(keys) && err == nil; i++ {
				err = entries(&keys[i], "", add)
			}
			return "", err
		})
		if err != nil {
			return err
		}
	}
	if !added {
		return nil
	}
	slices.SortFunc(j.index.files, func(a, b indexFile) int { return cmp.Compare(a.Entries, b.Entries) })
	for _, f := range j.index.files {
		if f.Entries > 2*b.Entries() {
			break
		}
		if err := b.Absorb(f.File, alive); err != nil {
			return err
		}
		j.remove(f.path)
	}
	return j.writeLedger(ctx, b)
}

func (j *Job) writeLedger(ctx context.Context, b *ledger.Builder) error {
	return j.write(func(task *store.Task) error {
		w, err := task.Create(ledgerDir + j.newName() + ledgerSuffix)
		if err != nil {
			return err
		}
		return b.Write(ctx, w)
	})
}

func (j *Job) indexPart(ctx context.Context, p part, add func(string) error) error {
	if p.kind() == deletions {
		return table.EachValue(j.path(p.papers()), "source_id", func(_ int64, id string) error { return add(identity.Key(id)) })
	}
	index := newRowIndexer(add)
	return table.Read(j.path(p.papers()), func(rows []nameRow) error {
		for i := range rows {
			if err := index(&rows[i]); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}

// newRowIndexer returns a function that passes on the entries of each of one holder's rows.
func newRowIndexer(add func(string) error) func(*nameRow) error {
	seen := map[int64]bool{}
	return func(row *nameRow) error {
		for _, number := range row.Arrivals {
			if !seen[number] {
				if err := add(arrivalEntry(number)); err != nil {
					return err
				}
			}
			seen[number] = true
		}
		return entries(row.key(), row.ID, add)
	}
}
