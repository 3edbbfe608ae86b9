package study

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/run"
	jt "paperpipe/internal/run/jobstest"
)

func TestSubsetsAreNestedSeededAndClean(t *testing.T) {
	var papers []jt.Record
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 210 {
		words := make([]string, 30)
		for w := range words {
			words[w] = string([]rune{'a' + rng.Int32N(26), 'a' + rng.Int32N(26), 'a' + rng.Int32N(26), 'a' + rng.Int32N(26)})
		}
		papers = append(papers, jt.Record{"id": fmt.Sprint(i), "title": strings.Join(words[:4], " "), "abstract": strings.Join(words[4:], " "), "keywords": words[:1]})
	}
	unlabelled, dir := jt.Papers("u", 20), t.TempDir()
	test := jt.Write(t, filepath.Join(dir, "test.jsonl"), jt.Lines(papers[:10]...))
	subset := func(records []jt.Record, n int, seed uint64) (titles []string, err error) {
		run, err := run.Start(t.Context(), "study", jt.Options(t, nil, jt.Write(t, filepath.Join(dir, "train.jsonl"), jt.Lines(records...))))
		jt.Must(t, err)
		defer run.Close()
		unseen, err := run.TestSets(t.Context(), []string{test})
		jt.Must(t, err)
		drawn, err := draw(t.Context(), run, run.Sources, unseen, n, seed)
		for _, p := range drawn {
			titles = append(titles, p.Title)
		}
		return titles, err
	}
	input := slices.Concat(papers, unlabelled, papers[100:])
	all, err := subset(input, 200, 1)
	jt.Must(t, err)
	for _, p := range papers[10:] {
		if !slices.Contains(all, p["title"].(string)) {
			t.Fatalf("paper %s is not among the 200 that can be used", p["id"])
		}
	}
	if _, err := subset(input, 201, 1); err == nil || !strings.Contains(err.Error(), "200 have") {
		t.Errorf("one too many: %v", err)
	}
	for _, n := range []int{1, 7, 64, 199} {
		rng.Shuffle(len(input), func(a, b int) { input[a], input[b] = input[b], input[a] })
		if got, err := subset(input, n, 1); err != nil || !slices.Equal(got, all[:n]) {
			t.Errorf("the subset of %d is not the start of the largest: %v", n, err)
		}
	}
	other, _ := subset(input, 50, 2)
	if shared := len(slices.DeleteFunc(other, func(title string) bool { return !slices.Contains(all[:50], title) })); shared < 3 || shared > 25 {
		t.Errorf("two seeds share %d of 50 papers, where chance gives 12", shared)
	}
}
