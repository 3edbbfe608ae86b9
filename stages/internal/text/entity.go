package text

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/stages/internal/english"
)

// decodeEntities decodes character references, and the damaged ones that can be nothing else.
func decodeEntities(s string) string {
	e := editor{src: s}
	for i := range positions(s, '&') {
		if i < e.done {
			continue
		}
		if at(s, i+1) == ' ' {
			if start, end, decoded := spacedEntity(s, i); decoded != "" {
				e.replace(max(start, e.done), end, decoded)
			}
			continue
		}
		name := i + 1
		if at(s, name) == '#' {
			name++
		}
		if end := skip(s, name, isAlnum); at(s, end) == ';' {
			if decoded, ok := decodeEntity(s[i : end+1]); ok {
				e.replace(i, end+1, decoded)
				continue
			}
		}
		if end := unterminatedEntity(s, i); end > i {
			e.replace(i, end, html.UnescapeString(s[i:end]+";"))
		}
	}
	return e.result()
}

func decodeEntity(entity string) (string, bool) {
	if letter, ok := greekEntities[entity]; ok {
		return letter, true
	}
	// A result that still ends in the semicolon decoded only the start of the name.
	decoded := html.UnescapeString(entity)
	return decoded, decoded == ";" || !strings.HasSuffix(decoded, ";")
}

// unterminatedEntity returns the end of an entity at i that has lost its semicolon, or i.
// A browser decodes more, and would damage "a=1&copy=2", "x&not y" and "phase&amplitude".
func unterminatedEntity(s string, i int) int {
	if at(s, i+1) == '#' {
		end := skip(s, i+2, isDigit)
		if n := end - i - 2; n < 2 || n > 5 || at(s, end) == ';' {
			return i
		}
		return end
	}
	if strings.HasPrefix(s[i:], "&nbsp") {
		return i + len("&nbsp")
	}
	end := skip(s, i+1, isLower)
	if !safeWithoutSemicolon[s[i+1:end]] || at(s, end) == '=' && isAlnum(at(s, i-1)) && s[i+1:end] != "lt" && s[i+1:end] != "gt" {
		return i
	}
	return end
}

var safeWithoutSemicolon = setOf(`amp lt gt quot apos plusmn deg ndash mdash lsquo rsquo ldquo rdquo hellip middot
	aacute eacute iacute oacute uacute agrave egrave auml ouml uuml ntilde ccedil szlig`)

// spacedEntity reads an entity as Web of Science exports it: "5 & PLUSMN; 2", "M & uuml;ller", "& x2010;".
func spacedEntity(s string, i int) (start, end int, decoded string) {
	end = skip(s, i+2, isAlnum)
	name := s[i+2 : end]
	if len(name) < 2 || at(s, end) != ';' {
		return 0, 0, ""
	}
	end++
	capitals := all(name, isUpper)
	// "salt & pepper; oil" and "Siemens & GE; both" have a space on either side.
	if at(s, i-1) == ' ' && (end == len(s) || s[end] == ' ') && !isDigit(at(s, end+1)) && !neverWords[name] &&
		(len(name) <= 3 || english.IsWord(name)) {
		return 0, 0, ""
	}
	if name[0] == 'x' && isDigit(name[1]) {
		name = "#" + name
	} else if capitals {
		name = strings.ToLower(name)
	}
	decoded, ok := decodeEntity("&" + name + ";")
	if !ok {
		return 0, 0, ""
	}
	// The export also puts a space before the ampersand, even inside a word.
	if r, _ := utf8.DecodeRuneInString(decoded); unicode.Is(unicode.Latin, r) && unicode.IsLower(r) && at(s, i-1) == ' ' && isLetter(at(s, i-2)) {
		i--
	}
	return i, end, decoded
}

var neverWords = setOf("COPY REG DEG BULL PRIME TRADE amp lt gt")

// greekEntities holds the ISO 8879 names, such as &agr;, that HTML lacks and
// older publishers' records use.
var greekEntities = func() map[string]string {
	entities := map[string]string{}
	letters := []rune("αβγδεζηθικλμνξοπρστυφχψω")
	for i, name := range strings.Fields("a b g d e z ee th i k l m n x o p r s t u ph kh ps oh") {
		entities["&"+name+"gr;"] = string(letters[i])
		entities["&"+strings.ToUpper(name)+"gr;"] = string(unicode.ToUpper(letters[i]))
	}
	return entities
}()
