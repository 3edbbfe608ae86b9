package store

import (
	"context"
	"encoding/json"
	"maps"
	"os"

	"paperpipe/internal/storage/vfs"
)

// DigestCache is a Store's memory of digests, for a reader that holds no folder. It forgets none of them.
type DigestCache struct{ digests }

// LoadDigestCache starts afresh if the file cannot be read: it only saves time.
func LoadDigestCache(path string) *DigestCache {
	var saved savedDigests
	c := &DigestCache{digests{used: map[string]stamp{}}}
	if content, err := os.ReadFile(path); err == nil && json.Unmarshal(content, &saved) == nil && saved.FormatVersion == WorkVersion {
		maps.Copy(c.used, saved.Files)
	}
	return c
}

// Digest returns a file's SHA-256, reading it only if its size, time or ETag is new.
func (c *DigestCache) Digest(ctx context.Context, file vfs.Info) (string, error) {
	return c.find(file, func() (string, error) { return hashFile(ctx, file) })
}

// Encode returns what LoadDigestCache reads.
func (c *DigestCache) Encode() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return encode(savedDigests{WorkVersion, c.used})
}
