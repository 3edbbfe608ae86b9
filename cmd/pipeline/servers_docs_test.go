//go:build servers

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	ct "paperpipe/internal/run/cluster/clustertest"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/sample"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/storage/vfs/vfstest"
	"paperpipe/internal/testenv"
)

func repositoryFile(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	jt.Must(t, err)
	return string(content)
}

func (w *world) put(t *testing.T, key string, content []byte) {
	_, err := vfs.Put(bucketURL+key, vfs.Bytes(content), vfs.Condition{})
	jt.Must(t, err)
}

// manual runs every shell block of the page on buckets and clusters, as one script.
func (w *world) manual(t *testing.T) {
	w.put(t, "new/monday.jsonl", jt.Lines(jt.Papers("monday", 30)...))
	labelled, err := sample.Files.ReadFile(sample.Labelled)
	jt.Must(t, err)
	w.put(t, "labelled.jsonl", labelled)
	var script string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(repositoryFile(t, "docs/cluster.md"), -1) {
		script += block[1]
	}
	if !strings.Contains(script, ct.DevServer+" &\n") || strings.Contains(script, "http") {
		t.Fatal("the manual must start Temporal as the tests did, and name no host")
	}
	script = strings.Replace(script, ct.DevServer+" &\n", "", 1)
	// The scheduled run is left to end before its schedule goes.
	script = strings.Replace(script, "pipeline schedule --delete", "until [ -e ran ]; do sleep 0.2; done; pipeline schedule --delete", 1)
	dir := t.TempDir()
	shell := ct.Start(t, dir, []string{"LINK=" + w.link, "TMPDIR=" + t.TempDir(), "PATH=" + os.Getenv("PATH") + ":" + ct.Programs(t)}, "bash", "-euc", script+"echo the end; wait")
	shell.Says(t, "Started a run")
	ct.Await(t, "the scheduled run", func() bool {
		return len(w.temporal.Workflows(t, "WorkflowId STARTS_WITH 'pipeline-nightly' AND ExecutionStatus='Completed'")) > 0
	})
	jt.Write(t, filepath.Join(dir, "ran"), nil)
	shell.Says(t, "the end")
	for _, want := range []string{"matches its manifest", "was kept in the", "s3://papers/corpus/report.html", "Deleted the schedule"} {
		contains(t, shell.Log(), want)
	}
	if kept := readMetrics(t, vfstest.Download(t, bucketURL+"nightly")).Records.Kept; kept != 30 {
		t.Errorf("the scheduled run kept %d papers", kept)
	}
	if exported, err := vfs.ReadFile(bucketURL + "phrases.csv"); err != nil || !bytes.Contains(exported, []byte("monday29")) {
		t.Errorf("the export has %d bytes, error %v", len(exported), err)
	}
	contains(t, start(t, nil, "schedule", "--now").Exits(t, exitUsage), "there is no schedule")

	schedule := func(cron string) *ct.Process {
		return start(t, nil, "schedule", "--name", "other", "--cron", cron, "--", "run", "prep", "--input", w.dumps, "--output", dir)
	}
	contains(t, schedule("0 25 * * *").Exits(t, exitUsage), "check --cron")
	contains(t, schedule("0 1 1 1 * 2099").Exits(t, 0), "2099-01-01 01:00")
	schedule("0 2 1 1 * 2099").Exits(t, 0)
	ct.Await(t, "the new time", func() bool {
		d, err := w.temporal.ScheduleClient().GetHandle(t.Context(), "other").Describe(t.Context())
		return err == nil && d.Info.NextActionTimes[0].UTC().Hour() == 2
	})
}

// exampleFiles runs the commands in deploy/, though not under cron or Kubernetes.
func (w *world) exampleFiles(t *testing.T) {
	w.put(t, "example/new/a.jsonl", jt.Lines(jt.Papers("a", 10)...))
	dir := t.TempDir()
	here := strings.NewReplacer("s3://papers/", bucketURL+"example/", "/var/lib/node_exporter", dir, "/var/log", dir)
	kept := func() int64 { return readMetrics(t, vfstest.Download(t, bucketURL+"example/phrases")).Records.Kept }

	line := regexp.MustCompile(`(?m)^0 2 \* \* \* (.*)$`).FindStringSubmatch(repositoryFile(t, "deploy/crontab"))
	ct.Start(t, dir, nil, "sh", "-c", here.Replace(line[1])).Exits(t, 0)
	if n := kept(); n != 10 {
		t.Errorf("the crontab's command kept %d papers", n)
	}

	w.put(t, "example/new/b.jsonl", jt.Lines(jt.Papers("b", 7)...))
	var containers []*ct.Process
	var find func(n *yaml.Node)
	find = func(n *yaml.Node) {
		for i, child := range n.Content {
			var args []string
			if child.Value == "args" && n.Content[i+1].Decode(&args) == nil {
				containers = append(containers, start(t, nil, strings.Split(here.Replace(strings.Join(args, "\n")), "\n")...))
			}
			find(child)
		}
	}
	for document := range strings.SplitSeq(repositoryFile(t, "deploy/kubernetes.yaml"), "\n---\n") {
		var root yaml.Node
		jt.Must(t, yaml.Unmarshal([]byte(document), &root))
		find(&root)
	}
	if len(containers) != 2 {
		t.Fatalf("%d containers, want a worker and a run", len(containers))
	}
	containers[1].Exits(t, 0)
	containers[0].Says(t, "task done")
	if n := kept(); n != 7 {
		t.Errorf("the CronJob's command kept %d papers", n)
	}
}
