package vfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"mime"
	"path"
)

// Condition is the state that an object must be in for a change to it to be made.
// The zero value sets none.
type Condition struct {
	Absent  bool
	Version string
}

// Unchanged is the condition that an object still has a version, or is still absent if that is empty.
func Unchanged(version string) Condition { return Condition{Absent: version == "", Version: version} }

// Content is what Put stores.
type Content struct {
	Data   io.ReaderAt
	Size   int64
	SHA256 string // for Stat to report; may be empty
	Type   string
}

// Bytes returns content that is at hand.
func Bytes(data []byte) Content { return Content{Data: bytes.NewReader(data), Size: int64(len(data))} }

// TypeOf returns the media type for a file's name, so that a browser shows a report rather than saving it.
func TypeOf(name string) string { return mime.TypeByExtension(path.Ext(name)) }

// Put stores an object in a bucket. It returns the new version if there is a condition.
//
// Here and in Copy, ErrChanged may be the answer to a repeat of an attempt that
// succeeded unseen, so the caller must look at what is there.
func Put(path string, content Content, c Condition) (version string, err error) {
	err = request("write", path, content.Size, func(ctx context.Context, d Driver, key string) (err error) {
		version, err = d.Put(ctx, key, content, c)
		return err
	})
	return version, err
}

// Copy has a bucket copy an object of some size to another of its keys.
func Copy(from, to string, size int64, c Condition) error {
	return request("copy to", to, size, func(ctx context.Context, d Driver, key string) error {
		return d.Copy(ctx, Key(from), key, c)
	})
}

// Delete removes an object from a bucket, if it is there.
func Delete(path string, c Condition) error {
	err := request("delete", path, 0, func(ctx context.Context, d Driver, key string) error { return d.Delete(ctx, key, c) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
