package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/zeebo/xxh3"
)

// identity returns the checkpoint's name, "@", and a digest of all that decides
// its output. The hash tells versions apart and guards against nobody, so it
// is one that reads gigabytes in the time they take to load.
func (c *checkpoint) identity(ctx context.Context, precision string) (string, error) {
	h := xxh3.New()
	facts, files := []any{c.config.text, c.settings, c.rules, precision}, slices.Concat(c.weights.Files, c.chainFiles)
	if c.copier != nil {
		facts = append(facts, c.copier.Config) // which has a digest of the words
	} else {
		files = append(c.tokenizer.Files(), files...)
	}
	if err := json.NewEncoder(h).Encode(facts); err != nil {
		return "", err
	}
	for _, path := range files {
		if err := copyFile(ctx, h, path); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%s@%012x", c.name, h.Sum64()>>16), nil
}

func copyFile(ctx context.Context, w io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	for ctx.Err() == nil {
		if _, err := io.CopyN(w, f, 64<<20); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}
