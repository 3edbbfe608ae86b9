package document

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/internal/phrase/memo"
	"paperpipe/internal/phrase/names"
	"paperpipe/internal/phrase/porter"
)

const (
	maxWordBytes   = 60  // longer runs of letters are sequences, hashes or unspaced scripts
	maxMarkupBytes = 300 // how far the end of a formula or tag is looked for
)

// read appends the tokens of one field, until the document has limit of them.
func (d *Document) read(text string, limit int) {
	first := len(d.Tokens)
	sentence := 0
	if first > 0 {
		sentence = d.Tokens[first-1].Sentence + 1
	}
	for end := 0; ; {
		start, joint := skipGap(text, end, len(d.Tokens) > first)
		if start == len(text) {
			return
		}
		if len(d.Tokens) == limit {
			d.Cut = true
			return
		}
		if len(d.Tokens) > first && endsSentence(d.Tokens[first:], text[end:start], text[start:]) {
			sentence++
		}
		size, kind := scanToken(text, start)
		word := text[start : start+size]
		name := names.Word(text, start)
		if name > size && (kind != Symbol || size == 1) {
			word, size, kind = text[start:start+name], name, Content
		} else if name = 0; kind == Symbol {
			if n := latexWord(text, start); n > 0 {
				word, size, kind = plainWord(text[start:], n), n, Content
			}
		}
		end = start + size
		d.Tokens = append(d.Tokens, newToken(word, kind))
		t := &d.Tokens[len(d.Tokens)-1]
		t.Start, t.End, t.Sentence, t.Joint = start, end, sentence, joint
		t.Name = name > 0
		if kind != Symbol && len(d.Tokens) > first+1 {
			before := &d.Tokens[len(d.Tokens)-2]
			t.InName = before.Kind != Symbol && names.Continues(text, start, end, before.InName)
		}
	}
}

// lexicon has each spelling as a token of kind Content.
var lexicon = memo.New(func(text string) Token {
	lower := strings.ToLower(text)
	return Token{
		Lower: lower, Spelling: KeyOf(lower), Stem: KeyOf(porter.Stem(lower)),
		filler: fillers[lower], link: linkWords[lower], function: functionWords[strings.ReplaceAll(lower, "’", "'")],
	}
})

func newToken(text string, kind Kind) Token {
	t := *lexicon.Of(text)
	if t.Text, t.Kind = text, kind; t.Lower == text {
		t.Lower = text // the same bytes, which are quicker to compare
	}
	switch kind {
	case Content:
	case Possessive:
		t.Stem = KeyOf("'s")
	default:
		t.Stem = t.Spelling
	}
	return t
}

