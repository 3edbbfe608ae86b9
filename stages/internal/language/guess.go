package language

import (
	"strings"

	"github.com/abadojack/whatlanggo"
)

const (
	guessBytes        = 900 // of each part are read by the trigram model
	tooFewForTrigrams = 6   // words
)

// guess names the language of a text that the counts do not settle.
func (t *tally) guess(parts []string) string {
	s := t.script()
	if code := t.byAlphabet(parts, s); code != "" {
		return code
	}
	prose := proseIn(parts, s)
	if prose == "" {
		return Undetermined
	}
	leader, hits, second := t.leader(s)
	leads := hits > second && hits*wordsPerHit >= t.words()
	if leads && leader == english && (t.accented == 0 || hits-second >= 2) {
		return english
	}
	lang, sure := byTrigrams(prose, t.candidates(s, hits))
	if s == latin && t.couldBeEnglish(hits) && (t.lacksGrammarOf(lang) || !sure && !beatsEnglish(prose, lang)) {
		return english
	}
	switch {
	case leads && (lang < 0 || !sure && hits-second >= 2):
		return leader
	case lang >= 0:
		return trigramCodes[lang]
	}
	return Undetermined
}

// proseIn returns the words of one script.
func proseIn(parts []string, s script) string {
	var prose strings.Builder
	for _, part := range parts {
		for _, piece := range sample(part, guessBytes) {
			for w := (word{}); w.next(piece); {
				if w.script == s {
					prose.WriteString(piece[w.start:w.end])
					prose.WriteByte(' ')
				}
			}
		}
	}
	return prose.String()
}

// candidates leaves out each language that has far fewer function words in the text than the leader.
func (t *tally) candidates(s script, hits int) (o whatlanggo.Options) {
	o.Blacklist = map[whatlanggo.Lang]bool{}
	for i, l := range lexicons {
		if lang, ok := trigramLanguages[l.code]; ok && l.script == s && hits >= 2 && t.hits[i]*2 < hits {
			o.Blacklist[lang] = true
		}
	}
	return o
}

// byTrigrams returns -1 where languages tie, for then the library picks one at random.
func byTrigrams(prose string, o whatlanggo.Options) (lang whatlanggo.Lang, sure bool) {
	info := whatlanggo.DetectWithOptions(prose, o)
	if info.Confidence == 0 {
		return -1, false
	}
	return info.Lang, info.IsReliable()
}

// couldBeEnglish reports whether nothing but trigrams speaks against English.
func (t *tally) couldBeEnglish(hits int) bool {
	return t.hits[0] >= hits && t.accented*10 <= t.size[latin]/3
}

// lacksGrammarOf reports whether lang is a Romance language and the text has no
// accent or function word of it. Their Latin roots make a list of English
// terms look French or Italian, but those cannot go far without a "de" or "di".
func (t *tally) lacksGrammarOf(lang whatlanggo.Lang) bool {
	switch lang {
	case whatlanggo.Fra, whatlanggo.Spa, whatlanggo.Por, whatlanggo.Ita, whatlanggo.Ron:
		return t.foreign == 0 && t.accented == 0 && t.words() >= wordsPerHit
	}
	return false
}

// beatsEnglish reports whether prose is clearly more like lang than like
// English. Most papers are English, so a faint lead is not enough.
func beatsEnglish(prose string, lang whatlanggo.Lang) bool {
	if lang < 0 || lang == whatlanggo.Eng || strings.Count(prose, " ") < tooFewForTrigrams {
		return false
	}
	winner, sure := byTrigrams(prose, whatlanggo.Options{Whitelist: map[whatlanggo.Lang]bool{lang: true, whatlanggo.Eng: true}})
	return winner == lang && sure
}
