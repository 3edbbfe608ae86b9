// Package corpustest reads the shared data sets for the tests of cleaning,
// language and duplicates, which want many real abstracts and nothing else.
package corpustest

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
)

// Row is a line of a JSON Lines file.
type Row struct{ Lang, Title, Abstract string }

// Rows returns the rows that have an abstract, from the files under the shared
// data folder that match pattern. It skips the test when there is no such folder.
func Rows(t testing.TB, pattern string) []Row {
	t.Helper()
	var rows []Row
	for _, line := range Lines(t, pattern) {
		var row Row
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		if row.Abstract != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// Lines returns the lines of the files, plain or gzipped, that match pattern.
func Lines(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data"), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no shared data matches %s: %v", pattern, err)
	}
	var lines []string
	for _, path := range paths {
		content, err := read(path)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		lines = append(lines, strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")...)
	}
	return lines
}

func read(path string) ([]byte, error) {
	if filepath.Ext(path) != ".gz" {
		return os.ReadFile(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// ACM returns the ACM papers, or under -short the 5,876 of the last part.
func ACM(t testing.TB) []Row {
	t.Helper()
	if testing.Short() {
		return Rows(t, "train/acm/part-07.jsonl.gz")
	}
	return Rows(t, "train/acm/*.jsonl.gz")
}
