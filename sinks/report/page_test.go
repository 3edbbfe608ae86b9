package report_test

import (
	"errors"
	"fmt"
	"html"
	"os"
	"strings"
	"testing"

	"paperpipe/internal/extract/ranker"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/score"
	"paperpipe/internal/score/published"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/testenv"
)

func TestPrep(t *testing.T) {
	dir := runPrep(t)
	says(t, dir, "finished in part",
		"read 44 − malformed 1 · 2.3% − no_abstract 1 · 2.3% − language 1 · 2.3% − duplicate 1 · 2.3% kept 40 · 90.9%",
		"language "+oddFile+":41 "+oddPhrase+" detected fr, not en", "duplicate "+oddFile+":43 twin", "malformed "+oddFile+":44",
		"Counted over all 40 documents. Physics 50.0% "+oddField+" 25.0% none given 25.0%",
		"kept rejected en 40 fr 1", "The median is 37 words", "Time by phase", "seed 18446744073709551615",
		"Time by stage", "the bottleneck was", "scan process: language", "write write tokens")
	if page := readPage(t, dir); strings.Contains(page, "Confidential") || strings.Contains(page, "glaciers reculent") {
		t.Error("the page quotes a rejected record")
	}
}

func TestKeyphrase(t *testing.T) {
	f := keyphraseFolder(t)
	says(t, f.write(t), "80 papers in the folder", "Sensor network 78 · 97.5% tariffs 60 · 75.0% "+oddPhrase+" 18 · 22.5%",
		"later ones. a clear rise may be chance "+oddPhrase+" 0% → 90.0% ", "All 20 papers of this run", "Study new12. new12 We apply sensor networks to glaciers. no phrases")
	page := readPage(t, f.Output)
	for _, want := range []string{
		`&lt;/h4&gt;<mark title="&lt;script&gt;">&lt;script&gt;</mark>window`, `𝛼 <mark title="naïve">naïve</mark></h4>`,
		`<li class="absent" title="score 0.50">ice flow</li>`, html.EscapeString(oddField),
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if strings.Count(page, "→") != 1 || strings.Contains(page, "Study old") {
		t.Error("an old paper is shown, or a steady phrase has risen")
	}

	// After an empty night, the page is still of the last papers that came.
	f.RunID, f.Records = "20260303T010000Z-abcdef", metrics.Records{Read: 80, Skipped: 80}
	says(t, f.write(t), "− already done 80 · 100", "All 20 papers of 2026-03-02", "0% → 90.0%")
}

func TestRunsOfOneDayAreToldApart(t *testing.T) {
	dir := runKeyphrase(t, "a", "b")
	says(t, dir, "All 6 papers of this run", "None is clearly commoner in the papers of this run", "12 papers in the folder")
	if strings.Contains(readPage(t, dir), ">a0<") {
		t.Error("a paper of the first run is shown")
	}
}

func TestDrift(t *testing.T) {
	f := keyphraseFolder(t)
	warnings := "Papers left for the next run: 1,200. Papers with no phrases: 25.0% is unusual; the median of 14 earlier runs is 1.0%."
	says(t, f.write(t), warnings, "Phrases a paper 2.00 2.10 Papers with no phrases 25.0% 1.0% unusual",
		"Phrases a paper, by run Jan 2 Jan 12", "as unusual. Jan 2 Jan 12 Jan 22 Feb 1 Feb 11 Feb 21 0% 5% 10% 15% 20% 25%",
		"2026-03-01 01:00 failed: "+oddFile)
	if strings.Contains(readPage(t, f.Output), "Absent phrases, by run") {
		t.Error("a measure that is always 0 has a chart")
	}
	summarySays(t, f, "Stored papers in all 80 withdrawn or deleted 3 Output")
	summarySays(t, f, warnings)
}

func TestEvalOfAKnownTestSet(t *testing.T) {
	predictions := testenv.Shared(t, "data/predictions/bart/semeval_hypotheses.txt")
	says(t, runEval(t, testenv.Shared(t, "data/benchmarks/semeval/test_src.txt"), predictions),
		"The gold is SemEval", "This run 100 14.66 57.4", "SemEval in the paper 100 14.7 57.4 2.4",
		"Present F1@5 on SemEval SetTrans 32.2 T5-base 29.5", "Tables 9 and 10", "BART-base generation 140M 27.1 32.1 1.6 2.1")
	says(t, runEval(t, testenv.Shared(t, "data/benchmarks/semeval/test.jsonl.gz"), predictions),
		"The gold looks like SemEval, but not as the paper scored it", "against 14.7", "It is raw text")
}

func TestEvalOfOtherGold(t *testing.T) {
	says(t, runOwnEval(t), "The gold is none of the paper's test sets", "BART-base 32.2 / 2.2", "66.7% have no hit",
		oddFile+":3 "+oddPhrase+" 1 1 2 0 0.0 "+oddFile+":2 hard 2 0 1 0 0.0 "+oddFile+":1 right 1 1 1 1 100.0")
}

func summarySays(t *testing.T, f *folder, passage string) {
	t.Helper()
	var summary strings.Builder
	jt.Must(t, f.Summary(&summary))
	if !strings.Contains(strings.Join(strings.Fields(summary.String()), " "), passage) {
		t.Errorf("the summary lacks %q:\n%s", passage, &summary)
	}
}

func TestTraining(t *testing.T) {
	f := trainFolder(t)
	says(t, f.write(t), "2.500 validation loss", "The ring marks step 2,000", "training validation step 500 1,000 1,500 2,000 2,500 3,000 2 4 6 8",
		"2,000 tokens a second", "working 3 min 15 s · 97.5% waiting for data 5.00 s · 2.5%")
	summarySays(t, f, "steps 3,000 (stopped early) examples seen 0 tokens 400,000 last training loss 2.015 step kept 2,000 its validation loss 2.500")

	// KP20k's validation set has the statistics of its test set.
	f.Scoring = metrics.Scoring{
		Scores: score.Scores{"present": {"@5": {F1: 0.25}}}, Protocol: "paper", Normaliser: "none",
		Statistics: &published.TestSets[0].Statistics,
	}
	says(t, f.write(t), "25.0 present F1@5", "The gold is none of the paper's test sets", "BART-base 32.2 / 2.2")

	f.Learning = &metrics.Learning{} // stopped before its first step
	if says(t, f.write(t), "0 steps"); f.log.Len() > 0 {
		t.Error(&f.log)
	}
	f.Learning, f.Training = nil, &ranker.Summary{Trees: 300, F1At5: 0.31234}
	says(t, f.write(t), "31.2 validation F1@5", "trees 300")
}

func TestOtherJobs(t *testing.T) {
	f := newFolder(t, "examples")
	f.Records = metrics.Records{Read: 10, Kept: 7, Rejected: map[string]int64{"a_new_reason": 1, "no_keyphrases": 2}}
	f.Splits = map[string]metrics.Split{"train": {Documents: 6, Tokens: 600}, "valid": {Documents: 1, Tokens: 90}}
	says(t, f.write(t), "− no_keyphrases 2 · 20.0% − a_new_reason 1 · 10.0% kept 7", "690 tokens", "None is in the part of rejects/")
	summarySays(t, f, "split examples tokens train 6 600 valid 1 90 Output")

	f = newFolder(t, "unheard of")
	f.Phases = []metrics.Phase{{Name: "ponder", Seconds: 4000}}
	if says(t, f.write(t), "pipeline run unheard of", "ponder 1 h 6 min", oddFile); f.log.Len() > 0 {
		t.Error(&f.log)
	}
}

// The manifest lists one real file 2,000 times over.
func TestAHugeCorpusIsSampled(t *testing.T) {
	f := newFolder(t, "prep")
	documents, rejects := make([]table.Document, 20_000), make([]table.Reject, 20_000)
	for i := range documents {
		// Sorted, so that a sample of the file's start would see only one field and one language.
		documents[i] = table.Document{Abstract: fmt.Sprintf("%0100d", i), Source: table.Source{Lang: "en", Fields: []string{[]string{"Art", "Biology"}[i/15_000]}}}
		rejects[i] = table.Reject{Reason: "language", Detail: "detected " + []string{"de", "fr"}[i/10_000] + ", not en"}
	}
	rejects[19_777] = table.Reject{ID: "rare", Reason: "too_large", SourceFile: "in", SourceLine: 9}
	addTable(t, f, "documents/one.parquet", documents)
	addTable(t, f, "rejects/one.parquet", rejects)
	two := f.Files
	f.Files = nil
	for i := range 4000 {
		file := two[i%2]
		file.Path = fmt.Sprintf("%s#%d.parquet", file.Path, i)
		f.Files = append(f.Files, file)
	}
	locate := f.Locate
	f.Locate = func(file store.File) (string, error) {
		file.Path, _, _ = strings.Cut(file.Path, "#")
		return locate(file)
	}
	f.Records = metrics.Records{Read: 80e6, Kept: 40e6, Rejected: map[string]int64{"language": 40e6 - 2000, "too_large": 2000}}
	says(t, f.write(t), "From a sample of 3,600 of the 40,000,000 documents. Art 75.0% Biology 25.0%",
		"en ≈ 40,000,000 de ≈ 20,000,000 fr ≈ 20,000,000", "too_large in:9 rare", "too_large 2,000 · <0.1%")
	if len(f.opened) > 48 {
		t.Errorf("%d files were opened", len(f.opened))
	}
}

func TestManyNightsAreSampled(t *testing.T) {
	f := newFolder(t, "keyphrase")
	for day := 1; day <= 20; day++ {
		f.addRun(t, day, plainPapers(fmt.Sprint(day, "-"), 1000, "glaciers", "ice", "snow"))
	}
	f.addRun(t, 21, plainPapers("new", 30_000, "glaciers", "melting"))
	says(t, f.write(t), "glaciers ≈ 50,000 · 100", "From a sample of 40,000 of the 60,000 later ones. a clear rise may be chance melting 0% → 100",
		"A sample of 100 of the 30,000 papers", "Study new28504. new28504 We apply sensor networks to glaciers . glaciers melting")
	if len(f.opened) > 8 {
		t.Errorf("it opened %q", f.opened)
	}
}

func TestAFailureCostsOnlyItsPartOfThePage(t *testing.T) {
	for name, spoil := range map[string]func(*folder){
		"no download": func(f *folder) { f.Locate = func(store.File) (string, error) { return "", errors.New("timed out") } },
		"a panic":     func(f *folder) { f.Locate = nil },
		"no file":     func(f *folder) { jt.Must(t, os.Remove(f.Files[3].In(f.Output))) },
		"cut short":   func(f *folder) { jt.Must(t, os.Truncate(f.Files[3].In(f.Output), 100)) },
		"fewer rows":  func(f *folder) { f.Files[2].Rows++ },
	} {
		f := keyphraseFolder(t)
		spoil(f)
		says(t, f.write(t), "This part could not be drawn in full", "kept 20 · 100")
		if !strings.Contains(f.log.String(), "report.html is incomplete") || strings.Contains(readPage(t, f.Output), f.Output) {
			t.Errorf("%s: the page has a local path, or the log is silent: %s", name, &f.log)
		}
	}
}
