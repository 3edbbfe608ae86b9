// Package extract finds the keyphrases that occur in a paper, by a learned
// ranker or a classic baseline. Most are pure Go with nothing to download; an
// Embedder needs a neural encoder. A Selector adds phrases from other sources.
package extract

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/extract/baseline"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

// Builtin names the ranker that is embedded, which is the default model.
const Builtin = "builtin"

// KeepAtLeast is part of every default cut-off: a paper keeps this many of its
// best phrases even when they score under the default minimum. A paper far from
// the training data scores low throughout, and should not go without phrases.
const KeepAtLeast = ranker.KeepAtLeast

const (
	maxCandidates = 50

	// revision goes into every name's digest. Raise it when a change to the code changes the phrases.
	revision = 3
)

// Options adjusts an extractor.
type Options struct {
	// Frequencies, if not nil, replaces the built-in document frequencies of
	// tfidf, kpminer, kea and sifrank. Open refuses it for the others.
	Frequencies *Frequencies
}

// Extractor finds keyphrases. It is safe for concurrent use.
type Extractor struct {
	name     string
	rank     rankFunc
	minScore float64
	learned  bool
}

type rankFunc func(*document.Document) []document.Phrase

// method is a baseline. One of its two functions is set.
type method struct {
	name       string
	alone      rankFunc
	withCorpus func(*document.Document, baseline.Corpus) []document.Phrase
}

var methods = []method{
	{name: "tfidf", withCorpus: baseline.TFIDF},
	{name: "yake", alone: baseline.YAKE},
	{name: "kpminer", withCorpus: baseline.KPMiner},
	{name: "textrank", alone: baseline.TextRank},
	{name: "singlerank", alone: baseline.SingleRank},
	{name: "positionrank", alone: baseline.PositionRank},
	{name: "multipartiterank", alone: baseline.MultipartiteRank},
	{name: "kea", withCorpus: baseline.Kea},
}

// Names lists the extractors that Open knows by name, the default first.
func Names() []string {
	names := []string{Builtin}
	for _, m := range methods {
		names = append(names, m.name)
	}
	return names
}

// Handles reports whether nameOrFolder is one of Names or a folder made by Train.
func Handles(nameOrFolder string) bool {
	return slices.Contains(Names(), nameOrFolder) || isRankerFolder(nameOrFolder)
}

// Open returns the extractor of that name, or the ranker in that folder.
func Open(nameOrFolder string, o Options) (*Extractor, error) {
	if !Handles(nameOrFolder) {
		return nil, fmt.Errorf("no extractor is called %q; choose one of %s, or a folder made by `pipeline run train --recipe ranker`",
			nameOrFolder, strings.Join(Names(), ", "))
	}
	i := slices.IndexFunc(methods, func(m method) bool { return m.name == nameOrFolder })
	switch {
	case i >= 0 && methods[i].withCorpus != nil:
		return openWithCorpus(methods[i], o.Frequencies)
	case o.Frequencies != nil:
		return nil, takesNoFrequencies(nameOrFolder)
	case i >= 0:
		return &Extractor{name: fullName(nameOrFolder, nil), rank: methods[i].alone}, nil
	}
	r, err := openRanker(nameOrFolder)
	if err != nil {
		return nil, err
	}
	return &Extractor{name: fullName(r.name, r.digest[:]), rank: r.Rank, minScore: r.MinScore(), learned: true}, nil
}

func takesNoFrequencies(name string) error {
	return fmt.Errorf("%s takes no document frequencies from a corpus; only tfidf, kpminer, kea and sifrank do", name)
}

// corpusFor returns the user's document frequencies or else the built-in ones, and what tells them from others.
func corpusFor(name string, own *Frequencies) (_ baseline.Corpus, digest []byte, err error) {
	switch {
	case own == nil:
		r, err := builtin()
		return r, r.digest[:], err
	case own.Papers() == 0:
		return nil, nil, fmt.Errorf("the corpus for %s's document frequencies has no papers; give one that has, or none", name)
	}
	return own, fmt.Append(nil, own.Papers(), own.sum.Load()), nil
}

func openWithCorpus(m method, own *Frequencies) (*Extractor, error) {
	corpus, digest, err := corpusFor(m.name, own)
	if err != nil {
		return nil, err
	}
	rank := func(d *document.Document) []document.Phrase { return m.withCorpus(d, corpus) }
	return &Extractor{name: fullName(m.name, digest), rank: rank}, nil
}

// DigestOf returns what follows the "@" of a model's name. The rest changes when its folder is renamed.
func DigestOf(name string) string { return name[strings.LastIndexByte(name, '@')+1:] }

func fullName(name string, weights []byte) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %d %x", name, revision, weights))
	return fmt.Sprintf("%s@%x", name, digest[:6])
}

// Name returns the extractor's name, "@", and a digest of its weights and settings.
func (e *Extractor) Name() string { return e.name }

// Defaults returns the cut-off to use when the user gives none. See also KeepAtLeast.
func (e *Extractor) Defaults() (topK int, minScore float64) { return ranker.TopK, e.minScore }

// Extract returns up to 50 phrases, best first, each an exact span of the title
// or the abstract. inputCut reports that the paper was too long to read whole.
func (e *Extractor) Extract(p *paper.Paper) (candidates []phrase.Candidate, inputCut bool) {
	d := document.New(p)
	if e.learned {
		return offer(d, d.Distinct(e.rank(d), maxCandidates)), d.Cut
	}
	return offer(d, d.DistinctNames(e.rank(d), maxCandidates)), d.Cut
}

func offer(d *document.Document, phrases []document.Phrase) []phrase.Candidate {
	candidates := make([]phrase.Candidate, len(phrases))
	for i := range phrases {
		candidates[i] = phrase.Candidate{Text: d.Text(d.Best(&phrases[i])), Score: phrases[i].Score}
	}
	return candidates
}
