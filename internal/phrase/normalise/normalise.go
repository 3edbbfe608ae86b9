// Package normalise brings raw text and phrases into the lower-cased, tokenised
// form of the keyphrase benchmarks, so that scores on raw papers can stand
// beside published ones.
package normalise

import (
	"fmt"
	"strings"

	"paperpipe/paper"
)

// Digit is the token that stands for a number.
const Digit = "[digit]"

// Normaliser is one benchmark's way of tokenising. Its methods return tokens
// joined by single spaces, run in linear time and are safe in parallel. The
// zero value is None.
type Normaliser int

const (
	// None leaves text as it is, for files that are already tokenised.
	None Normaliser = iota
	// KP20k follows the scientific benchmarks: ASCII only, and no hyphens.
	KP20k
	// KPTimes follows the news benchmark: every run of punctuation is a token.
	KPTimes
)

var names = [...]string{None: "none", KP20k: "kp20k", KPTimes: "kptimes"}

// ByName returns the normaliser with the given Name.
func ByName(name string) (Normaliser, error) {
	for n, known := range names {
		if name == known {
			return Normaliser(n), nil
		}
	}
	return None, fmt.Errorf("unknown normaliser %q: use one of %s", name, strings.Join(names[:], ", "))
}

// For returns the normaliser that suits a paper.
func For(p *paper.Paper) Normaliser {
	switch {
	case p.Tokenised:
		return None
	case p.News:
		return KPTimes
	}
	return KP20k
}

// Name returns "none", "kp20k" or "kptimes".
func (n Normaliser) Name() string { return names[n] }

// Title normalises a title. KP20k ends it with a full stop, which keeps a
// phrase from running on into the abstract.
func (n Normaliser) Title(title string) string {
	title = n.Body(title)
	if n != KP20k || title == "" || title == "." || strings.HasSuffix(title, " .") {
		return title
	}
	return title + " ."
}

// Body normalises an abstract or an article.
func (n Normaliser) Body(text string) string {
	switch n {
	case KP20k:
		return tokenise(text, kp20kTokens)
	case KPTimes:
		return tokenise(text, kptimesTokens)
	}
	return text
}

// Phrase normalises one keyphrase, gold or predicted. KP20k drops a part in
// round brackets, unless nothing else is left.
func (n Normaliser) Phrase(phrase string) string {
	if n == KP20k {
		return kp20kPhrase(phrase)
	}
	return n.Body(phrase)
}
