package porter

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
)

func TestWhereNLTKDepartsFromPorter(t *testing.T) {
	for word, want := range map[string]string{
		"": "", "us": "us", "skies": "sky", "dying": "die", "news": "news", "outings": "outing",
		"ties": "tie", "died": "die", "tried": "tri", "using": "use", "aging": "age", "try": "tri",
		"survey": "survey", "conditionally": "condit", "hopefully": "hope", "geology": "geolog",
		"decision": "decis", "decis": "deci", "és": "és", "naïve": "naïv", "cafés": "café", "3ds": "3d",
	} {
		if got := Stem(word); got != want {
			t.Errorf("Stem(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestPortersVocabulary(t *testing.T) {
	read := func(name string) []string {
		data, err := os.ReadFile(testenv.Shared(t, "data", "porter", name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(data))
	}
	words := read("porter_vocabulary.txt")
	if len(words) != 23531 {
		t.Fatalf("read %d words", len(words))
	}
	checkStems(t, words, read("porter_nltk_output.txt"))
}

func TestOddWordsAgainstNLTK(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Python")
	}
	starts := strings.Fields("a e i o y y b c d l s t w x z é é ï ß α 中 𝛼 0 7 - ' * _ . tr con")
	ends := strings.Fields(`s ies sses ied eed ed ing y e ll at bl iz *d ational tional enci anci izer bli alli
		ally entli eli ousli ization ation ator alism iveness fulness ousness aliti iviti biliti fully logy icate
		ative alize iciti ical ful ness al ance ence er ic able ible ant ement ment ent sion tion ion ou ism ate
		iti ous ive ize`)
	rng := rand.New(rand.NewPCG(1, 2))
	words := []string{strings.Repeat("ay", 100) + "ational", strings.Repeat("y", 101) + "ing"}
	for range 60000 {
		word := ""
		for range rng.IntN(6) {
			word += starts[rng.IntN(len(starts))]
		}
		for range rng.IntN(3) {
			word += ends[rng.IntN(len(ends))]
		}
		words = append(words, word)
	}
	checkStems(t, words, testenv.PythonMap(t, "testdata/nltk_stems.py", words))
}

func checkStems(t *testing.T, words, want []string) {
	t.Helper()
	if len(want) != len(words) {
		t.Fatalf("%d stems for %d words", len(want), len(words))
	}
	for i, word := range words {
		if got := Stem(word); got != want[i] {
			t.Fatalf("Stem(%q) = %q, want %q", word, got, want[i])
		}
	}
}

func TestPrefixStemsDoNotAllocate(t *testing.T) {
	for _, word := range []string{"networks", "generalization", "graph", "schrödingers"} {
		if n := testing.AllocsPerRun(10, func() { Stem(word) }); n != 0 {
			t.Errorf("Stem(%q) allocates %v times", word, n)
		}
	}
}
