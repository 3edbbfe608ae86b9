package phrase

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	controlMarks = regexp.MustCompile(`(?i)</?s>|<(pad|mask|sep|eos|eot|peos|null|extra_id_\d+)>|\[ ?(sep|cls|pad|mask) ?\]`)
	wordPieces   = regexp.MustCompile(`(?:^| )##([\pL\pN])`)
)

// stripMarks removes a model's control marks and joins its word pieces.
func stripMarks(text string) string {
	if strings.ContainsAny(text, "<[") {
		text = controlMarks.ReplaceAllString(text, " ")
	}
	if strings.Contains(text, "##") {
		text = wordPieces.ReplaceAllString(text, "$1")
	}
	return text
}

// mend gives back the non-ASCII characters that the scientific benchmarks'
// normaliser deletes from a model's input, so that "schrdinger" and
// "navierstokes" become "Schrödinger" and "Navier–Stokes" again.
func (d *document) mend(p *lexed) string {
	if d.damaged == nil {
		d.damaged = damagedWords(d.text)
	}
	if len(d.damaged) == 0 {
		return p.text
	}
	return p.rewrite(func(k int) string {
		if whole, ok := d.damaged[fold(p.written(k))]; ok && d.count(p.tokens[k].stem) == 0 {
			return whole
		}
		return p.written(k)
	})
}

// damagedWords maps what is left of a word without its non-ASCII characters to the word.
func damagedWords(text string) map[string]string {
	const shortest = 4 // fewer letters may well be a word of their own
	words := map[string]string{}
	if isASCII(text) {
		return words
	}
	parts := func(r rune) bool { return !isLetter(r) && !isAccent(r) && !strings.ContainsRune("‐‑–’", r) }
	for word := range strings.FieldsFuncSeq(text, parts) {
		if word = strings.TrimFunc(word, unicode.IsPunct); isASCII(word) {
			continue
		}
		left := strings.Map(func(r rune) rune {
			if r >= utf8.RuneSelf {
				return -1
			}
			return unicode.ToLower(r)
		}, word)
		if len(left) >= shortest && words[left] == "" {
			words[left] = word
		}
	}
	return words
}
