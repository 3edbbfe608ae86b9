package phrase

import (
	"strings"

	"paperpipe/internal/phrase/names"
)

// markNames finds the tokens that continue a scientific name. The name's own
// punctuation parts nothing, so "benzo a pyrene" is found in "benzo[a]pyrene".
func (l *lexed) markNames() {
	end := 0 // of the last name
	for i := range l.tokens {
		t := &l.tokens[i]
		switch {
		case t.start < end:
			if t.inName = true; !l.continuesNumber(i) {
				t.gap = 0
			}
		case !t.glued && t.kind != character:
			start := l.nameStart(i)
			end = start + names.Word(l.text, start)
			written := t.end
			if i+1 < len(l.tokens) && l.tokens[i+1].start == t.end { // "B12"
				written = l.tokens[i+1].end
			}
			t.inName = i > 0 && names.Continues(l.text, t.start, written, l.tokens[i-1].inName)
		}
	}
}

// nameStart returns where token i starts, or the bracket before it if that opens a name: "(-)-epicatechin".
func (l *lexed) nameStart(i int) int {
	start, before := l.tokens[i].start, l.before(i)
	if len(before) > 1 || before == "(" || before == "[" {
		if at := strings.LastIndexAny(before, "(["); at >= 0 && names.Word(l.text, start-len(before)+at) > len(before)-at {
			return start - len(before) + at
		}
	}
	return start
}

// cutsName says whether an occurrence has only a part of some name.
func (d *document) cutsName(o occurrence) bool {
	return !d.tokenised && (d.tokens[o.first()].inName || o.end() < len(d.tokens) && d.tokens[o.end()].inName)
}

// withWholeNames returns the text of an occurrence, widened over the names that it cuts.
func (d *document) withWholeNames(o occurrence) string {
	from, to := o.first(), o.end()
	for from > 0 && o.first()-from < longestPhrase && (d.tokens[from].inName || d.tokens[from].glued) {
		from--
	}
	for to < len(d.tokens) && to-o.end() < longestPhrase && (d.tokens[to].inName || d.tokens[to].glued) {
		to++
	}
	return d.span(from, to) + d.charge(to-1)
}
