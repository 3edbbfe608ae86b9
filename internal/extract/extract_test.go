package extract

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/extracttest"
	"paperpipe/internal/phrase"
	"paperpipe/internal/phrase/latex"
	"paperpipe/internal/score"
	"paperpipe/paper"
)

var sample = paper.Paper{
	Title: "Energy-Aware Routing in Wireless Sensor Networks",
	Abstract: "Wireless sensor networks run on batteries, so routing must save energy. We propose a routing protocol for " +
		"wireless sensor networks that uses reinforcement learning (RL) to balance the load. Simulations show that " +
		"reinforcement learning extends network lifetime by 40%.",
}

func open(t testing.TB, name string, o Options) *Extractor {
	t.Helper()
	e, err := Open(name, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func top(e *Extractor, p paper.Paper, n int) []string {
	candidates, _ := e.Extract(&p)
	var texts []string
	for _, c := range candidates[:min(n, len(candidates))] {
		texts = append(texts, c.Text)
	}
	return texts
}

// checked extracts, and holds the result to Extract's contract.
func checked(t *testing.T, e *Extractor, p paper.Paper) ([]phrase.Candidate, bool) {
	t.Helper()
	candidates, cut := e.Extract(&p)
	if len(candidates) > maxCandidates {
		t.Fatalf("%s: %d candidates", e.Name(), len(candidates))
	}
	last, seen := 1.0, map[string]bool{"": true}
	for _, c := range candidates {
		if !(c.Score >= 0 && c.Score <= last) || seen[c.Text] {
			t.Fatalf("%s: %+v is out of range, out of order or a repeat", e.Name(), c)
		}
		if !strings.Contains(p.Title, c.Text) && !strings.Contains(p.Abstract, c.Text) || strings.ContainsAny(latex.Plain(c.Text), `$\{}^_`) {
			t.Fatalf("%s: %q is not a span of prose", e.Name(), c.Text)
		}
		last, seen[c.Text] = c.Score, true
	}
	return candidates, cut
}

func TestEveryExtractor(t *testing.T) {
	var book strings.Builder
	for _, p := range extracttest.Invented(1200, 1) {
		book.WriteString(p.Abstract + " ")
	}
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			e := open(t, name, Options{})
			if !Handles(name) || !strings.HasPrefix(e.Name(), name+"@") {
				t.Errorf("it is called %s", e.Name())
			}
			if best := strings.ToLower(strings.Join(top(e, sample, 5), ";")); !strings.Contains(best, "sensor networks") {
				t.Errorf("the subject is not among %s", best)
			}
			for _, text := range []string{"", " \n", "?! $$ --- {}", "the of and", "12 34.5", strings.Repeat("x", 1<<20)} {
				if got, _ := checked(t, e, paper.Paper{Title: text, Abstract: text}); len(got) > 0 {
					t.Errorf("%.20q gives %v", text, got)
				}
			}
			for _, p := range []paper.Paper{{Title: "Photosynthesis"}, {Abstract: "Photosynthesis"}} {
				if got := top(e, p, 5); !slices.Equal(got, []string{"Photosynthesis"}) {
					t.Errorf("one word gives %q", got)
				}
			}
			for _, text := range []string{book.String(), strings.Repeat("graph ", document.MaxTokens-9) + strings.Repeat(", cats", 9)} {
				if got, cut := checked(t, e, paper.Paper{Abstract: text}); !cut || len(got) == 0 {
					t.Errorf("a book gives %d phrases, cut %v", len(got), cut)
				}
			}
		})
	}
}

func TestParallelCallsAgree(t *testing.T) {
	papers := append(extracttest.Invented(5, 1), sample)
	for _, name := range Names() {
		e := open(t, name, Options{})
		var wg sync.WaitGroup
		for _, p := range papers {
			want, _ := e.Extract(&p)
			wg.Go(func() {
				for range 5 {
					if got, _ := e.Extract(&p); !slices.Equal(got, want) {
						t.Errorf("%s gave %v, then %v", name, want, got)
					}
				}
			})
		}
		wg.Wait()
	}
}

