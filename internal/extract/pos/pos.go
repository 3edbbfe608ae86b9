// Package pos is a faster part-of-speech tagger for the model of jdkato/prose, with the same output.
//
// The model is an averaged perceptron. The library builds and looks up twenty
// features for every token; here a word's weights are looked up once, partly
// summed and cached. Where rounding could change a tag, or the library has a
// special rule, the library tags the sentence. BenchmarkTagging compares the two.
package pos

import (
	"strings"
	"sync"

	"github.com/jdkato/prose/v3/tag"

	"paperpipe/internal/phrase/memo"
)

// Tag is a Penn Treebank tag, as its place in Names.
type Tag uint8

// Names returns the name of each Tag. One is empty, for what is not a part of speech.
func Names() []string { return english().names[:none+1] }

var (
	english = sync.OnceValue(load)
	words   = memo.New(func(text string) word { return english().describe(text) })
	library = sync.OnceValue(func() *tag.Tagger {
		t, err := tag.New()
		if err != nil {
			panic("the tagger's embedded model is damaged: " + err.Error())
		}
		return t
	})
)

// Sentence returns the tag of each word of one sentence, in the memory of tags. It is safe in parallel.
func Sentence(tags []Tag, texts []string) []Tag {
	m := english()
	padded := append(make([]*word, 0, 64), &m.edges[0], &m.edges[1])
	for _, text := range texts {
		padded = append(padded, words.Of(text))
	}
	padded, tags = append(padded, &m.edges[2], &m.edges[3]), tags[:0]
	last, beforeLast := start, start2
	for i := range texts {
		t := padded[i+2].fixed
		if t == undecided {
			t = m.decide([5]*word(padded[i:]), last, beforeLast)
		}
		if t == askLibrary {
			return m.byLibrary(tags[:0], texts)
		}
		tags, last, beforeLast = append(tags, t), t, last
	}
	return tags
}

func (m *model) byLibrary(tags []Tag, texts []string) []Tag {
	for _, token := range library().Tag(texts) {
		t, known := m.tags[token.Tag]
		if !known {
			t = none
		}
		tags = append(tags, t)
	}
	return tags
}

// hasOwnRule covers the library's exceptions, as far as package document can spell a token so.
func hasOwnRule(text string) bool {
	switch text {
	case "", "0", "8D", "O.o", "XDD", "xD", "xDD":
		return true
	}
	return strings.IndexByte("-*@", text[0]) >= 0
}

// decide tags the middle one of five words.
func (m *model) decide(w [5]*word, last, beforeLast Tag) Tag {
	const closeCall = 1e-3 // far more than rounding can move a sum
	var sums scores
	byTags := &m.byTags[last][beforeLast]
	for t, own := range &w[2].own {
		sums[t] = own + byTags[t]
	}
	for _, a := range &w[2].afterTag {
		if a.tags>>last&1 != 0 {
			sums.add(a.weights[a.place(last)])
		}
	}
	sums.add(w[0].twoBefore)
	sums.add(w[1].before[0])
	sums.add(w[1].before[1])
	sums.add(w[3].after[0])
	sums.add(w[3].after[1])
	sums.add(w[4].twoAfter)
	best, most, second := 0, float32(-1e9), float32(-1e9)
	for t, sum := range sums[:classes] {
		if sum > most {
			best, most, second = t, sum, most
		} else if sum > second {
			second = sum
		}
	}
	if most-second < closeCall {
		return askLibrary
	}
	return Tag(best)
}

type scores [64]float32

func (s *scores) add(w weights) {
	for _, w := range w {
		s[int(w.tag)%len(s)] += w.value
	}
}
