package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

// Each folder under testdata/stored was written by a release, from the papers.jsonl
// beside it, and must never be edited. Its keyphrase run was cut off in mid-commit.
func TestWhatEarlierReleasesStoredStillOpens(t *testing.T) {
	releases, err := filepath.Glob("testdata/stored/*")
	if err != nil || len(releases) == 0 {
		t.Fatal("no stored releases", err)
	}
	for _, release := range releases {
		dir := t.TempDir()
		jt.Must(t, os.CopyFS(dir, os.DirFS(release)))
		input, prep, phrases := dir+"/papers.jsonl", dir+"/prep", dir+"/keyphrase"
		tokens := func(dir string) map[string]string {
			byID := map[string]string{}
			for _, row := range jt.Rows[table.Tokens](t, dir, "tokens/*/*.parquet") {
				byID[row.ID] = fmt.Sprint(row.IDs)
			}
			return byID
		}

		pipeline(t, "verify", prep)
		pipeline(t, "run", "prep", "--input", prep, "--tokenizer", prep, "--output", dir+"/again")
		if stored := tokens(prep); len(stored) != 2 || !maps.Equal(tokens(dir+"/again"), stored) {
			t.Errorf("%s: its documents and tokenizer no longer give its tokens", release)
		}
		pipeline(t, "run", "prep", "--input", input, "--output", prep)
		if records := readMetrics(t, prep).Records; records.Kept != 2 || records.Rejected["blocked"] != 1 {
			t.Errorf("%s: prep into its folder gives %+v", release, records)
		}

		pipeline(t, "run", "keyphrase", "--input", input, "--output", phrases)
		if m := readMetrics(t, phrases); m.Records.Skipped != 3 || m.Scores["present"]["@M"].Recall == 0 {
			t.Errorf("%s: keyphrase into its folder gives %+v and %v", release, m.Records, m.Scores["present"])
		}
		pipeline(t, "verify", phrases)
		if out := pipeline(t, "inspect", phrases, "--id", "sample-01"); !strings.Contains(out, "sensor networks") {
			t.Errorf("%s: %s", release, out)
		}
	}
}
