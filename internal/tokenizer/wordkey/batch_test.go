package wordkey

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// cutByBytes is Cut by its definition.
func cutByBytes(text string, rule Rule) (words []string, stop int) {
	class := func(c byte) int {
		switch {
		case (c|0x20)-'a' < 26:
			return 1
		case c-'0' < 10 && rule == ByClass:
			return 2
		}
		return 0
	}
	start := 0
	for ; stop < min(len(text), BatchSize); stop++ {
		c, afterSpace := text[stop], stop > 0 && text[stop-1] == ' '
		if c < ' ' || c > '~' || c == ' ' && afterSpace || c == '\'' && rule == ByClass {
			break
		}
		if stop > 0 && (c == ' ' || !afterSpace && class(c) != class(text[stop-1])) {
			words, start = append(words, text[start:stop]), stop
		}
	}
	if stop == len(text) && text != "" {
		words = append(words, text[start:])
	}
	return words, stop
}

func checkCut(t *testing.T, b *Batch, text string) {
	t.Helper()
	for _, rule := range []Rule{ByScript, ByClass} {
		want, wantStop := cutByBytes(text, rule)
		end, stop := b.Cut(text, rule)
		var got []string
		for i, key := range b.Keys {
			if got = append(got, b.Word(i)); key != Of(b.Word(i)) {
				t.Fatalf("%q has another key in %q than alone", b.Word(i), text)
			}
		}
		if !slices.Equal(got, want) || stop != wantStop || end != len(strings.Join(want, "")) {
			t.Fatalf("rule %d cuts %q into %q up to %d, and stops at %d; want %q and %d", rule, text, got, end, stop, want, wantStop)
		}
	}
}

func TestCutFollowsItsRule(t *testing.T) {
	b, random := new(Batch), rand.New(rand.NewPCG(1, 2))
	parts := []string{" a", "Z", "word", " 0", "9", " .", "@[`{/:~!", " incomprehensibilities"}
	for c := range 256 { // every byte, at every place of a block and across its end
		for n := range 72 {
			var text strings.Builder
			for text.Len() < 100 {
				text.WriteString(parts[random.IntN(len(parts))])
			}
			checkCut(t, b, text.String()[:n]+string([]byte{byte(c)})+text.String()[n:][:random.IntN(28)])
		}
	}
	for n := BatchSize - 2; n <= BatchSize+2; n++ {
		checkCut(t, b, strings.Repeat("a.", n)[:n])
		checkCut(t, b, strings.Repeat("a", n))
	}
}

func FuzzCut(f *testing.F) {
	f.Add("")
	f.Add("The cat's 0.5), café  x\n")
	b := new(Batch)
	f.Fuzz(func(t *testing.T, text string) { checkCut(t, b, text) })
}
