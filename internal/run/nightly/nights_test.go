package nightly

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

// fullSize has parts and segments of their real size, and the cheapest model.
func fullSize(t *testing.T, inputs ...string) Options {
	o := defaults(jt.Options(t, nil, inputs...))
	o.SegmentRecords, o.Model, o.Language = 0, "tfidf", "any"
	return o
}

func idList(t *testing.T, ids ...string) []string {
	return []string{jt.Write(t, filepath.Join(t.TempDir(), "ids.txt"), []byte(strings.Join(ids, "\n")))}
}

func lineage(t *testing.T, dir string) map[string]string {
	rows := currentRows(t, dir)
	for _, p := range jt.Rows[table.Paper](t, dir, "papers/*/*.parquet") {
		rows[p.ID] += fmt.Sprint(p.Updated, p.Supersedes)
	}
	return rows
}

func TestTheLedgerChangesNoOutcome(t *testing.T) {
	rng, dir := rand.New(rand.NewPCG(7, 7)), t.TempDir()
	with, without := fullSize(t, dir), fullSize(t, dir)
	texts := jt.Papers("t", 3)
	for night := range 14 {
		var records []jt.Record
		for range rng.IntN(6) {
			r := maps.Clone(texts[rng.IntN(len(texts))])
			if r["id"] = fmt.Sprint(rng.IntN(12)); rng.IntN(2) == 0 {
				r["updated"] = fmt.Sprint("2024-01-0", 1+rng.IntN(9))
			}
			records = append(records, r)
		}
		drop(t, dir, fmt.Sprintf("%d-%d.jsonl", rng.IntN(10), night), records...)
		with.Block, with.Unblock = nil, nil
		if night%4 == 2 {
			with.Block = idList(t, fmt.Sprint(night/2), fmt.Sprint(night))
		} else if night == 11 {
			with.Unblock = idList(t, "2")
		}
		without.Block, without.Unblock = with.Block, with.Unblock
		jt.Must(t, os.RemoveAll(filepath.Join(without.Output, ledgerDir)))
		if a, b := counts(runJob(t, with)), counts(runJob(t, without)); a != b || !maps.Equal(lineage(t, with.Output), lineage(t, without.Output)) ||
			!maps.Equal(jt.Rejects(t, with.Output), jt.Rejects(t, without.Output)) {
			t.Fatalf("night %d: %s with the ledger, %s without, or the tables differ", night, a, b)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(with.Output, ledgerDir, "*"+ledgerSuffix)); len(files) == 0 || len(files) > 5 {
		t.Errorf("the ledger has %d files", len(files))
	}
}

func TestANightLooksOnlyAtWhatSharesAnID(t *testing.T) {
	dir := t.TempDir()
	o := fullSize(t, dir)
	for _, name := range []string{"a", "b"} {
		drop(t, dir, name+".jsonl", jt.Papers(name, 5)...)
		runJob(t, o)
	}
	jt.Must(t, os.RemoveAll(filepath.Join(o.Output, ledgerDir)))
	runJob(t, o) // rebuilds it
	before := tables(t, o.Output)
	if runJob(t, o); !maps.Equal(tables(t, o.Output), before) {
		t.Error("a rerun changed something")
	}

	drop(t, dir, "c.jsonl", append(jt.Papers("c", 2), jt.Papers("b", 1)...)...)
	// The first night's staged files are garbled, which a look at them would show.
	files, _ := filepath.Glob(filepath.Join(o.Output, "_work", "files", "*"))
	garbled := 0
	for _, file := range files {
		if content, _ := os.ReadFile(file); bytes.Contains(content, []byte("a.jsonl")) {
			jt.Write(t, file, make([]byte, len(content)))
			garbled++
		}
	}
	if got := counts(runJob(t, o)); garbled != 2 || got != "read 13 kept 2 skipped 11 rejected map[]" {
		t.Errorf("%d files garbled; %s", garbled, got)
	}
}

func TestAStoredTextLearnsOfLaterDatesAndOfLosers(t *testing.T) {
	texts, o := jt.Papers("t", 3), fullSize(t)
	o.Keep = []string{"cited"}
	night := func(text int, updated string, cited int) table.Paper {
		r := revision(texts[0], fmt.Sprint("It holds in ", text, " more."))
		r["id"], r["updated"], r["cited"] = "x", updated, cited
		o.Inputs = []string{drop(t, t.TempDir(), "in.jsonl", r)}
		runJob(t, o)
		return jt.Rows[table.Paper](t, o.Output, "papers/*/*.parquet")[0]
	}
	first := night(0, "2024-01-01", 1)
	if p := night(0, "2024-03-01", 2); p.Updated != "2024-03-01" || p.Extra != `{"cited":2}` || p.RunID != first.RunID {
		t.Errorf("after a later copy: %+v", p)
	}
	if p := night(1, "2024-02-01", 3); p.TextHash != first.TextHash {
		t.Error("a text dated between the two copies won")
	}
	if night(2, "", 4).TextHash != first.TextHash || night(1, "2024-04-01", 3).TextHash == first.TextHash {
		t.Error("an undated text won, or a later one lost")
	}
}

func TestBackfillIsResumedAndRolledBack(t *testing.T) {
	papers := jt.Papers("p", 2*batchSize+10)
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl", papers...))
	o.SegmentRecords = 1
	runJob(t, o)
	want := currentRows(t, o.Output)

	// The old input is gone, so the texts come from the table.
	o.Inputs, o.TopK, o.Backfill = []string{t.TempDir()}, new(1), true
	interrupted(t, o, 1)
	if r := runJob(t, o); r.Records.Kept != batchSize+10 || r.Table.OnOtherModel != 0 ||
		len(jt.Rows[table.Keyphrase](t, o.Output, "keyphrases/*/*.parquet")) != len(papers) {
		t.Fatalf("the resumed backfill: %s, %+v", counts(r), r.Table)
	}

	revised := revision(papers[1], "It is new.")
	o.Inputs, o.Block = []string{drop(t, t.TempDir(), "new.jsonl", revised)}, idList(t, "p0")
	runJob(t, o)
	kept := jt.Rows[table.Paper](t, o.Output, "undo/*/*/*.papers")
	if len(kept) != len(papers)-1 || slices.ContainsFunc(kept, func(p table.Paper) bool { return p.ID == "p0" }) {
		t.Errorf("undo/ has %d papers, or the withdrawn one", len(kept))
	}
	delete(want, "p0")
	want["p1"] = currentRows(t, o.Output)["p1"]

	o.TopK, o.Backfill, o.Rollback = nil, false, true
	for _, back := range []int64{int64(len(papers)) - 2, 0} {
		if r := runJob(t, o); r.Table.RolledBack != back || r.Records.Kept != 0 || r.Table.OnOtherModel != 1 || !maps.Equal(currentRows(t, o.Output), want) {
			t.Errorf("rollback: %s, %+v, or the tables differ", counts(r), r.Table)
		}
	}
}

func TestSmallFilesAreMergedAndAGlobMeetsOnlyWholeOnes(t *testing.T) {
	dir := t.TempDir()
	o, looks := fullSize(t, dir), 0
	o.Workers, o.Fault = 1, func(op, _ string) error {
		if op == "rename" || op == "remove" {
			looks += len(jt.Rows[nameRow](t, o.Output, "papers/*/*.parquet")) + len(jt.Rows[table.Keyphrase](t, o.Output, "keyphrases/*/*.parquet"))
		}
		return nil
	}
	var all []jt.Record
	for night := range smallParts {
		papers := jt.Papers(fmt.Sprint(night, "-"), 2)
		drop(t, dir, fmt.Sprint(night, ".jsonl"), papers...)
		all = append(all, papers...)
		runJob(t, o)
	}
	once := fullSize(t, drop(t, t.TempDir(), "all.jsonl", all...))
	runJob(t, once)
	days, _ := filepath.Glob(filepath.Join(o.Output, "papers", "*")) // two, if midnight came
	files, _ := filepath.Glob(filepath.Join(o.Output, "*", "run_date=*", "*"))
	if len(days) == 1 && len(files) != 2 || looks == 0 || !maps.Equal(currentRows(t, o.Output), currentRows(t, once.Output)) {
		t.Errorf("files %q, or the tables differ", files)
	}
}
