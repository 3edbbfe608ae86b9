package text

import (
	"strings"
	"unicode/utf8"
)

// raised writes a superscript on the line, given the bytes on either side of
// it: 10^3, m^-2, x^{n-1}. Ordinals and signs that are always raised get no caret.
func raised(content string, previous, next byte) string {
	if isDigit(previous) && ordinalEndings[content] || alwaysRaised[content] {
		return content
	}
	return script("^", content, next)
}

var (
	ordinalEndings = setOf("st nd rd th ST ND RD TH er ème")
	alwaysRaised   = setOf("® ™ © ° ′ ″ * † ‡ &reg; &trade; &deg;")
)

// lowered writes a subscript on the line. Digits after a letter join it, as
// chemists type them (CO2); anything else gets an underscore (x_i, 101_2).
func lowered(content string, previous, next byte) string {
	if (isLetter(previous) || previous == ')') && all(content, isDigit) && !isDigit(next) {
		return content
	}
	return script("_", content, next)
}

// script puts mark before content, with braces unless its end is plain to see.
func script(mark, content string, next byte) string {
	core := strings.TrimSpace(content)
	if core == "" {
		return content
	}
	trailing := content[strings.Index(content, core)+len(core):]
	if trailing != "" {
		next = ' '
	}
	number := all(strings.Trim(core, "+-−–"), isDigit)
	if number && !isDigit(next) || utf8.RuneCountInString(core) == 1 && !isAlnum(next) {
		return mark + core + trailing
	}
	return mark + "{" + core + "}" + trailing
}
