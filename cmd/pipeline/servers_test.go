//go:build servers

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	ct "paperpipe/internal/run/cluster/clustertest"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/storage/vfs/vfstest"
)

const (
	bucketURL = "s3://" + ct.Bucket + "/"
	signature = "the-signature-of-the-link"
)

// world is the two servers, and a corpus that is both on disk and in the bucket, with one more file behind a signed link.
type world struct {
	s3       *ct.S3
	temporal ct.Temporal
	dumps    string
	link     string
}

func TestServers(t *testing.T) {
	w := &world{temporal: ct.StartTemporal(t), s3: ct.StartS3(t), dumps: t.TempDir()}
	for i := range 7 {
		papers := slices.Concat(jt.Papers(fmt.Sprint("file", i, "-"), 120), jt.Papers("everywhere", 2), []jt.Record{{"id": fmt.Sprint("bare", i), "title": "No abstract"}})
		jt.Write(t, filepath.Join(w.dumps, fmt.Sprintf("year=%d/papers %d.jsonl.gz", 2020+i%2, i)), jt.Lines(papers...))
	}
	vfstest.Upload(t, w.dumps, bucketURL+"dumps")
	linked := jt.Lines(jt.Papers("linked", 120)...)
	web := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("Signature") != signature || r.Method != http.MethodGet {
			http.Error(rw, "denied", http.StatusForbidden)
			return
		}
		http.ServeContent(rw, r, "", time.Unix(1e9, 0), bytes.NewReader(linked))
	}))
	defer web.Close()
	w.link = web.URL + "/release/linked.jsonl?Expires=1&Signature=" + signature

	if !t.Run("three workers", w.threeWorkers) { // alone, since it restarts the S3 server
		return
	}
	t.Run("then", func(t *testing.T) {
		for name, test := range map[string]func(*testing.T){
			"stalled coordinator": w.stalledCoordinator, "interrupt": w.interrupt, "failed task": w.failedTask, "driver": w.driver,
			"TLS and API key": w.secure, "manual": w.manual, "example files": w.exampleFiles,
		} {
			t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
		}
	})
}

func start(t *testing.T, env []string, args ...string) *ct.Process {
	t.Helper()
	return ct.Start(t, "", append(env, "TMPDIR="+t.TempDir()), append([]string{"pipeline"}, args...)...)
}

// job returns a command over the whole corpus.
func (w *world) job(name, dumps, output string, more ...string) []string {
	return append([]string{"run", name, "--input", dumps, "--input", w.link, "--output", output}, more...)
}

// gate stands between a process and the S3 server. It calls hold before it passes on a
// write that matches, which is then made even if the process has given up on it.
func (w *world) gate(t *testing.T, matches func(key string, body []byte) bool, hold func()) (env []string) {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		if r.Method == http.MethodPut && matches(r.URL.Path, body) {
			hold()
		}
		next, _ := http.NewRequest(r.Method, w.s3.Endpoint+r.RequestURI, bytes.NewReader(body))
		next.Host, next.Header = r.Host, r.Header
		answer, err := http.DefaultTransport.RoundTrip(next)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer answer.Body.Close()
		maps.Copy(rw.Header(), answer.Header)
		rw.WriteHeader(answer.StatusCode)
		_, _ = io.Copy(rw, answer.Body)
	}))
	t.Cleanup(server.Close)
	return []string{"AWS_ENDPOINT_URL=" + server.URL}
}

func isWorkFile(key string, _ []byte) bool { return strings.Contains(key, "/_work/files/") }
func isTable(key string, body []byte) bool {
	return isWorkFile(key, nil) && bytes.HasPrefix(body, []byte("PAR1"))
}

// caught is a process that is held in the middle of a write until it is let go.
type caught struct {
	*ct.Process
	reached, free chan struct{}
	letGo         func()
}

func (w *world) catch(t *testing.T, at func(string, []byte) bool, args ...string) *caught {
	c := &caught{reached: make(chan struct{}), free: make(chan struct{})}
	c.letGo = sync.OnceFunc(func() { close(c.free) })
	reach := sync.OnceFunc(func() { close(c.reached) })
	c.Process = start(t, w.gate(t, at, func() { reach(); <-c.free }), args...)
	t.Cleanup(c.letGo)
	return c
}

func (c *caught) await(t *testing.T) {
	t.Helper()
	select {
	case <-c.reached:
	case <-time.After(ct.Patience):
		t.Fatal("a process never came to the write that it was to be held at")
	}
}

