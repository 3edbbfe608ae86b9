// Package jobstest makes inputs for the tests of jobs, and reads their outputs.
package jobstest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

// Record is a line of input.
type Record map[string]any

// Papers returns n distinct papers that pass for English, with ids PREFIX0, PREFIX1 and so on.
func Papers(prefix string, n int) []Record {
	rng := rand.New(rand.NewChaCha8([32]byte([]byte(store.Fingerprint(prefix)))))
	nouns := strings.Fields(`graph sensor kernel protein market glacier compiler antenna enzyme lattice
		router tariff neuron turbine cipher polymer orbit dialect sediment vaccine`)
	term := func() string { return nouns[rng.IntN(len(nouns))] + " " + nouns[rng.IntN(len(nouns))] }
	papers := make([]Record, n)
	for i := range papers {
		papers[i] = Record{
			"id": fmt.Sprint(prefix, i), "title": "On the " + term(),
			"abstract": fmt.Sprintf("We show that the %s of a %s is bound by its %s, and that this holds for the %s in %d of the cases with a %s.",
				term(), term(), term(), term(), rng.Int64(), term()),
		}
	}
	return papers
}

// Lines returns records as JSON Lines.
func Lines(records ...Record) []byte {
	var lines bytes.Buffer
	for _, r := range records {
		_ = json.NewEncoder(&lines).Encode(r)
	}
	return lines.Bytes()
}

// Write makes a file and its folder, compressing it if the name ends in .gz.
func Write(t testing.TB, path string, content []byte) string {
	t.Helper()
	if strings.HasSuffix(path, ".gz") {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(content)
		Must(t, w.Close())
		content = packed.Bytes()
	}
	Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	Must(t, os.WriteFile(path, content, 0o666))
	return path
}

// Age dates a file an hour back, since the store trusts no digest of one that has just changed.
func Age(t testing.TB, path string) {
	t.Helper()
	then := time.Now().Add(-time.Hour)
	Must(t, os.Chtimes(path, then, then))
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Options reads inputs into a new folder, with a segment for every chunk. log may be nil.
func Options(t testing.TB, log io.Writer, inputs ...string) run.Options {
	if log == nil {
		log = io.Discard
	}
	return run.Options{
		Inputs: inputs, Output: filepath.Join(t.TempDir(), "out"), Workers: 2, Memory: 1 << 30,
		Console: progress.New(log, false), SegmentRecords: 1,
	}
}

// Snapshot returns a digest of each file of an output that the same input must reproduce.
func Snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "_work":
			return fs.SkipDir
		case err != nil, entry.IsDir(), name == store.MetricsFile, name == store.ReportFile:
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = store.Fingerprint(content)
		return err
	}))
	return files
}

// Rows reads the tables under dir that match a glob.
func Rows[Row any](t testing.TB, dir, glob string) (all []Row) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, glob))
	Must(t, err)
	for _, path := range paths {
		Must(t, table.Read(path, func(rows []Row) error { all = append(all, rows...); return nil }))
	}
	return all
}

// Rejects returns an output's rejects by "FILE:LINE".
func Rejects(t testing.TB, dir string) map[string]table.Reject {
	t.Helper()
	rejects := map[string]table.Reject{}
	for _, r := range Rows[table.Reject](t, dir, "rejects/*.parquet") {
		rejects[fmt.Sprint(r.SourceFile, ":", r.SourceLine)] = r
	}
	return rejects
}
