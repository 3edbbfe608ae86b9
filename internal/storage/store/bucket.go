package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/storage/vfs"
)

// bucket is the medium of an object store, which has no rename, and where the
// last holder may only be stalled. Wherever that holder wakes, it is stopped:
//
//   - It cannot commit, because each new holder first takes the next number.
//   - It cannot repeat a copy of its last commit, because the new holder deletes
//     the sources on finishing that commit. A copy in flight names the version that it replaces.
//   - It deletes only what it saw before a renewal of its lease, and a published file only in the version that it saw.
type bucket struct {
	root  string
	lease *lease // nil for a worker
}

func (b *bucket) path(name string) string { return vfs.Join(b.root, name) }

func (b *bucket) acquire(o Options) error {
	_, err := vfs.Stat(b.path(workDir))
	if err == nil {
		if _, err = vfs.StatFile(b.path(lockFile)); errors.Is(err, fs.ErrNotExist) {
			return notOurs(workDir)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if b.lease, err = takeLease(b.path(lockFile), o); err != nil {
		return err
	}
	if err = b.sweep(tempDir, nil); err != nil {
		_ = b.lease.release()
	}
	return err
}

func (b *bucket) release() error {
	if b.lease.check() != nil {
		return b.lease.release()
	}
	return errors.Join(b.sweep(tempDir, nil), b.lease.release())
}

func (b *bucket) held() error { return b.lease.renew() }

func (b *bucket) fence(number int, c commit) (bool, error) {
	// Without this, a holder that stalled before it looked for the last commit would fence out its successor.
	err := b.lease.renew()
	if err == nil {
		err = b.create(number, pending, c)
	}
	if err == nil {
		err = b.create(number, applied, c)
	}
	return err == nil, err
}

func (b *bucket) keep(w *Writer, name string) error {
	if err := errors.Join(b.lease.check(), w.buffer.Flush()); err != nil {
		return err
	}
	_, err := vfs.Put(b.path(name), vfs.Content{Data: w.file, Size: w.size, SHA256: w.sum(), Type: vfs.TypeOf(w.path)}, vfs.Condition{})
	w.discard()
	return err
}

func (b *bucket) flush() error { return nil }

func (b *bucket) load(name string) ([]byte, string, error) { return vfs.Load(b.path(name)) }

func (b *bucket) put(name string, content []byte, c vfs.Condition) error {
	if err := b.lease.check(); err != nil {
		return err
	}
	_, err := vfs.Put(b.path(name), vfs.Bytes(content), c)
	return err
}

func (b *bucket) record(number int, c commit) error {
	err := b.lease.renew()
	if err == nil {
		err = b.create(number, pending, c)
	}
	if errors.Is(err, vfs.ErrChanged) {
		b.lease.lost.Store(true)
		return errLeaseLost
	}
	return err
}

// create writes a commit record unless another holder has.
func (b *bucket) create(number int, state string, c commit) error {
	if c.Holder == "" {
		c.Holder = b.lease.claim.Holder
	}
	name, content := commitName(number, state), encode(c)
	err := b.put(name, content, vfs.Condition{Absent: true})
	if errors.Is(err, vfs.ErrChanged) {
		if found, _, loadErr := b.load(name); loadErr != nil || state == applied || bytes.Equal(found, content) {
			return loadErr
		}
	}
	return err
}

func (b *bucket) apply(number int, c commit) error {
	// Files of one table go side by side, and tables in their order.
	for rest := c.Add; len(rest) > 0; {
		table, _, _ := strings.Cut(rest[0].Path, "/")
		n := 1
		for n < len(rest) && strings.HasPrefix(rest[n].Path, table+"/") {
			n++
		}
		if err := each(n, func(i int) error { return b.copy(rest[i]) }); err != nil {
			return err
		}
		rest = rest[n:]
	}
	if err := b.withdraw(c.Remove); err != nil {
		return err
	}
	for _, f := range c.Summaries {
		if err := b.copy(f); err != nil {
			return err
		}
	}
	sources := slices.Concat(c.Add, c.Summaries)
	if err := each(len(sources), func(i int) error { return b.remove(sources[i].Work, vfs.Condition{}) }); err != nil {
		return err
	}
	return b.create(number, applied, c)
}

// look returns an empty Info for an object that is not there.
func (b *bucket) look(name string) (vfs.Info, error) {
	info, err := vfs.StatFile(b.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return vfs.Info{}, nil
	}
	return info, err
}

// copy puts a work file in its place. As on disk, one that is gone has been put there already.
func (b *bucket) copy(f File) (err error) {
	for range 5 {
		var now vfs.Info
		if now, err = b.look(f.Path); err != nil {
			return err
		}
		if err := b.lease.check(); err != nil {
			return err
		}
		err = vfs.Copy(b.path(f.Work), b.path(f.Path), f.Bytes, vfs.Unchanged(now.Version))
		if errors.Is(err, fs.ErrNotExist) {
			if found, err := vfs.Exists(b.path(f.Work)); !found {
				return err
			}
		} else if !errors.Is(err, vfs.ErrChanged) {
			break
		}
	}
	return err
}

// withdraw deletes published files, in their order.
func (b *bucket) withdraw(names []string) error {
	if len(names) == 0 {
		return nil
	}
	seen := make([]vfs.Info, len(names))
	err := each(len(names), func(i int) (err error) {
		seen[i], err = b.look(names[i])
		return err
	})
	if err == nil {
		err = b.lease.renew()
	}
	for i := 0; i < len(names) && err == nil; i++ {
		if seen[i].Version == "" {
			continue
		}
		if err = b.remove(names[i], vfs.Condition{Version: seen[i].Version}); errors.Is(err, vfs.ErrChanged) {
			err = b.lease.renew() // gone already, or put there by a later holder
		}
	}
	return err
}

func (b *bucket) remove(name string, c vfs.Condition) error {
	if err := b.lease.check(); err != nil {
		return err
	}
	return vfs.Delete(b.path(name), c)
}

func (b *bucket) sweep(dir string, live map[string]bool) error {
	names, err := vfs.Files(b.path(dir))
	names = slices.DeleteFunc(names, func(name string) bool { return live[dir+"/"+name] })
	if err != nil || len(names) == 0 {
		return err
	}
	if err := b.lease.renew(); err != nil {
		return err
	}
	return each(len(names), func(i int) error { return b.remove(dir+"/"+names[i], vfs.Condition{}) })
}

// each makes n requests, several at a time, since each is mostly waiting. It stops at an error.
func each(n int, request func(i int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(16)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error { return request(i) })
	}
	return group.Wait()
}
