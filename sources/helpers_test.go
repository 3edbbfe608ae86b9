package sources

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/ulikunitz/xz"

	"paperpipe/paper"
)

type files map[string]string

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(err error) { must(0, err) }

func (fs files) write(t testing.TB) string {
	dir := t.TempDir()
	for name, data := range fs {
		path := filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(path), 0o777))
		check(os.WriteFile(path, []byte(data), 0o666))
	}
	return dir
}

// drain reads an input to its end or its error.
func drain(t testing.TB, in *Input) (all paper.Batch, err error) {
	err = EachChunk(t.Context(), in, 0, func(c Chunk, _ int64) error {
		b := c.Decode()
		if c.Len() == 0 || len(b.Papers)+len(b.Rejects) != c.Len() {
			t.Fatalf("%d records gave %d papers and %d rejects", c.Len(), len(b.Papers), len(b.Rejects))
		}
		all.Papers, all.Rejects = append(all.Papers, b.Papers...), append(all.Rejects, b.Rejects...)
		return nil
	})
	return all, err
}

func readPaths(t testing.TB, o Options, paths ...string) (all paper.Batch, err error) {
	inputs, err := Discover(t.Context(), paths, o)
	defer Cleanup(inputs)
	for _, in := range inputs {
		b, failed := drain(t, in)
		all.Papers, all.Rejects, err = append(all.Papers, b.Papers...), append(all.Rejects, b.Rejects...), errors.Join(err, failed)
	}
	return all, err
}

func (fs files) read(t testing.TB) (paper.Batch, error) { return readPaths(t, Options{}, fs.write(t)) }

// clean returns the papers of something that must read without fault.
func clean(t testing.TB, paths ...string) []paper.Paper {
	t.Helper()
	b, err := readPaths(t, Options{}, paths...)
	if err != nil || len(b.Rejects) > 0 {
		t.Fatalf("%v; rejects %+v", err, b.Rejects)
	}
	return b.Papers
}

func unplaced(papers []paper.Paper) []paper.Paper {
	for i := range papers {
		papers[i].SourceFile, papers[i].SourceLine = "", 0
	}
	return papers
}

// brief spells a batch as "file:line id" for papers and "file:line reason" for rejects.
func brief(b paper.Batch) string {
	var items []string
	for _, p := range b.Papers {
		items = append(items, fmt.Sprintf("%s:%d %s", p.SourceFile, p.SourceLine, p.ID))
	}
	for _, r := range b.Rejects {
		items = append(items, fmt.Sprintf("%s:%d %s", r.SourceFile, r.SourceLine, r.Reason))
	}
	return strings.Join(items, ", ")
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func says(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("want %q in the error, got %v", word, err)
		}
	}
}

// numbered returns n lines of JSON with ids from 1.
func numbered(n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, `{"id":%d,"title":"T","abstract":"Result %x."}`+"\n", i, uint32(i)*2654435761)
	}
	return b.String()
}

func through(data string, open func(io.Writer) io.WriteCloser) string {
	var b bytes.Buffer
	w := open(&b)
	must(io.WriteString(w, data))
	check(w.Close())
	return b.String()
}

func gzipped(data string) string {
	return through(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func zstded(data string) string {
	return through(data, func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) })
}

func xzed(data string) string {
	return through(data, func(w io.Writer) io.WriteCloser { return must(xz.WriterConfig{DictCap: 1 << 16}.NewWriter(w)) })
}

// tarred and zipped take names and contents in turn.
func tarred(members ...string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		check(w.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1])), Mode: 0o644}))
		must(io.WriteString(w, members[i+1]))
	}
	check(w.Close())
	return b.String()
}

func zipped(members ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		must(io.WriteString(must(w.Create(members[i])), members[i+1]))
	}
	check(w.Close())
	return b.String()
}

func parqueted[Row any](rows []Row, options ...parquet.WriterOption) string {
	var b bytes.Buffer
	check(parquet.Write(&b, rows, options...))
	return b.String()
}
