package main

import (
	"path/filepath"
	"slices"
	"testing"

	"paperpipe/internal/model/modeltest"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

func TestGeneratorsPhrasesAreRestoredAndLocated(t *testing.T) {
	needsReferences(t)
	model, known, dir := modeltest.Folder(t, modeltest.Keyphrases), modeltest.Papers(t)[0], t.TempDir()
	input := jt.Write(t, filepath.Join(dir, "in.jsonl"), jt.Lines(jt.Record{"id": "1", "title": known.Title, "abstract": known.Abstract}))
	pipeline(t, "setup", "--model", model)
	run := func(out string, flags ...string) table.Paper {
		pipeline(t, append([]string{"run", "keyphrase", "--input", input, "--output", filepath.Join(dir, out), "--model", model}, flags...)...)
		return jt.Rows[table.Paper](t, dir, out+"/papers/*/*.parquet")[0]
	}

	whole := run("whole")
	want := []string{"channel access", "IEEE 802", "wireless networks", "Markov chain", "medium access control"}
	if !slices.Equal(whole.Keyphrases, want) || *whole.RawOutput != known.Target || whole.Truncated {
		t.Errorf("phrases %q from %q, truncated %v", whole.Keyphrases, *whole.RawOutput, whole.Truncated)
	}
	phrases := jt.Rows[table.Keyphrase](t, dir, "whole/keyphrases/*/*.parquet")
	if ieee := phrases[1]; !ieee.Present || ieee.Field != "title" || *ieee.StartChar != 18 || *ieee.EndChar != 26 {
		t.Errorf("present: %+v", ieee)
	}
	if absent := phrases[4]; absent.Present || absent.Field != "" || absent.StartChar != nil || absent.Score <= 0 || absent.Score > 1 {
		t.Errorf("absent: %+v", absent)
	}

	cut := run("cut", "--max-output-tokens", "14")
	if n := len(cut.Keyphrases); !cut.Truncated || n == 0 || n >= len(want) || !slices.Equal(cut.Keyphrases, want[:n]) || cut.Model == whole.Model {
		t.Errorf("cut off: phrases %q from %q, truncated %v, model %s", cut.Keyphrases, *cut.RawOutput, cut.Truncated, cut.Model)
	}
}
