// Package extracttest supplies papers to the extractors' tests.
package extracttest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

// Invented returns n made-up papers. Each has two terms that stand in the same
// places as often, and only the one that follows "we study" is its keyphrase,
// so a ranker has to learn from the labels to tell them apart.
func Invented(n int, seed uint64) []paper.Paper {
	random := rand.New(rand.NewPCG(seed, 0))
	term := func() string {
		var name []byte
		for range 3 {
			name = append(name, "bdgkmprt"[random.IntN(8)], "aiou"[random.IntN(4)])
		}
		return string(name) + "n " + []string{"networks", "engines", "proteins", "markets"}[random.IntN(4)]
	}
	papers := make([]paper.Paper, n)
	for i := range papers {
		key := term()
		sentences := []any{"We study " + key, "We ignore " + term()}
		if random.IntN(2) == 0 {
			sentences[0], sentences[1] = sentences[1], sentences[0]
		}
		papers[i] = paper.Paper{
			Title:    "A report from the laboratory",
			Abstract: fmt.Sprintf("%s in the field. %s in the field. The results are good.", sentences...),
			Gold:     []string{key, "absent subject"}, Labelled: true,
		}
	}
	return papers
}

// Shared reads a gzipped file of the public data sets, or skips the test if they are absent.
// It is JSON Lines, whose labels are not read, or a tokenised source file with its target file beside it.
func Shared(t testing.TB, path string) []paper.Paper {
	t.Helper()
	path = testenv.Shared(t, "data", path)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	zipped, err := os.ReadFile(path)
	check(err)
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	check(err)
	text, err := io.ReadAll(r)
	check(err)
	var targets []byte
	set, tokenised := strings.CutSuffix(path, "_src.txt.gz")
	if tokenised {
		targets, err = os.ReadFile(set + "_trg.txt")
		check(err)
	}
	respell := strings.NewReplacer("<digit>", "[digit]", "<peos>;", "", ";<peos>", "").Replace
	gold := strings.Split(respell(string(targets)), "\n")
	var papers []paper.Paper
	for line := range strings.Lines(string(text)) {
		var record struct{ Title, Abstract string }
		if !tokenised {
			check(json.Unmarshal([]byte(line), &record))
			papers = append(papers, paper.Paper{Title: record.Title, Abstract: record.Abstract})
			continue
		}
		title, abstract, _ := strings.Cut(respell(strings.TrimSpace(line)), " <eos> ")
		papers = append(papers, paper.Paper{Title: title, Abstract: abstract, Gold: strings.Split(gold[len(papers)], ";"), Labelled: true, Tokenised: true})
	}
	return papers
}
