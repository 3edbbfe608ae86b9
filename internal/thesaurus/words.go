package thesaurus

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/internal/phrase"
	"paperpipe/internal/phrase/memo"
)

// word is a word of a paper or a label.
type word struct {
	written string
	before  string // what parts it from the previous word
	wordFacts
}

type wordFacts struct {
	key      string
	function bool // such as "of", which says nothing alone
	acronym  bool
}

const (
	functionWords  = " a an the and or of in on at to for from by with as is are was be it its we our no not can may will who "
	longestAcronym = 5
)

var facts = memo.New(func(written string) wordFacts {
	short := strings.TrimSuffix(written, "s")
	acronym := len(short) > 1 && len(short) <= longestAcronym && inCapitals(short)
	return wordFacts{phrase.Key(written), !acronym && strings.Contains(functionWords, " "+strings.ToLower(written)+" "), acronym}
})

func inCapitals(s string) bool {
	return strings.ContainsFunc(s, unicode.IsUpper) && !strings.ContainsFunc(s, unicode.IsLower)
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// appendWords splits a text. A word keeps its signs ("C++", "HER2−") and loses its "'s".
// In a text that is all capitals they mark no acronym.
func appendWords(words []word, text string) []word {
	if len(text) > longestAcronym && inCapitals(text) && strings.Contains(text, " ") {
		text = strings.ToLower(text)
	}
	for first := true; ; first = false {
		start := strings.IndexFunc(text, isWordRune)
		if start < 0 {
			return words
		}
		w := word{before: text[:start]}
		if text = text[start:]; first {
			w.before = ";"
		}
		end := strings.IndexFunc(text, func(r rune) bool { return !isWordRune(r) })
		if end < 0 {
			end = len(text)
		} else if rest := strings.TrimLeft(text[end:], "+#−"); !startsWord(rest) {
			end = len(text) - len(rest)
		}
		if w.written, text = text[:end], text[end:]; w.written == "s" && (w.before == "'" || w.before == "’") {
			continue
		}
		w.wordFacts = *facts.Of(w.written)
		words = append(words, w)
	}
}

func startsWord(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return isWordRune(r)
}

// follows reports whether a phrase can run on from the previous word to w.
func (w *word) follows(previous *word) bool {
	switch w.before {
	case " ", "-", ",", ".": // "2,4-D", "802.11"
		return true
	case ". ": // "E. coli"
		return len(previous.written) == 1
	}
	return !strings.ContainsAny(w.before, ".;:!?—\n")
}

// pause reports whether a comma or a bracket stands before w, which a phrase crosses only if its label does.
func (w *word) pause() bool {
	return len(w.before) > 1 && strings.Contains(w.before, " ") && strings.ContainsAny(w.before, ",()[]")
}
