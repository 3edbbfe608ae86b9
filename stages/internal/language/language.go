// Package language names the language of a paper.
//
// Nearly every abstract is settled by its script, by counting function words or
// by its alphabet, at a small fraction of the cost of the trigram model that gets the rest.
package language

// Version goes up whenever Detect gives another result for some input.
const Version = 2

const (
	// Any is the code that stands for every language.
	Any = "any"
	// Undetermined is what Detect returns when there is nothing to go by.
	Undetermined = "und"

	english = "en"
)

const (
	glanceBytes = 300  // of an abstract are read first
	sampleBytes = 4096 // at most are read
	fewWords    = 20   // an abstract shorter than this gets its title's help
)

// Detect returns the ISO 639-1 code of the language of a repaired paper, or the
// ISO 639-3 code where there is none. The abstract decides, since many a title
// is a translation; in an abstract of two languages the larger part does.
func Detect(title, abstract string) string {
	if len(abstract) > glanceBytes {
		if code := glance(abstract); code != "" {
			return code
		}
	}
	var t tally
	parts := sample(abstract, sampleBytes)
	for _, part := range parts {
		t.add(part)
	}
	if code := t.plain(); code != "" {
		return code
	}
	if t.words() >= fewWords {
		return t.guess(parts[:])
	}
	title = sample(title, sampleBytes)[0]
	t.add(title)
	if code := t.plain(); code != "" {
		return code
	}
	return t.guess([]string{title, parts[0], parts[1], parts[2]})
}

// glance returns the language that the start, middle and end of s plainly share, or "".
func glance(s string) string {
	var t tally
	for _, part := range sample(s, glanceBytes) {
		t.add(part)
	}
	if t.mixed() {
		return ""
	}
	return t.plain()
}

// sample returns all of a short text, or else size bytes from its start,
// middle and end, without the words that were cut in two.
func sample(s string, size int) [3]string {
	if len(s) <= size {
		return [3]string{s}
	}
	n := size / 3
	middle := (len(s) - n) / 2
	return [3]string{trimEnd(s[:n]), trimEnd(trimStart(s[middle : middle+n])), trimStart(s[len(s)-n:])}
}

// longWord is how far a cut is moved to reach a space; Chinese has none.
const longWord = 32

func trimStart(s string) string {
	for i := range min(len(s), longWord) {
		if s[i] == ' ' {
			return s[i:]
		}
	}
	return s
}

func trimEnd(s string) string {
	for i := len(s) - 1; i >= max(0, len(s)-longWord); i-- {
		if s[i] == ' ' {
			return s[:i]
		}
	}
	return s
}
