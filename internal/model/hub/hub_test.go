package hub

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"paperpipe/internal/model/hub/hubtest"
	"paperpipe/internal/testenv"
)

const (
	repo    = "owner/model"
	weights = "model.safetensors"
)

var content = strings.Repeat("0123456789", 1000)

func TestMain(m *testing.M) {
	firstWait = time.Millisecond
	goleak.VerifyTestMain(m)
}

func newHub(t *testing.T) *hubtest.Hub {
	h := hubtest.New(t)
	h.Publish(repo, "main", hubtest.Files{anchor: "{}", weights: content})
	return h
}

// get fetches the anchor and one more file, as a caller would, and returns that file's content.
func get(ctx context.Context, name, file string, log *slog.Logger) (string, error) {
	s, err := Open(ctx, name, log)
	if err != nil {
		return "", err
	}
	for _, file := range []string{anchor, file} {
		if found, err := s.Fetch(ctx, file); err != nil {
			return "", err
		} else if !found {
			return "", fs.ErrNotExist
		}
	}
	data, err := os.ReadFile(filepath.Join(s.Folder(), file))
	return string(data), errors.Join(err, s.Keep())
}

func wantContent(t *testing.T, name, want string) {
	t.Helper()
	if got, err := get(t.Context(), name, weights, nil); err != nil || got != want {
		t.Errorf("got %.20q (%d bytes) and %v, want %.20q", got, len(got), err, want)
	}
}

func wantFailure(t *testing.T, name, file, want string) {
	t.Helper()
	if _, err := get(t.Context(), name, file, nil); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s, %s: error is %v, want %q", name, file, err, want)
	}
}

func isDownload(r *http.Request) bool { return r.URL.Query().Has("signature") }

func downloads(h *hubtest.Hub) (ranges []string) {
	for _, r := range h.Requests() {
		if isDownload(r) {
			ranges = append(ranges, r.Header.Get("Range"))
		}
	}
	return ranges
}

// hangUp ends the connection without an answer, or in the middle of one.
func hangUp(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }

func TestSecondUseAsksOnce(t *testing.T) {
	h := newHub(t)
	wantContent(t, repo, content)
	wantFailure(t, repo, "absent.json", "does not exist")
	h.Requests()
	wantContent(t, repo, content)
	wantFailure(t, repo, "absent.json", "does not exist")
	if n := len(h.Requests()); n != 2 {
		t.Errorf("two look-ups took %d requests", n)
	}
}

func TestRevisionsAndUpdates(t *testing.T) {
	h := newHub(t)
	pinned := h.Publish(repo, "refs/pr/1", hubtest.Files{anchor: "{}", weights: "proposed"})
	wantContent(t, repo, content)
	wantContent(t, repo+"@refs/pr/1", "proposed")
	wantContent(t, repo+"@"+pinned, "proposed")

	h.Requests()
	h.Publish(repo, "main", hubtest.Files{anchor: "{ }", weights: content})
	wantContent(t, repo, content)
	if n := len(downloads(h)); n != 0 {
		t.Errorf("unchanged weights were downloaded %d times", n)
	}

	// An update that breaks off leaves the last whole version in use.
	h.Publish(repo, "main", hubtest.Files{anchor: "{}", weights: "newer"})
	h.Intercept(func(w http.ResponseWriter, r *http.Request) bool { return isDownload(r) && hangUp(w, r) })
	wantFailure(t, repo, weights, "no answer from")
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantContent(t, repo, content)
	wantContent(t, repo+"@"+pinned, "proposed")
}

func TestWithoutTheHub(t *testing.T) {
	h := newHub(t)
	wantFailure(t, "owner/typo", weights, "set HF_TOKEN")
	wantContent(t, repo, content)

	h.Intercept(hangUp)
	wantContent(t, repo, content)
	wantFailure(t, "owner/other", weights, "check the network")
	h.Intercept(func(http.ResponseWriter, *http.Request) bool { return true }) // as a login page would
	wantContent(t, repo, content)
	wantFailure(t, "owner/other", weights, "does not answer as a model hub")

	h.Requests()
	t.Setenv("HF_HUB_OFFLINE", "true")
	wantContent(t, repo, content)
	wantFailure(t, "owner/other", weights, "HF_HUB_OFFLINE is set")
	if n := len(h.Requests()); n != 0 {
		t.Errorf("%d requests while offline", n)
	}
}

