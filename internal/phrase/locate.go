package phrase

import (
	"iter"
	"strings"

	"paperpipe/internal/phrase/names"
)

const (
	longestPhrase = 64 // in tokens; a longer one is not looked for
	mostCompared  = 64 // occurrences of a phrase or word, of which the best is taken
)

// occurrence gives the document's token for each token of a phrase, and last
// the token after the phrase. A digit mark may stand for several tokens.
type occurrence []int

func (o occurrence) first() int { return o[0] }
func (o occurrence) end() int   { return o[len(o)-1] }

// locate returns the occurrence of p that shows best how it is written, or nil.
func (d *document) locate(p *lexed) occurrence {
	var best occurrence
	least, compared := 0, 0
	for o := range d.occurrences(p) {
		if cost := d.cost(p, o); best == nil || cost < least {
			best, least = append(best[:0], o...), cost
		}
		if compared++; least == 0 || compared == mostCompared {
			break
		}
	}
	return best
}

// What counts against an occurrence, each outweighing all those before it.
const (
	otherSpelling = 1 << iota
	capitalised
	atSentenceStart
	inHeadline
	acronymLost
	otherWord
	partOfName
)

func (d *document) cost(p *lexed, o occurrence) int {
	cost := 0
	if !strings.EqualFold(d.span(o.first(), o.end()), p.span(0, len(p.tokens))) {
		cost |= otherSpelling
	}
	if d.cutsName(o) {
		cost |= partOfName
	}
	for k, t := range p.tokens {
		if p.charge(k) == "" && d.charge(o[k]) != "" {
			cost |= otherWord
		}
		if t.kind != word {
			continue
		}
		offered, written := p.written(k), d.written(o[k])
		if cost&otherSpelling != 0 && !sameWord(fold(offered), fold(written)) {
			cost |= otherWord
		}
		switch n := capitals(written); {
		case capitals(offered) > 1 && n < 2 && (len(p.tokens) == 1 || capitals(p.text) < len(p.text)/2):
			cost |= acronymLost
		case n == 0:
		case d.style(o[k]) != prose:
			cost |= inHeadline
		case n == 1 && d.opensSentence(o[k]):
			cost |= atSentenceStart
		case n == 1:
			cost |= capitalised
		}
	}
	return cost
}

// occurrences yields the places where p occurs, in order. The slice is reused.
func (d *document) occurrences(p *lexed) iter.Seq[occurrence] {
	return func(yield func(occurrence) bool) {
		if len(p.tokens) > longestPhrase {
			return
		}
		anchor := d.anchor(p)
		o := make(occurrence, len(p.tokens)+1)
		for at := range d.withStem(p.tokens[anchor].stem) {
			if start := d.stepBack(p, anchor, at); start >= 0 && d.match(p, start, o) && !yield(o) {
				return
			}
		}
	}
}

// anchor picks the word of p that is rarest in the document, or else its first token.
func (d *document) anchor(p *lexed) int {
	anchor, least := 0, len(d.tokens)+1
	for k, t := range p.tokens {
		if t.kind != word && t.kind != character {
			continue
		}
		if n := d.count(t.stem); n < least {
			anchor, least = k, n
		}
	}
	return anchor
}

// stepBack returns where p would start if its token k were the document's token at.
func (d *document) stepBack(p *lexed, k, at int) int {
	for k--; k >= 0 && at >= 0; k-- {
		at--
		if p.tokens[k].kind == digitMark && !p.continuesNumber(k) {
			for steps := 0; steps < longestAcronym && at > 0 && d.tokens[at].glued && d.continuesNumber(at); steps++ {
				at--
			}
		}
	}
	return at
}

// continuesNumber says whether token i is a later part of "802.11" or "10,000".
func (l *lexed) continuesNumber(i int) bool {
	return i > 0 && i < len(l.tokens) && l.tokens[i].numeric() && l.tokens[i-1].numeric() && l.tokens[i].gap&(dot|pause) != 0
}

// match says whether p occurs from token at, and fills in o.
func (d *document) match(p *lexed, at int, o occurrence) bool {
	if d.tokens[at].glued {
		return false
	}
	for k, t := range p.tokens {
		if at == len(d.tokens) || !d.fits(t, at) || k > 0 && d.tokens[at].gap&^(t.gap&^sentenceEnd) != 0 {
			return false
		}
		if sign := p.charge(k); sign != "" && names.PlainSign(sign) != names.PlainSign(d.charge(at)) {
			return false
		}
		o[k] = at
		at++
		if t.placeholder() && !p.continuesNumber(k+1) {
			// The mark stands for all of "802.11", and at the end for all of "802.11n".
			last := k == len(p.tokens)-1
			for at < len(d.tokens) && at-o[k] < longestAcronym && d.tokens[at].glued && (last || d.continuesNumber(at)) {
				at++
			}
		}
	}
	o[len(p.tokens)] = at
	return at == len(d.tokens) || !d.tokens[at].glued
}

// fits says whether a phrase's token can stand for the document's token i.
func (d *document) fits(t token, i int) bool {
	switch found := d.tokens[i]; {
	case t.stem == found.stem:
		return true
	case t.kind == unknown:
		return !d.tokenised && !names.FunctionWord(fold(d.written(i)))
	default:
		return t.kind == digitMark && found.kind == number || t.kind == number && found.kind == digitMark
	}
}
