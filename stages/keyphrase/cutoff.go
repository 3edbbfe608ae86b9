package keyphrase

import (
	"cmp"
	"slices"

	"paperpipe/internal/phrase"
	"paperpipe/internal/thesaurus"
	"paperpipe/paper"
)

// cutOff chooses among a paper's phrases.
type cutOff struct {
	topK     int // 0 for no limit
	minScore float64
	atLeast  int // this many stay whatever their scores
	// absent, if not nil, is for the absent phrases, and the rest then counts the present ones alone.
	absent *cutOff
	// excluded phrases are dropped before any is counted.
	excluded thesaurus.StopList
}

// cutOff is the user's if they gave either part of one, so that --top-k 10 gives ten.
func (o Options) cutOff(p predictor) cutOff {
	if o.TopK == nil && o.MinScore == nil {
		return p.defaults()
	}
	var c cutOff
	if o.TopK != nil {
		c.topK = *o.TopK
	}
	if o.MinScore != nil {
		c.minScore = *o.MinScore
	}
	return c
}

// choose resolves a paper's candidates and cuts them off. Resolving is costly and
// seldom drops many, so it tries the first few before it takes on them all.
func (c cutOff) choose(title, abstract string, candidates []phrase.Candidate) []paper.Keyphrase {
	if few := c.topK + 2; c.topK > 0 && c.absent == nil && len(candidates) > few {
		if phrases := c.resolve(title, abstract, candidates[:few]); len(phrases) >= c.topK && slices.IsSortedFunc(candidates, byScore) {
			return c.apply(phrases)
		}
	}
	return c.apply(c.resolve(title, abstract, candidates))
}

// resolve tries both keys of a phrase on the stop list: an acronym's Stem is that of its long form.
func (c cutOff) resolve(title, abstract string, candidates []phrase.Candidate) []paper.Keyphrase {
	return slices.DeleteFunc(phrase.Resolve(title, abstract, candidates), func(k paper.Keyphrase) bool {
		return c.excluded[k.Stem] || c.excluded.Has(k.Phrase)
	})
}

func byScore(a, b phrase.Candidate) int { return cmp.Compare(b.Score, a.Score) }

func (c cutOff) apply(phrases []paper.Keyphrase) []paper.Keyphrase {
	kept := phrases[:0]
	var met, taken [2]int
	for _, k := range phrases {
		rule, kind := c, 0
		if c.absent != nil && !k.Present {
			rule, kind = *c.absent, 1
		}
		if (k.Score >= rule.minScore || met[kind] < rule.atLeast) && (rule.topK == 0 || taken[kind] < rule.topK) {
			kept = append(kept, k)
			taken[kind]++
		}
		met[kind]++
	}
	return kept
}

// settings are what goes into the model's digest.
func (c cutOff) settings() []any {
	settings := []any{c.topK, c.minScore, c.atLeast}
	if c.absent != nil {
		settings = append(settings, c.absent.settings())
	}
	if len(c.excluded) > 0 {
		settings = append(settings, c.excluded)
	}
	return settings
}
