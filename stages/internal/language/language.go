// Package language names the language of a paper.
//
// Nearly every abstract is settled by its script, by counting function words or
// by its alphabet, at a small fraction of the cost of the trigram model that gets the rest.
package language

import (
	"math"
	"slices"
)

// Version goes up whenever Detect gives another result for some input.
const Version = 3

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
	manyWords   = 80   // in a text shorter than this, names can outweigh the function words
)

// Result is what Detect finds.
type Result struct {
	// Code is the ISO 639-1 code, or the ISO 639-3 code where there is none.
	Code string
	// Score, from 0 to 1, grows with the evidence for Code over the next language.
	Score float64
	// Uniform says that the start, middle and end of the abstract are plainly in that language.
	Uniform bool
}

// Detect names the language of a repaired paper. The abstract decides, since many
// a title is a translation; in an abstract of two languages the larger part does.
func Detect(title, abstract string) Result {
	if len(abstract) > glanceBytes {
		if r := glance(abstract); r.Code != "" {
			return r
		}
	}
	var t tally
	parts := sample(abstract, sampleBytes)
	for _, part := range parts {
		t.add(part)
	}
	texts := []string{"", parts[0], parts[1], parts[2]}
	code := t.plain()
	if code == "" && t.words() < fewWords {
		texts[0] = sample(title, sampleBytes)[0]
		t.add(texts[0])
		code = t.plain()
	}
	if code != english && t.words() < manyWords && t.script() == latin {
		if lead := englishVocabulary(texts); lead > 0 {
			return Result{Code: english, Score: score(lead)}
		}
	}
	if code == "" {
		code = t.guess(texts)
	}
	r := t.result(code)
	r.Uniform = code == english && len(abstract) <= sampleBytes && t.notEnglish() < 3
	return r
}

// glance returns the language that the start, middle and end of s plainly share, or no Code.
func glance(s string) Result {
	var t tally
	var plainEnglish [3]bool
	parts := sample(s, glanceBytes)
	for i, part := range parts {
		hits, foreign := t.hits[0], t.notEnglish()
		t.add(part)
		plainEnglish[i] = t.hits[0]-hits > 2*(t.notEnglish()-foreign)
	}
	code := t.plain()
	if code == "" || t.mixed() || code != english && t.script() == latin && len(s) < manyWords*7 && t.hits[0] > 0 {
		return Result{}
	}
	r := t.result(code)
	if code == english {
		r.Uniform = (plainEnglish[0] || !hasForeignProse(s[:glanceBytes])) && (plainEnglish[2] || !hasForeignProse(s[len(s)-glanceBytes:]))
		return r
	}
	r.Uniform = !slices.ContainsFunc(parts[:], func(part string) bool {
		var t tally
		t.add(part)
		return t.lead(code) <= 0
	})
	return r
}

// hasForeignProse reports whether s has enough of another language or script for Part to cut it.
func hasForeignProse(s string) bool {
	var t tally
	t.add(s)
	return t.notEnglish() >= 2
}

func (t *tally) result(code string) Result {
	if code == Undetermined {
		return Result{Code: code}
	}
	return Result{Code: code, Score: score(t.lead(code))}
}

// score is 0.5 for no lead, and each word of lead doubles the odds.
func score(lead int) float64 {
	return math.Round(1000/(1+math.Ldexp(1, -lead))) / 1000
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
