package compiled

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"paperpipe/internal/storage/cache"
)

// Version is part of every entry's name. Raise it when a Form's bytes change.
const Version = 3

// maxCacheBytes bounds the entries together, apart from those in use.
var maxCacheBytes int64 = 10 << 30

// The cache is a folder for each entry, named by what went into it, that holds
// File: the planned bytes and then their checksum. A reader holds a shared lock
// on that file. Only the holder of the cache's one lock writes or removes an
// entry, and a file gets its name when it is whole.

// Weights is a Plan's file, ready to be read until Close.
type Weights struct {
	Folder string
	close  func() error
}

// Close lets the file go. It does nothing on nil.
func (w *Weights) Close() error {
	if w == nil {
		return nil
	}
	return w.close()
}

// Open returns the file that the plan describes, and writes it on that many threads if
// the cache lacks it or has it damaged. If the cache cannot be written, the file is temporary.
func (p *Plan) Open(ctx context.Context, threads int, log *slog.Logger) (*Weights, error) {
	name, err := p.name(ctx)
	if err != nil {
		return nil, err
	}
	w, err := p.cached(ctx, name, threads, log)
	if err == nil || ctx.Err() != nil || errors.As(err, new(badWeights)) {
		return w, err
	}
	log.Warn("the converted weights cannot be cached, so each run converts them; set PIPELINE_CACHE to a folder that can be written", "error", err)
	folder, err := os.MkdirTemp("", "pipeline-weights-")
	if err != nil {
		return nil, fmt.Errorf("no room for the converted weights: %w; set PIPELINE_CACHE or TMPDIR", err)
	}
	w = &Weights{folder, func() error { return os.RemoveAll(folder) }}
	if err := p.create(ctx, filepath.Join(folder, File), threads); err != nil {
		return nil, errors.Join(fmt.Errorf("converting the weights: %w", err), w.Close())
	}
	return w, nil
}

// name returns a digest of the plan and of its sources' content, wherever they lie.
func (p *Plan) name(ctx context.Context) (string, error) {
	h, sources := xxh3.New(), p.sources()
	for _, it := range p.items {
		t := it.tensor
		fmt.Fprintln(h, slices.Index(sources, t.File), t.Offset, t.DType, t.Shape, t.Strides, it.form)
	}
	for _, path := range sources {
		f, err := os.Open(path)
		if err != nil {
			return "", err
		}
		if err := errors.Join(digest(ctx, h, f), f.Close()); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("v%d-%x", Version, h.Sum128().Bytes()), nil
}

func digest(ctx context.Context, h io.Writer, r io.Reader) error {
	for ctx.Err() == nil {
		if _, err := io.CopyN(h, r, 64<<20); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (p *Plan) cached(ctx context.Context, name string, threads int, log *slog.Logger) (*Weights, error) {
	root, err := cache.Dir("compiled")
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(root, name)
	if w, err := p.hold(ctx, folder); err == nil {
		return w, nil
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(root, "lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	w, err := p.hold(ctx, folder)
	switch {
	case err == nil || ctx.Err() != nil: // another process has written it meanwhile
		return w, err
	case errors.Is(err, os.ErrNotExist):
		log.Info("converting the weights, once", "into", folder)
	default:
		log.Warn("the cached weights cannot be used, and are converted again", "folder", folder, "error", err)
	}
	evict(root, maxCacheBytes-p.size)
	partial := filepath.Join(root, "partial") // a fixed name, so that the next writer clears what a killed one left
	defer os.Remove(partial)
	if err := p.create(ctx, partial, threads); err != nil {
		return nil, err
	}
	if now, err := p.name(ctx); err != nil || now != name {
		return nil, badWeights{cmp.Or(err, errors.New("the weights changed while they were read; run again when they are whole"))}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	if err := os.Rename(partial, filepath.Join(folder, File)); err != nil {
		return nil, err
	}
	return p.hold(ctx, folder)
}

// create writes the file. It need not be synced, since every use checks it.
func (p *Plan) create(ctx context.Context, path string, threads int) (err error) {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := f.Truncate(p.size); err != nil {
		return err
	}
	if err := p.write(ctx, f, threads); err != nil {
		return err
	}
	sum, err := p.checksum(ctx, f)
	if err == nil {
		_, err = f.WriteAt(sum, p.size)
	}
	return err
}

func (p *Plan) checksum(ctx context.Context, f io.ReaderAt) ([]byte, error) {
	h := xxh3.New()
	err := digest(ctx, h, io.NewSectionReader(f, 0, p.size))
	return h.Sum(nil), err
}

func entryLock(folder string) *flock.Flock {
	return flock.New(filepath.Join(folder, File), flock.SetFlag(os.O_RDONLY))
}

// hold checks an entry, and keeps it from eviction.
func (p *Plan) hold(ctx context.Context, folder string) (*Weights, error) {
	lock := entryLock(folder)
	if _, err := lock.TryRLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	if err := p.check(ctx, lock.Path()); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	_ = os.Chtimes(folder, time.Time{}, time.Now()) // for evict; a read-only cache has no need of it
	return &Weights{folder, lock.Close}, nil
}

func (p *Plan) check(ctx context.Context, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	want, err := p.checksum(ctx, f)
	if err != nil {
		return err
	}
	got := make([]byte, len(want))
	if _, err := f.ReadAt(got, p.size); err != nil || !bytes.Equal(got, want) {
		return errors.New("the file does not match its checksum")
	}
	return nil
}

// evict removes the entries that were used longest ago until the rest fit in room.
// What it cannot remove stays: the bound is no reason to fail a run.
func evict(root string, room int64) {
	type entry struct {
		folder string
		used   time.Time
		size   int64
	}
	var entries []entry
	folders, _ := os.ReadDir(root)
	for _, d := range folders {
		folder := filepath.Join(root, d.Name())
		info, errInfo := d.Info()
		if file, err := os.Stat(filepath.Join(folder, File)); err == nil && errInfo == nil {
			entries, room = append(entries, entry{folder, info.ModTime(), file.Size()}), room-file.Size()
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.used.Compare(b.used) })
	for i := 0; i < len(entries) && room < 0; i++ {
		lock := entryLock(entries[i].folder)
		if idle, _ := lock.TryLock(); idle && os.RemoveAll(entries[i].folder) == nil {
			room += entries[i].size
		}
		_ = lock.Close()
	}
}
