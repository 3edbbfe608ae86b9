package main

import (
	"strings"
	"testing"
)

func TestConfigMistakesNameLineAndCause(t *testing.T) {
	for content, want := range map[string]string{
		"workers: 2\nworkers: 3":     `line 2: "workers" is given twice`,
		"workers: many":              "line 1: workers: must be a whole number",
		"memory: 1,5GB":              "line 1: memory: must be a size",
		"output:":                    "line 1: output: needs one plain value",
		"output: [a, b]":             "line 1: output: needs one plain value",
		"prompt: {title}":            "put quotes round",
		"backfill: maybe":            "must be true or false",
		"Workers: 2":                 `did you mean "workers"`,
		"config: other.yaml":         `unknown key "config"`,
		"- workers":                  "line 1: expected lines such as",
		"workers: 2\n---\nlimit: 1":  "second YAML document",
		"field: {colour: meta.tone}": "line 1: field:",
		"input:\n\t- a":              "line 2",
	} {
		if err := setFlags(newKeyphrase().Flags(), []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestConfigValuesStayAsWritten(t *testing.T) {
	flags := newKeyphrase().Flags()
	if err := setFlags(flags, []byte("---\ninput: &in 'a,b.jsonl'\nfrequencies: [*in]\noutput: 2024.10\nbackfill: Yes\n---\n")); err != nil {
		t.Fatal(err)
	}
	frequencies, _ := flags.GetStringArray("frequencies")
	output, _ := flags.GetString("output")
	backfill, _ := flags.GetBool("backfill")
	if len(frequencies) != 1 || frequencies[0] != "a,b.jsonl" || output != "2024.10" || !backfill {
		t.Errorf("frequencies %q, output %q, backfill %v", frequencies, output, backfill)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("input: [a, b]\nworkers: 2\nascii: no\nfield: {title: a.b}\nmemory: 1GiB")
	f.Add("a: &a [*a]\n---\n")
	f.Add("---")
	f.Fuzz(func(t *testing.T, content string) {
		flags := newPrep().Flags()
		_ = flags.Set("workers", "3")
		if _ = setFlags(flags, []byte(content)); flags.Lookup("workers").Value.String() != "3" {
			t.Error("the file overrode a flag")
		}
	})
}
