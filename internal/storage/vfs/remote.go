package vfs

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// Reading in order asks for this much first, because many readers want only a file's start.
	firstRange = 512 << 10

	// Reading at random goes through blocks, enough of them for each column of a Parquet file to have one.
	blockSize = 1 << 20
	blocks    = 48
)

// remoteFile reads an object or a link.
type remoteFile struct {
	info Info

	mu     sync.Mutex
	err    error // it sticks, so that looking ahead does not lose it
	offset int64
	body   *body   // that Read is in
	cache  []block // the latest used is last
}

type block struct {
	offset int64
	data   []byte
}

// body is a response that gives up when the server falls silent.
type body struct {
	io.ReadCloser
	left   int64 // -1 if unknown
	cancel context.CancelFunc
}

func (f *remoteFile) fetch(d Driver, key string, offset, length int64) (*body, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer time.AfterFunc(silence, cancel).Stop()
	r, _, err := d.Read(ctx, key, Range{offset, length, f.info.Version})
	if err != nil {
		cancel()
		return nil, err
	}
	return &body{r, length, cancel}, nil
}

func (b *body) Read(p []byte) (int, error) {
	defer time.AfterFunc(silence, b.cancel).Stop()
	if b.left >= 0 {
		p = p[:min(int64(len(p)), b.left)]
	}
	n, err := b.ReadCloser.Read(p)
	if b.left > 0 {
		b.left -= int64(n)
	}
	return n, err
}

func (b *body) close() {
	if b != nil {
		_ = b.Close()
		b.cancel()
	}
}

func (f *remoteFile) Size() int64 { return f.info.Size }

func (f *remoteFile) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *remoteFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.body.close()
	f.body, f.cache = nil, nil
	return nil
}

// Read takes up where it was when a connection breaks.
func (f *remoteFile) Read(p []byte) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.err != nil || len(p) == 0:
		return 0, f.err
	case f.offset == f.info.Size:
		return 0, io.EOF
	}
	f.err = persist("read", f.info.Path, func(d Driver, key string) (err error) {
		n, err = f.next(d, key, p)
		return err
	})
	if n == 0 && f.err == nil && f.offset == f.info.Size {
		return 0, io.EOF
	}
	return n, f.err
}

func (f *remoteFile) next(d Driver, key string, p []byte) (n int, err error) {
	if f.body == nil {
		length := f.info.Size - f.offset
		switch {
		case f.info.Version == "" && f.offset > 0:
			return 0, errors.New("the download broke off, and this server cannot resume one")
		case f.info.Version == "":
			length = -1
		case f.offset == 0:
			length = min(length, firstRange)
		}
		if f.body, err = f.fetch(d, key, f.offset, length); err != nil {
			return 0, err
		}
	}
	n, err = f.body.Read(p)
	f.offset += int64(n)
	if f.body.left < 0 && err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
		f.info.Size, err = f.offset, nil
	}
	if err != nil || f.body.left == 0 {
		f.body.close()
		f.body = nil
	}
	if n > 0 {
		return n, nil
	}
	return 0, Passing(err)
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if offset < 0 {
		return 0, errors.New("read at a negative offset")
	}
	for f.err == nil && n < len(p) {
		at := offset + int64(n)
		if at >= f.info.Size {
			return n, io.EOF
		}
		var data []byte
		if data, f.err = f.block(at - at%blockSize); f.err == nil {
			n += copy(p[n:], data[at%blockSize:])
		}
	}
	return n, f.err
}

func (f *remoteFile) block(offset int64) ([]byte, error) {
	if i := slices.IndexFunc(f.cache, func(b block) bool { return b.offset == offset }); i >= 0 {
		b := f.cache[i]
		f.cache = append(slices.Delete(f.cache, i, i+1), b)
		return b.data, nil
	}
	if len(f.cache) == blocks {
		f.cache = slices.Delete(f.cache, 0, 1)
	}
	data := make([]byte, min(blockSize, f.info.Size-offset))
	err := persist("read", f.info.Path, func(d Driver, key string) error {
		b, err := f.fetch(d, key, offset, int64(len(data)))
		if err != nil {
			return err
		}
		defer b.close()
		_, err = io.ReadFull(b, data)
		return Passing(err)
	})
	if err == nil {
		f.cache = append(f.cache, block{offset, data})
	}
	return data, err
}
