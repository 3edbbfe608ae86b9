package phrase

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// boundary joins title and abstract. It reads as the end of a sentence, and no
// token can span it.
const boundary = "\n|\n"

// document is a paper, indexed for finding phrases.
type document struct {
	lexed
	abstractStart int            // in bytes
	abstractToken int            // the first token of the abstract
	first         map[string]int // the first token with each stem
	entries       []entry        // one for each token
	acronyms      map[string]string
	styles        [2]style // of title and abstract
	tokenised     bool     // the text is a benchmark's, not a reader's
	digitMark     string   // as the text spells it, if it has one
	damaged       map[string]string
}

type entry struct {
	next  int32 // the next token with the same stem, or 0
	count int32 // tokens with that stem from here on
	char  int32 // code points before the token
}

func newDocument(title, abstract string) *document {
	d := &document{lexed: lex(title + boundary + abstract), abstractStart: len(title) + len(boundary)}
	d.entries = make([]entry, len(d.tokens))
	at, char := 0, 0
	for i, t := range d.tokens {
		char += utf8.RuneCountInString(d.text[at:t.start])
		at, d.entries[i].char = t.start, int32(char)
		if t.start < d.abstractStart {
			d.abstractToken++
		}
		if t.kind == digitMark {
			d.digitMark = d.written(i)
		}
	}
	d.index()
	d.acronyms = d.lexed.acronyms()
	d.styles = [2]style{d.titleStyle(), d.abstractStyle()}
	d.tokenised = d.digitMark != "" || d.spacedOutLowerCase(title, abstract)
	return d
}

func (d *document) index() {
	d.first = make(map[string]int, min(len(d.tokens), 4096))
	for i := len(d.tokens) - 1; i >= 0; i-- {
		e, stem := &d.entries[i], d.tokens[i].stem
		e.count = 1
		if next, ok := d.first[stem]; ok {
			e.next, e.count = int32(next), d.entries[next].count+1
		}
		d.first[stem] = i
	}
}

func (d *document) spacedOutLowerCase(title, abstract string) bool {
	spaced := strings.HasSuffix(strings.TrimSpace(title), " .") || strings.HasSuffix(abstract, " .") ||
		strings.Contains(abstract, " . ")
	return spaced && capitals(d.text) == 0
}

// withStem yields the tokens that have a stem, in order.
func (d *document) withStem(stem string) iter.Seq[int] {
	return func(yield func(int) bool) {
		i, ok := d.first[stem]
		for ok && yield(i) {
			i = int(d.entries[i].next)
			ok = i != 0
		}
	}
}

func (d *document) count(stem string) int {
	if i, ok := d.first[stem]; ok {
		return int(d.entries[i].count)
	}
	return 0
}

// chars counts the code points before a byte that lies near token i.
func (d *document) chars(at, i int) int {
	start, char := d.tokens[i].start, int(d.entries[i].char)
	if at < start {
		return char - utf8.RuneCountInString(d.text[at:start])
	}
	return char + utf8.RuneCountInString(d.text[start:at])
}
