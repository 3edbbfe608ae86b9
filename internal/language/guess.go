package language

import (
	"strings"

	"github.com/abadojack/whatlanggo"
)

// guessBytes bounds what the trigram model reads.
const guessBytes = 900

// guess names the language of a text whose counts leave doubt.
func (t *tally) guess(parts []string) string {
	s := t.script()
	prose := proseIn(parts, s)
	if prose == "" {
		return Undetermined
	}
	leader, hits, second := t.leader(s)
	if leader == english && hits-second >= 2 {
		return english
	}
	lang, sure := byTrigrams(prose, t.candidates(s, hits))
	if s == latin && !sure && t.couldBeEnglish(hits) && !beatsEnglish(prose, lang) {
		return english
	}
	switch {
	case lang >= 0 && (sure || hits-second < 2):
		return trigramCodes[lang]
	case hits > second:
		return leader
	}
	return Undetermined
}

// proseIn returns the words of one script, as much from each part.
func proseIn(parts []string, s script) string {
	var prose strings.Builder
	for _, part := range parts {
		for _, piece := range sample(part, guessBytes) {
			for w := nextWord(piece, 0); w.letters > 0; w = nextWord(piece, w.end) {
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

// beatsEnglish reports whether prose is clearly more like lang than like
// English. Its Latin and Greek roots make a list of English terms look faintly
// French or Italian, and most papers are English, so a faint lead is not enough.
func beatsEnglish(prose string, lang whatlanggo.Lang) bool {
	if lang < 0 || lang == whatlanggo.Eng {
		return false
	}
	winner, sure := byTrigrams(prose, whatlanggo.Options{Whitelist: map[whatlanggo.Lang]bool{lang: true, whatlanggo.Eng: true}})
	return winner == lang && sure
}
