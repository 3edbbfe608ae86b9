package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"paperpipe/internal/model/network"
)

// identity returns the checkpoint's name, "@", and a digest of all that decides
// its output in fp32. The hash tells versions apart and guards against nobody, so it
// is one that reads gigabytes in the time they take to load.
func (c *checkpoint) identity(ctx context.Context) (string, error) {
	h := xxh3.New()
	facts, files := []any{c.config.text, c.settings, c.rules, network.FP32}, slices.Concat(c.weights.Files, c.chainFiles)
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

// nameIn returns what the model of that identity is called in some precision.
func nameIn(identity string, precision network.Precision) string {
	if precision == network.FP32 {
		return identity
	}
	at := strings.LastIndexByte(identity, '@')
	return fmt.Sprintf("%s@%012x", identity[:at], xxh3.HashString(identity[at:]+string(precision))>>16)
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
