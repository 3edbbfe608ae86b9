package selection

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/internal/extract"
	"paperpipe/internal/extract/extracttest"
	"paperpipe/internal/run"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/paper"
)

func write(t *testing.T, papers ...paper.Paper) string {
	t.Helper()
	return jt.Write(t, filepath.Join(t.TempDir(), "papers.jsonl"), extracttest.Lines(papers))
}

func TestRecipe(t *testing.T) {
	training, valid, test := extracttest.Topical(300, 1), extracttest.Topical(80, 2), extracttest.Topical(1, 3)
	unlabelled := paper.Paper{Title: "No labels", Abstract: "This one has none."}
	var log bytes.Buffer
	o := Options{
		Options: jt.Options(t, &log, write(t, append(training, valid[0], test[0], unlabelled)...)),
		Valid:   []string{write(t, valid...)}, Decontaminate: []string{write(t, test...)},
	}
	result, err := Run(t.Context(), o)
	jt.Must(t, err)
	rejects := jt.Rejects(t, o.Output)
	for line, want := range map[string]string{"301": "validation paper", "302": "test paper", "303": "no gold keyphrases"} {
		if r := rejects["papers.jsonl:"+line]; !strings.Contains(r.Detail, want) {
			t.Errorf("line %s: %+v, want %q", line, r, want)
		}
	}
	if s := result.Training; result.Records.Kept != 380 || s.Papers != 300 || s.ValidationPapers != 80 || s.F1At5 == 0 {
		t.Errorf("%+v after %+v", s, result.Records)
	}
	if !strings.Contains(log.String(), "the ranker and the bank") {
		t.Errorf("the log does not say what the bank adds:\n%s", &log)
	}
	_, err = extract.OpenSelector(o.Output)
	jt.Must(t, err)

	first := jt.Snapshot(t, o.Output)
	if result, err = Run(t.Context(), o); err != nil || result.Tasks.Run != 0 || result.Training.Papers != 300 {
		t.Errorf("a rerun: %+v, %v", result, err)
	}
	o.Output, o.Workers = t.TempDir(), 5
	_, err = Run(t.Context(), o)
	if jt.Must(t, err); !maps.Equal(first, jt.Snapshot(t, o.Output)) {
		t.Error("the files depend on the workers")
	}
}

func TestPapersAreHeldOutWithoutValid(t *testing.T) {
	o := Options{Options: jt.Options(t, nil, write(t, extracttest.Topical(200, 1)...)), Ranker: extract.Builtin}
	result, err := Run(t.Context(), o)
	if jt.Must(t, err); result.Training.Papers != 150 || result.Training.ValidationPapers != 50 || result.Records.Kept != 200 {
		t.Errorf("%+v after %+v", result.Training, result.Records)
	}
}

func TestMistakes(t *testing.T) {
	enough, few := write(t, extracttest.Topical(200, 1)...), write(t, extracttest.Topical(20, 2)...)
	for want, o := range map[string]Options{
		"--valid has 20 different": {Valid: []string{few}},
		"the input has 0":          {Valid: []string{enough}},
		"--valid: ":                {Valid: []string{few + ".missing"}},
		"--base needs --valid":     {Base: "some/model"},
		"goes to --ranker":         {Base: "builtin", Valid: []string{enough}},
		"--base: ":                 {Base: t.TempDir() + "/missing", Valid: []string{enough}},
		"--ranker yake is neither": {Ranker: "yake"},
	} {
		o.Options = jt.Options(t, nil, enough)
		_, err := Run(t.Context(), o)
		if err == nil || !strings.Contains(err.Error(), want) || want != "--base: " && !errors.As(err, new(run.UsageError)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
