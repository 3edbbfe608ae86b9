package score

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"paperpipe/paper"
)

// counts gives gold, predictions and hits of the present and the absent group.
func counts(d Document) string {
	p, a := d.groups[present], d.groups[absent]
	return fmt.Sprint(p.gold, p.predictions, p.at[atM].hits, "/", a.gold, a.predictions, a.at[atM].hits)
}

func total(documents ...Document) *Totals {
	var t Totals
	for _, d := range documents {
		t.Add(d)
	}
	return &t
}

func TestWorkedExample(t *testing.T) {
	p := tokenised("a b c d e f g h", "b ; d ; f ; z")
	got := total(Score(Paper, p, SplitLine("a ; b ; y ; c ; d ; e ; f"))).Scores()["present"]
	gain := func(rank float64) float64 { return 1 / math.Log2(rank+1) }
	ideal := gain(1) + gain(2) + gain(3)
	for cutOff, want := range map[string]Measures{ // hits at ranks 2, 4 and 6 of 6
		"@5":  {2.0 / 5, 2.0 / 3, 0.5, 1.0 / 3, (gain(2) + gain(4)) / ideal},
		"@10": {0.3, 1, 6.0 / 13, 0.5, (gain(2) + gain(4) + gain(6)) / ideal},
		"@M":  {0.5, 1, 2.0 / 3, 0.5, (gain(2) + gain(4) + gain(6)) / ideal},
		"@O":  {1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 6, gain(2) / ideal},
	} {
		if fmt.Sprintf("%.9f", got[cutOff]) != fmt.Sprintf("%.9f", want) {
			t.Errorf("%s = %+v, want %+v", cutOff, got[cutOff], want)
		}
	}
}

func TestF1IsOfTheMeans(t *testing.T) {
	totals := total(
		Score(Paper, tokenised("a b", "a ; b"), []string{"a"}),
		Score(Paper, tokenised("a b", "a"), []string{"a", "b"}),
	)
	data, err := json.Marshal(totals.Scores()["all"]["@M"])
	if want := `{"precision":0.75,"recall":0.75,"f1":0.75,"map":0.75,"ndcg":1}`; err != nil || string(data) != want {
		t.Errorf("got %s, %v", data, err)
	}
	if scores := total().Scores(); scores != nil {
		t.Errorf("no documents score %v", scores)
	}
}

func TestAccidents(t *testing.T) {
	for accident, c := range map[warning]struct{ source, gold, predictions, paper, strict string }{
		emptyPrediction: {"salt marsh", "marsh", "marsh ;", "1 1 1/0 1 0", "1 1 1/0 0 0"},
		emptyGold:       {"salt marsh", "marsh ;", "marsh", "1 1 1/1 0 0", "1 1 1/0 0 0"},
		peosScored:      {"salt marsh", "marsh;<peos>;tide", "tide", "1 0 0/2 1 1", "1 0 0/1 1 1"},
		oddSpace:        {"salt marsh", "salt marsh", "salt  marsh", "1 0 0/0 1 0", "1 1 1/0 0 0"},
		oddDigit:        {"[digit] tides", "[digit] tides", "<digit> tides", "1 0 0/0 1 0", "1 1 1/0 0 0"},
		underscore:      {"salt marsh", "salt marsh", "salt_marsh ; salt marsh", "1 0 0/0 1 0", "1 1 1/0 1 0"},
		stemmedTwice:    {"erosion of estuaries", "eros ; estuari", "erosion", "1 1 0/1 0 0", "2 1 1/0 0 0"},
	} {
		p := tokenised(c.source, c.gold)
		byPaper, byStrict := Score(Paper, p, SplitLine(c.predictions)), Score(Strict, p, SplitLine(c.predictions))
		if counts(byPaper) != c.paper || counts(byStrict) != c.strict {
			t.Errorf("%s: paper %s, strict %s", warnings[accident].what, counts(byPaper), counts(byStrict))
		}
		want := warnings[accident].what + " (once, at test.source line 1); " + warnings[accident].advice + "."
		if got := total(byPaper).Warnings(); !slices.Equal(got, []string{want}) {
			t.Errorf("warnings %q, want %q", got, want)
		}
		if got := total(byStrict).Warnings(); got != nil {
			t.Errorf("strict warns %q", got)
		}
	}
}

