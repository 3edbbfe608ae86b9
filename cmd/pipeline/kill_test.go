package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

var kills = flag.Int("kills", 6, "how many runs TestKilledRunsResume kills")

// killAt starts a job and kills it after a while. It reports whether the job was still running.
func killAt(t *testing.T, wait time.Duration, args []string) bool {
	cmd := exec.Command("pipeline", args...)
	jt.Must(t, cmd.Start())
	timer := time.AfterFunc(wait, func() { _ = cmd.Process.Kill() })
	defer timer.Stop()
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		t.Fatalf("pipeline %q: %v", args, err)
	}
	return !cmd.ProcessState.Exited()
}

// The compressed file is over one segment long, so that a run can resume inside it.
func TestKilledRunsResume(t *testing.T) {
	if testing.Short() {
		t.Skip("kills and resumes whole runs")
	}
	input := t.TempDir()
	big := jt.Papers("big", 52_000)
	for i, p := range big {
		if i%16 != 0 { // rejects are quick, which keeps the phases about as long as each other
			p["abstract"] = nil
		}
	}
	jt.Write(t, filepath.Join(input, "big.jsonl.gz"), jt.Lines(big...))
	jt.Write(t, filepath.Join(input, "small.jsonl"), jt.Lines(jt.Papers("small", 500)...))

	phrases := func(t testing.TB, dir string) map[string]string {
		rows := map[string]string{}
		for _, p := range jt.Rows[table.Paper](t, dir, "papers/*/*.parquet") {
			rows[p.ID] += fmt.Sprint(p.TextHash, p.Keyphrases)
		}
		for _, k := range jt.Rows[table.Keyphrase](t, dir, "keyphrases/*/*.parquet") {
			rows[k.ID] += fmt.Sprint(k.Rank, k.Phrase, k.Score)
		}
		return rows
	}
	for _, job := range []struct {
		args   []string
		runs   int
		result func(testing.TB, string) map[string]string
	}{
		{[]string{"run", "prep", "--vocab-size", "2000"}, *kills, jt.Snapshot},
		{[]string{"run", "keyphrase", "--model", "yake"}, (*kills + 3) / 4, phrases},
	} {
		rng := rand.New(rand.NewPCG(4, 2))
		out := filepath.Join(t.TempDir(), "out")
		args := func() []string {
			return append(job.args, "--input", input, "--output", out, "--workers", fmt.Sprint(1+rng.IntN(4)))
		}
		start := time.Now()
		pipeline(t, args()...)
		span, want := time.Since(start), job.result(t, out)

		for killed := 0; killed < job.runs; {
			jt.Must(t, os.RemoveAll(out))
			wait := time.Duration(rng.Float64() * float64(span))
			if !killAt(t, wait, args()) {
				span = span * 9 / 10 // it ended first, which does not count
				continue
			}
			if killed++; killed%3 == 0 {
				killAt(t, time.Duration(rng.Float64()*float64(span-wait)), args()) // a crash during recovery
			}
			if pipeline(t, args()...); !maps.Equal(job.result(t, out), want) {
				t.Fatalf("%s killed after %v ends unlike an unbroken run", job.args[1], wait)
			}
		}
		t.Logf("%s: %d runs killed and resumed", job.args[1], job.runs)
	}
}

func TestLockAndInterrupt(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	args := []string{"run", "prep", "--input", "-", "--output", out}
	holder := exec.Command("pipeline", args...)
	stdin, err := holder.StdinPipe()
	jt.Must(t, err)
	jt.Must(t, holder.Start())
	// More than a pipe holds, so once this is written the run has its lock and is reading.
	_, err = stdin.Write(jt.Lines(jt.Papers("p", 2000)...))
	jt.Must(t, err)

	if code := codeOf(exec.Command("pipeline", args...).Run()); code != exitLocked {
		t.Errorf("a second run exits with %d", code)
	}
	jt.Must(t, holder.Process.Signal(os.Interrupt))
	if code := codeOf(holder.Wait()); code != exitInterrupted {
		t.Errorf("an interrupted run exits with %d", code)
	}
	if published := jt.Snapshot(t, out); len(published) > 0 {
		t.Errorf("the interrupted run left %v", published)
	}
}
