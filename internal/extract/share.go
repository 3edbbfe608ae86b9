package extract

import (
	"strings"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/phrase/porter"
)

// WordShares returns a function for the share of the built-in model's
// training papers that hold a word, and a digest of those counts.
func WordShares() (share func(word string) float64, digest []byte, err error) {
	corpus, digest, err := corpusFor(Builtin, nil)
	return func(word string) float64 {
		key := document.Key(0).Then(document.KeyOf(porter.Stem(strings.ToLower(word))))
		return float64(corpus.PapersWith(key)) / float64(corpus.Papers())
	}, digest, err
}
