// Package latex reads the little LaTeX that stands inside words: the accent of
// Schr\"odinger and the letter of $k$-means. A formula is none of its business.
package latex

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// marks has the combining character of each accent command.
var marks = map[byte]rune{
	'`': 0x300, '\'': 0x301, '^': 0x302, '~': 0x303, '=': 0x304, 'u': 0x306, '.': 0x307, '"': 0x308,
	'r': 0x30a, 'H': 0x30b, 'v': 0x30c, 'c': 0x327, 'k': 0x328,
}

var greek = func() map[string]string {
	letters := map[string]string{"ell": "ℓ", "varepsilon": "ε", "varphi": "φ"}
	for i, name := range strings.Fields("alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau upsilon phi chi psi omega") {
		letter := string('α' + rune(i))
		letters[name], letters[strings.ToUpper(name[:1])+name[1:]] = letter, strings.ToUpper(letter)
	}
	return letters
}()

const command = `\\(?:(['"^~=.` + "`" + `])([a-zA-Z]|\\i)|(['"^~=.` + "`" + `urHvck])\{([a-zA-Z]|\\i)\})`

var (
	accented = regexp.MustCompile(`^(?:` + command + `|\{` + command + `\})`)
	prefix   = regexp.MustCompile(`^\$([a-zA-Z]|\\[a-zA-Z]{2,10})\$-\pL`)
)

// Accented returns the letter that text starts with, if that is written as \"o, \"{o} or {\"o}. Otherwise size is 0.
func Accented(text string) (letter string, size int) {
	if !strings.HasPrefix(text, `\`) && !strings.HasPrefix(text, `{\`) {
		return "", 0
	}
	match := accented.FindStringSubmatch(text)
	if match == nil {
		return "", 0
	}
	parts := strings.Join(match[1:], "") // the command, then the letter
	return norm.NFC.String(parts[len(parts)-1:] + string(marks[parts[0]])), len(match[0])
}

// Prefix returns the Latin or Greek letter that text starts with, if it is a formula
// by itself and a hyphen ties it to a word. Otherwise size is 0. The hyphen is not counted.
func Prefix(text string) (letter string, size int) {
	if !strings.HasPrefix(text, "$") {
		return "", 0
	}
	switch match := prefix.FindStringSubmatch(text); {
	case match == nil:
	case len(match[1]) == 1:
		return match[1], 3
	case greek[match[1][1:]] != "":
		return greek[match[1][1:]], len(match[1]) + 2
	}
	return "", 0
}

// Plain writes each such letter of a phrase as itself.
func Plain(text string) string {
	if !strings.ContainsAny(text, `\$`) {
		return text
	}
	var plain strings.Builder
	for text != "" {
		letter, size := Accented(text)
		if size == 0 {
			letter, size = Prefix(text)
		}
		if size == 0 {
			letter, size = text[:1], 1
		}
		plain.WriteString(letter)
		text = text[size:]
	}
	return plain.String()
}
