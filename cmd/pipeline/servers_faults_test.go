//go:build servers

package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	ct "paperpipe/internal/run/cluster/clustertest"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/storage/vfs/vfstest"
)

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

// The first run is stopped with its commit record on the way to the server, where it arrives after a second run has ended.
func (w *world) stalledCoordinator(t *testing.T) {
	output := bucketURL + "contested"
	prep := func(limit string) []string {
		return w.job("prep", bucketURL+"dumps", output, "--vocab-size", "200", "--lease", "12s", "--limit", limit)
	}
	first := w.catch(t, func(key string, _ []byte) bool { return strings.HasSuffix(key, "2.pending") }, prep("100")...)
	first.await(t)
	start(t, nil, prep("200")...).Exits(t, exitLocked)
	first.Signal(syscall.SIGSTOP)
	var second *ct.Process
	for second == nil || strings.Contains(second.Log(), "another run holds") { // a renewal that was under way may still land
		second = start(t, nil, prep("200")...)
		ct.Await(t, "the second run", second.Ended)
	}
	contains(t, second.Exits(t, 0), "taking over")
	before := vfstest.Download(t, output)

	first.letGo()
	first.Signal(syscall.SIGCONT)
	contains(t, first.Exits(t, exitLocked), "can publish no more")
	if after := vfstest.Download(t, output); !maps.Equal(jt.Snapshot(t, before), jt.Snapshot(t, after)) || readMetrics(t, after).Records.Read != 200 {
		t.Error("the run that lost its lease changed the output")
	}
	pipeline(t, "verify", output)
}

// A run that is told to stop commits what its workers have done, and ends its workflow.
func (w *world) interrupt(t *testing.T) {
	var tables atomic.Int64
	worker := w.catch(t, func(key string, body []byte) bool { return isTable(key, body) && tables.Add(1) > 4 }, "worker", "--task-queue", "stop", "--tasks", "1")
	output, local := bucketURL+"interrupted", filepath.Join(t.TempDir(), "local")
	args := w.job("keyphrase", bucketURL+"dumps", output, "--executor", "temporal", "--task-queue", "stop", "--task-papers", "128")
	run := start(t, nil, args...)
	worker.await(t)
	run.Signal(syscall.SIGTERM)
	run.Exits(t, exitInterrupted)
	ct.Await(t, "the workflow's end", func() bool {
		return len(w.temporal.Workflows(t, "TaskQueue STARTS_WITH 'stop-' AND ExecutionStatus='Terminated'")) == 1
	})
	worker.letGo()

	start(t, nil, args...).Exits(t, 0)
	got := vfstest.Download(t, output)
	if skipped := readMetrics(t, got).Records.Skipped; skipped < 128 {
		t.Errorf("the rerun skipped only %d papers", skipped)
	}
	pipeline(t, w.job("keyphrase", w.dumps, local)...)
	sameRows(t, got, local)
	worker.Signal(syscall.SIGTERM)
	worker.Exits(t, 0)
}

// A shared folder serves as a bucket does, and a worker's error reaches the user.
func (w *world) failedTask(t *testing.T) {
	dir := t.TempDir()
	extra := jt.Write(t, filepath.Join(dir, "extra.jsonl"), jt.Lines(jt.Papers("extra", 5)...))
	args := w.job("prep", w.dumps, filepath.Join(dir, "shared"), "--vocab-size", "200", "--executor", "temporal", "--task-queue", "folder")
	run := start(t, nil, append(args, "--input", extra)...)
	run.Says(t, "no worker of this build serves")
	jt.Must(t, os.Remove(extra))
	start(t, nil, "worker", "--task-queue", "folder")
	contains(t, run.Exits(t, exitFailed), "extra.jsonl: no such file")

	start(t, nil, args...).Exits(t, 0)
	pipeline(t, w.job("prep", w.dumps, filepath.Join(dir, "local"), "--vocab-size", "200")...)
	sameResult(t, "prep", filepath.Join(dir, "shared"), filepath.Join(dir, "local"))
}

