package eval

import (
	"log/slog"
	"math"
	"path/filepath"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/score"
)

const gold = `{"id": 1, "title": "Ice jams", "abstract": "River ice raises the water level.", "keywords": "ice jams;flooding"}
{"id": 2, "title": "Bird song", "abstract": "Young birds copy 2 dialects.", "keywords": "bird song;2 dialects"}
`

func options(t *testing.T, gold, predictions string) Options {
	dir := t.TempDir()
	return Options{
		Options:     jt.Options(t, nil, jt.Write(t, filepath.Join(dir, "gold.jsonl"), []byte(gold))),
		Predictions: jt.Write(t, filepath.Join(dir, "predictions"), []byte(predictions)), Protocol: score.Paper,
	}
}

func TestEveryFormOfPredictionsScoresAlike(t *testing.T) {
	for name, predictions := range map[string]string{
		"lines":                          "ice jam ; flooding\n[digit] dialects ; nests\n",
		"as Windows saves":               "\ufeffIce jam;Flooding\r\n2 dialects;nests",
		"ids out of order":               `{"id": "2", "keyphrases": ["2 dialects", "nests"]}` + "\n\n" + `{"ID": 1.0, "Predictions": "ice jam;flooding"}`,
		"objects, no ids":                "\n" + `{"keyphrases": ["ice jam", "flooding"]}` + "\n" + `{"keyphrases": ["2 dialects", "nests"]}`,
		"a JSON array":                   "[\n" + `{"id": 1, "keyphrases": ["ice jam", "flooding"]},` + "\n" + `{"id": 2, "keyphrases": "2 dialects;nests"}]`,
		"pasted, with blank lines after": "ice\u00a0jam;flooding\n2 dialects;nests\n\n \n",
		"beside the gold":                `{"doc_id": 2, "keywords": "bird song", "predicted": "2 dialects;nests"}` + "\n" + `{"doc_id": 1, "keywords": "", "predicted": "ice jam;flooding"}`,
		"a list a document":              `["ice jam", "flooding"]` + "\n" + `["2 dialects", "nests"]`,
	} {
		o := options(t, gold, predictions)
		result, err := Run(t.Context(), o)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		// Two of two and one of two are right.
		if f1 := result.Scores["all"]["@M"].F1; math.Abs(f1-0.75) > 1e-9 {
			t.Errorf("%s: F1@M = %v", name, f1)
		}
		if rows := jt.Rows[score.Row](t, o.Output, ScoresFile); len(rows) != 2 || rows[1].ID != "2" || rows[1].AllColumns.HitsAtM != 1 {
			t.Errorf("%s: rows = %+v", name, rows)
		}
	}
}

func TestNothingShiftsInSilence(t *testing.T) {
	one, two := `{"id": 1, "keyphrases": []}`+"\n", `{"id": 2, "keyphrases": []}`+"\n"
	for want, c := range map[string][2]string{
		"for 1 documents and the gold has 2":           {gold, "a\n"},
		"for 3 documents and the gold has 2; without":  {gold, "a\n\nb\n"},
		"for 3 documents and the gold has 2; check":    {gold, one + two + `{"id": 3, "keyphrases": []}`},
		`no prediction for id "2" (gold.jsonl line 2)`: {gold, one},
		`line 2: id "1" comes twice`:                   {gold, one + one},
		"line 2: some predictions have an id":          {gold, one + `{"keyphrases": []}`},
		"line 1: not a JSON object":                    {gold, `{"id": 1, "keyphr` + "\n" + two},
		"line 2: no phrases":                           {gold, one + `{"id": 2, "output": "a"}`},
		`the gold has id "1" twice`:                    {gold + gold, one + two},
		"gold.jsonl line 3":                            {gold + `{"id": 3, "ti`, "a\nb\nc\n"},
		"has no gold keyphrases":                       {`{"title": "T", "abstract": "A."}`, "a\n"},
	} {
		o := options(t, c[0], c[1])
		if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if published := jt.Rows[score.Row](t, o.Output, ScoresFile); len(published) > 0 {
			t.Errorf("%s: scores were published", want)
		}
	}
}

func FuzzPredictions(f *testing.F) {
	f.Add("[digit] bit adders ; b\n\n;")
	f.Add(`{"id": 1, "keyphrases": ["a"]}` + "\n" + `{"id": null, "keywords": "a;b"}`)
	f.Add("\n[]\n[\"a\"]\n{")
	f.Add(`[{"id": "a", "phrases": []}, ["b"]]`)
	f.Fuzz(func(t *testing.T, content string) {
		lines := strings.Split(content, "\n")
		switch p, err := parseFile("f", lines, slog.New(slog.DiscardHandler)); p := p.(type) {
		case *inTurn:
			if p.lines && len(p.phrases) != len(lines) || !p.lines && len(p.phrases) == 0 {
				t.Errorf("%d lines gave %d documents", len(lines), len(p.phrases))
			}
		case nil:
			if !strings.HasPrefix(err.Error(), "f line ") && !strings.HasPrefix(err.Error(), "f item ") {
				t.Errorf("the error does not say where: %v", err)
			}
		}
	})
}
