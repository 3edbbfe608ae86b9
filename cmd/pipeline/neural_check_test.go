//go:build unix

package main

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
)

func TestCheckPassesOnTheCPU(t *testing.T) {
	needsReferences(t)
	t.Parallel()
	report := pipeline(t, "check", "--device", "cpu")
	for _, want := range []string{"| train settrans | passed", "| serve t5 in int8 | passed", "| resume bart | passed", "a plain PyTorch loop", "transformers at its best batch"} {
		if !strings.Contains(report, want) || strings.Contains(report, "NaN") || strings.Contains(report, "Inf") {
			t.Errorf("no %q in\n%s", want, report)
		}
	}
}

func TestCheckGoesOnPastAFailure(t *testing.T) {
	// This Python names its device, and dies of any other request.
	python := standIn(t, `while read task path; do [ $task = describe ] || { echo 'no | luck' >&2; exit 9; }; echo '{"event": "idle"}'; done`)
	check := exec.Command("pipeline", "check", "--device", "cpu", "--python", python)
	check.Env = append(check.Environ(), "TMPDIR="+t.TempDir())
	out, err := check.CombinedOutput()
	if report := string(out); codeOf(err) != exitFailed || strings.Count(report, `no \| luck |`) != 14 || !strings.Contains(report, "14 of 15 checks failed") {
		t.Errorf("%v:\n%s", err, report)
	}
}

var parity = flag.Bool("parity", false, "fine-tune the recipes' own bases, and compare what they write with transformers")

func TestPublishedBasesAreFineTunedAndServedAsPyTorchWould(t *testing.T) {
	if !*parity {
		t.Skip("takes minutes; run ./task parity")
	}
	w, unseen := newWorkshop(t), topicalPapers("test", 8)
	test := jt.Write(t, w.path("test.jsonl"), jt.Lines(unseen...))
	served := map[string]string{}
	for recipe, rate := range map[string]string{"bart": "1e-4", "t5": "1e-3"} {
		pipeline(t, "run", "train", "--recipe", recipe, "--input", w.path("train.jsonl"), "--output", w.path(recipe),
			"--set", "batch=8", "--set", "steps=25", "--set", "warmup_steps=2", "--set", "learning_rate="+rate, "--set", "score_papers=0")
		served[w.path(recipe)] = w.path(recipe + "-phrases")
		pipeline(t, "run", "keyphrase", "--model", w.path(recipe), "--input", test, "--output", served[w.path(recipe)])
		learning, f1 := readMetrics(t, w.path(recipe)).Learning, readMetrics(t, served[w.path(recipe)]).Scores["present"]["@M"].F1
		t.Logf("%s, %s: the loss goes from %.2f to %.2f, and present F1 is %.2f", recipe, learning.Device, learning.TrainLoss[0].Loss, learning.ValidLoss[0].Loss, f1)
		if f1 < 0.9 {
			t.Errorf("%s has not learned", recipe)
		}
	}
	w.compareWithPyTorch(t, unseen, served)
}
