package sources

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs/vfstest"
)

func assortment() files {
	record := func(id string) string { return `{"id":"` + id + `","title":"T","abstract":"A"}` + "\n" }
	return files{
		"a.jsonl": record("a"), "a/b.jsonl": record("b"), "a/deep/c.parquet": parqueted([]table.Document{{ID: "c", Abstract: "A"}}),
		"d.zip": zipped("in.jsonl", record("d")), "test.src": "t <eos> a\n", "test.trg": "a\n", "empty": "", ".hidden": "x", "README": "x",
		"papers.jsonl": `{"corpusid":1,"title":"T"}`, "abstracts.jsonl": `{"corpusid":1,"abstract":"A"}`,
		"old/manifest.json": "{}", "old/_work/lock": "", "old/documents/e.parquet": parqueted([]table.Document{{ID: "e", Abstract: "A"}}), "old/tokens/x": "\x00",
	}
}

func TestABucketReadsAsAFolderDoes(t *testing.T) {
	dir, b := assortment().write(t), vfstest.New()
	vfstest.Upload(t, dir, b.URL("in", nil))
	for _, path := range []string{"", "a", "a/", "a.jsonl", "test.trg", "old", "*.zip", "a/**/*.parquet", "?/*.jsonl", "**"} {
		want := clean(t, dir+"/"+path)
		if equal(t, clean(t, b.URL("in/"+path, nil)), want); len(want) == 0 {
			t.Errorf("%q has no papers", path)
		}
	}
	equal(t, len(clean(t, b.URL("nothing/", nil))), 0)
	_, err := readPaths(t, Options{}, b.URL("nothing", nil))
	says(t, err, "end it with a slash")
	_, err = readPaths(t, Options{Exclude: []string{b.URL("in", nil)}}, b.URL("in/", nil))
	says(t, err, "both an input and the output")
}

func TestLinksReadAsFilesDo(t *testing.T) {
	dir := assortment().write(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("plain") { // a server that knows no ranges
			r.Header.Del("Range")
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	defer server.Close()
	for _, names := range []string{"a/deep/c.parquet", "d.zip?plain&", "test.src test.trg", "papers.jsonl abstracts.jsonl?plain& empty"} {
		var links, paths []string
		for name := range strings.FieldsSeq(names) {
			name, query, _ := strings.Cut(name, "?")
			links, paths = append(links, server.URL+"/"+name+"?"+query+"Signature=secret"), append(paths, filepath.Join(dir, name))
		}
		equal(t, clean(t, links...), clean(t, paths...))
		inputs := must(Discover(t.Context(), links, Options{}))
		if shown := fmt.Sprint(inputs[0].Name, inputs[0].Paths, inputs[0].Names); strings.Contains(shown, "secret") {
			t.Error(shown)
		}
		Cleanup(inputs)
	}
}

func TestAServersFailureIsNeverTakenForDamageOrTheEnd(t *testing.T) {
	b, failure := vfstest.New(), errors.New("access withdrawn")
	lines := strings.Repeat(`{"title":"T","abstract":"`+strings.Repeat("word ", 200)+`"}`+"\n", 700)
	for name, content := range map[string]string{"lines": lines, "zip": zipped("a.jsonl", lines), "parquet": parqueted([]table.Document{{Abstract: "A"}})} {
		b.Set(name, []byte(content))
		var left atomic.Int64
		left.Store(1000)
		in := must(Discover(t.Context(), []string{b.URL(name, func(_, _ string, do func() error) error {
			if left.Add(-1) < 0 {
				return failure
			}
			return do()
		})}, Options{}))[0]
		for allowed := range int64(2) {
			left.Store(allowed)
			if _, err := drain(t, in); !errors.Is(err, failure) || errors.As(err, new(*DamageError)) || errors.Is(err, io.EOF) {
				t.Errorf("%s, after %d requests: %v", name, allowed, err)
			}
		}
	}
}

func TestAPortableInputReadsTheSame(t *testing.T) {
	dir := assortment().write(t)
	t.Chdir(dir)
	inputs := must(Discover(t.Context(), []string{"."}, Options{}))
	var sent [][]byte
	var want []string
	for _, in := range inputs {
		p, _ := in.Portable()
		sent, want = append(sent, must(json.Marshal(p))), append(want, fmt.Sprint(in.Name, in.Layout, in.Names, in.Size, must(drain(t, in))))
	}
	t.Chdir(t.TempDir())
	for i := range sent {
		var p Portable
		check(json.Unmarshal(sent[i], &p))
		in := must(p.Input(Options{}))
		equal(t, fmt.Sprint(in.Name, in.Layout, in.Names, in.Size, must(drain(t, in))), want[i])
	}
	piped := must(Discover(t.Context(), []string{"-"}, Options{Stdin: strings.NewReader(`{"abstract":"A"}`)}))
	defer Cleanup(piped)
	if _, portable := piped[0].Portable(); portable {
		t.Error("a pipe was offered to other machines")
	}
}
