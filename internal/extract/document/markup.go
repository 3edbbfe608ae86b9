package document

import (
	"strings"
	"unicode"

	"paperpipe/internal/phrase/latex"
)

// markup measures the formula, LaTeX command, HTML tag or entity that text
// starts with, or returns 0. Each becomes one symbol, so that its letters are
// not taken for words.
func markup(text string) int {
	text = text[:min(len(text), maxMarkupBytes)]
	switch text[0] {
	case '$':
		return dollarFormula(text)
	case '\\':
		return command(text)
	case '<':
		name := strings.TrimPrefix(text[1:], "/")
		n := letters(name)
		if n > 0 && n < len(name) && (strings.IndexByte(">/:-", name[n]) >= 0 || hasAttribute(name[n:])) {
			return strings.IndexByte(text, '>') + 1
		}
	case '&':
		if n := 1 + letters(text[1:]); n > 1 && strings.HasPrefix(text[n:], ";") {
			return n + 1
		}
	case '[':
		if strings.HasPrefix(text, "[unk]") {
			return len("[unk]")
		}
	}
	return 0
}

func hasAttribute(text string) bool {
	return text[0] == ' ' && strings.HasPrefix(text[1+letters(text[1:]):], `="`)
}

// dollarFormula tells "$x + y$" from prices: "$5 or $6" and "US$ 5 or US$ 6".
func dollarFormula(text string) int {
	mark := "$"
	if strings.HasPrefix(text, "$$") {
		mark = "$$"
	}
	inside, after, closed := strings.Cut(text[len(mark):], mark)
	if !closed {
		return 0
	}
	price := startsDigit(strings.TrimLeft(inside, " ")) && startsDigit(strings.TrimLeft(after, " "))
	if price && !strings.ContainsAny(inside, `\^_={`) {
		return 0
	}
	return len(inside) + 2*len(mark)
}

// command measures a LaTeX command, with its argument unless that is prose.
func command(text string) int {
	for _, pair := range [...][2]string{{`\(`, `\)`}, {`\[`, `\]`}} {
		if strings.HasPrefix(text, pair[0]) {
			if i := strings.Index(text, pair[1]); i > 0 {
				return i + len(pair[1])
			}
		}
	}
	n := 1 + letters(text[1:])
	if strings.HasPrefix(text[n:], "{") && !proseCommands[text[1:n]] {
		return n + strings.IndexByte(text[n:], '}') + 1
	}
	return n
}

var proseCommands = WordSet("emph textit textbf textsc texttt textsl textsf textrm text mbox underline")

// inFormula reports whether the word between before and after is a piece of
// bare mathematics ("x_i", "m^2", "k=3") or of a word split by a LaTeX accent.
func inFormula(before, after string) bool {
	const marks = `_^=`
	if after != "" && (strings.IndexByte(marks, after[0]) >= 0 || isAccent(strings.TrimPrefix(after, "{"))) {
		return true
	}
	if before == "" || before[len(before)-1] == ' ' {
		return false
	}
	before = strings.TrimSuffix(before, "{")
	n := len(before)
	return n > 0 && strings.IndexByte(marks+"}", before[n-1]) >= 0 || n > 1 && isAccent(before[n-2:])
}

// latexWord measures the word at text[start] if it has a LaTeX accent, or is the letter of "$k$-means". Otherwise it returns 0.
func latexWord(text string, start int) int {
	rest := text[start:min(len(text), start+maxMarkupBytes)]
	if _, size := latex.Prefix(rest); size > 0 {
		return size
	}
	size, accents := letters(rest), 0
	for size > 0 {
		_, n := latex.Accented(rest[size:])
		if n == 0 {
			break
		}
		size, accents = size+n+letters(rest[size+n:]), accents+1
	}
	if accents == 0 || size > maxWordBytes || startsWord(rest[size:]) || inFormula(text[:start], rest[size:]) {
		return 0
	}
	return size
}

// plainWord spells the word that latexWord measured.
func plainWord(text string, size int) string {
	if letter, n := latex.Prefix(text); n > 0 {
		return letter
	}
	return latex.Plain(text[:size])
}

func isAccent(text string) bool {
	return len(text) > 1 && text[0] == '\\' && strings.IndexByte("\"'`^~Hcvu", text[1]) >= 0
}

// isAddress reports whether the word text[:size] starts a URL, an e-mail address or a paper's identifier.
func isAddress(text string, size int) bool {
	word, after := text[:size], text[size:]
	if strings.HasPrefix(after, "://") || strings.HasPrefix(word, "www.") {
		return true
	}
	identifier := strings.EqualFold(word, "arxiv") || strings.EqualFold(word, "doi")
	if strings.HasPrefix(after, "@") || identifier && strings.HasPrefix(after, ":") {
		return startsWord(after[1:])
	}
	return strings.HasPrefix(after, "/") && (strings.HasSuffix(word, ".com") || strings.HasSuffix(word, ".org"))
}

// chunk measures text up to the next white space, less closing punctuation.
func chunk(text string) int {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		text = text[:i]
	}
	return len(strings.TrimRight(text, ".,;)"))
}

// letters counts the ASCII letters that text starts with.
func letters(text string) int {
	n := 0
	for n < len(text) && isLetter(text[n]) {
		n++
	}
	return n
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func startsDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }
