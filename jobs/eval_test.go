package jobs_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/run/eval"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/score"
	"paperpipe/jobs"
)

const twoGold = `{"id": 1, "title": "Ice jams", "abstract": "River ice raises the water level.", "keywords": "ice jams;flooding"}
{"id": 2, "title": "Bird song", "abstract": "Young birds copy 2 dialects.", "keywords": "bird song;2 dialects"}
`

func evalOptions(t *testing.T, gold, predictions string) jobs.EvalOptions {
	dir := t.TempDir()
	return jobs.EvalOptions{
		Gold:        jt.Write(t, filepath.Join(dir, "gold.jsonl"), []byte(gold)),
		Predictions: jt.Write(t, filepath.Join(dir, "predictions"), []byte(predictions)),
		Output:      filepath.Join(dir, "out"), Options: jobs.Options{Log: io.Discard},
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
		o := evalOptions(t, twoGold, predictions)
		result, err := jobs.Eval(t.Context(), o)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		// Two of two and one of two are right.
		if f1 := result.Scores["all"]["@M"].F1; math.Abs(f1-0.75) > 1e-9 {
			t.Errorf("%s: F1@M = %v", name, f1)
		}
		if rows := jt.Rows[score.Row](t, o.Output, eval.ScoresFile); len(rows) != 2 || rows[1].ID != "2" || rows[1].AllColumns.HitsAtM != 1 {
			t.Errorf("%s: rows = %+v", name, rows)
		}
	}
}

func TestPredictionsThatDoNotFitTheGoldAreRefused(t *testing.T) {
	one, two := `{"id": 1, "keyphrases": []}`+"\n", `{"id": 2, "keyphrases": []}`+"\n"
	for want, c := range map[string][2]string{
		"for 1 documents and the gold has 2":           {twoGold, "a\n"},
		"for 3 documents and the gold has 2; without":  {twoGold, "a\n\nb\n"},
		"for 3 documents and the gold has 2; check":    {twoGold, one + two + `{"id": 3, "keyphrases": []}`},
		`no prediction for id "2" (gold.jsonl line 2)`: {twoGold, one},
		`line 2: id "1" comes twice`:                   {twoGold, one + one},
		"line 2: some predictions have an id":          {twoGold, one + `{"keyphrases": []}`},
		"line 1: not a JSON object":                    {twoGold, `{"id": 1, "keyphr` + "\n" + two},
		"line 2: no phrases":                           {twoGold, one + `{"id": 2, "output": "a"}`},
		`the gold has id "1" twice`:                    {twoGold + twoGold, one + two},
		"gold.jsonl line 3":                            {twoGold + `{"id": 3, "ti`, "a\nb\nc\n"},
		"has no gold keyphrases":                       {`{"title": "T", "abstract": "A."}`, "a\n"},
	} {
		o := evalOptions(t, c[0], c[1])
		if _, err := jobs.Eval(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if published := jt.Rows[score.Row](t, o.Output, eval.ScoresFile); len(published) > 0 {
			t.Errorf("%s: scores were published", want)
		}
	}
}

func TestEachGoldFileAndFieldIsScored(t *testing.T) {
	o := evalOptions(t, "", "")
	dir := t.TempDir()
	// The two files have the same name and the same ids, as test sets do.
	o.Gold = jt.Write(t, filepath.Join(dir, "rivers", "test.jsonl"), []byte(
		`{"id": 1, "title": "Ice jams", "abstract": "Ice raises the water.", "keywords": "ice jams", "fields_of_study": ["Geology", "<b>Physics"]}`))
	o.MoreInputs = []string{jt.Write(t, filepath.Join(dir, "birds", "test.jsonl"), []byte(
		`{"id": 1, "title": "Bird song", "abstract": "Birds copy dialects.", "keywords": "bird song", "fields_of_study": ["<b>physics"]}`))}
	jt.Write(t, o.Predictions, []byte("dialects;birds\nice jams\n"))
	if _, err := jobs.Eval(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	var stored struct {
		Files  []score.Subset `json:"scores_by_file"`
		Fields []score.Subset `json:"scores_by_field"`
	}
	data, _ := os.ReadFile(filepath.Join(o.Output, "metrics.json"))
	if err := json.Unmarshal(data, &stored); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range append(stored.Files, stored.Fields...) {
		got = append(got, fmt.Sprint(s.Name, " ", s.Documents, " ", s.Scores["present"]["@M"].F1))
	}
	if want := []string{"birds/test.jsonl 1 0", "rivers/test.jsonl 1 1", "<b>physics 2 0.5", "Geology 1 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	page, _ := os.ReadFile(filepath.Join(o.Output, "report.html"))
	for _, want := range []string{"by gold file", "rivers/test.jsonl", "by field of study", "&lt;b&gt;physics"} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}

func TestAFolderServesAnotherEditionOfItsPapers(t *testing.T) {
	record := func(title string) string {
		return string(jt.Lines(jt.Record{"id": 0, "title": title, "abstract": "River ice raises the water level.", "keywords": "river ice", "field": "Geology"}))
	}
	raw := evalOptions(t, record("Ice-Jams in 2020"), "")
	own, err := jobs.Keyphrase(t.Context(), jobs.KeyphraseOptions{Input: raw.Gold, Output: raw.Output, Options: raw.Options})
	jt.Must(t, err)
	if len(own.ScoresByField) != 1 || own.ScoresByField[0].Name != "Geology" || len(own.ScoresByFile) != 1 {
		t.Errorf("keyphrase scores its own run by %+v and %+v", own.ScoresByField, own.ScoresByFile)
	}
	for title, same := range map[string]bool{"ice jams in [digit] .": true, "Dialects in Bird Song": false} {
		o := evalOptions(t, record(title), "")
		o.Predictions = raw.Output
		if result, err := jobs.Eval(t.Context(), o); same != (err == nil) || same && !slices.Equal(result.Models, []string{own.Model}) {
			t.Errorf("%q: %v, %+v", title, err, result)
		}
	}
}