func TestWarningsCountAndNameTheFirstPlace(t *testing.T) {
	var totals Totals
	for line, predictions := range []string{"a", "a;;", ";"} {
		p := tokenised("a", "a")
		p.SourceLine = int64(line + 1)
		totals.Add(Score(Paper, p, SplitLine(predictions)))
	}
	if got := totals.Warnings(); len(got) != 1 || !strings.Contains(got[0], "4 times, first at test.source line 2") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheFirst200PredictionsCount(t *testing.T) {
	var predictions []string
	for i := range 203 {
		predictions = append(predictions, fmt.Sprint("w", i))
	}
	for _, protocol := range []Protocol{Paper, Strict} {
		d := Score(protocol, tokenised("text", "w199 ; w200"), predictions)
		if got := total(d).Warnings(); counts(d) != "0 0 0/2 200 1" || len(got) != 1 || !strings.Contains(got[0], "3 times") {
			t.Errorf("%s: %s, %q", protocol, counts(d), got)
		}
	}
}

func TestAngleDigitMeetsGoldOfChansFiles(t *testing.T) {
	p := tokenised("links . <eos> ieee [digit] links", "ieee [digit];iso [digit]")
	p.SourceFile = "test_src.txt"
	d := Score(Paper, p, SplitLine("ieee <digit>;iso <digit>"))
	if counts(d) != "1 1 1/1 1 1" || total(d).Warnings() != nil {
		t.Errorf("%s, %q", counts(d), total(d).Warnings())
	}
}

func TestRawPapersAreNormalised(t *testing.T) {
	science := &paper.Paper{
		Title: "Real-Time Ranking", Abstract: "Aggregation on IEEE 802, with SVMs.",
		Gold: []string{"real-time", "IEEE 802", "ranking aggregation", "SVM (support vector machine)", " ", "排序"},
	}
	news := &paper.Paper{News: true, Title: "E-mail outage", Abstract: "Zoë’s firm fell 3%.", Gold: []string{"E-Mail", "Zoë"}}
	a := Score(Paper, science, []string{"real time", "ieee [ digit ]", "Ranking Aggregation", "sv ##ms"})
	b := Score(Paper, news, []string{"e - mail", "e mail", "ZOË"})
	if counts(a) != "3 3 3/1 1 1" || counts(b) != "2 2 2/0 1 0" {
		t.Errorf("science %s, news %s", counts(a), counts(b))
	}
	totals := total(b, a)
	if got := totals.Normalisers(); !slices.Equal(got, []string{"kp20k", "kptimes"}) {
		t.Errorf("normalisers %q", got)
	}
	if got := totals.Warnings(); len(got) != 1 || !strings.HasPrefix(got[0], warnings[goldErased].what+" (once") {
		t.Errorf("warnings %q", got)
	}
}

func TestStatisticsCountRepeatsButNoMarks(t *testing.T) {
	got := total(
		Score(Paper, tokenised("salt marsh", "salt marsh;salt marshes;<peos>;tide;"), nil),
		Score(Paper, tokenised("dune", "dune"), nil),
	).Statistics()
	if want := (Statistics{2, 2, 25, 1.5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestParseProtocol(t *testing.T) {
	if p, err := ParseProtocol("strict"); p != Strict || err != nil {
		t.Errorf("got %q, %v", p, err)
	}
	if _, err := ParseProtocol("lax"); err == nil || !strings.Contains(err.Error(), "paper or strict") {
		t.Errorf("got %v", err)
	}
}

func TestRowIsFlatInParquet(t *testing.T) {
	row := Score(Paper, tokenised("a b c", "a ; b ; z"), SplitLine("c ; a ; z")).Row()
	var file bytes.Buffer
	if err := parquet.Write(&file, []Row{row}); err != nil {
		t.Fatal(err)
	}
	type some struct {
		Line    int64   `parquet:"source_line"`
		Present float64 `parquet:"present_precision_at_5"`
		Absent  float64 `parquet:"absent_f1_at_m"`
		All     int32   `parquet:"all_hits_at_o"`
	}
	got, err := parquet.Read[some](bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil || !slices.Equal(got, []some{{1, 0.2, 1, 2}}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestProperties(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("tide tides marsh salt decision decis a_b a b [digit] <digit> <peos> 7 . É")
	phrases := func(n int) []string {
		list := make([]string, rng.IntN(n))
		for i := range list {
			for range rng.IntN(3) {
				list[i] += words[rng.IntN(len(words))] + strings.Repeat(" ", 1+rng.IntN(20)/19)
			}
		}
		return list
	}
	for range 5000 {
		p := &paper.Paper{Abstract: strings.Join(phrases(12), ""), Gold: phrases(8), Tokenised: rng.IntN(2) == 0, News: rng.IntN(2) == 0}
		predictions := phrases(15)
		check := func(ok bool, what string) {
			if !ok {
				t.Fatalf("%s: %+v, %q", what, p, predictions)
			}
		}
		for _, protocol := range []Protocol{Paper, Strict} {
			d := Score(protocol, p, predictions)
			g := d.groups
			check(g[present].gold+g[absent].gold == g[all].gold, "the groups do not part the gold")
			check(g[present].at[atM].hits+g[absent].at[atM].hits == g[all].at[atM].hits, "the groups do not part the hits")
			check(Score(protocol, p, slices.Concat(predictions, predictions)).groups == g, "repeats change the score")
			for _, r := range slices.Concat(g[present].at[:], g[absent].at[:], g[all].at[:]) {
				values := []float64{r.Precision, r.Recall, r.F1, r.MAP, r.NDCG}
				check(slices.Min(values) >= 0 && slices.Max(values) <= 1, "a score is out of range")
			}
		}
		perfect := Score(Strict, p, p.Gold).groups[all]
		check(perfect.gold == 0 || perfect.at[atM].F1 == 1, "gold does not score 1")
		byPaper := Score(Paper, p, predictions)
		check(total(byPaper).Warnings() != nil || byPaper.groups == Score(Strict, p, predictions).groups,
			"the protocols differ without a warning")
	}
}
