package ranker

import (
	"slices"
	"strings"

	"paperpipe/internal/extract/document"
)

// terms returns the candidates that read as terms, or all if none does.
func (a *analysis) terms() []int {
	if terms := slices.DeleteFunc(a.all(), func(i int) bool { return !a.readsAsTerm(i) || a.isNoise(i) }); len(terms) > 0 {
		return terms
	}
	return a.all()
}

func (a *analysis) all() []int {
	all := make([]int, len(a.phrases))
	for i := range all {
		all[i] = i
	}
	return all
}

// readsAsTerm reports whether a reader would take candidate i for the name of
// something. The models would let a verb or a dangling adjective through
// whenever a paper is too unfamiliar to offer them anything likelier. The
// tagger errs on technical words, so the training labels can overrule it.
func (a *analysis) readsAsTerm(i int) bool {
	known := a.known[i]
	established := known.gold >= 2 && known.keyRate() > 0.015
	return slices.ContainsFunc(a.phrases[i].Spans, func(s document.Span) bool {
		if s.Len() == 1 && a.Tokens[s.From].Tag == document.Adjective && a.After(s).Tag.Nominal() && !a.Tokens[s.From].AllCapitals() {
			return false // "bilateral involvement"
		}
		if a.isHyphenatedModifier(s) {
			return false
		}
		if established && (s.Len() > 1 || a.words[s.From].head.keyRate() > 0.01) { // "acceleration" does not vouch for "accelerating"
			return true
		}
		return a.opensAsTerm(s) && a.endsAsTerm(s) && !a.holdsClause(s) && !a.listsAlternatives(s) &&
			(known.gold > 0 || !a.qualifiesWhatFollows(s))
	})
}

// opensAsTerm is false for "explaining teleportation" and "possible detectability".
func (a *analysis) opensAsTerm(s document.Span) bool {
	tag, opener := a.Tokens[s.From].Tag, a.words[s.From].opener
	verb := tag == document.Verb || tag == document.Gerund
	return !seldom(opener) && (!verb || opener.gold > 0 && opener.keyRate() > 0.015 || opener.text < 10)
}

// endsAsTerm is false for "radiation valid", "integer d" and "Kurepa 1971".
func (a *analysis) endsAsTerm(s document.Span) bool {
	t, head := &a.Tokens[s.To-1], a.words[s.To-1].head
	switch {
	case t.Kind == document.Number:
		return len(t.Text) != 4 || t.Text < "1900" || t.Text > "2099"
	case a.Cased && t.AllCapitals(), t.Name, t.InName:
		return true
	case seldom(head), head.gold == 0 && head.text >= 20 && strings.HasSuffix(t.Lower, "ing"):
		return false
	case len(t.Text) == 1 && !t.Capitalised() && t.Joint == document.Apart:
		return false
	}
	return t.Tag.IsNoun() || head.gold >= 2 && head.keyRate() > 0.01
}

// seldom is true of a word that is common in papers and next to never has this place in a keyphrase.
func seldom(c counts) bool { return c.text > 600*(c.gold+1) }

// holdsClause is true for "voters chose Okonkwo", but not for "model checking tool".
func (a *analysis) holdsClause(s document.Span) bool {
	for i := max(s.From+1, a.TitleLen); i < s.To-1; i++ {
		t, next := &a.Tokens[i], &a.Tokens[i+1]
		if t.Joint == document.Hyphen || next.Joint == document.Hyphen || t.Capitalised() {
			continue
		}
		takesObject := next.Tag == document.Determiner || next.Tag == document.ProperNoun && !next.AllCapitals()
		if t.Tag == document.Verb && a.words[i].head.keyRate() < 0.01 || t.Tag == document.Participle && takesObject {
			return true
		}
	}
	return false
}

// listsAlternatives is true for "Heisenberg equations/relations", but not for "disk I/O".
func (a *analysis) listsAlternatives(s document.Span) bool {
	for i := s.From + 1; i < s.To; i++ {
		if a.Tokens[i].Joint == document.Slash && min(len(a.Tokens[i].Text), len(a.Tokens[i-1].Text)) > 4 {
			return true
		}
	}
	return false
}

// isHyphenatedModifier is true for "low-fat" before "milk".
func (a *analysis) isHyphenatedModifier(s document.Span) bool {
	last, after := &a.Tokens[s.To-1], a.After(s)
	return last.Joint == document.Hyphen && last.Kind == document.Content && !last.AllCapitals() && !last.Name && !last.InName &&
		shapeOf(a.Document, s.To-1) <= capitalised && after.Kind == document.Content && after.Joint == document.Apart && after.Tag.Nominal()
}

// qualifiesWhatFollows is true for "smooth Fano" before "polytopes".
func (a *analysis) qualifiesWhatFollows(s document.Span) bool {
	last, after := &a.Tokens[s.To-1], a.After(s)
	if !after.Tag.IsNoun() || after.Joint == document.Hyphen || last.Name || last.InName {
		return false
	}
	ordinaryName := last.Capitalised() && strings.HasSuffix(last.Lower, last.Text[1:])
	return ordinaryName && !a.OpensSentence(s.To-1) && (s.From < a.TitleLen || !after.Capitalised())
}

// completeName gives a lone surname the first name that the text has for it.
// News says "Mr. Rothman" throughout, and "Steve Rothman" once.
func completeName(d *document.Document, p *document.Phrase) {
	titled := func(s document.Span) bool {
		return s.From > 1 && d.Tokens[s.From-1].Text == "." && slices.Contains(honorifics, d.Tokens[s.From-2].Text)
	}
	if p.Len() > 1 || !slices.ContainsFunc(p.Spans, titled) {
		return
	}
	for _, s := range p.Spans {
		before := d.Before(s)
		if s.From >= d.TitleLen && before.Kind == document.Content && before.Capitalised() && before.Joint == document.Apart {
			p.Spans = []document.Span{{From: s.From - 1, To: s.To}}
			return
		}
	}
}

var honorifics = []string{"Mr", "Mrs", "Ms", "Dr"}