func TestFailedDownloadsAreRetried(t *testing.T) {
	firstHalf := func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		fmt.Fprint(w, content[:5000])
		w.(http.Flusher).Flush()
	}
	for name, c := range map[string]struct {
		fault  http.HandlerFunc
		resume string
	}{
		"busy":      {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }, ""},
		"cut off":   {func(w http.ResponseWriter, r *http.Request) { firstHalf(w); hangUp(w, r) }, "bytes=5000-"},
		"stalled":   {func(w http.ResponseWriter, r *http.Request) { firstHalf(w); <-r.Context().Done() }, "bytes=5000-"},
		"corrupted": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x"+content[1:]) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h, failed := newHub(t), false
			t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
			h.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				if failed || !isDownload(r) {
					return false
				}
				failed = true
				c.fault(w, r)
				return true
			})
			wantContent(t, repo, content)
			if got := downloads(h); len(got) < 2 || got[len(got)-1] != c.resume {
				t.Errorf("ranges are %q, want a retry with %q", got, c.resume)
			}
		})
	}
}

func TestBadContentGetsNoFinalName(t *testing.T) {
	for want, body := range map[string]string{"checksum": "x" + content[1:], "more bytes": content + "x"} {
		h := newHub(t)
		h.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if isDownload(r) {
				fmt.Fprint(w, body)
			}
			return isDownload(r)
		})
		wantFailure(t, repo, weights, want)
		h.Intercept(nil)
		wantContent(t, repo, content)
	}
}

func TestTokenGoesToTheHubAlone(t *testing.T) {
	for _, from := range []string{"variable", "file"} {
		h := newHub(t)
		if from == "variable" {
			t.Setenv("HF_TOKEN", "hf_SECRET")
		} else if err := os.WriteFile(filepath.Join(h.Home, "token"), []byte("hf_SECRET\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		var log bytes.Buffer
		h.Intercept(func(w http.ResponseWriter, r *http.Request) bool { return isDownload(r) && hangUp(w, r) })
		_, err := get(t.Context(), repo, weights, slog.New(slog.NewTextHandler(&log, nil)))
		if said := fmt.Sprint(err, &log); err == nil || strings.Contains(said, "SECRET") || strings.Contains(said, "SIGNED") {
			t.Errorf("the log and the error are %s", said)
		}
		for _, r := range h.Requests() {
			if sent := r.Header.Get("Authorization"); isDownload(r) && sent != "" || !isDownload(r) && sent != "Bearer hf_SECRET" {
				t.Errorf("token from a %s: %s%s got %q", from, r.Host, r.URL.Path, sent)
			}
		}
	}
}

func TestRenamedModel(t *testing.T) {
	newHub(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		rest, old := strings.CutPrefix(r.URL.Path, "/old-name")
		if old {
			http.Redirect(w, r, "/"+repo+rest, http.StatusTemporaryRedirect)
		}
		return old
	})
	wantContent(t, "old-name", content)
}

func TestNoPathLeavesTheCache(t *testing.T) {
	h := newHub(t)
	for _, name := range []string{"../x", "a/..", "/a/b", "a/b/c", `a\b`, "a--b/c", "a/b@", "a/b@../x", "a/b@x/../y", "a/b?x"} {
		wantFailure(t, name, weights, "not a model name")
	}
	for _, file := range []string{"../x", "/x", "a/../../x", `..\x`, ""} {
		wantFailure(t, repo, file, "leads out")
	}
	for header, want := range map[string]string{"X-Repo-Commit": "does not answer as", "Etag": "no usable checksum"} {
		h.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
			w.Header().Set(header, "../../../x")
			return true
		})
		wantFailure(t, "owner/other", weights, want)
	}
}

func TestSimultaneousFetchesDownloadOnce(t *testing.T) {
	h := newHub(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { wantContent(t, repo, content) })
	}
	group.Wait()
	if n := len(downloads(h)); n != 1 {
		t.Errorf("%d downloads", n)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	newHub(t).Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if isDownload(r) {
			cancel()
			<-r.Context().Done()
		}
		return isDownload(r)
	})
	if _, err := get(ctx, repo, weights, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCacheIsSharedWithPython(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Hugging Face's client")
	}
	h := hubtest.New(t)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_DISABLE_TELEMETRY", "1")
	h.Publish(repo, "main", hubtest.Files{anchor: "{}", weights: content, "other.safetensors": "theirs"})
	wantContent(t, repo, content)
	if got := testenv.Python(t, "testdata/share.py", repo, weights, "other.safetensors"); string(got) != content {
		t.Errorf("Python read %.20q from our download", got)
	}
	t.Setenv("HF_HUB_OFFLINE", "1")
	if got, err := get(t.Context(), repo, "other.safetensors", nil); got != "theirs" {
		t.Errorf("we read %q from Python's download: %v", got, err)
	}
}
