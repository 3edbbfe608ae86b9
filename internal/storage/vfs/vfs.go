package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Info describes a file or a folder.
type Info struct {
	Path string
	Size int64
	Mode fs.FileMode // only its type
	// Version changes whenever a remote file does. It is empty for a local file,
	// and for a link that can only be read once, from its start.
	Version string `json:",omitempty"`
	SHA256  string `json:",omitempty"` // if Put stored the object; listings leave it out
}

// IsDir reports whether it is a folder. A bucket has a folder wherever keys share a prefix.
func (i Info) IsDir() bool { return i.Mode.IsDir() }

// Stat describes a file or a folder. In a bucket, a path that ends in a slash is
// a folder even if nothing is in it.
func Stat(path string) (Info, error) {
	if !IsURL(path) {
		info, err := os.Stat(path)
		if err != nil {
			return Info{}, err
		}
		return Info{Path: path, Size: info.Size(), Mode: info.Mode().Type()}, nil
	}
	if IsLink(path) {
		return StatFile(path)
	}
	key := Key(path)
	if key == prefixOf(key) {
		_, err := list(path, false, 1)
		return Info{Path: path, Mode: fs.ModeDir}, err
	}
	info, err := StatFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	below, listErr := list(path, false, 1)
	if listErr != nil {
		return Info{}, listErr
	}
	if len(below) == 0 {
		return Info{}, err
	}
	return Info{Path: path, Mode: fs.ModeDir}, nil
}

// StatFile is Stat for a path that is not a folder, which saves a bucket a request.
func StatFile(path string) (info Info, err error) {
	if !IsURL(path) {
		return Stat(path)
	}
	err = request("stat", path, 0, func(ctx context.Context, d Driver, key string) (err error) {
		info, err = d.Stat(ctx, key)
		return err
	})
	info.Path = path
	return info, err
}

// Exists reports whether there is a file at a path.
func Exists(path string) (bool, error) {
	_, err := StatFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// ReadDir lists a folder, by name. Of a local entry it gives only Path and Mode, and does not follow a link.
func ReadDir(dir string) ([]Info, error) {
	if IsURL(dir) {
		entries, err := list(dir, false, 0)
		entries = slices.DeleteFunc(entries, func(e Info) bool { return Key(e.Path) == prefixOf(Key(dir)) })
		slices.SortStableFunc(entries, func(a, b Info) int { return strings.Compare(Base(a.Path), Base(b.Path)) })
		return entries, err
	}
	entries, err := os.ReadDir(dir)
	infos := make([]Info, len(entries))
	for i, e := range entries {
		infos[i] = Info{Path: filepath.Join(dir, e.Name()), Mode: e.Type()}
	}
	return infos, err
}

// Files returns the slash-separated names of the files at any depth below dir, and none if there is no such folder.
func Files(dir string) (names []string, err error) {
	if IsURL(dir) {
		entries, err := Objects(dir)
		for _, e := range entries {
			if key := Key(e.Path); !strings.HasSuffix(key, "/") {
				names = append(names, strings.TrimPrefix(key, prefixOf(Key(dir))))
			}
		}
		return names, err
	}
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// Objects describes everything at any depth below a folder of a bucket.
func Objects(dir string) ([]Info, error) { return list(dir, true, 0) }

// list returns what is below dir: all of it, or if most is not 0, one page of that size.
func list(dir string, deep bool, most int) (all []Info, err error) {
	for token := ""; ; {
		var page []Info
		var next string
		err := request("list", dir, 0, func(ctx context.Context, d Driver, key string) (err error) {
			page, next, err = d.List(ctx, Listing{prefixOf(key), deep, most, token})
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, e := range page {
			e.Path = WithKey(dir, e.Path)
			all = append(all, e)
		}
		if token = next; token == "" || most > 0 && len(all) > 0 {
			return all, nil
		}
	}
}

// File is an open file. A remote one is read in ranges, all from one version of it.
type File interface {
	io.ReadCloser
	io.ReaderAt
	Size() int64
	// Err returns the failure to reach a remote file, if there was one. A decoder may have taken it for bad data.
	Err() error
}

type localFile struct {
	*os.File
	size int64
}

func (f localFile) Size() int64 { return f.size }
func (f localFile) Err() error  { return nil }

// Open opens a file for reading.
func Open(path string) (File, error) {
	if IsURL(path) {
		info, err := StatFile(path)
		if err != nil {
			return nil, err
		}
		return info.Open()
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return localFile{f, info.Size()}, nil
}

// Open opens the file. Reading a remote one fails if it is no longer this version.
func (i Info) Open() (File, error) {
	if !IsURL(i.Path) {
		return Open(i.Path)
	}
	return &remoteFile{info: i}, nil
}

// ReadFile returns the content of a file.
func ReadFile(path string) ([]byte, error) {
	content, _, err := Load(path)
	return content, err
}

// Load returns the content of a small file, and the Version that it is of.
func Load(path string) (content []byte, version string, err error) {
	if !IsURL(path) {
		content, err = os.ReadFile(path)
		return content, "", err
	}
	err = request("read", path, 64<<20, func(ctx context.Context, d Driver, key string) error {
		body, found, err := d.Read(ctx, key, Range{Length: -1})
		if err != nil {
			return err
		}
		defer body.Close()
		version = found
		content, err = io.ReadAll(body)
		return Passing(err)
	})
	return content, version, err
}
