// Package vfstest has a bucket in memory, whose requests a test can fail or hold up.
package vfstest

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"paperpipe/internal/storage/vfs"
)

// Hook stands between a client and the bucket. It may call do, which makes the
// request take effect, and returns what the client is to see.
type Hook func(op, key string, do func() error) error

// Bucket follows S3: versions depend on content alone, and listings come in pages.
type Bucket struct {
	IgnoresConditions bool // as some stores do

	mu      sync.Mutex
	name    string
	objects map[string]object
}

type object struct {
	data []byte
	info vfs.Info
}

var clients sync.Map

func init() {
	vfs.Register("mem", func(bucket, query string) (vfs.Driver, error) {
		if c, ok := clients.Load(bucket + query); ok {
			return c.(client), nil
		}
		return nil, fmt.Errorf("there is no bucket %s", bucket)
	})
}

// New returns an empty bucket.
func New() *Bucket { return &Bucket{name: strings.ToLower(rand.Text()), objects: map[string]object{}} }

// URL returns the path of a key, for a client whose requests go through hook unless that is nil.
func (b *Bucket) URL(key string, hook Hook) string {
	if hook == nil {
		hook = func(_, _ string, do func() error) error { return do() }
	}
	query := "?client=" + rand.Text()
	clients.Store(b.name+query, client{b, hook})
	return "mem://" + b.name + "/" + key + query
}

// Set stores an object as another program would.
func (b *Bucket) Set(key string, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.set(key, data, "")
}

func (b *Bucket) set(key string, data []byte, sum string) string {
	version := fmt.Sprintf(`"%x"`, sha256.Sum256(data))
	b.objects[key] = object{data, vfs.Info{Path: key, Size: int64(len(data)), Version: version, SHA256: sum}}
	return version
}

// Download copies a folder of any bucket to a new local one, and returns that.
func Download(t testing.TB, url string) string {
	t.Helper()
	dir := t.TempDir()
	names, err := vfs.Files(url)
	for i := 0; i < len(names) && err == nil; i++ {
		var data []byte
		path := filepath.Join(dir, names[i])
		if data, err = vfs.ReadFile(vfs.Join(url, names[i])); err == nil {
			_ = os.MkdirAll(filepath.Dir(path), 0o777)
			err = os.WriteFile(path, data, 0o666)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Upload copies a local folder into a folder of any bucket.
func Upload(t testing.TB, dir, url string) {
	t.Helper()
	names, err := vfs.Files(dir)
	for i := 0; i < len(names) && err == nil; i++ {
		var data []byte
		if data, err = os.ReadFile(filepath.Join(dir, names[i])); err == nil {
			_, err = vfs.Put(vfs.Join(url, names[i]), vfs.Bytes(data), vfs.Condition{})
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

type client struct {
	*Bucket
	hook Hook
}

func (c client) do(op, key string, on vfs.Condition, change func(o object, found bool) error) error {
	return c.hook(op, key, func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		o, found := c.objects[key]
		if !c.IgnoresConditions && (on.Absent && found || on.Version != "" && on.Version != o.info.Version) {
			return vfs.ErrChanged
		}
		if !found && (op == "stat" || op == "read") {
			return fs.ErrNotExist
		}
		return change(o, found)
	})
}

func (c client) Stat(_ context.Context, key string) (info vfs.Info, err error) {
	err = c.do("stat", key, vfs.Condition{}, func(o object, _ bool) error { info = o.info; return nil })
	return info, err
}

func (c client) Read(_ context.Context, key string, r vfs.Range) (body io.ReadCloser, version string, err error) {
	err = c.do("read", key, vfs.Condition{Version: r.Version}, func(o object, _ bool) error {
		data := o.data[r.Offset:]
		if r.Length >= 0 {
			data = data[:r.Length]
		}
		body, version = io.NopCloser(bytes.NewReader(data)), o.info.Version
		return nil
	})
	return body, version, err
}

func (c client) List(_ context.Context, l vfs.Listing) (page []vfs.Info, next string, err error) {
	const pageSize = 25
	err = c.do("list", l.Prefix, vfs.Condition{}, func(object, bool) error {
		found := map[string]vfs.Info{}
		for key, o := range c.objects {
			rest, ok := strings.CutPrefix(key, l.Prefix)
			if folder, _, below := strings.Cut(rest, "/"); below && !l.Deep {
				o.info = vfs.Info{Path: l.Prefix + folder + "/", Mode: fs.ModeDir}
			}
			if o.info.SHA256 = ""; ok && o.info.Path > l.Token {
				found[o.info.Path] = o.info
			}
		}
		for _, key := range slices.Sorted(maps.Keys(found)) {
			if len(page) == pageSize {
				next = page[pageSize-1].Path
				break
			}
			page = append(page, found[key])
		}
		return nil
	})
	return page, next, err
}

func (c client) Put(_ context.Context, key string, content vfs.Content, on vfs.Condition) (version string, err error) {
	data, err := io.ReadAll(io.NewSectionReader(content.Data, 0, content.Size))
	if err != nil {
		return "", err
	}
	err = c.do("put", key, on, func(object, bool) error { version = c.set(key, data, content.SHA256); return nil })
	return version, err
}

func (c client) Copy(_ context.Context, from, to string, on vfs.Condition) error {
	return c.do("copy", to, on, func(object, bool) error {
		o, found := c.objects[from]
		if !found {
			return fs.ErrNotExist
		}
		c.set(to, o.data, o.info.SHA256)
		return nil
	})
}

func (c client) Delete(_ context.Context, key string, on vfs.Condition) error {
	return c.do("delete", key, on, func(object, bool) error { delete(c.objects, key); return nil })
}
