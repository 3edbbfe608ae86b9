package dedup

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"paperpipe/paper"
	"paperpipe/stages/internal/corpustest"
	"paperpipe/stages/internal/text"
)

const (
	lakeTitle    = "Wind-Driven Settling in 3 Shallow Lakes"
	lakeAbstract = "Sediment traps are cheap, but where should they go? We measure how fast mud settles in 12 shallow lakes " +
		"near Tromsø, and show that the wind matters more than the depth. The model is fitted to 10 years of records. " +
		"Its errors are half of those of earlier work, and it can be used with the data that most agencies already have."
	lakeTokenised = "we measure how fast mud settles in [digit] shallow lakes near troms , and show that the wind matters " +
		"more than the depth . the model is fitted to <digit> years of records . its errors are half of those of earlier " +
		"work , and it can be used with the data that most agencies already have ."
	otherAbstract = "We prove that every planar graph of this kind has a colouring with four colours, and give a fast way to find it."
)

func testSetOf(papers ...paper.Paper) *TestSet {
	set := NewTestSet()
	for i, p := range papers {
		p.ID, p.SourceFile, p.SourceLine = fmt.Sprint("t", i), "test.jsonl", int64(i+1)
		set.Add(&p)
	}
	return set
}

func TestMatch(t *testing.T) {
	raw := testSetOf(
		paper.Paper{Title: "Wind-Driven <i>Settling</i> in 3 Shallow Lakes", Abstract: lakeAbstract},
		paper.Paper{Title: "Introduction to the Special Issue", Abstract: "This issue gathers nine papers on mud."},
		paper.Paper{Title: "Machine learning", Abstract: "No abstract is available."},
		paper.Paper{},
	)
	tokenised := testSetOf(paper.Paper{Title: "wind driven settling in [digit] shallow lakes .", Abstract: lakeTokenised, Tokenised: true})
	for _, c := range []struct {
		name            string
		set             *TestSet
		title, abstract string
		want            string
	}{
		{"same", raw, lakeTitle, lakeAbstract, "shares 100% of its text with test paper t0 (test.jsonl line 1)"},
		{"title", raw, "WIND DRIVEN SETTLING IN 3 SHALLOW LAKES.", otherAbstract, "has the title of test paper t0"},
		{"text", raw, "Mud", lakeAbstract, "of its text with test paper t0"},
		{"within a longer text", raw, "", strings.Repeat(otherAbstract, 40) + " " + lakeAbstract, "of its text with test paper t0"},
		{"tokenised title", tokenised, lakeTitle, otherAbstract, "has the title of test paper t0"},
		{"tokenised text", tokenised, "Mud", text.Fold(lakeAbstract), "of its text with test paper t0"},
		{"generic title and its text", raw, "Introduction to the special issue", "This issue gathers nine papers on mud.", "test paper t1"},
		{"generic title", raw, "Introduction to the Special Issue", otherAbstract, ""},
		{"short title", raw, "Machine Learning", otherAbstract, ""},
		{"placeholder", raw, "Planar graphs", "No abstract is available.", ""},
		{"other number", raw, "Wind-Driven Settling in 4 Shallow Lakes", otherAbstract, ""},
		{"one sentence", raw, "", otherAbstract + " It can be used with the data that most agencies already have.", ""},
		{"empty", raw, "", "", ""},
	} {
		detail, found := c.set.Match(c.title, c.abstract)
		if found != (c.want != "") || !strings.Contains(detail, c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.name, detail, found, c.want)
		}
	}
}

func TestMatchInParallel(t *testing.T) {
	set := testSetOf(paper.Paper{Title: lakeTitle, Abstract: lakeAbstract})
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, found := set.Match("", lakeAbstract); !found {
				t.Error("no match")
			}
		})
	}
	wg.Wait()
}

func clean(s string) string { return text.Fold(text.Strip(text.Repair(s), false)) }

func tokenisedEdition(t *testing.T, name string) []paper.Paper {
	var papers []paper.Paper
	for _, line := range corpustest.Lines(t, "benchmarks/"+name+"/test_src.txt*") {
		title, abstract, _ := strings.Cut(line, "<eos>")
		papers = append(papers, paper.Paper{Title: title, Abstract: abstract, Tokenised: true})
	}
	return papers
}

func TestCorpusRawMatchesTokenised(t *testing.T) {
	for _, name := range []string{"inspec", "krapivin", "nus", "semeval"} {
		papers := tokenisedEdition(t, name)
		set := testSetOf(papers...)
		var whole, textAlone int
		for _, row := range corpustest.Rows(t, "benchmarks/"+name+"/test.jsonl.gz")[:len(papers)] {
			if _, found := set.Match(clean(row.Title), clean(row.Abstract)); found {
				whole++
			}
			if _, found := set.Match("", clean(row.Abstract)); found {
				textAlone++
			}
		}
		t.Logf("%s: of %d, %d match, and %d without their title", name, len(papers), whole, textAlone)
		if 100*whole < 99*len(papers) || 100*textAlone < 90*len(papers) {
			t.Error("want 99% and 90%")
		}
	}
}

// The ACM papers were cleared of the test sets' titles, so they are nearly all strangers.
func TestCorpusStrangersStay(t *testing.T) {
	var papers []paper.Paper
	for _, name := range []string{"inspec", "krapivin", "nus", "semeval", "kp20k/first1000"} {
		papers = append(papers, tokenisedEdition(t, name)...)
	}
	set, docs, matched := testSetOf(papers...), corpustest.ACM(t), 0
	for _, d := range docs {
		if detail, found := set.Match(clean(d.Title), clean(d.Abstract)); found {
			matched++
			t.Logf("%q %s", d.Title, detail)
		}
	}
	t.Logf("%d of %d ACM papers match one of %d test papers", matched, len(docs), len(papers))
	if matched > len(docs)/1000 {
		t.Error("want at most one in 1,000")
	}
}
