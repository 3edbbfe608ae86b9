package extract

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"paperpipe/internal/extract/baseline"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/embedding"
	"paperpipe/internal/model"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

// DefaultEncoder is the hub name of the encoder that OpenEmbedder is given unless the user chooses.
const DefaultEncoder = embedding.DefaultEncoder

// EmbedderNames lists the extractors that run on a neural encoder.
func EmbedderNames() []string { return slices.Sorted(maps.Keys(embedding.Methods)) }

// IsEmbedder reports whether name is one of EmbedderNames.
func IsEmbedder(name string) bool { return embedding.Methods[name] != nil }

// Embedder is an extractor that runs on a neural encoder. It is safe for concurrent use.
type Embedder struct {
	name    string
	rank    embedding.Method
	encoder *model.Encoder
	corpus  baseline.Corpus
}

// OpenEmbedder returns the extractor of that name, on the encoder in a folder or on the hub.
func OpenEmbedder(ctx context.Context, name, encoder string, m model.Options, o Options) (_ *Embedder, err error) {
	e := &Embedder{rank: embedding.Methods[name]}
	var digest []byte
	switch {
	case e.rank == nil:
		return nil, fmt.Errorf("no extractor on an encoder is called %q", name)
	case name == "sifrank":
		if e.corpus, digest, err = corpusFor(name, o.Frequencies); err != nil {
			return nil, err
		}
	case o.Frequencies != nil:
		return nil, takesNoFrequencies(name)
	}
	if e.encoder, err = model.OpenEncoder(ctx, encoder, m); err != nil {
		return nil, err
	}
	e.name = fullName(name, append(digest, DigestOf(e.encoder.Name())...))
	return e, nil
}

// Name returns the extractor's name, "@", and a digest of its encoder and settings.
func (e *Embedder) Name() string { return e.name }

// Extract is that of an Extractor.
func (e *Embedder) Extract(ctx context.Context, p *paper.Paper) (candidates []phrase.Candidate, inputCut bool, err error) {
	d := document.New(p)
	ranked, err := e.rank(ctx, d, e.encoder, e.corpus)
	return offer(d, d.DistinctNames(ranked, maxCandidates)), d.Cut, err
}

// Close frees the encoder's memory.
func (e *Embedder) Close() error { return e.encoder.Close() }
