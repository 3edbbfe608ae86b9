package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	digestsFile = "_work/digests.json"
	// A file this fresh could change again without its time changing, on file
	// systems with coarse clocks, so its digest is not remembered.
	settleTime = 2 * time.Second
)

// digests remembers files' SHA-256 by size and time, to save reading them again.
type digests struct {
	disk disk
	mu   sync.Mutex
	old  map[string]stamp // from the run before
	used map[string]stamp
}

type stamp struct {
	Bytes    int64  `json:"bytes"`
	Modified int64  `json:"modified"`
	SHA256   string `json:"sha256"`
}

type savedDigests struct {
	FormatVersion int              `json:"format_version"`
	Files         map[string]stamp `json:"files"`
}

// loadDigests starts afresh if the cache cannot be read: it only saves time.
func loadDigests(d disk) *digests {
	var saved savedDigests
	if err := d.readJSON(digestsFile, &saved); err != nil || saved.FormatVersion != WorkVersion {
		saved.Files = nil
	}
	return &digests{disk: d, old: saved.Files, used: map[string]stamp{}}
}

func (c *digests) save() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.used) > 0 {
		_ = c.disk.writeJSON(digestsFile, savedDigests{WorkVersion, c.used})
	}
}

// SaveDigests makes the digests so far survive a crash.
func (s *Store) SaveDigests() { s.digests.save() }

// Digest returns the SHA-256 of any file. It reads the file only if its size or
// time differs from the last run's.
func (s *Store) Digest(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	settled := time.Since(info.ModTime()) > settleTime
	c := s.digests
	c.mu.Lock()
	known, ok := c.used[path]
	if !ok {
		known, ok = c.old[path]
	}
	c.mu.Unlock()

	now := stamp{info.Size(), info.ModTime().UnixNano(), known.SHA256}
	if !ok || known != now {
		if now.SHA256, err = hashFile(path); err != nil {
			return "", err
		}
	}
	if settled {
		c.mu.Lock()
		c.used[path] = now
		c.mu.Unlock()
	}
	return now.SHA256, nil
}

func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// Fingerprint returns the SHA-256 of a value's JSON, for use in a Key.
func Fingerprint(value any) string {
	h := sha256.New()
	if err := json.NewEncoder(h).Encode(value); err != nil {
		panic(err) // only for types that JSON cannot hold
	}
	return hex.EncodeToString(h.Sum(nil))
}
