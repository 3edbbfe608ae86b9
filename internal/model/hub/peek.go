package hub

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

// Config returns the model's config.json from the cache or else from the hub, and stores nothing.
func (s *Snapshot) Config(ctx context.Context) ([]byte, error) {
	if content, err := os.ReadFile(filepath.Join(s.Folder(), anchor)); err == nil || s.cacheOnly {
		return content, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.stallTimeout)
	defer cancel()
	resp, err := s.send(ctx, http.MethodGet, s.fileURL(s.commit, anchor), 0)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(io.LimitReader(resp.Body, 1<<20))
}
