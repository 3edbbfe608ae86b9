package embedding

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/model"
	"paperpipe/internal/model/tagging"
	"paperpipe/paper"
)

// seeded gives each word a random vector. Those of the sea's words point much the same way.
type seeded struct{ err error }

func (s seeded) Encode(_ context.Context, texts [][]tagging.Word) ([]model.Vectors, error) {
	encoded := make([]model.Vectors, len(texts))
	for i, words := range texts {
		v := &encoded[i]
		v.Starts = []int{0}
		for _, w := range words {
			random, row := rand.New(rand.NewPCG(uint64(document.KeyOf(w.Text)), 0)), make([]float32, 64)
			for j := range row {
				if row[j] = float32(random.NormFloat64()); slices.Contains(sea, w.Text) {
					row[j] += 2
				}
			}
			if w.Text != "dropped" {
				v.Rows = append(v.Rows, row)
			}
			v.Starts = append(v.Starts, len(v.Rows))
		}
	}
	return encoded, s.err
}

var sea = []string{"whales", "squid", "plankton"}

// corpus has one common word.
type corpus string

func (corpus) Papers() int { return 100 }
func (c corpus) PapersWith(key document.Key) int {
	if key == document.Words(string(c))[0].Stem {
		return 100
	}
	return 0
}

func rank(t *testing.T, m Method, text string, common corpus) (texts []string) {
	t.Helper()
	d := document.New(&paper.Paper{Abstract: text})
	phrases, err := m(t.Context(), d, seeded{}, common)
	if err != nil || d.Cut != (len(text) > 2*MaxTokens) {
		t.Fatalf("%.20q: cut %v, %v", text, d.Cut, err)
	}
	for _, p := range phrases {
		if texts = append(texts, d.Text(p.Spans[0])); !(p.Score >= 0 && p.Score <= 1) {
			t.Errorf("%.20q: a score of %v", text, p.Score)
		}
	}
	return texts
}

func TestTheSubjectBeatsAnEarlierAside(t *testing.T) {
	for name, m := range Methods {
		got := rank(t, m, "We had money, and a budget, for the whales, the squid and the plankton.", "the")
		if len(got) != 5 || !slices.Contains(got[3:], "budget") || !slices.Contains(sea, got[0]) {
			t.Errorf("%s gives %q", name, got)
		}
		for text, want := range map[string]int{"": 0, "?! --": 0, "whales": 1, "the dropped whales and squid": 2, strings.Repeat("the whales and ", MaxTokens): 1} {
			if got := rank(t, m, text, "the"); len(got) != want {
				t.Errorf("%s on %.20q gives %q", name, text, got)
			}
		}
		failure := errors.New("out of memory")
		if _, err := m(t.Context(), document.New(&paper.Paper{Title: "whales"}), seeded{failure}, corpus("the")); !errors.Is(err, failure) {
			t.Errorf("%s hides the encoder's failure: %v", name, err)
		}
	}
}

func TestSIFRankDiscountsCommonWords(t *testing.T) {
	for common, want := range map[corpus]string{"money": "budget", "budget": "money"} {
		if got := rank(t, SIFRank, "We had money, and a budget.", common); got[0] != want {
			t.Errorf("where %s is common: %q", common, got)
		}
	}
}

func TestCandidatesAreWholeNounPhrases(t *testing.T) {
	d := document.New(&paper.Paper{Abstract: "We propose a new routing protocol for large sensor networks, and it is very fast."})
	var got []string
	for _, p := range candidates(d) {
		got = append(got, d.Text(p.Spans[0]))
	}
	if want := []string{"new routing protocol", "large sensor networks"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCentralityByHand(t *testing.T) {
	// The products are 2, 0 and 1, so the threshold is 0.2. The first phrase is nearest an end, then the second.
	got := centrality([]vector{{2, 0}, {1, 1}, {0, 1}})
	for i, want := range []float64{1.8, 0.9*1.8 + 0.8, 0.9 * 0.8} {
		if math.Abs(got[i]-want) > 1e-4 {
			t.Errorf("phrase %d has %v, want %v", i, got[i], want)
		}
	}
}
