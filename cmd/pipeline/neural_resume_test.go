//go:build unix

package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/metrics"
	"paperpipe/train"
)

// running is a training in the background.
type running struct {
	*exec.Cmd
	stderr bytes.Buffer
}

func background(t *testing.T, args []string) *running {
	r := &running{Cmd: exec.CommandContext(t.Context(), "pipeline", args...)}
	r.Stderr = &r.stderr
	jt.Must(t, r.Start())
	return r
}

func (r *running) ends(t *testing.T, code int, message string) {
	t.Helper()
	if got := codeOf(r.Wait()); got != code || !strings.Contains(r.stderr.String(), message) {
		t.Fatalf("exit code %d, want %d and %q:\n%s", got, code, message, &r.stderr)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// untilCheckpoint starts a training, and returns once it has written a checkpoint, with the ids of its trainer and feed.
func untilCheckpoint(t *testing.T, last string, args []string) (r *running, trainer, feed int) {
	before, _ := os.Stat(last)
	r = background(t, args)
	eventually(t, "a checkpoint", func() bool {
		now, err := os.Stat(last)
		return err == nil && (before == nil || now.ModTime() != before.ModTime())
	})
	child := func(parent int) int {
		out, err := exec.Command("pgrep", "-P", strconv.Itoa(parent)).Output()
		jt.Must(t, err)
		pid, err := strconv.Atoi(strings.Fields(string(out))[0])
		jt.Must(t, err)
		return pid
	}
	trainer = child(r.Process.Pid)
	return r, trainer, child(trainer)
}

func gone(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, fmt.Sprint("the end of process ", pid), func() bool {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
			return len(state) == 0 || bytes.Contains(state, []byte("Z"))
		})
	}
}

func losses(t *testing.T, dir string) []metrics.Point {
	l := readMetrics(t, dir).Learning
	return slices.Concat(l.TrainLoss, l.ValidLoss)
}

func TestTrainingSurvivesEveryDeath(t *testing.T) {
	w := newWorkshop(t)
	common := []string{"dropout=0.1", "steps=400", "eval_steps=200", "micro_batch=8", "score_papers=0"}
	args := func(more ...string) []string { return w.train("bart", "broken", slices.Concat(common, more)...) }
	often, last := args("checkpoint_minutes=0"), w.path("broken/_work/train/checkpoints/last.pt")

	r, trainer, feed := untilCheckpoint(t, last, often)
	jt.Must(t, r.Process.Kill())
	r.ends(t, -1, "")
	gone(t, trainer, feed)

	r, _, feed = untilCheckpoint(t, last, often)
	jt.Must(t, syscall.Kill(feed, syscall.SIGKILL))
	r.ends(t, exitFailed, "the feed stopped")

	r, trainer, feed = untilCheckpoint(t, last, often)
	jt.Must(t, syscall.Kill(trainer, syscall.SIGKILL))
	r.ends(t, exitFailed, "the trainer stopped")
	gone(t, feed)

	r, trainer, _ = untilCheckpoint(t, last, often)
	jt.Must(t, errors.Join(r.Process.Signal(syscall.SIGTERM), syscall.Kill(trainer, syscall.SIGTERM))) // as a scheduler does
	r.ends(t, exitInterrupted, "with a checkpoint")

	checkpoint, err := os.ReadFile(last)
	jt.Must(t, err)
	fails(t, exitUsage, "learning_rate was 0.01", args("learning_rate=1e30"))
	fails(t, exitUsage, "the shards changed", args("--limit", "200"))
	fails(t, exitUsage, "another network (width was 32)", args("width=64", "--force-resume"))
	fails(t, exitUsage, "correct --python", args("--restart", "--python", w.path("no/python")))
	fails(t, exitFailed, "is not finite at step", args("learning_rate=1e30", "--force-resume"))
	if now, _ := os.ReadFile(last); !bytes.Equal(now, checkpoint) {
		t.Error("a failed run changed the checkpoint")
	}

	// The failed run saved nothing, so the checkpoint is still one of the first settings.
	r = background(t, args())
	if r.ends(t, 0, ""); !regexp.MustCompile(`from_step\W+[1-9]`).Match(r.stderr.Bytes()) {
		t.Errorf("the run did not resume:\n%s", &r.stderr)
	}
	pipeline(t, w.train("bart", "unbroken", common...)...)
	if got, want := losses(t, w.path("broken")), losses(t, w.path("unbroken")); len(want) != 402 || !slices.Equal(got, want) {
		t.Errorf("the resumed run has the losses %v, and an unbroken one %v", got, want)
	}
	if jt.Snapshot(t, w.path("broken"))["model.safetensors"] != jt.Snapshot(t, w.path("unbroken"))["model.safetensors"] {
		t.Error("the resumed run has other weights")
	}

	if pipeline(t, args()...); readMetrics(t, w.path("broken")).Tasks.Run != 0 {
		t.Error("a rerun trained again")
	}
	fails(t, exitUsage, "holds a model trained with other settings (steps was 400)", args("steps=9"))
	// With no learning the first validation loss is never bettered.
	pipeline(t, args("learning_rate=0", "eval_steps=2", "patience=2", "precision=bf16", "--restart")...)
	if l := readMetrics(t, w.path("broken")).Learning; !l.StoppedEarly || l.Steps != 6 || l.BestStep != 2 || l.Device != "cpu in bf16" {
		t.Errorf("early stopping gave %+v", l)
	}
}