func TestBuiltinOffersTerms(t *testing.T) {
	e := open(t, "builtin", Options{})
	for _, c := range []struct{ title, abstract, want, never string }{
		{sample.Title, sample.Abstract, "reinforcement learning", "wireless sensor;sensor;propose;extends"},
		{"Decay of heavy mesons", "We give a resummation of soft gluon radiation valid at all orders, explaining confinement.",
			"heavy mesons", "soft gluon radiation valid;valid;explaining confinement;explaining"},
		{"Counting smooth Fano polytopes", "We list the smooth Fano polytopes for each positive integer d by single-source search, after Batyrev 1999.",
			"smooth Fano polytopes", "smooth Fano;single-source;positive integer d;Batyrev 1999"},
		{"Field equations", "We derive the Heisenberg equations/relations for scalar fields.", "scalar fields", "Heisenberg equations/relations"},
		{"Reducing SAT", "The authors give a description, in a supplement to the paper, of five trivial equations in dimension 2 at one keV.",
			"SAT", "authors;description;paper;supplement to the paper;five trivial equations;dimension 2;keV"},
		{"Solitons", `We solve the nonlinear Schr\"odinger equation by $k$-means.`, `nonlinear Schr\"odinger equation`, "odinger equation;means"},
		{"Mozgov Helps Russia", `Timofey Mozgov scored twice, the coach said. Fans love Mozgov, he said, and Russia needs Mozgov.`,
			"Timofey Mozgov", "Mozgov;Mozgov Helps Russia"},
		{"Okonkwo wins", "Voters chose Ada Okonkwo as mayor. Ms. Okonkwo thanked them. Ms. Okonkwo takes office soon.", "Ada Okonkwo", "Okonkwo;Voters chose Ada Okonkwo"},
	} {
		p := paper.Paper{Title: c.title, Abstract: c.abstract}
		if best := top(e, p, 5); !slices.Contains(best, c.want) {
			t.Errorf("%q is not among %q", c.want, best)
		}
		for _, text := range top(e, p, maxCandidates) {
			if slices.Contains(strings.Split(c.never, ";"), text) {
				t.Errorf("it offers %q", text)
			}
		}
	}
	if len(builtinWeights) > 8_000_000 {
		t.Errorf("the embedded weights take %d bytes", len(builtinWeights))
	}
}

// The floors are a point under what each extractor scored, on papers that
// builtin was not trained on. They catch features that drift from the weights.
func TestQualityOnValidationPapers(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a thousand papers for each extractor")
	}
	papers := extracttest.Shared(t, "train/kp20k_small/valid_src.txt.gz")
	for name, floor := range map[string]float64{
		"builtin": 0.35, "tfidf": 0.2, "yake": 0.21, "kpminer": 0.22, "textrank": 0.14,
		"singlerank": 0.13, "positionrank": 0.175, "multipartiterank": 0.18, "kea": 0.21,
	} {
		e := open(t, name, Options{})
		var totals score.Totals
		for i := range papers {
			totals.Add(score.Score(score.Paper, &papers[i], top(e, papers[i], 10)))
		}
		f1 := totals.Scores()["present"]["@5"].F1
		if t.Logf("%s: present F1@5 %.3f", name, f1); f1 < floor {
			t.Errorf("%s is under %.3f", name, floor)
		}
	}
}

func TestFrequenciesFromTheUsersCorpus(t *testing.T) {
	p := paper.Paper{Abstract: "zebrafish, and hippocampus"}
	names := map[string]bool{open(t, "tfidf", Options{}).Name(): true}
	for common, rare := range map[string]string{"zebrafish": "hippocampus", "hippocampus": "zebrafish"} {
		f := NewFrequencies()
		if _, err := Open("tfidf", Options{Frequencies: f}); err == nil {
			t.Error("an empty corpus was accepted")
		}
		for range 10 {
			f.Add(&paper.Paper{Title: "On the " + common, Abstract: common})
		}
		if n := f.PapersWith(document.Words(common)[0].Stem); n != 10 {
			t.Errorf("%s is in %d papers of 10", common, n)
		}
		e := open(t, "tfidf", Options{Frequencies: f})
		if got := top(e, p, 1); got[0] != rare || names[e.Name()] {
			t.Errorf("%s chose %q where %s is common", e.Name(), got, common)
		}
		names[e.Name()] = true
		if _, err := Open("builtin", Options{Frequencies: f}); err == nil {
			t.Error("builtin accepted frequencies that it would ignore")
		}
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(sample.Title, sample.Abstract)
	f.Add(`$k$-means and Schr\"odinger's \emph{C++}`, "Mr. Li, Wei Li. (C) 2002 a/b <i>x</i> &amp; [digit] 's www.a.org U.S. \xff")
	f.Add("İstanbul ǅ (İ) Ⱥ", "深度学习。 naïve e\u0301 A* $5 \\(x\\) arXiv:1 a@b")
	var extractors []*Extractor
	for _, name := range Names() {
		extractors = append(extractors, open(f, name, Options{}))
	}
	f.Fuzz(func(t *testing.T, title, abstract string) {
		for _, e := range extractors {
			checked(t, e, paper.Paper{Title: title, Abstract: abstract})
		}
	})
}

func BenchmarkExtract(b *testing.B) {
	papers := extracttest.Shared(b, "train/acm/part-07.jsonl.gz")
	for _, name := range Names() {
		e := open(b, name, Options{})
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				e.Extract(&papers[i%len(papers)])
			}
		})
	}
}
