package text

import (
	"strings"
	"unicode/utf8"

	"paperpipe/paper"
)

// The kinds of change, as metrics count them.
const (
	kindEncoding    = "encoding"
	kindMarkup      = "markup"
	kindEntity      = "entity"
	kindCharacter   = "character"
	kindLineBreak   = "line_break"
	kindSplitWord   = "split_word"
	kindGluedLabel  = "glued_label"
	kindUnspaced    = "unspaced_sentence"
	kindHeading     = "heading"
	kindPageText    = "page_text"
	kindCopyright   = "copyright"
	kindPublisher   = "publisher_line"
	kindKeywords    = "keyword_line"
	kindTeXPreamble = "tex_preamble"
)

const (
	exampleBytes   = 80
	examplesWanted = 3 // of each kind in one Log; the rest are only counted
)

// Log collects the changes to the papers of a batch, one for each paper and kind. A nil Log collects nothing.
type Log struct {
	Changes []paper.Change

	id       string
	first    int // the first of this paper's Changes
	examples map[string]int
}

// Start begins the changes of another paper.
func (l *Log) Start(id string) { l.id, l.first = id, len(l.Changes) }

// Count records a change with no example.
func (l *Log) Count(kind string) { l.add(kind, func() string { return "" }) }

// Cut records that a piece of repaired text was removed.
func (l *Log) Cut(kind, piece string) {
	l.add(kind, func() string { return Strip(strings.TrimSpace(piece), true) })
}

// Edit records a change if after differs from before, and returns after.
func (l *Log) Edit(kind, before, after string) string {
	if after != before {
		l.add(kind, func() string { return firstDifference(before, after) })
	}
	return after
}

func (l *Log) add(kind string, example func() string) {
	if l == nil {
		return
	}
	for _, c := range l.Changes[l.first:] {
		if c.Kind == kind {
			return
		}
	}
	change := paper.Change{ID: l.id, Kind: kind}
	if l.examples[kind] < examplesWanted {
		change.Example = shorten(example())
	}
	if change.Example != "" {
		if l.examples == nil {
			l.examples = map[string]int{}
		}
		l.examples[kind]++
	}
	l.Changes = append(l.Changes, change)
}

// firstDifference quotes the words of before at which after departs from it. It returns
// "" if an address is near, because unrepaired text can spell one in ways that Strip does not know.
func firstDifference(before, after string) string {
	i := 0
	for i < min(len(before), len(after)) && before[i] == after[i] {
		i++
	}
	near := before[max(0, i-exampleBytes):min(len(before), i+exampleBytes*3/2)]
	if strings.Contains(near, "@") || Strip(near, true) != near {
		return ""
	}
	if repaired := Repair(near); repaired != near && Strip(repaired, true) != repaired {
		return ""
	}
	inWord := func(c byte) bool { return !isSpace(c) }
	start := max(skipBack(before, i, inWord), i-exampleBytes/2)
	end := skip(before, skip(before, skip(before, i, inWord), isSpace), inWord)
	return strings.Join(strings.Fields(before[start:min(end, i+exampleBytes)]), " ")
}

// shorten returns a copy, so that an example does not keep its whole abstract in memory.
func shorten(s string) string {
	if len(s) > exampleBytes {
		end := skipBack(s, exampleBytes+1, func(c byte) bool { return !utf8.RuneStart(c) })
		s = s[:max(0, end-1)] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(s, ""))
}