func TestProcessesAndNodesGiveTheLossesOfOne(t *testing.T) {
	w := newWorkshop(t)
	// The last batch of an epoch has four rows, which leaves the second rank none.
	args := func(output string, more ...string) []string {
		return w.train("b2b-2+10", output, append([]string{"dropout=0.1", "micro_batch=5", "steps=20", "eval_steps=10", "learning_rate=1e-3", "score_papers=0", "--device", "cpu"}, more...)...)
	}
	pipeline(t, args("one")...)
	pipeline(t, args("two: #1", "--processes", "2")...)
	python, err := train.Python(t.Context(), "cpu", slog.Default())
	jt.Must(t, err)
	loopback := map[bool]string{true: "lo", false: "lo0"}[runtime.GOOS == "linux"]
	var nodes []*running
	for _, rank := range []string{"0", "1"} {
		r := &running{Cmd: exec.CommandContext(t.Context(), "pipeline", args("nodes", "--nodes", "2", "--node-rank", rank, "--rendezvous", "file://"+w.path("meeting"))...)}
		r.Env, r.Stderr = append(os.Environ(), "GLOO_SOCKET_IFNAME="+loopback, "PIPELINE_CACHE="+w.path("cache"), "PIPELINE_PYTHON="+python), &r.stderr
		jt.Must(t, r.Start())
		nodes = append(nodes, r)
	}
	for _, r := range nodes {
		r.ends(t, 0, "")
	}
	want := losses(t, w.path("one"))
	for _, dir := range []string{"two: #1", "nodes"} {
		near := func(a, b metrics.Point) bool { return math.Abs(a.Loss-b.Loss) < 1e-4 }
		if got := losses(t, w.path(dir)); len(want) != 22 || !slices.EqualFunc(got, want, near) || readMetrics(t, w.path(dir)).Learning.Processes != 2 {
			t.Errorf("%s has the losses %v, and one %v", dir, got, want)
		}
	}
}

func TestBadInputStopsBeforeTraining(t *testing.T) {
	w := newWorkshop(t)
	pipeline(t, "run", "examples", "--input", w.path("train.jsonl"), "--output", w.path("examples"), "--tokenizer", w.path("wordpiece"))
	fails(t, exitUsage, "the output of `pipeline run prep`", w.train("scibart-pretrain", "out", "--input", w.path("examples")))
	fails(t, exitUsage, "cannot change ready shards", w.train("bart", "out", "--input", w.path("examples"), "--valid", w.path("train.jsonl")))
	jt.Write(t, w.path("mine/README.md"), []byte("notes"))
	fails(t, exitUsage, "README.md is in the way", w.train("bart", "mine"))
	jt.Must(t, exec.Command("python3", "-m", "venv", "--without-pip", w.path("bare")).Run())
	fails(t, exitFailed, "lacks torch", w.train("bart", "out", "--python", w.path("bare")))

	shards, _ := filepath.Glob(w.path("examples/examples/split=train/*.parquet"))
	jt.Must(t, os.Truncate(shards[0], 100))
	fails(t, exitFailed, filepath.Base(shards[0])+" has 100 bytes", w.train("bart", "out", "--input", w.path("examples")))
}

func TestATrainingKeepsTheExamplesThatAnotherBuildMade(t *testing.T) {
	w := newWorkshop(t)
	args := w.train("bart", "out", "--python", standIn(t, "echo it came to training >&2; exit 1"))
	fails(t, exitFailed, "it came to training", args)
	jt.Write(t, w.path("out/_work/train/checkpoints/last.pt"), nil)
	jt.Must(t, os.Remove(w.path("out/_work/train/examples-build")))
	digest := func() []byte {
		content, err := os.ReadFile(w.path("train.jsonl"))
		jt.Must(t, err)
		return fmt.Appendf(nil, "%x", sha256.Sum256(content))
	}
	before := digest()
	jt.Write(t, w.path("train.jsonl"), jt.Lines(topicalPapers("other", 200)...))
	fails(t, exitUsage, "the shards changed", args)

	// Now it is as if that build had made its different examples of these same papers.
	path := w.path("out/_work/train/examples/manifest.json")
	manifest, err := os.ReadFile(path)
	jt.Must(t, err)
	jt.Write(t, path, bytes.ReplaceAll(manifest, before, digest()))
	fails(t, exitFailed, "it came to training", args)
	fails(t, exitUsage, "prompt was", append(args, "--set", "prompt={abstract}"))
}

func TestShardsMayBeRemadeDuringATraining(t *testing.T) {
	w := newWorkshop(t)
	pipeline(t, "run", "examples", "--input", w.path("train.jsonl"), "--output", w.path("examples"), "--tokenizer", w.path("wordpiece"))
	r := background(t, w.train("tagger-transformer-crf", "model", "--input", w.path("examples"), "steps=40"))
	eventually(t, "the trainer's start", func() bool { _, err := os.Stat(w.path("model/logs/trainer.log")); return err == nil })
	jt.Must(t, os.RemoveAll(w.path("examples")))
	r.ends(t, 0, "")
	if f1 := readMetrics(t, w.path("model")).Scores["present"]["@M"].F1; f1 < 0.9 {
		t.Errorf("the model scores %.2f:\n%s", f1, &r.stderr)
	}
}
