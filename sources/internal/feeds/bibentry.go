package feeds

import (
	"errors"
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode"
)

// The limits on @string, in bytes.
const (
	maxMacroBytes = 16 << 20 // of all the definitions of a file
	maxExpansion  = 64 << 10 // that they add to one entry
)

// macros holds a file's @string definitions. An entry may be read long after later
// definitions were found, so each keeps its line.
type macros struct {
	sync.RWMutex
	byName map[string][]macro
	size   int
}

type macro struct {
	line int64
	text string
}

func (m *macros) define(r Record) error {
	b := bibParser{Record: r, macros: m}
	fs, err := b.fields()
	if err != nil {
		return err
	}
	m.Lock()
	defer m.Unlock()
	if m.byName == nil {
		m.byName = map[string][]macro{}
	}
	for _, f := range fs {
		const overhead = 64
		if m.size += len(f.tag) + len(f.text) + overhead; m.size > maxMacroBytes {
			return tooMany("bytes of @string definitions", maxMacroBytes)
		}
		name := strings.Clone(f.tag)
		m.byName[name] = append(m.byName[name], macro{r.Line, f.text})
	}
	return nil
}

// expand returns what a name meant on a line. An undefined name, such as that of a month, stands for itself.
func (m *macros) expand(name string, line int64) string {
	m.RLock()
	defer m.RUnlock()
	all := m.byName[strings.ToLower(name)]
	if n := sort.Search(len(all), func(i int) bool { return all[i].line > line }); n > 0 {
		return all[n-1].text
	}
	return name
}

// parseEntry returns an entry's fields as plain text, with lower-case names. The citation key is the field "key".
func parseEntry(r Record, m *macros) (fields, error) {
	b := bibParser{Record: r, macros: m, keyed: true}
	fs, err := b.fields()
	for i, f := range fs {
		switch f.tag {
		case "key", "url", "doi", "eprint", "file":
			fs[i].text = verbatim.Replace(f.text)
		default:
			fs[i].text = plainTeX(f.text)
		}
	}
	return fs, err
}

var verbatim = strings.NewReplacer(`\_`, "_", `\&`, "&", `\%`, "%", `\#`, "#", `{\textless}`, "<", `{\textgreater}`, ">", "{", "", "}", "")

type bibParser struct {
	Record
	macros   *macros
	keyed    bool
	rest     string // what is left of the entry
	expanded int
}

func (b *bibParser) fields() (fs fields, err error) {
	start := strings.IndexAny(b.Text, "{(")
	if start < 0 || start == len(b.Text)-1 {
		return nil, errors.New("the entry has no brackets")
	}
	b.rest = b.Text[start+1 : len(b.Text)-1]
	if key, rest, _ := strings.Cut(b.rest, ","); b.keyed && (!strings.Contains(key, "=") || !strings.ContainsAny(key, `{"`)) {
		// Scopus builds keys from names, commas and all.
		for next, after, ok := strings.Cut(rest, ","); ok && !strings.ContainsAny(next, "={\n"); next, after, ok = strings.Cut(rest, ",") {
			rest = after
		}
		fs, b.rest = fields{{"key", b.rest[:max(len(key), len(b.rest)-len(rest)-1)]}}, rest
	}
	for b.skip(","); b.rest != ""; b.skip(",") {
		name, rest, ok := strings.Cut(b.rest, "=")
		if name = strings.ToLower(strings.TrimSpace(name)); !ok || !isFieldName(name) {
			return nil, b.fault(`a field lacks its name and "="`)
		}
		b.rest = rest
		text, err := b.value()
		if err != nil {
			return nil, err
		}
		if len(fs) == maxFields {
			return nil, tooMany("fields", maxFields)
		}
		fs = append(fs, field{name, text})
	}
	return fs, nil
}

// isFieldName allows spaces, as Scopus has them, but not stray words that would hide a title or an abstract.
func isFieldName(name string) bool {
	return !strings.ContainsAny(name, `{}",`) && !strings.ContainsFunc(name, unicode.IsControl) &&
		!strings.HasSuffix(name, " title") && !strings.HasSuffix(name, " abstract")
}

// skip passes over white space, comments and any of the given characters.
func (b *bibParser) skip(also string) {
	for {
		if b.rest = strings.TrimLeft(b.rest, whitespace+"\u00a0"+also); !strings.HasPrefix(b.rest, "%") {
			return
		}
		_, b.rest, _ = strings.Cut(b.rest, "\n")
	}
}

// value reads pieces that are joined by "#": text in braces or quotes, numbers and the names of macros.
func (b *bibParser) value() (string, error) {
	var text strings.Builder
	for more := true; more; b.rest, more = strings.CutPrefix(b.rest, "#") {
		if b.skip(""); strings.HasPrefix(b.rest, "{") || strings.HasPrefix(b.rest, `"`) {
			end := closingMark(b.rest)
			if end < 0 {
				return "", b.fault("a value's brace or quote is not closed, or its braces nest too deeply")
			}
			text.WriteString(b.rest[1:end])
			b.rest = b.rest[end+1:]
		} else {
			end := strings.IndexAny(b.rest, ",#\n")
			if end < 0 {
				end = len(b.rest)
			}
			if strings.ContainsAny(b.rest[:end], `="{`) {
				return "", b.fault("a comma is missing after a value")
			}
			piece := b.macros.expand(strings.TrimSpace(b.rest[:end]), b.Line)
			if b.expanded += len(piece); b.expanded > maxExpansion {
				return "", tooMany("bytes from @string definitions", maxExpansion)
			}
			text.WriteString(piece)
			b.rest = b.rest[end:]
		}
		b.skip("")
	}
	return text.String(), nil
}

func (b *bibParser) fault(why string) error {
	read := b.Text[:len(b.Text)-len(b.rest)-1]
	return fmt.Errorf("malformed BibTeX on line %d: %s", b.Line+int64(strings.Count(read, "\n")), why)
}

// closingMark returns the index of the brace or quote that closes the one that s starts with, or -1.
func closingMark(s string) int {
	depth := 0
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth > maxDepth {
				return -1
			}
		case c == '}' && depth > 0:
			depth--
		case depth == 0 && (c == '}' && s[0] == '{' || c == '"' && s[0] == '"'):
			return i
		}
	}
	return -1
}
