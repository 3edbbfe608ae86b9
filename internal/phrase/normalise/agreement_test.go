package normalise

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
)

func benchmarkLines(t *testing.T, name string) []string {
	t.Helper()
	f, err := os.Open(testenv.Shared(t, "data", "benchmarks", name))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var r io.Reader = f
	if strings.HasSuffix(name, ".gz") {
		if r, err = gzip.NewReader(f); err != nil {
			t.Fatal(err)
		}
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "<digit>", Digit)), "\n")
}

// commonTokens is the length of the longest common subsequence.
func commonTokens(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		diagonal := 0
		for j, y := range b {
			best := max(row[j], row[j+1])
			if x == y {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return row[len(b)]
}

// The raw and the tokenised edition of a set also differ in their text, so these
// are lower bounds. Run with -v for the figures.
func TestAgreementWithTokenisedEditions(t *testing.T) {
	for _, set := range []struct {
		raw, tokenised string
		tokens, gold   float64
	}{
		{"kp20k/test_first50.jsonl", "kp20k/first1000", 0.99, 0.99},
		{"inspec/test.jsonl.gz", "inspec", 0.98, 0.99},
		{"krapivin/test.jsonl.gz", "krapivin", 0.97, 0.99},
		{"nus/test.jsonl.gz", "nus", 0.83, 0.99},
	} {
		raws := benchmarkLines(t, set.raw)
		sources := benchmarkLines(t, set.tokenised+"/test_src.txt.gz")
		targets := benchmarkLines(t, set.tokenised+"/test_trg.txt")
		documents := min(len(raws), len(sources))
		var same, common, tokens, found, phrases int
		for i := range documents {
			var raw struct{ Title, Abstract, Keywords string }
			if err := json.Unmarshal([]byte(raws[i]), &raw); err != nil {
				t.Fatal(err)
			}
			got, want := KP20k.Title(raw.Title)+" <eos> "+KP20k.Body(raw.Abstract), strings.Fields(sources[i])
			if got == sources[i] {
				same++
			}
			common += commonTokens(strings.Fields(got), want)
			tokens += len(want)
			for phrase := range strings.SplitSeq(raw.Keywords, ";") {
				phrases++
				if strings.Contains(";"+targets[i]+";", ";"+KP20k.Phrase(phrase)+";") {
					found++
				}
			}
		}
		tokenShare, goldShare := float64(common)/float64(tokens), float64(found)/float64(phrases)
		t.Logf("%s: %d of %d documents equal, %.2f%% of tokens, %d of %d gold phrases", set.raw, same, documents, 100*tokenShare, found, phrases)
		if tokenShare < set.tokens || goldShare < set.gold {
			t.Errorf("%s: want at least %v of tokens and %v of gold", set.raw, set.tokens, set.gold)
		}
	}
}

func TestKPTimesAgainstNLTK(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Python")
	}
	pieces := strings.Split("a|Bc|7|42|_|-|.|’|(|%|é|É|ß|İ|Σ|中|٣|½| | | |\n|\u00a0|😀", "|")
	rng := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 3000)
	for i := range texts {
		for range rng.IntN(12) {
			texts[i] += pieces[rng.IntN(len(pieces))]
		}
	}
	want := testenv.PythonMap(t, "testdata/wordpunct.py", texts)
	for i, text := range texts {
		if got := KPTimes.Body(text); got != want[i] {
			t.Fatalf("Body(%q) = %q, NLTK gives %q", text, got, want[i])
		}
	}
}
