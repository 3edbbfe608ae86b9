package main

import (
	"path/filepath"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
)

func TestTrainedRankerLearnsItsUsersHabit(t *testing.T) {
	dir := t.TempDir()
	// These labellers always choose the abstract's last two words, which the built-in ranker has no reason to.
	write := func(name string, papers []jt.Record) string {
		for _, p := range papers {
			words := strings.Fields(strings.TrimSuffix(p["abstract"].(string), "."))
			p["keywords"] = strings.Join(words[len(words)-2:], " ")
		}
		return jt.Write(t, filepath.Join(dir, name), jt.Lines(papers...))
	}
	unseen := jt.Papers("test", 30)
	testSet, training := write("test.jsonl", unseen), write("train.jsonl", append(jt.Papers("train", 300), unseen[0]))

	args := []string{"run", "train", "--recipe", "ranker", "--input", training, "--decontaminate", testSet, "--output", dir + "/model"}
	pipeline(t, args...)
	if r := jt.Rejects(t, dir+"/model")["train.jsonl:301"]; r.Reason != "contaminated" {
		t.Errorf("the test paper among the training papers: %+v", r)
	}
	if pipeline(t, args...); readMetrics(t, dir+"/model").Tasks.Run != 0 {
		t.Error("a rerun trained again")
	}
	f1 := func(model string) float64 {
		out := t.TempDir()
		pipeline(t, "run", "keyphrase", "--input", testSet, "--output", out, "--model", model, "--top-k", "1")
		return readMetrics(t, out).Scores["present"]["@M"].F1
	}
	if own, builtin := f1(dir+"/model"), f1("builtin"); own < 0.7 || builtin > 0.4 {
		t.Errorf("F1 is %.2f with the trained ranker and %.2f with the built-in one", own, builtin)
	}
}
