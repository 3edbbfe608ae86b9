package language

import (
	"strings"
	"testing"

	"paperpipe/stages/internal/corpustest"
	"paperpipe/stages/internal/text"
)

func detectRaw(row corpustest.Row) string {
	return Detect(text.Repair(row.Title), text.Repair(row.Abstract)).Code
}

// rate counts how often something holds.
type rate struct{ hits, total int }

func (r *rate) add(hit bool) {
	if r.total++; hit {
		r.hits++
	}
}

func (r rate) require(t *testing.T, what string, percent float64) {
	t.Helper()
	got := 100 * float64(r.hits) / float64(r.total)
	t.Logf("%s: %d of %d (%.2f%%)", what, r.hits, r.total, got)
	if r.total == 0 || got < percent {
		t.Errorf("%s: want at least %v%%", what, percent)
	}
}

func measure(rows []corpustest.Row) (kept, dropped, named rate) {
	for _, row := range rows {
		got := detectRaw(row)
		if row.Lang == english {
			kept.add(got == english)
		} else {
			dropped.add(got != english)
			named.add(got == row.Lang)
		}
	}
	return kept, dropped, named
}

func TestCorpusAbstracts(t *testing.T) {
	kept, dropped, named := measure(corpustest.Rows(t, "language/scientific_abstracts.jsonl.gz"))
	kept.require(t, "English abstracts kept", 99.5)
	dropped.require(t, "other abstracts dropped", 99.5)
	named.require(t, "other abstracts named rightly", 99)
}

func TestCorpusSentences(t *testing.T) {
	var rows []corpustest.Row
	for lang := range strings.FieldsSeq("de en es fr id it ja ko nl pl pt ru sv tr zh") {
		for i, line := range corpustest.Lines(t, "language/sentences/"+lang+".txt") {
			if !testing.Short() || i < 200 {
				rows = append(rows, corpustest.Row{Lang: lang, Abstract: line})
			}
		}
	}
	kept, dropped, named := measure(rows)
	kept.require(t, "English sentences kept", 99)
	dropped.require(t, "other sentences dropped", 98.5)
	named.require(t, "other sentences named rightly", 90)
}

func TestCorpusBilingual(t *testing.T) {
	var either rate
	counts := map[string]int{}
	for _, row := range corpustest.Rows(t, "language/bilingual_ru_en.jsonl") {
		got := detectRaw(row)
		counts[got]++
		either.add(got == "ru" || got == english)
	}
	t.Log(counts)
	either.require(t, "Russian-English abstracts given one of the two", 100)
}

func TestCorpusEnglishCollections(t *testing.T) {
	for name, rows := range map[string][]corpustest.Row{
		"ACM":   corpustest.ACM(t),
		"S2ORC": corpustest.Rows(t, "s2orc/2020/metadata_sample.jsonl.gz"),
		"arXiv": corpustest.Rows(t, "arxiv/*.gz"),
	} {
		var kept rate
		for _, row := range rows {
			kept.add(detectRaw(row) == english)
		}
		kept.require(t, name+" kept", 99.5)
	}
}
