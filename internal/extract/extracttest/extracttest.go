// Package extracttest supplies papers to the extractors' tests.
package extracttest

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"paperpipe/internal/testenv"
	"paperpipe/paper"
	"paperpipe/sources"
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

// Shared reads a file of the public data sets, or skips the test if they are absent.
func Shared(t testing.TB, path string) []paper.Paper {
	t.Helper()
	inputs, err := sources.Discover(t.Context(), []string{testenv.Shared(t, "data", path)}, sources.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := inputs[0].Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	var papers []paper.Paper
	for {
		chunk, err := r.Next()
		if errors.Is(err, io.EOF) {
			return papers
		} else if err != nil {
			t.Fatal(err)
		}
		papers = append(papers, chunk.Decode().Papers...)
	}
}
