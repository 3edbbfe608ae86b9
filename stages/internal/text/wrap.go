package text

import (
	"strings"

	"paperpipe/stages/internal/english"
)

// unwrap joins the lines of s. A hyphen that ends a line may be the author's
// or the typesetter's, so it goes only where the word is known to be one.
func unwrap(s string) string {
	e := editor{src: s}
	var words map[string]bool
	for i := range positions(s, '\n') {
		if i < e.done {
			continue
		}
		start, end := skipBack(s, i, isSpace), skip(s, i, isSpace)
		if at(s, start-1) != '-' || !isAlnum(at(s, start-2)) || !isAlnum(at(s, end)) {
			e.replace(start, end, " ")
			continue
		}
		if words == nil {
			words = lowerWords(s)
		}
		head := strings.ToLower(s[skipBack(s, start-1, isLetter) : start-1])
		tail := s[end:skip(s, end, isLetter)]
		switch {
		case head != "" && tail != "" && (words[head+tail] || wordEndings[tail] || wordBeginnings[head] ||
			english.IsWord(head+tail) && !isCompound(head, tail)):
			e.replace(start-1, end, "")
		case tail == "and" || tail == "or": // as in "pre- and post-operative"
			e.replace(start, end, " ")
		default:
			e.replace(start, end, "")
		}
	}
	return e.result()
}

func lowerWords(s string) map[string]bool {
	words := map[string]bool{}
	for i := 0; i < len(s); i++ {
		end := skip(s, i, isLetter)
		words[strings.ToLower(s[i:end])] = true
		i = end
	}
	return words
}

// These syllables are no words, and no author sets them off with a hyphen.
var (
	wordBeginnings = setOf(`al ap ac com con dif dis ef exper experi im ob per pres sig sug sys tech`)
	wordEndings    = setOf(`ance ances ated ation ations ble cal cally cant cantly ence ences ent ful ible ical ies ing ings
		ity ities ization ized ly ment ments mental ness ogy ous rithm rithms sion sions sis sive tal ted tem tems ter ters
		tial tic tics ties ting tion tional tions tive tively tor tors ture tures ty`)
)
