package store

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
)

// disk makes every change to the folder, so that tests can fail any one of them.
// Names are slash-separated and relative to root.
type disk struct {
	root  string
	fault func(op, path string) error
}

func (d disk) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d disk) exists(name string) bool {
	_, err := os.Lstat(d.path(name))
	return err == nil
}

func (d disk) do(op, name string, change func() error) error {
	if d.fault != nil {
		if err := d.fault(op, name); err != nil {
			return &fs.PathError{Op: op, Path: d.path(name), Err: err}
		}
	}
	return change()
}

// mkdir makes a folder and its parents, durably.
func (d disk) mkdir(name string) error {
	if name == "." {
		return os.MkdirAll(d.root, 0o777)
	}
	if d.exists(name) {
		return nil
	}
	parent := path.Dir(name)
	if err := d.mkdir(parent); err != nil {
		return err
	}
	if err := d.do("mkdir", name, func() error { return os.MkdirAll(d.path(name), 0o777) }); err != nil {
		return err
	}
	return d.syncDir(parent)
}

func (d disk) rename(from, to string) error {
	return d.do("rename", to, func() error { return os.Rename(d.path(from), d.path(to)) })
}

// remove deletes a file if it exists.
func (d disk) remove(name string) error {
	err := d.do("remove", name, func() error { return os.Remove(d.path(name)) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (d disk) syncDir(name string) error {
	if runtime.GOOS == "windows" { // cannot sync a folder
		return nil
	}
	dir, err := os.Open(d.path(name))
	if err != nil {
		return err
	}
	defer dir.Close()
	return d.do("sync", name, dir.Sync)
}

// writeFile replaces a file atomically and durably.
func (d disk) writeFile(name string, content []byte) error {
	w, err := d.create()
	if err != nil {
		return err
	}
	defer w.discard()
	if _, err := w.Write(content); err != nil {
		return err
	}
	if err := w.finish(name); err != nil {
		return err
	}
	return d.syncDir(path.Dir(name))
}

// Writer is a file being written under a temporary name.
type Writer struct {
	Rows int64 // for the manifest; the caller keeps it up

	disk   disk
	temp   string // empty once finished
	path   string // its place when published, if it has one
	file   *os.File
	buffer *bufio.Writer
	hash   hash.Hash
	size   int64
	handed int64 // bytes that the disk has been asked to start on
}

const writeBackBytes = 4 << 20

func (d disk) create() (*Writer, error) {
	w := &Writer{disk: d, temp: tempDir + "/" + rand.Text(), hash: sha256.New()}
	err := d.do("create", w.temp, func() (err error) {
		w.file, err = os.OpenFile(d.path(w.temp), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	w.buffer = bufio.NewWriterSize(unbuffered{w}, 128<<10)
	return w, err
}

func (w *Writer) Write(p []byte) (int, error) { return w.buffer.Write(p) }

type unbuffered struct{ *Writer }

func (w unbuffered) Write(p []byte) (n int, err error) {
	err = w.disk.do("write", w.temp, func() error { n, err = w.file.Write(p); return err })
	w.hash.Write(p[:n])
	if w.size += int64(n); w.size-w.handed >= writeBackBytes {
		writeBack(w.file, w.handed, w.size)
		w.handed = w.size
	}
	return n, err
}

// finish syncs the file and gives it a name. The caller syncs that name's folder.
func (w *Writer) finish(name string) error {
	if err := w.buffer.Flush(); err != nil {
		return err
	}
	if err := w.disk.do("sync", w.temp, w.file.Sync); err != nil {
		return err
	}
	if err := w.file.Close(); err != nil {
		return err
	}
	if err := w.disk.rename(w.temp, name); err != nil {
		return err
	}
	w.temp = ""
	return nil
}

func (w *Writer) sum() string { return hex.EncodeToString(w.hash.Sum(nil)) }

// discard deletes the file unless it was finished.
func (w *Writer) discard() {
	if w.temp != "" {
		_ = w.file.Close()
		_ = os.Remove(w.disk.path(w.temp))
	}
}
