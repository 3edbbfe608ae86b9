package feed_test

import (
	"testing"

	"paperpipe/internal/run"
	"paperpipe/train"
	"paperpipe/train/internal/example"
	"paperpipe/train/internal/feed"
)

func init() {
	feed.MakeExamples = func(t *testing.T, o run.Options, s example.Settings, tokenizer string, words int) error {
		_, err := train.Examples(t.Context(), train.ExampleOptions{Options: o, Settings: s, Tokenizer: tokenizer, Words: words, Dedup: "none"})
		return err
	}
}
