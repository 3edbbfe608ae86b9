package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/phrase"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/table"
)

// Each folder under testdata/stored was written by a release, from the inputs
// beside it, and must never be edited. Its keyphrase output has seen a revision,
// a withdrawal and a backfill from tfidf, and its last run was cut off in mid-commit.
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

		checkStoredKeyphrases(t, dir)
		if out := pipeline(t, "inspect", phrases, "--id", "sample-01"); !strings.Contains(out, "sensor networks") {
			t.Errorf("%s: %s", release, out)
		}
	}
}

func checkStoredKeyphrases(t *testing.T, dir string) {
	out := dir + "/keyphrase"
	night := func(flags ...string) metrics.Metrics {
		pipeline(t, append([]string{"run", "keyphrase", "--input", dir + "/papers.jsonl", "--input", dir + "/drops", "--output", out}, flags...)...)
		pipeline(t, "verify", out)
		return readMetrics(t, out)
	}
	rows := func() (all []string) {
		for _, p := range jt.Rows[table.Paper](t, out, "papers/*/*.parquet") {
			all = append(all, fmt.Sprint(p.ID, p.Title, p.Abstract, p.Keyphrases, p.RunID, p.TextHash))
		}
		return all
	}
	checkStems := func() {
		for _, k := range jt.Rows[table.Keyphrase](t, out, "keyphrases/*/*.parquet") {
			if k.Phrase == "mosses" && k.Stem != phrase.Key("moss") || strings.Contains(k.Stem, " ") {
				t.Errorf("%q has the stem %q", k.Phrase, k.Stem)
			}
		}
	}
	before := rows()
	m := night()
	if got := fmt.Sprint(m.Records); !slices.Equal(rows(), before) || len(before) != 7 || m.Records.Skipped != 7 || m.Scores["present"]["@M"].Recall == 0 {
		t.Errorf("the same command gives %s and the rows\n%q, which were\n%q", got, rows(), before)
	}
	checkStems()
	files, _ := filepath.Glob(out + "/rejects/*.parquet")
	for _, file := range files {
		if version, err := table.VersionOf(file); version != table.Version {
			t.Errorf("%s has version %d, %v", file, version, err)
		}
	}

	jt.Write(t, dir+"/drops/week-c.jsonl", jt.Lines(jt.Record{"doi": "10.5555/REEF", "abstract": "Warm water has bleached a third of the corals in the lagoon."}))
	if m = night(); m.Phrases.PapersReplaced != 1 || m.Table.Papers != 7 {
		t.Errorf("a revision of the paper that was stored under a hash gives %+v", m.Table)
	}
	if m = night("--model", "tfidf", "--rollback"); m.Table.RolledBack != 6 || m.Records.Kept != 0 {
		t.Errorf("rolling back the old backfill gives %+v", m.Table)
	}
	checkStems()
}

// Release 7abb548 wrote this folder. It had no Crossref reader, so its row has a hash for an id, no date, and a heading in its abstract.
func TestARowIsNotRedoneBecauseANewReaderSpellsItsRecordOtherwise(t *testing.T) {
	dir := t.TempDir()
	jt.Must(t, os.CopyFS(dir, os.DirFS("testdata/stored-crossref")))
	pipeline(t, "run", "keyphrase", "--input", dir+"/works.json", "--output", dir+"/keyphrase", "--model", "tfidf")
	if m := readMetrics(t, dir+"/keyphrase"); m.Records.Skipped != 1 || m.Table.Papers != 1 {
		t.Errorf("%+v, %+v", m.Records, m.Table)
	}
}
