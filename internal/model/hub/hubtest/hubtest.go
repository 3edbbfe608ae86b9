// Package hubtest is a model hub on the loopback interface, for tests.
package hubtest

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Files holds the content of a commit, by file name.
type Files map[string]string

// Hub answers as huggingface.co does: small files directly, and weights by a redirect to a second host.
type Hub struct {
	API, Storage *httptest.Server
	Home         string // the HF_HOME of the test

	mu        sync.Mutex
	revisions map[string]string // by REPO@REVISION, a commit
	commits   map[string]Files
	blobs     map[string]string
	requests  []*http.Request
	intercept func(http.ResponseWriter, *http.Request) bool
}

// New starts a hub, and points the environment at it and at an empty cache.
func New(t *testing.T) *Hub {
	h := &Hub{Home: t.TempDir(), revisions: map[string]string{}, commits: map[string]Files{}, blobs: map[string]string{}}
	h.API, h.Storage = httptest.NewServer(h.handler(h.resolve)), httptest.NewServer(h.handler(h.store))
	t.Cleanup(h.API.Close)
	t.Cleanup(h.Storage.Close)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") || name == "TRANSFORMERS_OFFLINE" {
			t.Setenv(name, "") // so that it is restored
			os.Unsetenv(name)
		}
	}
	t.Setenv("HF_ENDPOINT", h.API.URL)
	t.Setenv("HF_HOME", h.Home)
	return h
}

// Publish makes files the content of a revision, and returns its commit.
func (h *Hub) Publish(repo, revision string, files Files) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	commit := fmt.Sprintf("%040x", len(h.commits)+1)
	h.commits[commit], h.revisions[repo+"@"+revision], h.revisions[repo+"@"+commit] = files, commit, commit
	return commit
}

// Intercept lets f see each request to either host first. It returns true if it has answered.
func (h *Hub) Intercept(f func(http.ResponseWriter, *http.Request) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intercept = f
}

// Requests returns those that came since the last call.
func (h *Hub) Requests() []*http.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	requests := h.requests
	h.requests = nil
	return requests
}

func (h *Hub) handler(serve http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.requests = append(h.requests, r)
		if h.intercept == nil || !h.intercept(w, r) {
			serve(w, r)
		}
	})
}

func (h *Hub) resolve(w http.ResponseWriter, r *http.Request) {
	repo, rest, _ := strings.Cut(r.URL.EscapedPath()[1:], "/resolve/")
	revision, file, _ := strings.Cut(rest, "/")
	commit, ok := h.revisions[repo+"@"+strings.ReplaceAll(revision, "%2F", "/")]
	if !ok {
		w.WriteHeader(http.StatusUnauthorized) // the hub does not tell an absent model from a private one
		return
	}
	w.Header().Set("X-Repo-Commit", commit)
	content, ok := h.commits[commit][file]
	switch {
	case !ok:
		w.Header().Set("X-Error-Code", "EntryNotFound")
		w.WriteHeader(http.StatusNotFound)
	case strings.HasSuffix(file, ".safetensors"):
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		h.blobs[sum] = content
		w.Header().Set("X-Linked-Etag", strconv.Quote(sum))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, h.Storage.URL+"/"+sum+"?signature=SIGNED", http.StatusFound)
	default:
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader([]byte(content)))
	}
}

func (h *Hub) store(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(h.blobs[r.URL.Path[1:]]))
}
