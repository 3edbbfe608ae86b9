package report

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/storage/store"
)

func TestASampleKeepsToItsBudgetAndSpreadsEvenly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		b := budget{files: 1 + rng.IntN(12), rows: 1000 + rng.Int64N(4000), run: 1 + rng.Int64N(200)}
		files, starts := make([]store.File, 1+rng.IntN(1<<rng.IntN(12))), map[string]int64{}
		largest, total := int64(1)<<rng.IntN(20), int64(0)
		for i := range files {
			files[i] = store.File{Path: fmt.Sprint(i), Rows: 1 + rng.Int64N(largest)}
			starts[files[i].Path], total = total, total+files[i].Rows
		}
		quotas := b.spread(files)
		var taken, sum float64
		for _, q := range quotas {
			end := int64(0)
			for _, s := range q.spans(b.run) {
				if s.start < end || s.start+s.length > q.Rows {
					t.Fatalf("%+v has the span %+v after row %d", q, s, end)
				}
				end = s.start + s.length
				taken, sum = taken+float64(s.length), sum+float64(s.length)*(float64(starts[q.Path]+s.start)+float64(s.length)/2)
			}
		}
		small := total <= b.rows && len(files) <= maxSmallFiles
		if taken == 0 || taken > float64(b.rows) || small && taken != float64(total) || !small && len(quotas) > b.files {
			t.Fatalf("%+v takes %.0f of %d rows, from %d of %d files", b, taken, total, len(quotas), len(files))
		}
		if middle := sum / taken / float64(total); b.files >= 8 && largest > 10*b.rows && math.Abs(middle-0.5) > 0.05 {
			t.Fatalf("%+v over %d files is centred on %.2f", b, len(files), middle)
		}
	}
}

func TestHighlightCountsCodePoints(t *testing.T) {
	at := func(phrase string, start, end int32) locatedRow {
		return locatedRow{Phrase: phrase, Present: true, Field: "title", Start: start, End: end}
	}
	got := highlight("𝛼-naïve deep net work", "title", []locatedRow{
		at("net work", 13, 21), at("naïve", 2, 7), at("deep net", 8, 16), at("net", 13, 16),
		at("past the end", 0, 22), at("backwards", 1, 0), {Phrase: "absent"},
		{Phrase: "elsewhere", Present: true, Field: "abstract", End: 1},
	})
	want := []piece{{"𝛼-", ""}, {"naïve", "naïve"}, {" ", ""}, {"deep net work", "deep net; net work; net"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	long := highlight(strings.Repeat("é", 1e6), "title", []locatedRow{at("cut off", maxShownText-1, maxShownText+1)})
	if len(long) != 1 || long[0].Text != strings.Repeat("é", maxShownText)+"…" {
		t.Errorf("a long text is in %d pieces", len(long))
	}
}

func TestChanceMakesNoClearRise(t *testing.T) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(3, 4)), 1.01, 20, 200_000)
	night := func(papers, times int64) period {
		t := period{sample[phraseRow]{make([]phraseRow, 5*papers), 5 * papers * times}, papers * times, map[string]int64{}}
		for range t.rows {
			t.counts[fmt.Sprint(zipf.Uint64())]++
		}
		return t
	}
	now, before := night(4000, 1), night(8000, 600)
	now.counts["new"], now.counts["tripled"], before.counts["tripled"] = 12, 60, 40
	now.counts["a half more"], before.counts["a half more"] = 1500, 2000
	evidence := rising(now, before)
	maps.DeleteFunc(evidence, func(_ string, g float64) bool { return g < clearEvidence })
	if got := ranked(evidence, 10); !slices.Equal(got, []string{"tripled", "new"}) {
		t.Errorf("clearly rising: %q", got)
	}
}
