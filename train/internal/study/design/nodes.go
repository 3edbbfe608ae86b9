package design

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/decompress"
)

const (
	maxFileBytes = 1 << 20
	// Aliases can make a small file stand for a huge one.
	maxNodes = 1 << 20
)

// node is a part of a file. Its methods note a problem and return a zero value, so that reading goes on to find the next.
type node struct {
	*yaml.Node
	file string
	l    *loader
}

// parse returns the one document of a file.
func parse(path string) (*yaml.Node, error) {
	f, err := decompress.OpenText(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s: a study file may be 1 MB at most", path)
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.MappingNode, Line: 1}, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w%s", path, err, pastingHint(string(content)))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return nil, fmt.Errorf("%s: there is a second YAML document; keep one", path)
	}
	if left := maxNodes; !fits(document.Content[0], &left, 0) {
		return nil, fmt.Errorf("%s: its aliases nest too deep, or stand for too much", path)
	}
	return document.Content[0], nil
}

// pastingHint names what an editor or a web page has left in a file, which YAML's own errors do not.
func pastingHint(content string) string {
	for i, line := range strings.Split(content, "\n") {
		switch {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, where YAML takes only spaces", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d has a no-break space, where YAML takes only plain ones", i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; line %d is a fence of Markdown, so remove it", i+1)
		}
	}
	return ""
}

func fits(n *yaml.Node, left *int, depth int) bool {
	if *left--; *left < 0 || depth > 100 {
		return false
	}
	if n.Kind == yaml.AliasNode {
		return fits(n.Alias, left, depth+1)
	}
	return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !fits(child, left, depth+1) })
}

func (l *loader) problem(at Place, format string, args ...any) {
	if p := progress.Printable(at.String() + ": " + fmt.Sprintf(format, args...)); !slices.Contains(l.problems, p) {
		l.problems = append(l.problems, p)
	}
}

func (n node) place() Place                       { return Place{n.file, n.Line} }
func (n node) problem(format string, args ...any) { n.l.problem(n.place(), format, args...) }
func (n node) null() bool                         { return n.Tag == "!!null" }

func (n node) child(c *yaml.Node) node {
	if c.Kind == yaml.AliasNode {
		c = c.Alias
	}
	return node{c, n.file, n.l}
}

type pair struct{ key, value node }

// pairs returns a mapping's entries, those that << merges in included.
func (n node) pairs() (all []pair) {
	if n.Kind != yaml.MappingNode && !n.null() {
		n.problem("expected NAME: VALUE pairs here, with a space after each colon")
		return nil
	}
	has := func(key node) bool {
		return slices.ContainsFunc(all, func(p pair) bool { return p.key.Value == key.Value })
	}
	var merged []pair
	for two := range slices.Chunk(n.Content, 2) {
		switch key, value := n.child(two[0]), n.child(two[1]); {
		case key.Tag == "!!merge":
			for _, other := range value.items() {
				merged = append(merged, other.pairs()...)
			}
		case has(key):
			key.problem("%q is given twice", key.Value)
		case key.text() != "":
			all = append(all, pair{key, value})
		}
	}
	for _, p := range merged {
		if !has(p.key) {
			all = append(all, p)
		}
	}
	return all
}

// keys says how to read each key that a mapping may have.
type keys map[string]func(node)

func (k keys) names() (names []string) {
	for name := range k {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func (n node) read(known keys) {
	for _, p := range n.pairs() {
		if read := known[p.key.Value]; read != nil {
			read(p.value)
		} else {
			p.key.problem("%s", unknown("key", p.key.Value, known.names()))
		}
	}
}

// items returns a list's items. Anything else is a list of itself.
func (n node) items() (all []node) {
	if n.Kind != yaml.SequenceNode {
		return []node{n}
	}
	for _, item := range n.Content {
		all = append(all, n.child(item))
	}
	return all
}

// some is items for a list that may not be empty.
func (n node) some() []node {
	all := n.items()
	if len(all) == 0 {
		n.problem("this list is empty")
	}
	return all
}

func (n node) text() string {
	text := strings.TrimSpace(n.Value)
	switch {
	case n.null(), n.Kind == yaml.ScalarNode && text == "":
		n.problem("a value is missing")
	case n.Kind != yaml.ScalarNode:
		n.problem("expected one plain value; put quotes round one that starts with { or [")
	default:
		return text
	}
	return ""
}

// line is text for what is shown: on one line, without control characters.
func (n node) line() string {
	return strings.Join(strings.FieldsFunc(n.text(), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func (n node) setting(key string) Setting { return Setting{key, n.line(), n.place()} }

func (n node) names() (all []Setting) {
	for _, item := range n.some() {
		all = append(all, item.setting(""))
	}
	return all
}

// settings reads a mapping of plain values. An empty text is one: `prompt: ""`.
func (n node) settings() (all []Setting) {
	for _, p := range n.pairs() {
		all = append(all, p.value.valueOf(p.key))
	}
	return all
}

func (n node) valueOf(key node) Setting {
	if n.Kind != yaml.ScalarNode || n.null() {
		n.text()
	}
	return Setting{key.Value, n.Value, Place{n.file, key.Line}}
}

func (n node) count(least, most int64) int64 {
	text := n.text()
	count, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil || count < least || count > most {
		if text != "" {
			n.problem("%.40q must be a whole number from %d to %d", text, least, most)
		}
		return least
	}
	return count
}

// oneOf returns the choice that the node spells, in any case.
func (n node) oneOf(what string, choices ...string) string {
	text := n.text()
	if i := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, text) }); i >= 0 {
		return choices[i]
	} else if text != "" {
		n.problem("%s", unknown(what, text, choices))
	}
	return choices[0]
}

// expandHome does for the file what a shell does for the command line.
func expandHome(value string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(value, "~/") {
		return home + value[1:]
	}
	return value
}
