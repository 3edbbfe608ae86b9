package phrase

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

// checkResolve holds Resolve to what it promises for any input.
func checkResolve(t *testing.T, title, abstract string, candidates []Candidate) {
	t.Helper()
	fail := func(why string, k paper.Keyphrase) {
		t.Helper()
		t.Fatalf("%s: %+v\ntitle %q\nabstract %q\ncandidates %+v", why, k, title, abstract, candidates)
	}
	raw := !newDocument(title, abstract).tokenised
	stems, score := map[string]bool{}, 2.0
	for _, k := range Resolve(title, abstract, candidates) {
		field := map[string]string{"title": title, "abstract": abstract}[k.Field]
		switch {
		case k.Phrase == "" || k.Phrase != singleSpaced(k.Phrase) || !utf8.ValidString(k.Stem):
			fail("untidy phrase", k)
		case k.Stem == "" || stems[k.Stem]:
			fail("empty or repeated stem", k)
		case k.Score >= score:
			fail("out of order", k)
		case raw && slices.ContainsFunc(lex(k.Phrase).tokens, func(t token) bool { return t.kind == digitMark }):
			fail("a digit mark in a phrase of raw text", k)
		case !k.Present && (k.Field != "" || k.Start != 0 || k.End != 0):
			fail("absent, yet located", k)
		case k.Present && (k.Start < 0 || k.Start >= k.End || k.End > utf8.RuneCountInString(field)):
			fail("outside its field", k)
		case k.Present && Key(located(title, abstract, k)) == "":
			fail("located at no words", k)
		}
		stems[k.Stem], score = true, k.Score
	}
}

func FuzzResolve(f *testing.F) {
	for _, e := range examples {
		f.Add(e.title, e.abstract, e.offered)
	}
	f.Add("\xff(", "a\xc3 (ab) ´ ﷺ (ﷺﷺ)", "\xff|a\xc3|ab|ﷺ")
	f.Add("a [", "digit] b", "a [digit]|[digit] b")
	f.Fuzz(func(t *testing.T, title, abstract, offered string) {
		checkResolve(t, title, abstract, offer(offered))
	})
}

func randomText(rng *rand.Rand, n int, words, gaps []string) string {
	var text strings.Builder
	for i := range n {
		if i > 0 {
			text.WriteString(gaps[rng.IntN(len(gaps))])
		}
		text.WriteString(words[rng.IntN(len(words))])
	}
	return text.String()
}

var plainWords = strings.Fields("graph Graphs search SVM naïve Über 3D 802.11 C++ 网络 λ of the IPv6 matrices x")

func TestOddInputKeepsThePromises(t *testing.T) {
	words := append(strings.Fields(`[digit] <unk> ##ing 's net $ \ { } ( ) gs GS + # %`), plainWords...)
	gaps := []string{" ", " ", " ", "", "-", ". ", " . ", ".", ", ", " (", ") ", "\n\n"}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		var offered []string
		for range 8 {
			offered = append(offered, randomText(rng, rng.IntN(4), words, gaps))
		}
		checkResolve(t, randomText(rng, rng.IntN(5), words, gaps), randomText(rng, rng.IntN(40), words, gaps),
			offer(strings.Join(offered, "|")))
	}
}

func TestEverySpanOfASentenceIsFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		gaps := []string{" ", " ", "-", "/", ", ", "\n  "}
		span := randomText(rng, 1+rng.IntN(4), plainWords, gaps)
		abstract := randomText(rng, rng.IntN(9), plainWords, gaps) + " " + span + " " + randomText(rng, rng.IntN(9), plainWords, gaps)
		for _, offered := range []string{span, strings.ToLower(span), normalise.KPTimes.Phrase(span)} {
			if !strings.ContainsAny(offered, "aeou") {
				continue // it may be nothing but digit marks
			}
			got := Resolve("A Title", abstract, offer(offered))
			if len(got) != 1 || !got[0].Present || Key(located("A Title", abstract, got[0])) != got[0].Stem {
				t.Fatalf("%q in %q gives %+v", offered, abstract, got)
			}
		}
	}
}

func TestSpansOfTokenisedTextKeepTheirSpelling(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	words := strings.Fields("graph graphs search [digit] 3d 0.5 of matrix matrices optimal optimize")
	for range 3000 {
		span := randomText(rng, 1+rng.IntN(4), words, []string{" ", " ", " - "})
		abstract := randomText(rng, 20, words, []string{" ", " - ", " . "}) + " " + span + " ."
		if got := Resolve("title .", abstract, offer(span)); len(got) != 1 || !got[0].Present || got[0].Phrase != span {
			t.Fatalf("%q in %q gives %+v", span, abstract, got)
		}
	}
}

func TestBookLengthText(t *testing.T) {
	for _, unit := range []string{"a ", "é", "(", "AB AB (AB) ", ". ", "1.", "[digit] ", "网", "$", "a-", "Ab ", "'s"} {
		abstract := strings.Repeat(unit, 200_000/len(unit)) + " last word"
		got := Resolve("", abstract, offer("last word|a a a b|[digit] a|<unk> ab|"+abstract))
		if end := utf8.RuneCountInString(abstract); got[0].End != end {
			t.Errorf("after many %q: %+v, want the end at %d", unit, got[0], end)
		}
	}
}

func TestAcronymsOfAcronymsStaySmall(t *testing.T) {
	text, short := "", "AA"
	for i := range 200 {
		next := fmt.Sprintf("AA%d", i)
		text += fmt.Sprintf("%s/%s (%s). ", short, short, next)
		short = next
	}
	text = "Alpha alpha (AA). " + text
	for _, k := range Resolve("", text, offer("AA5|AA50|AA199")) {
		if len(k.Stem) > longestKey {
			t.Errorf("the stem of %s has %d bytes", k.Phrase, len(k.Stem))
		}
	}
}
