package vfs_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/storage/vfs/vfstest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestPaths(t *testing.T) {
	abs := func(path string) string { name, _ := vfs.Abs(path); return name }
	for i, c := range [][2]string{
		{vfs.Join("s3://b", "a/b"), "s3://b/a/b"},
		{vfs.Join("s3://b/out/?region=x", "a"), "s3://b/out/a?region=x"},
		{vfs.Dir("s3://b/out/a?region=x"), "s3://b/out/?region=x"},
		{vfs.Key("s3://b/year=202?/part=?.gz"), "year=202?/part=?.gz"},
		{vfs.Base("s3://b/a%20b/"), "a%20b"},
		{vfs.Base("https://h/x/a%20b.gz?Signature=s/t"), "a b.gz"},
		{vfs.Display("HTTPS://me:pass@h/a.gz?secret#more"), "https://h/a.gz"},
		{vfs.Display("odd?name=1"), "odd?name=1"},
		{vfs.Redact(`unexpected "https://h/a?sig=1" and http://h?x`), `unexpected "https://h/a" and http://h/`},
		{abs("s3://b/out/?region=x"), "s3://b/out"},
		{abs("https://h/a?AWSAccessKeyId=1&Signature=2&x-amz-security-token=3&Expires=4"), "https://h/a"},
		{abs("https://h/get?id=1&sig=a"), abs("https://h/get?sig=b&id=1")},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
	if abs("https://h/get?id=1") == abs("https://h/get?id=2") {
		t.Error("links to two files have one name")
	}
}

func FuzzDisplayHidesTheQuery(f *testing.F) {
	f.Add("host/a.gz", "Signature=")
	f.Add("me:pass@host", "a=b&c=/@")
	f.Fuzz(func(t *testing.T, place, query string) {
		link := "https://" + place + "?" + query
		if shown := vfs.Display(link); shown != vfs.Display(link+"secret") || strings.Contains(shown, "?") {
			t.Errorf("%q is shown as %q", link, shown)
		}
	})
}

func TestABucketHasFolders(t *testing.T) {
	b := vfstest.New()
	want := []string{"a", "a.b/c"}
	for i := range 60 {
		want = append(want, fmt.Sprintf("many/%02d", i))
	}
	for _, name := range append([]string{"", "many/"}, want...) { // consoles store a folder as an empty object
		b.Set("in/"+name, []byte(name))
	}
	b.Set("inner", nil)
	if names, err := vfs.Files(b.URL("in", nil)); err != nil || !slices.Equal(names, want) {
		t.Errorf("files %q, error %v", names, err)
	}
	entries, err := vfs.ReadDir(b.URL("in", nil))
	if err != nil || len(entries) != 3 || entries[0].Size != 1 || !entries[2].IsDir() || vfs.Base(entries[1].Path) != "a.b" {
		t.Errorf("entries %v, error %v", entries, err)
	}
	for key, isDir := range map[string]bool{"": true, "in": true, "in/a": false, "in/a.b": true, "empty/": true} {
		if info, err := vfs.Stat(b.URL(key, nil)); err != nil || info.IsDir() != isDir {
			t.Errorf("%q: %+v, error %v", key, info, err)
		}
	}
	if _, err := vfs.Stat(b.URL("i", nil)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a prefix that is not a folder: %v", err)
	}
}

// cutter drops the connection after some bytes of the body.
type cutter struct {
	http.ResponseWriter
	left int
}

func (c *cutter) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		c.ResponseWriter.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
	return c.ResponseWriter.Write(p)
}

func TestALinkIsReadThroughBrokenConnections(t *testing.T) {
	data := noise(3<<20 + 17)
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		switch requests.Add(1) % 3 {
		case 0:
			w = &cutter{w, 200_000}
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}))
	defer server.Close()
	f, err := vfs.Open(server.URL + "/a?sig=1")
	must(t, err)
	defer f.Close()
	if got, err := io.ReadAll(f); err != nil || !bytes.Equal(got, data) {
		t.Fatalf("read %d of %d bytes, error %v", len(got), len(data), err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		offset, got := rng.IntN(len(data)), make([]byte, rng.IntN(3<<19))
		n, err := f.ReadAt(got, int64(offset))
		if want := data[offset:min(len(data), offset+len(got))]; !bytes.Equal(got[:n], want) || (err != nil) != (n < len(got)) {
			t.Fatalf("%d bytes at %d: got %d, error %v", len(got), offset, n, err)
		}
	}
	if requests.Load() > 25 {
		t.Errorf("%d requests for four blocks", requests.Load())
	}
}

func TestTwoVersionsAreNeverMixed(t *testing.T) {
	data, b := noise(1<<20), vfstest.New()
	var version atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(1e9+version.Load(), 0), bytes.NewReader(data))
	}))
	defer server.Close()
	b.Set("a", data)
	for _, path := range []string{server.URL + "/a", b.URL("a", nil)} {
		f, err := vfs.Open(path)
		must(t, err)
		_, err = f.Read(make([]byte, 10))
		must(t, err)
		b.Set("a", noise(1<<20+int(version.Add(1))))
		if _, err := io.ReadAll(f); !errors.Is(err, vfs.ErrChanged) || !errors.Is(f.Err(), vfs.ErrChanged) {
			t.Errorf("%s: %v", path, err)
		}
		must(t, f.Close())
	}
}

func TestALinksErrorsKeepItsSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/expired":
			http.Error(w, r.URL.String(), http.StatusForbidden)
		case "/loop":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		case "/cut": // of unknown length, and without ranges
			_, _ = (&cutter{w, 1 << 20}).Write(noise(9000))
			_, _ = (&cutter{w, 0}).Write([]byte("x"))
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{"/expired": "get a new one", "/loop": "redirects", "/cut": "broke off", "/gone": "not exist", "/%zz": "not a valid"} {
		f, err := vfs.Open(server.URL + path + "?Signature=secret")
		if err == nil {
			_, err = io.ReadAll(f)
			must(t, f.Close())
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") || errors.Is(err, io.EOF) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestScratchOfTheDeadIsSwept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	dead := filepath.Join(os.TempDir(), "pipeline-scratch-1")
	must(t, os.Mkdir(dead, 0o700))
	must(t, os.WriteFile(filepath.Join(dead, "lock"), nil, 0o600))
	first, err := vfs.NewScratch()
	must(t, err)
	second, err := vfs.NewScratch()
	must(t, err)
	must(t, second.Close())
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "*")); !slices.Equal(left, []string{first.Dir}) {
		t.Errorf("left: %q", left)
	}
	must(t, first.Close())
}
