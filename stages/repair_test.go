package stages

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"paperpipe/paper"
	"paperpipe/stages/internal/corpustest"
)

const (
	englishPart = "We kept the leeches in the cold for a month, and found that they lost a tenth of their weight."
	frenchPart  = "Nous avons gardé les sangsues au froid pendant un mois, et elles ont perdu un dixième de leur poids."
)

func apply(t testing.TB, p paper.Paper, stages ...Stage) paper.Batch {
	t.Helper()
	b := paper.Batch{Papers: []paper.Paper{p}}
	for _, stage := range stages {
		var err error
		if b, err = stage(t.Context(), b); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

func TestTextOptions(t *testing.T) {
	const wrapped = "Abstract " + englishPart + " " + frenchPart + " © 2020 Marsh Ltd."
	for name, c := range map[string]struct {
		options TextOptions
		paper   paper.Paper
		want    string // the abstract, or the reason it is rejected
	}{
		"default":            {TextOptions{}, paper.Paper{Abstract: wrapped}, englishPart},
		"kept whole":         {TextOptions{KeepBoilerplate: true}, paper.Paper{Abstract: englishPart + " " + wrapped}, englishPart + " " + wrapped},
		"tokenised":          {TextOptions{}, paper.Paper{Abstract: "abstract : the re- trieval of it &amp; ( c ) 2020", Tokenised: true}, "abstract : the re- trieval of it &amp; ( c ) 2020"},
		"placeholder":        {TextOptions{KeepBoilerplate: true}, paper.Paper{Title: "Leeches", Abstract: "No abstract."}, "no_abstract"},
		"title only":         {TextOptions{AllowNoAbstract: true}, paper.Paper{Title: "Leeches in the cold", Abstract: "No abstract."}, ""},
		"metadata only":      {TextOptions{AllowNoAbstract: true}, paper.Paper{Year: 2020}, ""},
		"notice":             {TextOptions{AllowNoAbstract: true}, paper.Paper{Abstract: "This paper has been withdrawn."}, "not_an_abstract"},
		"foreign, no part":   {TextOptions{}, paper.Paper{Abstract: frenchPart}, "language"},
		"keywords of a part": {TextOptions{}, paper.Paper{Abstract: englishPart + " Keywords: leech, cold Résumé " + frenchPart}, englishPart},
	} {
		b := apply(t, c.paper, c.options.Repair(), c.options.Language("en"))
		if len(b.Papers) == 1 && b.Papers[0].Abstract != c.want || len(b.Rejects) == 1 && b.Rejects[0].Reason != c.want {
			t.Errorf("%s: got %+v, want %q", name, b, c.want)
		}
	}
}

func TestChangesAreCountedOnceAndQuoteNoAddress(t *testing.T) {
	b := apply(t, paper.Paper{
		ID:       "p1",
		Title:    "Leeches &amp; ponds",
		Abstract: "Abstract Write to <b>anna&#64;marsh.org</b> &amp; ask. " + englishPart + " © 2020 Marsh Ltd, bob@marsh.org, +44 20 7946 0958.",
	}, Repair(), Language("en"), Clean(CleanOptions{}))
	want := []paper.Change{
		{ID: "p1", Kind: "entity", Example: "&amp; ponds"},
		{ID: "p1", Kind: "markup"},
		{ID: "p1", Kind: "heading", Example: "Abstract"},
		{ID: "p1", Kind: "copyright", Example: "© 2020 Marsh Ltd,,."},
		{ID: "p1", Kind: "address"},
	}
	if !slices.Equal(b.Changes, want) || b.Papers[0].LangScore < 0.9 {
		t.Errorf("got %+v", b)
	}
}

func TestStripMetadata(t *testing.T) {
	fields := []string{"Biology", "www.marsh.org"}
	p := paper.Paper{
		Venue: "Leech Letters (ed@marsh.org)", Fields: fields, Gold: []string{"leech"},
		Extra: `{"z":1.50,"by":["Anna anna\u0040marsh.org","a\"b"],"url":"https://marsh.org/1","note":"at https://marsh.org/1"}`,
	}
	StripMetadata(&p, false)
	got := fmt.Sprint(p.Venue, p.Fields, p.Gold, p.Extra)
	if want := `Leech Letters ()[Biology] [leech]{"z":1.50,"by":["Anna","a\"b"],"url":"https://marsh.org/1","note":"at"}`; got != want || fields[1] == "" {
		t.Errorf("got %s", got)
	}
}

var debris = strings.Split("Abstract|ABSTRACT:|Summary|Methods|Results|We|The|the|leeches|Leeches|were|kept|treat-|ment|well-|known|and|.|.|,|(|)|(c)|(b)|©|2020|Copyright|"+
	"Marsh Ltd|Elsevier|All rights reserved|Published by|Keywords:|DOI:|Download PDF|[GRAPHICS]|&amp|&|lt;|<i>|</i>|<math>|</math>|<script>|</script>|\u00ad|-|12:3-4|"+
	`\documentclass{a}|\begin{document}|\end{document}|é|`+englishPart+"|"+frenchPart, "|")

func randomText(random *rand.Rand, pieces []string) (s string) {
	for range random.IntN(14) {
		s += pieces[random.IntN(len(pieces))] + " "[:min(1, random.IntN(3))]
	}
	return s
}

func checkCleaningTwice(t *testing.T, title, abstract string) {
	t.Helper()
	for _, stages := range [][]Stage{{Repair()}, {Repair(), Language("en")}} {
		once := apply(t, paper.Paper{Title: title, Abstract: abstract}, stages...)
		if len(once.Papers) == 0 {
			continue
		}
		p := once.Papers[0]
		if twice := apply(t, p, stages...); len(twice.Papers) == 0 || twice.Papers[0].Title != p.Title || twice.Papers[0].Abstract != p.Abstract {
			t.Fatalf("%q is cleaned to %q, and then to %+v", abstract, p.Abstract, twice)
		}
	}
}

func TestCleaningTwiceEqualsCleaningOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		checkCleaningTwice(t, "Leeches", randomText(random, debris))
	}
}

