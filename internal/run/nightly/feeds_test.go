package nightly

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

func TestOnlyANightsOwnFilesMakeItPartial(t *testing.T) {
	dir := t.TempDir()
	o := fullSize(t, dir)
	drop(t, dir, "1.jsonl", jt.Papers("old", 300)...)
	runJob(t, o)
	jt.Write(t, dir+"/2.jsonl", append(jt.Lines(jt.Papers("bad", 2)...), "{\"id\": \n"...))
	if problems := runJob(t, o).Problems; len(problems) != 1 {
		t.Errorf("a night with one malformed record in three has the problems %q", problems)
	}
	jt.Must(t, os.Remove(dir+"/1.jsonl"))
	drop(t, dir, "3.jsonl", jt.Papers("good", 2)...)
	if problems := runJob(t, o).Problems; len(problems) != 0 {
		t.Errorf("a clean night has the problems %q", problems)
	}
}

func TestAWithdrawalOutlivesAnEarlyDeadline(t *testing.T) {
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl", jt.Papers("p", 3)...))
	runJob(t, o)
	late := o
	late.Block, late.Deadline = idList(t, "p1"), time.Now()
	if problems := runJob(t, late).Problems; len(problems) != 1 {
		t.Fatalf("problems %q", problems)
	}
	if runJob(t, o); len(currentRows(t, o.Output)) != 2 {
		t.Errorf("stored: %v", currentRows(t, o.Output))
	}
}

func TestADatedPaperWithKeywordsIsRevised(t *testing.T) {
	dir, texts := t.TempDir(), jt.Papers("t", 2)
	o := fullSize(t, dir)
	for i, date := range []string{"2024-01-01", "2025-01-01"} {
		r := revision(texts[0], fmt.Sprint("It holds in ", i, " more."))
		r["id"], r["updated"], r["keywords"] = "x", date, "graph"
		drop(t, dir, date+".jsonl", r)
		runJob(t, o)
	}
	if rows := jt.Rows[table.Paper](t, o.Output, "papers/*/*.parquet"); len(rows) != 1 || !strings.HasSuffix(rows[0].Abstract, "1 more.") {
		t.Errorf("stored: %+v", rows)
	}
}

func TestARollbackBringsBackCarriedColumns(t *testing.T) {
	r := jt.Papers("p", 1)[0]
	r["cited"] = 7
	plain := fullSize(t, drop(t, t.TempDir(), "in.jsonl", r))
	keeping, backfill := plain, plain
	keeping.Keep, backfill.Model, backfill.Backfill, plain.Rollback = []string{"cited"}, "yake", true, true
	for _, o := range []Options{keeping, backfill, plain} {
		runJob(t, o)
	}
	if p := jt.Rows[table.Paper](t, plain.Output, "papers/*/*.parquet")[0]; p.Extra != `{"cited":7}` {
		t.Errorf("after the rollback: %+v", p)
	}
}

func TestTheGaugesFileIsCheckedFirstAndMayBeALink(t *testing.T) {
	dir := t.TempDir()
	o := fullSize(t, drop(t, dir, "in.jsonl", jt.Papers("p", 1)...))
	o.Prometheus = dir
	if _, err := Run(t.Context(), o); err == nil || len(currentRows(t, o.Output)) > 0 {
		t.Errorf("with a folder in the way: %v", err)
	}
	target := jt.Write(t, filepath.Join(dir, "target"), nil)
	o.Prometheus = filepath.Join(dir, "link")
	jt.Must(t, os.Symlink(target, o.Prometheus))
	if runJob(t, o); scrape(t, target)["stored_papers"] != 1 {
		t.Error("the link's target was not written")
	}
}
