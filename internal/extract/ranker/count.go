package ranker

import (
	"slices"

	"paperpipe/internal/extract/document"
)

// Besides phrases, the table counts how often a word, spelt just so, starts or
// ends a keyphrase. That tells "optimization" from "optimize", which share a
// stem, and "neural" from "novel", which share a part of speech.
func asOpener(spelling document.Key) document.Key { return document.Key(1).Then(spelling) }
func asHead(spelling document.Key) document.Key   { return document.Key(2).Then(spelling) }

// labels holds every run of words within a paper's keyphrases, and says which
// are whole ones. Their openers and heads count as whole.
type labels map[document.Key]bool

func labelsOf(gold []string) labels {
	const longest = 12
	l := make(labels)
	for _, phrase := range gold {
		words := document.Words(phrase)
		if len(words) == 0 || len(words) > longest {
			continue
		}
		l[asOpener(words[0].Spelling)] = true
		l[asHead(words[len(words)-1].Spelling)] = true
		for from := range words {
			var key document.Key
			for i, w := range words[from:] {
				key = key.Then(w.Stem)
				l[key] = l[key] || i == len(words)-1
			}
		}
	}
	return l
}

// A mention is one paper's share of one entry: a fingerprint above four flags.
type mention uint64

const (
	inText mention = 1 << iota
	inPart
	inGold
	inMain
	flagBits = iota
)

// mentions lists, once each, a paper's words, candidates and keyphrases.
func mentions(d *document.Document, own labels) []mention {
	flags := make(map[document.Key]mention, 4*len(d.Tokens))
	for i := range d.Tokens {
		t := &d.Tokens[i]
		spelling := t.Spelling
		flags[t.Stem], flags[asOpener(spelling)], flags[asHead(spelling)] = inText, inText, inText
	}
	phrases := candidates(d)
	for _, p := range phrases {
		flags[p.Key] = inText
	}
	for key := range mainPhrases(d, phrases) {
		flags[key] |= inMain
	}
	for key, isGold := range own {
		if flags[key] != 0 {
			flags[key] |= inPart
		}
		if isGold {
			flags[key] |= inGold
		}
	}
	list := make([]mention, 0, len(flags))
	for key, f := range flags {
		list = append(list, mention(fingerprint(key))<<flagBits|f)
	}
	return list
}

// mainPhrases are those that a paper has in its title, or more than once.
func mainPhrases(d *document.Document, phrases []document.Phrase) map[document.Key]bool {
	main := make(map[document.Key]bool, len(phrases)/4)
	for i := range phrases {
		if p := &phrases[i]; len(p.Spans) > 1 || p.First() < d.TitleLen {
			main[p.Key] = true
		}
	}
	return main
}

// newTable adds up the mentions of some papers, and keeps the best-known phrases that fit.
func newTable(all []mention, papers int) *table {
	slices.Sort(all)
	t := &table{format: current, papers: uint32(papers), minEvidence: 2}
	var e entry
	for i, m := range all {
		e.text += uint32(m & inText)
		e.part += uint32(m & inPart / inPart)
		e.gold += uint32(m & inGold / inGold)
		e.main += uint32(m & inMain / inMain)
		e.key += uint32(m & inText * (m & inGold / inGold))
		if i+1 == len(all) || all[i+1]>>flagBits != m>>flagBits {
			if e.fingerprint = uint32(m >> flagBits); e.evidence() >= t.minEvidence {
				t.entries = append(t.entries, e)
			}
			e = entry{}
		}
	}
	for len(t.entries) > maxEntries {
		t.minEvidence++
		t.entries = slices.DeleteFunc(t.entries, func(e entry) bool { return e.evidence() < t.minEvidence })
	}
	t.buildIndex()
	return t
}