// In each of three runs, all three workers are caught in the middle of a task. One is killed and one
// stopped, and the S3 server is killed and restarted under the third and the coordinator.
func (w *world) threeWorkers(t *testing.T) {
	runs := []*struct {
		job, phase                 string
		at                         func(string, []byte) bool
		coordinator                *ct.Process
		killed, stalled, remaining *caught
	}{{job: "prep", phase: "scan", at: isWorkFile}, {job: "prep", phase: "write", at: isTable}, {job: "keyphrase", phase: "model", at: isTable}}
	flags := map[string][]string{"prep": {"--dedup", "near", "--vocab-size", "300"}, "keyphrase": {"--task-papers", "128"}}
	for _, r := range runs {
		for _, worker := range []**caught{&r.killed, &r.stalled, &r.remaining} {
			*worker = w.catch(t, r.at, "worker", "--task-queue", r.phase, "--tasks", "1")
		}
		r.coordinator = start(t, nil, append(w.job(r.job, bucketURL+"dumps", bucketURL+r.phase, flags[r.job]...),
			"--executor", "temporal", "--task-queue", r.phase, "--lease", "20s")...)
	}
	local := t.TempDir()
	for job := range flags {
		pipeline(t, w.job(job, w.dumps, filepath.Join(local, job), flags[job]...)...)
	}
	var seen []string // all that must not hold the link's signature
	for _, r := range runs {
		r.killed.await(t)
		r.stalled.await(t)
		r.remaining.await(t)
		seen = append(seen, contents(t, vfstest.Download(t, bucketURL+r.phase+"/_work/tmp"))...)
	}
	w.s3.Kill()
	for _, r := range runs {
		r.killed.Signal(syscall.SIGKILL)
		r.stalled.Signal(syscall.SIGSTOP)
		r.remaining.letGo()
	}
	for _, r := range runs {
		r.remaining.Says(t, "waiting for the server")
		r.coordinator.Says(t, "waiting for the server")
	}
	w.s3.Start()

	for _, r := range runs {
		output, want := bucketURL+r.phase, filepath.Join(local, r.job)
		seen = append(seen, r.coordinator.Exits(t, 0))
		if !strings.Contains(r.remaining.Log(), "attempt=2") {
			t.Errorf("%s: no task was tried again", r.phase)
		}
		before := vfstest.Download(t, output)
		sameResult(t, r.job, before, want)

		given := strings.Count(r.stalled.Log(), "task given up")
		r.stalled.letGo()
		r.stalled.Signal(syscall.SIGCONT)
		ct.Await(t, "the stalled worker", func() bool { return strings.Count(r.stalled.Log(), "task given up") > given })
		after := vfstest.Download(t, output)
		if !maps.Equal(jt.Snapshot(t, before), jt.Snapshot(t, after)) {
			t.Errorf("%s: the stalled worker changed the output", r.phase)
		}
		pipeline(t, "verify", output)
		pipeline(t, w.job(r.job, bucketURL+"dumps", output, flags[r.job]...)...)
		if m := readMetrics(t, vfstest.Download(t, output)); r.job == "prep" && m.Tasks.Run != 0 || r.job == "keyphrase" && m.Records.Kept != 0 {
			t.Errorf("%s: a local rerun had work to do: %+v, %+v", r.phase, m.Tasks, m.Records)
		}
		seen = append(append(seen, contents(t, after)...), r.killed.Log(), r.stalled.Log(), r.remaining.Log())
	}
	workflows := w.temporal.Workflows(t, "")
	for _, id := range workflows {
		for _, event := range w.temporal.History(t, id, "") {
			encoded, _ := proto.Marshal(event)
			seen = append(seen, string(encoded))
		}
	}
	if all := strings.Join(seen, "\n"); strings.Contains(all, signature) || !strings.Contains(all, "linked.jsonl") || len(workflows) < 5 {
		t.Errorf("the link's signature shows in a log, an output or the history of one of %d workflows", len(workflows))
	}
}

func contents(t *testing.T, dir string) (all []string) {
	names, err := vfs.Files(dir)
	jt.Must(t, err)
	for _, name := range names {
		content, err := vfs.ReadFile(vfs.Join(dir, name))
		jt.Must(t, err)
		all = append(all, string(content))
	}
	return all
}

// sameResult wants the same bytes of prep, and the same rows of keyphrase but for run ids and times.
func sameResult(t *testing.T, job, got, want string) {
	t.Helper()
	if a, b := readMetrics(t, got).Records, readMetrics(t, want).Records; !reflect.DeepEqual(a, b) || b.Kept < 900 {
		t.Errorf("%s counts %+v, and a local run %+v", job, a, b)
	}
	if job == "keyphrase" {
		sameRows(t, got, want)
	} else if a, b := jt.Snapshot(t, got), jt.Snapshot(t, want); !maps.Equal(a, b) {
		t.Errorf("prep wrote\n%v\nand a local run\n%v", a, b)
	}
}

func sameRows(t *testing.T, got, want string) {
	t.Helper()
	rows := func(dir string) []any {
		papers, phrases := jt.Rows[table.Paper](t, dir, "papers/*/*.parquet"), jt.Rows[table.Keyphrase](t, dir, "keyphrases/*/*.parquet")
		for i := range papers {
			papers[i].RunID, papers[i].ProcessedAt = "", time.Time{}
		}
		for i := range phrases {
			phrases[i].RunID = ""
		}
		slices.SortFunc(papers, func(a, b table.Paper) int { return cmp.Compare(a.ID, b.ID) })
		slices.SortStableFunc(phrases, func(a, b table.Keyphrase) int { return cmp.Compare(a.ID, b.ID) })
		if len(papers) == 0 || len(phrases) < len(papers) {
			t.Errorf("%d papers have %d phrases", len(papers), len(phrases))
		}
		return []any{papers, phrases, jt.Rejects(t, dir)}
	}
	if !reflect.DeepEqual(rows(got), rows(want)) {
		t.Error("keyphrase wrote other rows than a local run")
	}
}
