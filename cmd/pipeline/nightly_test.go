package main

import (
	"bufio"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/testenv"
)

// signalInModel sends a run a signal when its model phase starts, and returns its exit code.
func signalInModel(t *testing.T, signal os.Signal, args ...string) int {
	cmd := exec.Command("pipeline", args...)
	stderr, err := cmd.StderrPipe()
	jt.Must(t, err)
	jt.Must(t, cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "edit done") {
			jt.Must(t, cmd.Process.Signal(signal))
		}
	}
	return codeOf(cmd.Wait())
}

func TestThirtyNightsEndAsOneRun(t *testing.T) {
	needsReferences(t)
	rng, dir := rand.New(rand.NewPCG(30, 30)), t.TempDir()
	drops, out, list := filepath.Join(dir, "drops"), filepath.Join(dir, "out"), filepath.Join(dir, "withdrawn.txt")
	jt.Must(t, os.Mkdir(drops, 0o777))
	final, withdrawn := map[string]jt.Record{}, []string{}
	var sent []jt.Record
	model := []string{"--model", "tfidf", "--top-k", "3"}

	for night := 1; night <= 30; night++ {
		date, size := fmt.Sprintf("2025-01-%02d", night), 8
		if night == 9 || night == 16 { // long enough to be stopped in
			size = 1000
		}
		records := jt.Papers(fmt.Sprint("n", night, "-"), size)
		for i, id := range slices.Sorted(maps.Keys(final)) {
			switch rng.IntN(len(final)) {
			case 0: // revised
				r := jt.Papers(fmt.Sprint("r", night, "-", i), 1)[0]
				r["id"], r["title"] = id, final[id]["title"]
				records = append(records, r)
			case 1: // the same text with a later date
				records = append(records, maps.Clone(final[id]))
			}
		}
		for _, r := range records {
			r["updated"], r["year"], r["cited"] = date, 2000+night, night
		}
		if night != 1 && night != 12 { // which are empty
			for _, r := range records {
				final[r["id"].(string)] = r
			}
			sent = append(sent, records...)
			for range 4 { // the drops overlap, in stale and withdrawn papers too
				records = append(records, sent[rng.IntN(len(sent))])
			}
			jt.Write(t, filepath.Join(drops, fmt.Sprintf("%d-%d.jsonl.gz", rng.IntN(10), night)), jt.Lines(records...))
		}
		if night == 25 { // the old drops are archived
			old, _ := filepath.Glob(filepath.Join(drops, "*-?.jsonl.gz"))
			for _, path := range old {
				jt.Must(t, os.Remove(path))
			}
		}

		var flags []string
		if night%5 == 0 {
			id := sent[rng.IntN(len(sent))]["id"].(string)
			withdrawn, flags = append(withdrawn, id), []string{"--withdraw", jt.Write(t, list, []byte(id+"\n"))}
		}
		switch night {
		case 19:
			model[3] = "5"
		case 21:
			flags = append(flags, "--backfill")
		case 27:
			model[3], flags = "3", append(flags, "--rollback", "--backfill")
		}
		args := slices.Concat([]string{"run", "keyphrase", "--input", drops, "--output", out, "--keep", "cited"}, model, flags)
		switch night {
		case 9:
			if code := signalInModel(t, os.Kill, args...); code != -1 {
				t.Fatalf("the killed run exits with %d", code)
			}
		case 16:
			if code := signalInModel(t, syscall.SIGTERM, args...); code != exitInterrupted {
				t.Fatalf("the terminated run exits with %d", code)
			}
		default:
			pipeline(t, args...)
		}
		if m := readMetrics(t, out); night == 27 && (m.Table.RolledBack < 2000 || m.Records.Kept > 200) {
			t.Errorf("the rollback put back %d papers and redid %d", m.Table.RolledBack, m.Records.Kept)
		}
	}

	for _, id := range withdrawn {
		delete(final, id)
	}
	all, once := jt.Write(t, filepath.Join(dir, "all.jsonl"), jt.Lines(slices.Collect(maps.Values(final))...)), filepath.Join(dir, "once")
	pipeline(t, append([]string{"run", "keyphrase", "--input", all, "--output", once, "--keep", "cited"}, model...)...)
	pipeline(t, "verify", out)
	if runs := string(testenv.Python(t, "testdata/nightly.py", "same", out, once)); runs != "[('interrupted', 1), ('killed', 1), ('ok', 28)]\n" {
		t.Errorf("runs: %s", runs)
	}
}

func TestViewsFindTheirFolderAndARowCanBePutBack(t *testing.T) {
	needsReferences(t)
	script, page := filepath.Join(testenv.Root(), "cmd/pipeline/testdata/nightly.py"), manualPage("nightly.md")
	t.Chdir(t.TempDir())
	const out = "year=2026/o'[*]"
	paper := jt.Papers("p", 2)[1]
	first := paper["abstract"]
	for _, more := range []string{"", " It is new."} {
		paper["year"], paper["abstract"] = 1999, fmt.Sprint(first, more)
		pipeline(t, "run", "keyphrase", "--input", jt.Write(t, "in.jsonl", jt.Lines(paper)), "--output", out)
	}
	testenv.Python(t, script, "views", out, page)
	pipeline(t, "run", "keyphrase", "--input", "drops", "--output", out)
	jt.Must(t, os.Rename(out, "plain"))
	if rows := jt.Rows[table.Paper](t, "plain", "papers/*/*.parquet"); len(rows) != 1 || rows[0].Abstract != first {
		t.Errorf("after putting the row back: %+v", rows)
	}
}

func TestDeadlinesAsPeopleWriteThem(t *testing.T) {
	now := time.Date(2025, 3, 1, 23, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"90m": "03-02 00:30", "06:30": "03-02 06:30", "23:30": "03-01 23:30", "2025-03-05T01:00:00Z": "03-05 01:00", "6": "", "-1h": "",
	} {
		if at, err := parseDeadline(text, now); (err != nil) != (want == "") || err == nil && at.Format("01-02 15:04") != want {
			t.Errorf("%s: %v, %v", text, at, err)
		}
	}
}
