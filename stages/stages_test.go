package stages

import (
	"strings"
	"testing"

	"paperpipe/paper"
)

func TestClean(t *testing.T) {
	const plain = "We show that river ice raises the water level."
	for name, c := range map[string]struct {
		options        CleanOptions
		lang, abstract string
		want           string // the abstract, or the reason it is rejected
	}{
		"only an address":    {CleanOptions{}, "en", "https://example.org/paper", "no_abstract"},
		"Unicode stays":      {CleanOptions{}, "en", "A naïve test.", "A naïve test."},
		"accents fold":       {CleanOptions{ASCII: true}, "fr", "Un été à Noël.", "Un ete a Noel."},
		"Chinese is spared":  {CleanOptions{ASCII: true}, "zh", "本文研究河冰对水位的影响 (2020)。", "本文研究河冰对水位的影响 (2020)。"},
		"just long enough":   {CleanOptions{MinWords: 9, MaxWords: 9, MaxNoise: 0.1}, "en", plain, plain},
		"a word too short":   {CleanOptions{MinWords: 10}, "en", plain, "too_short"},
		"a word too long":    {CleanOptions{MaxWords: 8}, "en", plain, "too_long"},
		"garbled by scanner": {CleanOptions{MaxNoise: 0.1}, "en", strings.Repeat("tl1e r1v~er i(e ra;s#s t h e wa+e|r ", 5), "noise"},
	} {
		b, err := Clean(c.options)(t.Context(), paper.Batch{Papers: []paper.Paper{{Lang: c.lang, Abstract: c.abstract}}})
		if err != nil || len(b.Papers)+len(b.Rejects) != 1 {
			t.Fatalf("%s: %+v, %v", name, b, err)
		}
		if len(b.Papers) == 1 && b.Papers[0].Abstract != c.want || len(b.Rejects) == 1 && b.Rejects[0].Reason != c.want {
			t.Errorf("%s: got %+v, want %q", name, b, c.want)
		}
	}
}

func TestUnknownLanguageFailsTheStream(t *testing.T) {
	if _, err := Language("klingon")(t.Context(), paper.Batch{}); err == nil {
		t.Error("no error")
	}
}
