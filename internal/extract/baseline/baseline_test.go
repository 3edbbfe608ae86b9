package baseline

import (
	"math"
	"os"
	"slices"
	"testing"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/extracttest"
	"paperpipe/internal/extract/ranker"
	"paperpipe/paper"
)

func read(text string) *document.Document { return document.New(&paper.Paper{Abstract: text}) }

func scores(d *document.Document, phrases []document.Phrase) map[string]float64 {
	byText := make(map[string]float64)
	for _, p := range phrases {
		byText[d.Text(p.Spans[0])] = p.Score
	}
	return byText
}

func check(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for text, w := range want {
		if g, ok := got[text]; !ok || math.Abs(g-w) > 1e-3 || len(got) != len(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func keyOf(phrase string) (key document.Key) {
	for _, w := range document.Words(phrase) {
		key = key.Then(w.Stem)
	}
	return key
}

// corpus has 15 papers, so that a phrase in none, 3 and 7 of them has an IDF of 4, 2 and 1.
type corpus map[document.Key]int

func (corpus) Papers() int                       { return 15 }
func (c corpus) PapersWith(key document.Key) int { return c[key] }

func TestTFIDF(t *testing.T) {
	d := read("graph cuts of a graph using x")
	got := scores(d, TFIDF(d, corpus{keyOf("graph"): 7, keyOf("cut"): 7}))
	check(t, got, map[string]float64{"graph cuts": 1, "graph": 0.5, "cuts": 0.25})
}

func TestKPMiner(t *testing.T) {
	d := read("graph cuts and graph cuts and trees")
	boost := 6 / (2.3 * 2)
	best := 12 + 2*boost*4
	got := scores(d, KPMiner(d, corpus{keyOf("graph"): 7, keyOf("cut"): 3, keyOf("graph cut"): 3}))
	check(t, got, map[string]float64{"graph cuts": 1, "cuts": 16 / best, "graph": 14 / best, "trees": 4 / best})
}

func TestYAKE(t *testing.T) {
	// Counts are 2 and 1: their mean plus deviation is 2, and so is the largest.
	d := read("alpha beta. alpha.")
	alpha := 2 * math.Log(math.Log(3.5)) / ((1.0 + 1) / 2)
	beta := 1.5 * math.Log(math.Log(3)) / ((0.5 + 0.5) / 1.5)
	check(t, scores(d, YAKE(d)), map[string]float64{
		"alpha":      1 / (1 + alpha/(2*(1+alpha))),
		"beta":       1 / (1 + beta/(1+beta)),
		"alpha beta": 1 / (1 + alpha*beta/(1+alpha+beta)),
	})
}

func TestLookalike(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"colour model", "color model"}: true, {"graph", "grape"}: false, {"network", "networks"}: true, {"abcdef", "badcfe"}: false,
	} {
		if lookalike(pair[0], pair[1]) != want {
			t.Errorf("lookalike%q is not %v", pair, want)
		}
	}
}

func TestGraphMethodsChooseTheHub(t *testing.T) {
	const text = "The large networks are slow. The networks have routers. The cables of the networks are old. The networks need large budgets."
	for name, rank := range map[string]func(*document.Document) []document.Phrase{
		"TextRank": TextRank, "SingleRank": SingleRank, "PositionRank": PositionRank, "MultipartiteRank": MultipartiteRank,
	} {
		d := read(text)
		phrases := rank(d)
		if best := phrases[0].Spans[0]; d.Tokens[best.To-1].Text != "networks" {
			t.Errorf("%s chose %q", name, d.Text(best))
		}
		if _, ok := scores(d, phrases)["need"]; ok {
			t.Errorf("%s offers a verb", name)
		}
	}
}

func TestTopicsByAverageLink(t *testing.T) {
	d := read("neural network, tax law, deep neural network, law, social network analysis tool")
	phrases := d.Phrases(4, func(s document.Span) bool {
		return d.Before(s).Kind == document.Symbol && d.After(s).Kind == document.Symbol
	})
	if got := topics(d, phrases); !slices.Equal(got, []int{0, 1, 0, 1, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestKeaIsFittedToKP20k(t *testing.T) {
	papers := extracttest.Shared(t, "train/kp20k_small/train_src.txt.gz")
	weights, err := os.ReadFile("../builtin/ranker.bin")
	if err != nil {
		t.Fatal(err)
	}
	frequencies, err := ranker.Decode(weights)
	if err != nil {
		t.Fatal(err)
	}
	var count [2]float64
	sum := [2][2]float64{{1, 1}, {1, 1}} // by class and feature, with Laplace's one
	for i := range papers {
		phrases := tfidf(document.New(&papers[i]), frequencies)
		gold := make(map[document.Key]int)
		for _, g := range papers[i].Gold {
			gold[keyOf(g)] = 1
		}
		for j, f := range keaFeatures(phrases) {
			class := gold[phrases[j].Key]
			count[class], sum[class][0], sum[class][1] = count[class]+1, sum[class][0]+f[0], sum[class][1]+f[1]
		}
	}
	gain := func(f int) float64 {
		return math.Log(sum[1][f] / (sum[1][0] + sum[1][1]) / (sum[0][f] / (sum[0][0] + sum[0][1])))
	}
	fitted := keaModel{math.Log(count[1] / count[0]), gain(0), gain(1)}
	if math.Abs(fitted.prior-kea.prior)+math.Abs(fitted.tfidf-kea.tfidf)+math.Abs(fitted.position-kea.position) > 0.03 {
		t.Errorf("the data give %+.3v, and the code has %+v", fitted, kea)
	}
}
