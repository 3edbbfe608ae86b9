// Package cache names the folders in which pipeline keeps what it can make again.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns the absolute path of a folder in the user's cache, or under PIPELINE_CACHE. It does not make it.
func Dir(elem ...string) (string, error) {
	root := os.Getenv("PIPELINE_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache folder: %w; set PIPELINE_CACHE", err)
		}
		root = filepath.Join(user, "pipeline")
	}
	return filepath.Abs(filepath.Join(root, filepath.Join(elem...)))
}
