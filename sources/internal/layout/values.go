package layout

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"paperpipe/internal/storage/rawjson"
)

func isEmpty(v rawjson.Value) bool {
	return v.Kind() == rawjson.Null || v == `""` || v == "[]"
}

// prose reads a title or an abstract: a string, an object with a text, or a
// list of either, which are paragraphs.
func prose(v rawjson.Value, what string) (text string, err error) {
	switch v.Kind() {
	case rawjson.Map:
		if inner := v.Get("text"); inner != "" || v == "{}" {
			return inner.Text(), nil
		}
		return "", fmt.Errorf("the %s is an object with no text; name the part with --field %[1]s=PATH", what)
	case rawjson.List:
		var parts []string
		v.Elements(func(element rawjson.Value) {
			if element.Kind() == rawjson.List {
				err = fmt.Errorf("the %s is a list of lists, not text", what)
			} else if part, fault := prose(element, what); fault != nil {
				err = fault
			} else if part != "" {
				parts = append(parts, part)
			}
		})
		return strings.Join(parts, "\n"), err
	default:
		return v.Text(), nil
	}
}

var labelKeys = []string{"category", "display_name", "name", "text", "keyword", "term", "$oid"}

// label reads a short piece of metadata, which some sources wrap in an object or a list.
func label(v rawjson.Value) string {
	if v.Kind() == rawjson.List {
		v = child(v, "0")
	}
	best := len(labelKeys)
	v.Members(func(key string, member rawjson.Value) {
		if i := slices.Index(labelKeys[:best], Key(key)); i >= 0 {
			v, best = member, i
		}
	})
	return strings.TrimSpace(v.Text())
}

// phrases reads a list, or a string that joins one. The variants in an inner
// list are joined by commas, which is how KPTimes spells them in its string form.
func phrases(v rawjson.Value, separator string) []string {
	var list []string
	add := func(phrase string) {
		if phrase = strings.TrimSpace(phrase); phrase != "" {
			list = append(list, phrase)
		}
	}
	if v.Kind() != rawjson.List {
		text := label(v)
		if printed, ok := printedList(text); ok {
			return phrases(printed, separator)
		}
		for phrase := range strings.SplitSeq(text, separator) {
			add(phrase)
		}
		return list
	}
	v.Elements(func(element rawjson.Value) {
		if element.Kind() != rawjson.List {
			add(label(element))
			return
		}
		var variants []string
		element.Elements(func(variant rawjson.Value) { variants = append(variants, label(variant)) })
		add(strings.Join(variants, ","))
	})
	return list
}

// list returns the list that a table's cell has printed, and any other value as it is.
func list(v rawjson.Value) rawjson.Value {
	if printed, ok := printedList(v.Text()); ok {
		return printed
	}
	return v
}

var pythonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)

// printedList recognises a list that was written into a cell as JSON or as Python prints it.
func printedList(text string) (rawjson.Value, bool) {
	if !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return "", false
	}
	text = pythonString.ReplaceAllStringFunc(text, func(s string) string {
		if s[0] == '"' {
			return s
		}
		return string(rawjson.Quote(pythonEscapes.Replace(s[1 : len(s)-1])))
	})
	end, err := rawjson.Prefix(text)
	return rawjson.Value(text), err == nil && end == len(text)
}

var pythonEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\t`, "\t", `\xa0`, "\u00a0")

func distinct(list []string) []string {
	if len(list) < 2 {
		return list
	}
	seen := map[string]bool{}
	kept := list[:0]
	for _, s := range list {
		if !seen[s] {
			seen[s] = true
			kept = append(kept, s)
		}
	}
	return kept
}

func doi(v rawjson.Value) string {
	text := label(v)
	if _, bare, ok := strings.Cut(text, "doi.org/"); ok {
		return bare
	}
	return strings.TrimPrefix(text, "doi:")
}
