package dedup

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/stages/internal/corpustest"
)

type doc = corpustest.Row

type removal struct {
	number, twin uint64
	similarity   float64
}

// find numbers docs by their index, times step.
func find(t *testing.T, docs []doc, memory int64, step uint64) []removal {
	t.Helper()
	dir := t.TempDir()
	f := newFinder(t, dir, memory)
	for i, d := range docs {
		s := NewSketch(d.Title, d.Abstract)
		if err := f.Add(uint64(i)*step, &s); err != nil {
			t.Fatal(err)
		}
	}
	var found []removal
	err := f.Each(t.Context(), func(number, twin uint64, similarity float64) error {
		found = append(found, removal{number / step, twin / step, similarity})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	f.Close()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%d files were left behind", len(left))
	}
	return found
}

func newFinder(t *testing.T, dir string, memory int64) *Finder {
	t.Helper()
	f, err := NewFinder(dir, memory)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

// babble returns n made-up words, some of them far commoner than others.
func babble(random *rand.Rand, n int) string {
	words := make([]string, n)
	for i := range words {
		for k := 1 + random.IntN(1<<random.IntN(15)); k > 0; k /= 26 {
			words[i] += string(rune('a' + k%26))
		}
		words[i] += "o"
	}
	return strings.Join(words, " ")
}

func invent(random *rand.Rand, n int) []doc {
	docs := make([]doc, n)
	for i := range docs {
		docs[i] = doc{Title: babble(random, 5+random.IntN(8)), Abstract: babble(random, 40+random.IntN(160))}
	}
	return docs
}

// edit replaces, drops or inserts a word at a share of the places in the title
// and abstract. Every other copy also gets capitals and a publisher's notice.
func edit(random *rand.Rand, d doc, share float64) doc {
	words := strings.Fields(d.Title + " " + d.Abstract)
	for _, i := range random.Perm(len(words))[:max(1, int(share*float64(len(words))))] {
		words[i] = [...]string{babble(random, 1), "", words[i] + " " + babble(random, 1)}[random.IntN(3)]
	}
	n := len(strings.Fields(d.Title))
	d.Title, d.Abstract = strings.Join(words[:n], " "), strings.Join(words[n:], " ")
	if random.IntN(2) == 0 {
		d.Title, d.Abstract = strings.ToUpper(d.Title), d.Abstract+" (c) 2020 The Authors. All rights reserved."
	}
	return d
}

type retitle func(random *rand.Rand, words []string) []string

// retitles are what sources do to the title of a copy.
var retitles = []struct {
	name  string
	apply retitle
}{
	{"left alone", func(_ *rand.Rand, words []string) []string { return words }},
	{"with a word replaced", func(random *rand.Rand, words []string) []string {
		words[random.IntN(len(words))] = babble(random, 1)
		return words
	}},
	{"in lower case", func(_ *rand.Rand, words []string) []string {
		return []string{strings.ToLower(strings.Join(words, " "))}
	}},
	{"prefixed", func(random *rand.Rand, words []string) []string {
		return slices.Insert(words, 0, [...]string{"Poster:", "Research article:", "[PDF]", "Extended abstract -"}[random.IntN(4)])
	}},
	{"cut to two thirds", func(_ *rand.Rand, words []string) []string {
		title := []rune(strings.Join(words, " "))
		return []string{string(title[:len(title)*2/3])}
	}},
	{"missing", func(*rand.Rand, []string) []string { return nil }},
}

func anyRetitle(random *rand.Rand, words []string) []string {
	return retitles[random.IntN(len(retitles))].apply(random, words)
}

// planting is a kind of copy: its title is changed, and then a share of all its words.
type planting struct {
	share float64
	name  string
	title retitle
}

// plant appends n copies of each kind, and returns the share of them that was
// removed, and the removals among the originals.
func plant(t *testing.T, docs []doc, n int, kinds ...planting) (recall []float64, others []removal) {
	random := rand.New(rand.NewPCG(3, 4))
	originals, sources := len(docs), random.Perm(len(docs))
	for i := range n * len(kinds) {
		d, kind := docs[sources[i]], kinds[i/n]
		d.Title = strings.Join(kind.title(random, strings.Fields(d.Title)), " ")
		docs = append(docs, edit(random, d, kind.share))
	}
	recall = make([]float64, len(kinds))
	for _, r := range find(t, docs, 64<<20, 1) {
		if exact := jaccard(docs[r.number], docs[r.twin]); exact < 0.3 {
			t.Errorf("%+v: the true similarity is %.2f", r, exact)
		}
		if i := int(r.number) - originals; i >= 0 {
			recall[i/n] += 1 / float64(n)
		} else {
			others = append(others, r)
		}
	}
	return recall, others
}

func jaccard(a, b doc) float64 {
	x, y := newOutline(a.Title, a.Abstract, nil), newOutline(b.Title, b.Abstract, nil)
	x.sortShingles()
	y.sortShingles()
	shared := countShared(x.shingles, y.shingles)
	return float64(shared) / float64(len(x.shingles)+len(y.shingles)-shared)
}

func TestFindsPlantedCopies(t *testing.T) {
	recall, others := plant(t, invent(rand.New(rand.NewPCG(1, 2)), 2000), 500, planting{share: 0.05, title: anyRetitle})
	if recall[0] < 0.95 || len(others) > 0 {
		t.Errorf("found %.3f of the copies, and removed the strangers %v", recall[0], others)
	}
}

func TestCorpusPlantedCopies(t *testing.T) {
	docs := corpustest.ACM(t)
	var kinds []planting
	for _, r := range retitles {
		kinds = append(kinds, planting{0.05, r.name, r.apply})
	}
	for _, share := range []float64{0.01, 0.03, 0.08, 0.10} {
		kinds = append(kinds, planting{share, "in any of those states", anyRetitle})
	}
	recall, others := plant(t, docs, min(1000, len(docs)/len(kinds)), kinds...)
	for i, kind := range kinds {
		t.Logf("%2.0f%% of words edited, title %s: %.1f%% found", 100*kind.share, kind.name, 100*recall[i])
		if kind.share <= 0.05 && recall[i] < 0.95 {
			t.Error("want at least 95%")
		}
	}
	t.Logf("%d of the %d papers themselves were removed", len(others), len(docs))
	if len(others) > len(docs)/200 {
		t.Error("want at most one in 200")
	}
}

func TestSameResultAtAnyBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	docs := invent(random, 8500) // enough to make the buckets split
	for range 1000 {
		docs = append(docs, edit(random, docs[random.IntN(len(docs))], 0.06))
	}
	want := find(t, docs, 1<<30, 1)
	if got := find(t, docs, 64<<10, 1<<40); !slices.Equal(got, want) || len(want) < 800 {
		t.Errorf("%d removals with little memory, %d with much", len(got), len(want))
	}
	for i, r := range want {
		if r.twin >= r.number || i > 0 && r.number <= want[i-1].number {
			t.Fatalf("%+v is out of order", r)
		}
	}
}

func TestBoilerplateNamesTheKeptPaper(t *testing.T) {
	notice := babble(rand.New(rand.NewPCG(7, 8)), 100)
	docs := make([]doc, 5000)
	for i := range docs {
		docs[i] = doc{Title: "Notice", Abstract: fmt.Sprint(notice, " x", i)}
	}
	found := find(t, docs, 1<<20, 1)
	if len(found) != len(docs)-1 || slices.ContainsFunc(found, func(r removal) bool { return r.twin != 0 }) {
		t.Errorf("%d removals, want all but the first paper and each with that as its twin", len(found))
	}
}

func TestWhatCountsAsACopy(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	shared, a, b := babble(random, 120), babble(random, 25), babble(random, 25)
	chinese := "本文测量了浅水湖泊中沉积物的沉降速度并且表明风的作用大于水深的作用模型由三个地点十年的记录拟合而成"
	for _, c := range []struct {
		name string
		a, b doc
		want bool
	}{
		{"revised", doc{Title: "Mud in lakes", Abstract: shared + " " + a}, doc{Title: "Mud in Lakes.", Abstract: shared + " " + b}, true},
		{"Chinese", doc{Abstract: chinese}, doc{Abstract: chinese + "。完"}, true},
		{"placeholder", doc{Title: "The effect of wind on mud", Abstract: "No abstract is available."},
			doc{Title: "The effect of wind on sand", Abstract: "No abstract is available."}, false},
		{"no words", doc{Abstract: "..."}, doc{Abstract: "?"}, false},
	} {
		if got := len(find(t, []doc{c.a, c.b}, 1<<20, 1)) == 1; got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestFinderErrors(t *testing.T) {
	if _, err := NewFinder(filepath.Join(t.TempDir(), "missing"), 1<<20); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder gives %v", err)
	}
	f := newFinder(t, t.TempDir(), 1<<20)
	s := NewSketch("Mud", "It settles.")
	if err := errors.Join(f.Add(1, &s), f.Add(5, &s)); err != nil {
		t.Fatal(err)
	}
	if f.Add(5, &s) == nil {
		t.Error("a repeated number was taken")
	}
	stop := errors.New("stop")
	visit := func(_, _ uint64, _ float64) error { return stop }
	if err := f.Each(t.Context(), visit); !errors.Is(err, stop) {
		t.Errorf("visit's error came back as %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Each(ctx, visit); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}
