package feeds

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainTeX writes out the TeX of a BibTeX value: accents, escaped signs, quotes and dashes. It drops
// grouping braces and changes of font. Formulae and unknown commands stay as they are, as in arXiv's abstracts.
func plainTeX(s string) string {
	if !strings.ContainsAny(s, "\\{}~`'-") {
		return s
	}
	t := texWriter{rest: s}
	for t.rest != "" {
		t.step()
	}
	return norm.NFC.String(string(t.out))
}

type texWriter struct {
	rest    string
	out     []byte
	closers []string // what each open group ends with
	opener  string   // how the next group is written, if a command has just claimed it
	closer  string
}

func (t *texWriter) write(text string, consumed int) {
	t.out, t.rest = append(t.out, text...), t.rest[consumed:]
}

func (t *texWriter) step() {
	s, opener, closer := t.rest, t.opener, t.closer
	t.opener, t.closer = "", ""
	switch s[0] {
	case '\\':
		t.command()
	case '{':
		t.closers = append(t.closers, closer)
		t.write(opener, 1)
	case '}':
		closer = ""
		if n := len(t.closers); n > 0 {
			closer, t.closers = t.closers[n-1], t.closers[:n-1]
		}
		t.write(closer, 1)
	case '$':
		n := formulaLength(s)
		t.write(s[:n], n)
	case '~': // a tie, unless it means "about" or a range
		if n := len(t.out); n > 0 && (isLetter(t.out[n-1]) || t.out[n-1] == '.') {
			t.write(" ", 1)
		} else {
			t.write("~", 1)
		}
	default:
		for _, l := range ligatures {
			if s[0] == l.tex[0] && strings.HasPrefix(s, l.tex) {
				t.write(l.text, len(l.tex))
				return
			}
		}
		t.write(s[:1], 1)
	}
}

var ligatures = []struct{ tex, text string }{{"---", "—"}, {"--", "–"}, {"``", `"`}, {"''", `"`}}

// formulaLength returns the length of the formula that s starts with, or 1 if its dollar sign is a currency's.
func formulaLength(s string) int {
	const longest = 500
	end := strings.IndexByte(s[1:min(len(s), longest)], '$') + 1
	if end < 2 || end+1 < len(s) && isDigit(s[end+1]) && isDigit(s[1]) || strings.Count(s[:end], "{") != strings.Count(s[:end], "}") {
		return 1
	}
	return end + 1
}

func (t *texWriter) command() {
	s := t.rest
	n := 1
	for n < len(s) && isLetter(s[n]) {
		n++
	}
	if n == 1 && len(s) > 1 && s[1] < utf8.RuneSelf {
		n = 2
	}
	name, after := s[1:n], s[n:]
	if name != "" && isLetter(name[0]) {
		after = strings.TrimLeft(after, whitespace) // they only end the name
	}
	if mark, ok := accents[name]; ok {
		if letter, rest := accented(after); letter != "" {
			t.write(letter+mark, len(s)-len(rest))
			return
		}
	}
	switch symbol, ok := symbols[name]; {
	case ok && len(name) > 2: // exporters write "\textless 5" and "\copyright 2020" for "< 5" and "© 2020"
		t.write(symbol, n)
	case ok:
		t.write(symbol, len(s)-len(after))
	case fonts[name]:
		t.write("", len(s)-len(after))
	case name == "textsubscript", name == "textsuperscript":
		t.opener, t.closer = "<"+name[4:7]+">", "</"+name[4:7]+">"
		t.write("", len(s)-len(after))
	default:
		t.opener, t.closer = "{", "}"
		t.write(s[:n], n)
	}
}

// accented returns the letter that s starts with, bare or in braces.
func accented(s string) (letter, rest string) {
	rest, braced := strings.CutPrefix(s, "{")
	if len(rest) > 1 && rest[0] == '\\' && (rest[1] == 'i' || rest[1] == 'j') && (len(rest) == 2 || !isLetter(rest[2])) {
		letter, rest = rest[1:2], strings.TrimPrefix(rest[2:], " ")
	} else if rest != "" && isLetter(rest[0]) {
		letter, rest = rest[:1], rest[1:]
	}
	if braced {
		if rest, braced = strings.CutPrefix(rest, "}"); !braced {
			return "", s
		}
	}
	return letter, rest
}

var (
	accents = map[string]string{
		"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306", ".": "\u0307", `"`: "\u0308",
		"r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323", "c": "\u0327", "k": "\u0328",
	}
	fonts = setOf(`emph textit textbf textsc textrm textsf texttt textsl textup textnormal text mbox hbox underline url
		mkbibemph mkbibquote ensuremath em it bf sc rm sf tt sl itshape bfseries scshape relax protect`)
	symbols = func() map[string]string {
		m := map[string]string{" ": " ", "\n": " ", `\`: " ", ",": " ", ";": " ", "par": " ", "newline": " ", "-": "", "/": ""}
		for pair := range strings.FieldsSeq(`&=& %=% $=$ #=# _=_ {={ }=} ~=~ ^=^ ss=ß o=ø O=Ø l=ł L=Ł ae=æ AE=Æ oe=œ OE=Œ aa=å AA=Å i=ı
			textless=< textgreater=> textbar=| textbackslash=\ textasciitilde=~ texttildelow=~ textasciicircum=^ textunderscore=_
			textendash=– textemdash=— textquoteleft=‘ textquoteright=’ textquotedblleft=“ textquotedblright=” textquotesingle=' textquotedbl="
			textdegree=° textmu=µ textpm=± texttimes=× textperiodcentered=· textbullet=• textregistered=® texttrademark=™
			textcopyright=© copyright=© textdollar=$ pounds=£ textsterling=£ texteuro=€ ldots=… dots=… textellipsis=… TeX=TeX LaTeX=LaTeX
			textalpha=α textbeta=β textgamma=γ textdelta=δ textkappa=κ`) {
			m[pair[:1+strings.Index(pair[1:], "=")]] = pair[2+strings.Index(pair[1:], "="):]
		}
		return m
	}()
)
