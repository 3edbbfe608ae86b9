package store

import (
	"errors"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/gofrs/flock"

	"paperpipe/internal/storage/vfs"
)

// folder is the medium of a disk, where a rename publishes a file and a lock dies with its holder.
type folder struct {
	disk
	shared bool // set for a worker
	lock   *flock.Flock
}

func (d *folder) acquire(Options) error {
	if entries, _ := os.ReadDir(d.path(workDir)); len(entries) > 0 && !d.exists(lockFile) {
		return notOurs(workDir)
	}
	if err := d.mkdir(workDir); err != nil {
		return err
	}
	d.lock = flock.New(d.path(lockFile), flock.SetPermissions(0o666))
	held, err := d.lock.TryLock()
	if err == nil && !held {
		return ErrLocked
	}
	if err == nil {
		err = os.RemoveAll(d.path(tempDir))
	}
	for _, dir := range []string{filesDir, receiptsDir, commitsDir, tempDir} {
		if err == nil {
			err = d.mkdir(dir)
		}
	}
	if err != nil {
		_ = d.lock.Close()
	}
	return err
}

func (d *folder) release() error { return errors.Join(os.RemoveAll(d.path(tempDir)), d.lock.Close()) }

func (d *folder) held() error { return nil }

func (d *folder) fence(int, commit) (bool, error) { return false, nil }

func (d *folder) keep(w *Writer, name string) error { return w.finish(name) }

func (d *folder) flush() error { return d.syncDir(filesDir) }

func (d *folder) load(name string) (content []byte, version string, err error) {
	if content, err = os.ReadFile(d.path(name)); err == nil && d.shared {
		version = Fingerprint(content)
	}
	return content, version, err
}

// put checks its condition and writes in two steps. If another worker comes
// between them, the worst outcome is that a later run does their task again.
func (d *folder) put(name string, content []byte, c vfs.Condition) error {
	if c != (vfs.Condition{}) {
		if _, version, _ := d.load(name); version != c.Version {
			return vfs.ErrChanged
		}
	}
	return d.writeFile(name, content)
}

func (d *folder) record(number int, c commit) error {
	return d.writeFile(commitName(number, pending), encode(c))
}

// stage moves a commit's files and a copy of its record out of _work, so that once
// any of its changes is made, the rest can be made even if _work is deleted.
func (d *folder) stage(c commit) error {
	if d.exists(stagedRecord) {
		return nil
	}
	if err := d.mkdir(stagingDir); err != nil {
		return err
	}
	for _, f := range slices.Concat(c.Add, c.Summaries) {
		if d.exists(f.Work) {
			if err := d.rename(f.Work, staged(f)); err != nil {
				return err
			}
		}
	}
	if err := d.syncDir(stagingDir); err != nil {
		return err
	}
	return d.writeFile(stagedRecord, encode(c))
}

func staged(f File) string { return stagingDir + "/" + path.Base(f.Work) }

func (d *folder) apply(number int, c commit) error {
	if err := d.stage(c); err != nil {
		return err
	}
	touched := map[string]bool{".": true, filesDir: true}
	move := func(files []File) error {
		for _, f := range files {
			if err := d.mkdir(path.Dir(f.Path)); err != nil {
				return err
			}
			touched[path.Dir(f.Path)] = true
			if d.exists(staged(f)) {
				if err := d.rename(staged(f), f.Path); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := move(c.Add); err != nil {
		return err
	}
	for _, name := range c.Remove {
		if err := d.remove(name); err != nil {
			return err
		}
		if d.exists(path.Dir(name)) {
			touched[path.Dir(name)] = true
		}
	}
	if err := move(c.Summaries); err != nil {
		return err
	}
	for _, dir := range slices.Sorted(maps.Keys(touched)) {
		if err := d.syncDir(dir); err != nil {
			return err
		}
	}
	if err := d.unstage(); err != nil {
		return err
	}
	if err := d.rename(commitName(number, pending), commitName(number, applied)); err != nil {
		return err
	}
	return d.syncDir(commitsDir)
}

func (d *folder) unstage() error {
	if !d.exists(stagingDir) {
		return nil
	}
	if err := d.do("remove", stagingDir, func() error { return os.RemoveAll(d.path(stagingDir)) }); err != nil {
		return err
	}
	return d.syncDir(".")
}

func (d *folder) sweep(dir string, live map[string]bool) error {
	entries, err := os.ReadDir(d.path(dir))
	for i := 0; i < len(entries) && err == nil; i++ {
		if name := dir + "/" + entries[i].Name(); !live[name] {
			err = d.remove(name)
		}
	}
	return err
}
