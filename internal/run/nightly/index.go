package nightly

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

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

func (j *job) openIndex() error {
	j.index.models = map[string]string{}
	for _, f := range j.Store.Manifest().Files {
		if !strings.HasPrefix(f.Path, ledgerDir) || !strings.HasSuffix(f.Path, ledgerSuffix) {
			continue
		}
		if whole, err := j.whole(f.Path); err != nil {
			return err
		} else if !whole {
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
			j.remove(f.Path)
			continue
		}
		j.index.files = append(j.index.files, indexFile{file, f.Path, handle})
		for _, holder := range file.Holders {
			j.index.models[holder.Name] = holder.Model
		}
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
	return func(holder string) bool { return found[holder] || !x.covers(holder) }, nil
}

// identityRow is what the ledger reads of `papers`.
type identityRow struct {
	ID       string `parquet:"id"`
	SourceID string `parquet:"source_id"`
	Model    string `parquet:"model"`
}

// updateIndex adds a file for what is not covered. The new file takes in those of about its
// own size, so that there are few, and an entry is rewritten a logarithmic number of times.
func (j *job) updateIndex(ctx context.Context) error {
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
	for _, p := range slices.Concat(j.parts()) {
		if err := cover(string(p), func(add func(string) error) (string, error) { return j.eachID(ctx, p, add) }); err != nil {
			return err
		}
	}
	for _, s := range j.segments {
		if _, settled := j.state.Settled[s.name]; !settled {
			continue
		}
		err := cover(s.name, func(add func(string) error) (string, error) {
			keys, err := j.Keys(ctx, s.Segment)
			for i := 0; i < len(keys) && err == nil; i++ {
				err = add(keys[i].ID)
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
	return j.write(func(task *store.Task) error {
		w, err := task.Create(ledgerDir + j.newName() + ledgerSuffix)
		if err != nil {
			return err
		}
		return b.Write(ctx, w)
	})
}

// eachID passes on the ids by which a part's papers can be named, and returns their model.
func (j *job) eachID(ctx context.Context, p part, add func(string) error) (model string, err error) {
	// This leaves the files' digests with the store, so the next run need not read them.
	if loss, err := j.partLoss(p); err != nil || loss != "" {
		return "", cmp.Or(err, errors.New(loss))
	}
	err = table.Read(j.path(p.papers()), func(rows []identityRow) (err error) {
		for _, row := range rows {
			if model, err = row.Model, add(row.SourceID); err == nil && row.ID != row.SourceID {
				err = add(row.ID)
			}
			if err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
	j.models[p] = model
	return model, err
}