// driver checks what the store assumes of a bucket against the real one.
func (w *world) driver(t *testing.T) {
	a, b := bucketURL+"odd/a +%&=é", bucketURL+"odd/b c"
	var winners atomic.Int64
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if _, err := vfs.Put(a, vfs.Bytes([]byte{byte(i)}), vfs.Condition{Absent: true}); err == nil {
				winners.Add(1)
			}
		})
	}
	if all.Wait(); winners.Load() != 1 {
		t.Errorf("%d writers created one object", winners.Load())
	}
	old, err := vfs.Stat(a)
	jt.Must(t, err)
	large := make([]byte, 65<<20) // goes up in parts
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	content := vfs.Bytes(large)
	content.SHA256 = "sum"
	_, err = vfs.Put(a, content, vfs.Condition{})
	jt.Must(t, errors.Join(err, vfs.Copy(a, b, content.Size, vfs.Condition{Absent: true})))

	stale := vfs.Unchanged(old.Version)
	_, putErr := vfs.Put(a, vfs.Bytes(nil), stale)
	f, err := old.Open()
	jt.Must(t, err)
	_, readErr := f.Read(make([]byte, 1))
	for i, err := range []error{putErr, readErr, vfs.Copy(b, a, 0, stale), vfs.Copy(a, b, 0, vfs.Condition{Absent: true}), vfs.Delete(a, stale)} {
		if !errors.Is(err, vfs.ErrChanged) {
			t.Errorf("request %d on a condition that does not hold: %v", i, err)
		}
	}
	jt.Must(t, vfs.Delete(a, vfs.Condition{}))
	if err := vfs.Copy(a, b, 0, vfs.Condition{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a copy of nothing: %v", err)
	}
	copied, err := vfs.Stat(b)
	jt.Must(t, err)
	f, err = copied.Open()
	jt.Must(t, err)
	part := make([]byte, 100)
	if _, err := f.ReadAt(part, 40<<20-50); err != nil || !bytes.Equal(part, large[40<<20-50:][:100]) || copied.SHA256 != "sum" {
		t.Errorf("the copy is %+v, and reading it gives %v", copied, err)
	}

	contains(t, start(t, nil, "run", "prep", "--input", w.dumps, "--output", "s3://no-such-bucket/out").Exits(t, exitFailed), "no such bucket")
	contains(t, start(t, []string{"AWS_SECRET_ACCESS_KEY=wrong"}, "inspect", bucketURL+"dumps").Exits(t, exitFailed), "check the credentials")
	contains(t, start(t, nil, "inspect", bucketURL+"dump").Exits(t, exitUsage), "check the path")
	elsewhere := []string{"AWS_ENDPOINT_URL=" + w.link[:strings.Index(w.link, "/release")]} // the URL's own settings win
	contains(t, start(t, elsewhere, "inspect", bucketURL+"dumps/year=202?/*.gz?endpoint="+w.s3.Endpoint).Exits(t, 0), "papers 0.jsonl.gz")
}

// secure goes through a proxy that wants TLS and an API key, as Temporal Cloud does.
func (w *world) secure(t *testing.T) {
	var plain http.Protocols
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: w.temporal.Address})
	proxy.Transport, proxy.ErrorHandler = &http.Transport{Protocols: &plain}, func(http.ResponseWriter, *http.Request, error) {}
	var certified atomic.Bool
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if len(r.TLS.PeerCertificates) > 0 {
			certified.Store(true)
		}
		if r.Header.Get("Authorization") != "Bearer the-key" {
			http.Error(rw, "who?", http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(rw, r)
	}))
	server.EnableHTTP2, server.TLS = true, &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	t.Cleanup(server.Close)

	dir := t.TempDir()
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	jt.Must(t, err)
	cert := jt.Write(t, filepath.Join(dir, "cert.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	key := jt.Write(t, filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	apiKey := jt.Write(t, filepath.Join(dir, "api-key"), []byte("the-key\n"))
	address := "TEMPORAL_ADDRESS=" + server.Listener.Addr().String()

	contains(t, start(t, []string{address, "TEMPORAL_API_KEY=the-key"}, "worker").Exits(t, exitFailed), "certificate")
	contains(t, start(t, []string{address}, "worker", "--temporal-ca", cert).Exits(t, exitFailed), "401")
	start(t, []string{address}, "worker", "--task-queue", "secure", "--temporal-ca", cert, "--temporal-api-key-file", apiKey, "--temporal-cert", cert, "--temporal-key", key)
	start(t, []string{address, "TEMPORAL_API_KEY=the-key"}, "run", "keyphrase", "--input", w.link, "--output", filepath.Join(dir, "out"),
		"--executor", "temporal", "--task-queue", "secure", "--temporal-ca", cert).Exits(t, 0)
	if kept := readMetrics(t, filepath.Join(dir, "out")).Records.Kept; kept != 120 || !certified.Load() {
		t.Errorf("kept %d papers; the worker showed its certificate: %v", kept, certified.Load())
	}
}