func TestCorpusCleanedTwice(t *testing.T) {
	stages := []Stage{Repair(), Language("en"), Clean(CleanOptions{ASCII: true})}
	for _, row := range corpustest.Rows(t, "fields/valid.jsonl.gz") {
		for _, p := range apply(t, paper.Paper{Title: row.Title, Abstract: row.Abstract}, stages...).Papers {
			if twice := apply(t, p, stages...); len(twice.Papers) == 0 || twice.Papers[0].Title != p.Title || twice.Papers[0].Abstract != p.Abstract {
				t.Errorf("%q changes again: %+v", p.Title, twice.Changes)
			}
		}
	}
}

func TestQuantitiesKeepTheirDigitsAndSigns(t *testing.T) {
	quantity := regexp.MustCompile(`[-+<>=.]*[0-9][0-9.%]*[0-9%]|[-+<>=.]*[0-9]`)
	starts := []string{"", "Abstract ", "ABSTRACT: ", "Abstract - ", "Summary. ", "Results", "Results:", "© 2015 Marsh Ltd. We saw "}
	joins := []string{" mg and ", " (c) ", " treat- ment ", ".The dose was ", ".Results", " &amp ", " <i>n</i> ", " fold- ", ". Copyright cost ", " carbon (C) at ", ". "}
	ends := []string{" mg.", " mg. © Marsh Ltd.", " mg. Keywords: dose, leech", ". All rights reserved.", " Published by Elsevier Ltd.", ".[GRAPHICS]"}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for range 4000 {
		s, want := pick(starts...), []string{}
		for range 1 + random.IntN(4) {
			q := pick("", "", "-", "+", "<", ">=") + pick("0.05", "3", "12.5%", "1999", "2020", "100")
			s, want = s+q+" units"+pick(joins...), append(want, q)
		}
		s, want = s+"7"+pick(ends...), append(want, "7")
		b := apply(t, paper.Paper{Abstract: s}, Repair(), Clean(CleanOptions{ASCII: true}))
		if len(b.Papers) == 0 || !slices.Equal(quantity.FindAllString(b.Papers[0].Abstract, -1), want) {
			t.Fatalf("%q is cleaned to %+v", s, b)
		}
	}
}

// A step that took quadratic time would make this test run for many minutes.
func TestCleaningLongRepetitiveText(t *testing.T) {
	size := 1 << 17
	if testing.Short() {
		size = 1 << 14
	}
	for _, unit := range slices.Concat(debris, longUnits) {
		if b := apply(t, paper.Paper{Abstract: strings.Repeat(unit+" ", size/(len(unit)+1))}, Repair(), Language("en")); len(b.Papers)+len(b.Rejects) != 1 {
			t.Errorf("%q: the paper is not accounted for", unit)
		}
	}
}

var longUnits = []string{"re- tion", "cats.Dogs", "MethodsWe.", "© 2020 A. We are.", "(c) 2020", "Keywords: a.", "A. [GRAPHICS]", "& mu;", "<script>a=1</script>", "Der und die. The of and."}

func FuzzCleaningTwice(f *testing.F) {
	f.Add("Abstract leeches", strings.Join(debris, " "))
	f.Fuzz(checkCleaningTwice)
}
