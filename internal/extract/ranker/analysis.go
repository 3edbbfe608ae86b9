package ranker

import (
	"paperpipe/internal/extract/document"
)

// candidates returns the phrases that the ranker chooses among: up to five
// words, of which two at most are links such as "of".
func candidates(d *document.Document) []document.Phrase {
	return d.Phrases(5, func(s document.Span) bool {
		links := 0
		for i := s.From + 1; i < s.To-1; i++ {
			if t := &d.Tokens[i]; t.Kind == document.Function {
				if links++; links > 2 || !t.Link() {
					return false
				}
			}
		}
		return true
	})
}

// analysis is what the features of one paper's candidates are read from.
type analysis struct {
	*document.Document
	format
	phrases []document.Phrase
	known   []counts                          // by phrase
	best    []document.Span                   // by phrase: the occurrence to show
	partner []int                             // by phrase: its acronym or long form, or -1
	at      [][document.MaxPhraseTokens]int32 // by first token and length: the phrase there, counted from 1
	words   []word                            // by token

	knownShare float32 // of the two-word candidates, those met in training: how familiar the subject is
	personal   float32 // uses of "we" and "our": an author's abstract, not an indexer's
	colon      int     // the title's first colon, or its end
}

// word describes one token, mostly by its stem.
type word struct {
	known        counts
	opener, head counts // of the spelling
	spelling     document.Key
	count        float32 // in this paper
	first        bool    // the first token with its stem
	centrality   float32 // 1 for the paper's most central word
	inTitle      bool
}

func (t *table) analyse(d *document.Document, phrases []document.Phrase, lookup func(document.Key) counts) *analysis {
	d.Tag()
	a := &analysis{Document: d, format: t.format, phrases: phrases, best: make([]document.Span, len(phrases))}
	a.known = make([]counts, len(a.phrases))
	a.at = make([][document.MaxPhraseTokens]int32, len(d.Tokens))
	keys := make([]document.Key, 0, 1024)
	for i := range a.phrases {
		keys = append(keys, a.phrases[i].Key)
	}
	for i := range d.Tokens {
		if token := &d.Tokens[i]; token.Kind == document.Content {
			keys = append(keys, asOpener(token.Spelling), asHead(token.Spelling))
		}
	}
	t.fetch(keys)
	var pairs, knownPairs float32
	for i := range a.phrases {
		p := &a.phrases[i]
		a.known[i], a.best[i] = lookup(p.Key), d.Best(p)
		for _, s := range p.Spans {
			a.at[s.From][s.Len()-1] = int32(i + 1)
		}
		if p.Len() == 2 {
			pairs++
			knownPairs += flag(a.known[i].text > 0)
		}
	}
	a.knownShare = knownPairs / max(1, pairs)
	a.describeWords(lookup)
	a.pairAcronyms()
	for a.colon < d.TitleLen && d.Tokens[a.colon].Text != ":" {
		a.colon++
	}
	return a
}

// phraseAt returns the index of the candidate with these tokens, or -1.
func (a *analysis) phraseAt(from, to int) int {
	if from < 0 || to <= from || to-from > document.MaxPhraseTokens {
		return -1
	}
	return int(a.at[from][to-from-1]) - 1
}

func (a *analysis) describeWords(lookup func(document.Key) counts) {
	centrality := a.Centrality(document.WordGraph{
		Node:   func(t *document.Token) bool { return t.Kind == document.Content && t.Tag >= document.Adjective },
		Window: 5, Weighted: true, ByPosition: true,
	})
	most := 1e-9
	first := make(map[document.Key]int, len(a.Tokens))
	a.words = make([]word, len(a.Tokens))
	for i := range a.Tokens {
		stem := a.Tokens[i].Stem
		j, seen := first[stem]
		if !seen {
			j, first[stem] = i, i
			a.words[i] = word{known: lookup(stem), inTitle: i < a.TitleLen}
		}
		a.words[j].count++
		a.personal += flag(a.Tokens[i].Lower == "we" || a.Tokens[i].Lower == "our")
		centrality[j] = max(centrality[j], centrality[i])
		most = max(most, centrality[i])
	}
	for i := range a.Tokens {
		j := first[a.Tokens[i].Stem]
		w := a.words[j]
		w.centrality, w.spelling, w.first = float32(centrality[j]/most), a.Tokens[i].Spelling, i == j
		if i == j || w.spelling != a.words[j].spelling {
			w.opener, w.head = lookup(asOpener(w.spelling)), lookup(asHead(w.spelling))
		}
		a.words[i] = w
	}
}

func (a *analysis) pairAcronyms() {
	a.partner = make([]int, len(a.phrases))
	for i := range a.partner {
		a.partner[i] = -1
	}
	for long, short := range a.Acronyms() {
		if l, s := a.phraseAt(long.From, long.To), a.phraseAt(short.From, short.To); l >= 0 && s >= 0 {
			a.partner[l], a.partner[s] = s, l
		}
	}
}

func flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
