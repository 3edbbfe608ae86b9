//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/metrics"
)

const tinyTagger = `
train: train.jsonl
test: test.jsonl
systems:
  tagger:
    recipe: tagger-bert
    size: tiny
    set: {tokenizer: WORDPIECE, width: 32, feed_forward: 64, encoder_layers: 1, max_source_tokens: 64, micro_batch: 16,
      steps: 300, eval_steps: 20, patience: 0, warmup_steps: 10, learning_rate: 1e-2, score_papers: 0}
  its first: {model: tagger, predict: {top-k: 1}}
  tfidf:
`

// study returns the arguments that run a study of a very small tagger, and of two systems more.
func (w workshop) study(t *testing.T, more ...string) []string {
	jt.Write(t, w.path("test.jsonl"), jt.Lines(topicalPapers("test", 12)...))
	jt.Write(t, w.path("study.yaml"), []byte("decontaminate: []"+strings.Replace(tinyTagger, "WORDPIECE", strconv.Quote(w.path("wordpiece")), 1)))
	return append([]string{"run", "study", "--config", w.path("study.yaml"), "--data", string(w), "--output", w.path("out"), "--workers", "1"}, more...)
}

// standIn returns a script to take the place of Python, and to pass for one that has every library.
func standIn(t *testing.T, script string) string {
	path := jt.Write(t, filepath.Join(t.TempDir(), "python"), []byte("#!/bin/sh\n[ \"$1\" = -c ] && exit\n"+script+"\n"))
	jt.Must(t, os.Chmod(path, 0o755))
	return path
}

func TestStudyOutlivesItsCellsAndTheyDoNotOutliveIt(t *testing.T) {
	w := newWorkshop(t)
	bare := jt.Write(t, w.path("bare-python"), []byte("#!/bin/sh\nexec python3 -I -S \"$@\"\n"))
	jt.Must(t, os.Chmod(bare, 0o755))
	background(t, w.study(t, "--python", bare)).ends(t, exitUsage, "lacks torch, transformers")
	background(t, w.study(t, "--python", standIn(t, "kill -9 $PPID"))).ends(t, exitPartial, "2 cells failed, and the first is tagger/seed=0: train was ended by a signal: killed")
	cells := cellsOf(t, w.path("out"))
	if cells["tfidf"].Status != metrics.CellDone || !strings.Contains(cells["its first/seed=0"].Problem, "starts from tagger/seed=0, which failed") {
		t.Errorf("%+v", cells)
	}
	if table, _ := os.ReadFile(w.path("out/tables/results.md")); !strings.Contains(string(table), "| tagger | failed | failed |") {
		t.Errorf("%s", table)
	}
	pipeline(t, "verify", w.path("out"))

	// This trainer runs until it is asked to stop, as the real one does.
	started := w.path("started")
	waits := w.study(t, "--python", standIn(t, `echo $PPID > "$STARTED.new"; mv "$STARTED.new" "$STARTED"; head -c 1 > /dev/null`))
	study := exec.CommandContext(t.Context(), "pipeline", waits...)
	study.Env = append(os.Environ(), "STARTED="+started)
	jt.Must(t, study.Start())
	var job int
	eventually(t, "the training", func() bool {
		content, _ := os.ReadFile(started)
		job, _ = strconv.Atoi(strings.TrimSpace(string(content)))
		return job > 0
	})
	background(t, waits).ends(t, exitLocked, "another run holds")
	jt.Must(t, study.Process.Kill())
	_ = study.Wait()
	if _, err := os.Stat("/proc/self/task"); err == nil { // only Linux tells a job of the study's death
		gone(t, job)
	} else if p, err := os.FindProcess(job); err == nil {
		jt.Must(t, p.Kill())
	}
}

func TestStudyResumesATraining(t *testing.T) {
	w := newWorkshop(t)
	r := background(t, w.study(t))
	eventually(t, "a checkpoint", func() bool {
		found, _ := filepath.Glob(w.path("out/cells/models/*/_work/train/checkpoints/last.pt"))
		return len(found) > 0
	})
	jt.Must(t, r.Process.Signal(os.Interrupt))
	r.ends(t, exitInterrupted, "run the same command again")
	pipeline(t, w.study(t)...)

	tagger := cellsOf(t, w.path("out"))["tagger/seed=0"]
	log, _ := os.ReadFile(w.path("out/cells/" + tagger.Model + ".log"))
	if strings.Count(string(log), "from_step=") != 2 || strings.Count(string(log), "from_step=0 ") != 1 {
		t.Errorf("it did not resume:\n%s", log)
	}
	if own := readMetrics(t, w.path("out/cells/"+tagger.Model)).Learning; tagger.TrainCPU < own.CPUSeconds || tagger.Parameters != own.Parameters {
		t.Errorf("the cell is %+v, and its trainer alone took %v s", tagger, own.CPUSeconds)
	}
	if table, _ := os.ReadFile(w.path("out/tables/results.md")); !strings.Contains(string(table), "| tagger | **33.3** | **100.0** |") {
		t.Errorf("%s", table)
	}
}
