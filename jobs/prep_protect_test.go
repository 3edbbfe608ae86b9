package jobs

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/run"
	jt "paperpipe/internal/run/jobstest"
)

func TestACorpusLosesDocumentsOnlyWithReplace(t *testing.T) {
	a, b := jt.Papers("a", 30), jt.Papers("b", 30)
	others := jt.Papers("c", 30)
	for i, p := range others {
		p["id"], p["title"], p["abstract"] = b[i]["id"], "Tides", "The moon pulls at the sea twice in each day, as we saw on trip "+p["id"].(string)+"."
	}
	revised := maps.Clone(b[0])
	revised["title"], revised["abstract"] = b[0]["title"].(string)+", revised", b[0]["abstract"].(string)+" We add a proof."
	test := jt.Record{"id": "t", "title": "Counting lichens on church roofs", "abstract": "We count them on all of the roofs."}

	for name, c := range map[string]struct {
		b       []jt.Record // the second file's new content
		change  func(o *prepRun, dir string)
		refusal string
	}{
		"a limit":                   {b, func(o *prepRun, _ string) { o.Limit = 5 }, "55 of the 60 documents"},
		"a limit beyond the input":  {b, func(o *prepRun, _ string) { o.Limit = 60 }, ""},
		"a missing file":            {b, func(o *prepRun, _ string) { o.Inputs = o.Inputs[:1] }, "--input no longer has b.jsonl"},
		"an emptied file":           {nil, nil, "30 of the 60"},
		"a shorter file":            {b[:20], nil, "from 30 records to 20"},
		"other papers, same ids":    {others, nil, "30 of the 60"},
		"a longer file":             {slices.Concat(b, jt.Papers("d", 3)), nil, ""},
		"a revision":                {slices.Concat(b[1:], []jt.Record{revised}), nil, ""},
		"a stricter filter":         {b, func(o *prepRun, _ string) { o.MaxWords = 39 }, ""},
		"a file renamed and packed": {nil, func(o *prepRun, dir string) { o.Inputs[1] = jt.Write(t, dir+"/z.jsonl.gz", jt.Lines(b...)) }, ""},
		"a dropped paper that is blocked": {b[1:], func(o *prepRun, dir string) {
			o.Block = []string{jt.Write(t, dir+"/ids.txt", []byte("b0\n"))}
		}, ""},
		"no test set":       {b, func(o *prepRun, _ string) { o.Decontaminate = nil }, "decontaminated against test.jsonl"},
		"another test set":  {b, func(_ *prepRun, dir string) { jt.Write(t, dir+"/test.jsonl", jt.Lines(others[0])) }, "test.jsonl"},
		"a longer test set": {b, func(_ *prepRun, dir string) { jt.Write(t, dir+"/test.jsonl", jt.Lines(test, others[0])) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			o := smallPrep(jt.Options(t, nil, jt.Write(t, dir+"/a.jsonl", jt.Lines(a...)), jt.Write(t, dir+"/b.jsonl", jt.Lines(b...))))
			o.Decontaminate = []string{jt.Write(t, dir+"/test.jsonl", jt.Lines(test))}
			runPrep(t, o)
			before := jt.Snapshot(t, o.Output)
			if jt.Write(t, dir+"/b.jsonl", jt.Lines(c.b...)); c.change != nil {
				c.change(&o, dir)
			}
			_, err := o.run(t.Context())
			if c.refusal == "" {
				jt.Must(t, err)
				return
			}
			if !errors.As(err, new(run.UsageError)) || !strings.Contains(err.Error(), c.refusal) || !strings.Contains(err.Error(), "--replace") {
				t.Fatalf("got %v, want a refusal with %q", err, c.refusal)
			}
			if !maps.Equal(jt.Snapshot(t, o.Output), before) {
				t.Error("the refused run changed the output")
			}
			if o.Replace = true; runPrep(t, o) != nil && maps.Equal(jt.Snapshot(t, o.Output), before) {
				t.Error("--replace changed nothing")
			}
		})
	}
}

func TestMinRecordsCatchesAShortDownload(t *testing.T) {
	o := smallPrep(jt.Options(t, nil, jt.Write(t, t.TempDir()+"/a.jsonl", jt.Lines(jt.Papers("a", 9)...))))
	o.MinRecords = 10
	if _, err := o.run(t.Context()); err == nil || !strings.Contains(err.Error(), "9 records") || len(jt.Snapshot(t, o.Output)) > 0 {
		t.Errorf("error %v, or files were published", err)
	}
	o.MinRecords = 9
	runPrep(t, o)
}

func TestAFileThatIsMostlyRejectedWarnsAmongGoodOldOnes(t *testing.T) {
	var log bytes.Buffer
	dir := t.TempDir()
	jt.Write(t, dir+"/a.jsonl", jt.Lines(jt.Papers("a", 50)...))
	o := smallPrep(jt.Options(t, &log, dir))
	if runPrep(t, o); strings.Contains(log.String(), "were rejected") {
		t.Errorf("a good run warns:\n%s", &log)
	}
	bad := jt.Papers("b", 3)
	bad[0]["abstract"], bad[1]["abstract"] = nil, nil
	jt.Write(t, dir+"/b.jsonl", jt.Lines(bad...))
	if runPrep(t, o); !strings.Contains(log.String(), "2 of 3 new records were rejected: no_abstract 2") {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestAReadmeOfTheUsersStays(t *testing.T) {
	o := smallPrep(jt.Options(t, nil, jt.Write(t, t.TempDir()+"/a.jsonl", jt.Lines(jt.Papers("a", 3)...))))
	readme := jt.Write(t, filepath.Join(o.Output, "README.md"), []byte("Ours."))
	runPrep(t, o)
	if content, _ := os.ReadFile(readme); string(content) != "Ours." || jt.Snapshot(t, o.Output)[".huggingface.yaml"] == "" {
		t.Errorf("README.md is %q, or nothing names the splits", content)
	}
}
