package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"paperpipe/internal/storage/vfs"
)

const (
	digestsFile = "_work/digests.json"
	// A file this fresh could change again without its time changing, so its
	// digest is not remembered. Some file systems count only whole seconds.
	settleTime, coarseSettleTime = 50 * time.Millisecond, 2 * time.Second
)

// digests remembers files' SHA-256 by size and times, or by ETag, to save reading them again.
type digests struct {
	mu   sync.Mutex
	old  map[string]stamp // from the run before
	used map[string]stamp
}

type stamp struct {
	Bytes    int64  `json:"bytes"`
	Modified int64  `json:"modified"`
	Changed  int64  `json:"changed,omitempty"`
	Version  string `json:"version,omitempty"` // of a remote file
	SHA256   string `json:"sha256"`
}

type savedDigests struct {
	FormatVersion int              `json:"format_version"`
	Files         map[string]stamp `json:"files"`
}

// loadDigests starts afresh if the cache cannot be read: it only saves time.
func (s *Store) loadDigests() {
	var saved savedDigests
	if err := s.readJSON(digestsFile, &saved); err != nil || saved.FormatVersion != WorkVersion {
		saved.Files = nil
	}
	s.digests = &digests{old: saved.Files, used: map[string]stamp{}}
}

// SaveDigests makes the digests so far survive a crash.
func (s *Store) SaveDigests() {
	c := s.digests
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.used) > 0 {
		_ = s.medium.put(digestsFile, encode(savedDigests{WorkVersion, c.used}), vfs.Condition{})
	}
}

// Digest returns the SHA-256 of any file. It reads the file only if its size,
// times or ETag differs from the last run's.
func (s *Store) Digest(path string) (string, error) {
	file, err := vfs.StatFile(path)
	if err != nil {
		return "", err
	}
	return s.DigestOf(context.Background(), file)
}

// DigestOf is Digest for a file that has been looked at.
func (s *Store) DigestOf(ctx context.Context, file vfs.Info) (string, error) {
	return s.digests.find(file, func() (string, error) { return hashFile(ctx, file) })
}

// KnowsDigest reports whether DigestOf can do without reading a file.
func (s *Store) KnowsDigest(file vfs.Info) bool {
	_, err := s.digests.find(file, func() (string, error) { return "", errors.ErrUnsupported })
	return err == nil
}

func (c *digests) find(file vfs.Info, hash func() (string, error)) (string, error) {
	if file.SHA256 != "" {
		hash = func() (string, error) { return file.SHA256, nil }
	}
	name, err := vfs.Abs(file.Path)
	if err != nil {
		return "", err
	}
	now, settled := stamp{Bytes: file.Size, Version: file.Version}, file.Version != ""
	if !vfs.IsURL(file.Path) {
		info, err := os.Stat(name)
		if err != nil {
			return "", err
		}
		changed := changeTime(info)
		now, settled = stampOf(info), time.Since(changed) > settleTime
		if changed.Nanosecond()%1e7 == 0 {
			settled = time.Since(changed) > coarseSettleTime
		}
	}
	c.mu.Lock()
	known, ok := c.used[name]
	if !ok {
		known, ok = c.old[name]
	}
	c.mu.Unlock()

	if now.SHA256 = known.SHA256; !ok || known != now {
		if now.SHA256, err = hash(); err != nil {
			return "", err
		}
	}
	if settled {
		c.mu.Lock()
		c.used[name] = now
		c.mu.Unlock()
	}
	return now.SHA256, nil
}

func stampOf(info os.FileInfo) stamp {
	return stamp{Bytes: info.Size(), Modified: info.ModTime().UnixNano(), Changed: changeTime(info).UnixNano()}
}

// remember notes the digests of large files that were just published on disk, so that no run need read them back.
func (s *Store) remember(files []File) {
	const large = 1 << 20
	s.digests.mu.Lock()
	defer s.digests.mu.Unlock()
	for _, f := range files {
		if f.Bytes < large || s.scratch != nil {
			continue
		}
		name, _ := vfs.Abs(s.path(f.Path))
		if info, err := os.Stat(name); err == nil && info.Size() == f.Bytes {
			known := stampOf(info)
			known.SHA256 = f.SHA256
			s.digests.used[name] = known
		}
	}
}

func hashFile(ctx context.Context, file vfs.Info) (string, error) {
	return DigestOfStart(ctx, file, math.MaxInt64)
}

// DigestOfStart returns the SHA-256 of a file's first bytes.
func DigestOfStart(ctx context.Context, file vfs.Info, bytes int64) (string, error) {
	f, err := file.Open()
	if err != nil {
		return "", err
	}
	defer f.Close()
	h, start := sha256.New(), io.LimitReader(f, bytes)
	for err == nil && ctx.Err() == nil {
		_, err = io.CopyN(h, start, 16<<20)
	}
	if !errors.Is(err, io.EOF) {
		return "", cmp.Or(err, context.Cause(ctx))
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// Fingerprint returns the SHA-256 of a value's JSON, for use in a Key.
func Fingerprint(value any) string {
	sum := sha256.Sum256(encode(value))
	return hex.EncodeToString(sum[:])
}

// encode returns a value as a line of JSON.
func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // only for types that JSON cannot hold
	}
	return append(encoded, '\n')
}
