// Package bank keeps the keyphrases of a user's labelled papers, and says which
// of them suit a new paper, whether or not its text has them.
//
// Three kinds of evidence bring a phrase up: the most similar training papers
// have it, it went with phrases that the text has, or all its words are in the
// text. A model, fitted to training papers that were each hidden from the bank
// in turn, makes a probability of that.
package bank

import (
	"sync"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

// Bank is safe for concurrent use.
type Bank struct {
	stored

	phrases  []entry
	byKey    map[document.Key]int32   // a phrase's number, or onlyStart
	byRarest map[document.Key][]int32 // the phrases of several words, by their rarest
	termOf   map[document.Key]int32
	// These two repeat what phrases has, packed: a search asks them of thousands of phrases.
	wordTerms lists     // by phrase: its words, as terms
	listed    []float32 // by phrase: the papers that list it
	searches  sync.Pool
}

// onlyStart marks the first words of a phrase, where they are none themselves.
const onlyStart = -1

// stored is what a bank's file holds. The rest is worked out from it.
type stored struct {
	texts  []string // by phrase
	inText []uint32 // by phrase: the papers whose text has it
	hits   []uint32 // by phrase: those of them that list it
	labels lists    // by paper: its phrases

	terms     []document.Key // words, and phrases that several papers list
	frequency []uint32       // by term: the papers that have it
	postings  lists          // by term: the papers in which it weighs most
	weights   []uint8        // by posting

	present, absent judge
}

// lists is a list of lists in one array.
type lists struct{ ends, items []uint32 }

func (l *lists) bounds(i int32) (from, to uint32) {
	if i > 0 {
		from = l.ends[i-1]
	}
	return from, l.ends[i]
}

func (l *lists) at(i int32) []uint32 {
	from, to := l.bounds(i)
	return l.items[from:to]
}

// entry is a phrase.
type entry struct {
	key    document.Key
	stems  []document.Key
	words  []document.Key // the stems of its content words
	short  document.Key   // of its initials, or 0
	papers []uint32       // that list it
}

// judge turns rows of features into log-odds.
type judge struct {
	linear boost.Linear
	forest boost.Forest
	quick  *boost.Quick // the same forest
}

func (j *judge) logOdds(rows boost.Rows) []float32 {
	odds := j.quick.Predict(rows)
	j.linear.AddTo(odds, rows)
	return odds
}

// Papers returns how many papers the bank was made from.
func (b *Bank) Papers() int { return len(b.labels.ends) }

// Phrases returns how many different phrases they have.
func (b *Bank) Phrases() int { return len(b.texts) }

// indexPhrases works out what is known of each phrase from its text and the labels.
func (b *Bank) indexPhrases() {
	b.phrases, b.byKey = make([]entry, len(b.texts)), make(map[document.Key]int32, 2*len(b.texts))
	for i, text := range b.texts {
		e := &b.phrases[i]
		var initials []byte
		for _, t := range document.Words(text) {
			if _, known := b.byKey[e.key]; !known && e.key != 0 {
				b.byKey[e.key] = onlyStart
			}
			e.key, e.stems = e.key.Then(t.Stem), append(e.stems, t.Stem)
			if t.Kind == document.Content {
				e.words, initials = append(e.words, t.Stem), append(initials, t.Lower[0])
			}
		}
		if b.byKey[e.key] = int32(i); len(initials) > 1 {
			e.short = document.KeyOf(string(initials))
		}
	}
	for paper := range b.Papers() {
		for _, phrase := range b.labels.at(int32(paper)) {
			b.phrases[phrase].papers = append(b.phrases[phrase].papers, uint32(paper))
		}
	}
}

func (b *Bank) indexTerms() {
	b.termOf, b.byRarest = make(map[document.Key]int32, len(b.terms)), make(map[document.Key][]int32)
	for i, key := range b.terms {
		b.termOf[key] = int32(i)
	}
	for i := range b.phrases {
		e := &b.phrases[i]
		for _, word := range e.words {
			b.wordTerms.items = append(b.wordTerms.items, uint32(b.termOf[word]))
		}
		b.wordTerms.ends, b.listed = append(b.wordTerms.ends, uint32(len(b.wordTerms.items))), append(b.listed, float32(len(e.papers)))
		if len(e.stems) > 1 && len(e.words) > 0 {
			rarest := e.words[0]
			for _, word := range e.words[1:] {
				if b.papersWith(word) < b.papersWith(rarest) {
					rarest = word
				}
			}
			b.byRarest[rarest] = append(b.byRarest[rarest], int32(i))
		}
	}
	b.searches.New = func() any { return newSearch(b) }
}

func (b *Bank) papersWith(term document.Key) uint32 {
	if i, ok := b.termOf[term]; ok {
		return b.frequency[i]
	}
	return 0
}

// Suggestion is how the bank rates one phrase for one paper.
type Suggestion struct {
	Key     document.Key
	Stems   []document.Key
	Text    string  // as the training papers most often spell it
	LogOdds float32 // that the paper's author would list it
	Votes   float32 // the share of the similar papers that do, the nearest counting most
}

// Advice is the bank's suggestions for a paper.
type Advice struct {
	Present, Absent []Suggestion // in no order
	// WordVotes has, for a stem, the share of the similar papers that have it in a keyphrase.
	WordVotes map[document.Key]float32
}

// Advise returns the phrases that may suit d.
func (b *Bank) Advise(d *document.Document) Advice {
	s := b.searches.Get().(*search)
	defer b.searches.Put(s)
	s.run(d, nobody)
	suggest := func(j *judge, phrases []int32) []Suggestion {
		suggestions := make([]Suggestion, len(phrases))
		for i, odds := range j.logOdds(s.describe(phrases)) {
			e := &b.phrases[phrases[i]]
			suggestions[i] = Suggestion{e.key, e.stems, b.texts[phrases[i]], odds, s.evidence[phrases[i]].votes}
		}
		return suggestions
	}
	return Advice{suggest(&b.present, s.present), suggest(&b.absent, s.absent), s.wordVotes}
}
