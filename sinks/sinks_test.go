package sinks

import (
	"bytes"
	"path/filepath"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/sources"
	"paperpipe/stages"
)

func TestParquetHoldsEveryRecordOrHasNoFooter(t *testing.T) {
	dir := t.TempDir()
	papers := jt.Papers("p", 700)
	papers[600]["abstract"] = ""
	input := jt.Write(t, filepath.Join(dir, "in.jsonl.gz"), jt.Lines(papers...))

	var documents, rejects bytes.Buffer
	jt.Must(t, Parquet(t.Context(), sources.Read(input).Then(2, stages.Repair()), &documents, &rejects))
	jt.Write(t, filepath.Join(dir, "documents"), documents.Bytes())
	jt.Write(t, filepath.Join(dir, "rejects"), rejects.Bytes())
	kept, dropped := jt.Rows[table.Document](t, dir, "documents"), jt.Rows[table.Reject](t, dir, "rejects")
	if len(kept) != 699 || kept[698].ID != "p699" || len(dropped) != 1 || dropped[0].SourceLine != 601 {
		t.Errorf("%d documents, and rejects %+v", len(kept), dropped)
	}

	documents.Reset()
	if err := Parquet(t.Context(), sources.Read(input+".missing"), &documents, &rejects); err == nil || documents.Len() > 0 {
		t.Errorf("a failed stream gives error %v and %d bytes", err, documents.Len())
	}
}