// skipGap passes over the white space, or the one hyphen or slash, that follows a token.
func skipGap(text string, i int, afterToken bool) (int, Joint) {
	if i+1 < len(text) && text[i] == ' ' && isLetter(text[i+1]) {
		return i + 1, Apart
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	if afterToken && startsWord(text[i+size:]) {
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		switch {
		case isHyphen(r) && (inWord(before) || strings.ContainsRune("$)]}+*#", before)):
			return i + size, Hyphen
		case r == '/' && (inWord(before) || before == '+'):
			return i + size, Slash
		}
	}
	return len(text) - len(strings.TrimLeftFunc(text[i:], unicode.IsSpace)), Apart
}

// endsSentence decides whether a new sentence starts at rest, after the tokens so far and gap.
func endsSentence(tokens []Token, gap, rest string) bool {
	if gap == "" {
		return tokens[len(tokens)-1].Text == "." && startsUpper(rest)
	}
	if len(gap) > 1 && strings.Count(gap, "\n") > 1 {
		return true
	}
	n := len(tokens)
	if isLetter(tokens[n-1].Text[0]) {
		return false
	}
	if n > 1 && strings.Contains(`"'”’)`, tokens[n-1].Text) {
		n--
	}
	switch tokens[n-1].Text {
	case "?", "!", "。":
		return true
	case ".":
		return n == 1 || !abbreviations[tokens[n-2].Lower]
	}
	return false
}

// scanToken measures the token that starts at text[start].
func scanToken(text string, start int) (size int, kind Kind) {
	rest := text[start:]
	if startsWord(rest) {
		return scanWord(text, start)
	}
	for _, mark := range [...]string{"[digit]", "<digit>"} {
		if strings.HasPrefix(rest, mark) {
			return len(mark), Number
		}
	}
	if n := possessive(rest); n > 0 && start > 0 {
		return n, Possessive
	}
	if n := pluralPossessive(text, start); n > 0 {
		return n, Possessive
	}
	if n := markup(rest); n > 0 {
		return n, Symbol
	}
	_, size = utf8.DecodeRuneInString(rest)
	return size, Symbol
}

func scanWord(text string, start int) (size int, kind Kind) {
	rest := text[start:]
	if kind, size = Number, letters(rest); size > 0 {
		kind = Content
	}
	for size < len(rest) {
		r, n := utf8.DecodeRuneInString(rest[size:])
		if !inWord(r) && !bindsWord(rest[:size], r, rest[size+n:]) {
			break
		}
		if unicode.IsLetter(r) {
			kind = Content
		}
		size += n
	}
	if size <= maxWordBytes && size+1 < len(rest) && rest[size] == ' ' && start > 0 && text[start-1] == ' ' && strings.IndexByte(rest[:size], '.') < 0 {
		return size, kind // most words stand between spaces
	}
	if isAddress(rest, size) {
		return chunk(rest), Symbol
	}
	size += nameSuffix(rest[:size], rest[size:])
	if size > maxWordBytes || inFormula(text[:start], rest[size:]) {
		return size, Symbol
	}
	return size, kind
}

// bindsWord reports whether the mark r holds one word together, as in
// "802.11", "1,000", "Node.js", "U.S", "AT&T" and "O'Neill".
func bindsWord(word string, r rune, rest string) bool {
	if r == ' ' || !startsWord(rest) {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(word)
	next, _ := utf8.DecodeRuneInString(rest)
	switch r {
	case '.':
		initial := len(word) == 1 || word[len(word)-2] == '.'
		return initial || unicode.IsLower(next) || unicode.IsDigit(next)
	case ',':
		return unicode.IsDigit(last) && unicode.IsDigit(next)
	case '&':
		return unicode.IsUpper(last) && unicode.IsUpper(next)
	case '\'', '’':
		return next != 's' && next != 'S' || startsWord(rest[1:])
	}
	return false
}

// nameSuffix measures the marks that end a name: "C++", "C#", "A*", "U.S.".
func nameSuffix(word, rest string) int {
	switch {
	case strings.HasPrefix(rest, "++"):
		return 2
	case len(word) == 1 && startsUpper(word) && (strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "*")):
		return 1
	case len(word) > 2 && word[len(word)-2] == '.' && startsUpper(word[len(word)-1:]) && strings.HasPrefix(rest, "."):
		return 1
	}
	return 0
}

func possessive(text string) int {
	for _, mark := range [...]string{"'s", "’s", "'S", "’S"} {
		if strings.HasPrefix(text, mark) && !startsWord(text[len(mark):]) {
			return len(mark)
		}
	}
	return 0
}

// pluralPossessive measures the apostrophe of "Chagas' disease", which closes no quotation.
func pluralPossessive(text string, at int) int {
	r, size := utf8.DecodeRuneInString(text[at:])
	if r != '\'' && r != '’' || at == 0 || text[at-1] != 's' || !strings.HasPrefix(text[at+size:], " ") {
		return 0
	}
	before := text[max(0, at-maxWordBytes):at]
	if strings.Contains(before, " '") || strings.HasPrefix(before, "'") || strings.ContainsAny(before, "‘`") {
		return 0
	}
	return size
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

func isHyphen(r rune) bool { return r == '-' || r == '‐' || r == '‑' || r == '–' }

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return inWord(r)
}

func startsUpper(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(r)
}

func hasLower(text string) bool { return strings.ContainsFunc(text, unicode.IsLower) }
