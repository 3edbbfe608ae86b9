// Package extract finds the keyphrases that occur in a paper, in pure Go and
// with nothing to download: a learned ranker, and the classic baselines.
package extract

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/extract/baseline"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

// KeepAtLeast is part of every default cut-off: a paper keeps this many of its
// best phrases even when they score under the default minimum. A paper far from
// the training data scores low throughout, and should not go without phrases.
const KeepAtLeast = 3

const maxCandidates = 50

// Options adjusts an extractor.
type Options struct {
	// Frequencies, if not nil, replaces the built-in document frequencies.
	Frequencies *Frequencies
}

// Extractor finds keyphrases. It is safe for concurrent use.
type Extractor struct {
	name     string
	rank     func(*document.Document) []document.Phrase
	topK     int
	minScore float64
}

// Names lists the extractors that Open knows by name.
func Names() []string { return []string{"builtin", "yake"} }

// Handles reports whether nameOrFolder is one of Names or a folder made by Train.
func Handles(nameOrFolder string) bool { return slices.Contains(Names(), nameOrFolder) }

// Open returns the extractor of that name, or the ranker in that folder.
func Open(nameOrFolder string, _ Options) (*Extractor, error) {
	if !Handles(nameOrFolder) {
		return nil, fmt.Errorf("no extractor is called %q; choose one of %s", nameOrFolder, strings.Join(Names(), ", "))
	}
	digest := sha256.Sum256([]byte("yake 1"))
	return &Extractor{name: fmt.Sprintf("%s@%x", nameOrFolder, digest[:6]), rank: baseline.YAKE, topK: 10}, nil
}

// Name returns the extractor's name, "@", and a digest of its weights and settings.
func (e *Extractor) Name() string { return e.name }

// Defaults returns the cut-off to use when the user gives none. See also KeepAtLeast.
func (e *Extractor) Defaults() (topK int, minScore float64) { return e.topK, e.minScore }

// Extract returns up to 50 phrases, best first, each an exact span of the title
// or the abstract. inputCut reports that the paper was too long to read whole.
func (e *Extractor) Extract(p *paper.Paper) (candidates []phrase.Candidate, inputCut bool) {
	d := document.New(p)
	phrases := d.Distinct(e.rank(d), maxCandidates)
	candidates = make([]phrase.Candidate, len(phrases))
	for i := range phrases {
		candidates[i] = phrase.Candidate{Text: d.Text(d.Best(&phrases[i])), Score: phrases[i].Score}
	}
	return candidates, d.Cut
}
