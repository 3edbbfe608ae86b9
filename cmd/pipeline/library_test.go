package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/testenv"
)

// blockOf returns the first example in a language on the library page.
func blockOf(t *testing.T, language string) string {
	text, err := os.ReadFile(manualPage("library.md"))
	jt.Must(t, err)
	return string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(text)[1])
}

func TestTheCoProcessOfTheLibraryPageRuns(t *testing.T) {
	needsReferences(t)
	// It waits for each answer with the input still open, so a stream that holds one back ends by the alarm.
	printed := string(testenv.Python(t, "-c", "import signal; signal.alarm(120)\n"+blockOf(t, "python")))
	if !regexp.MustCompile(`^ok \[.*'ice jams'.*\]\nrejected no_abstract\n$`).MatchString(printed) {
		t.Errorf("it printed %q", printed)
	}
}

// inLibraryFolder moves to a new folder with the files that the library page names.
func inLibraryFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	jt.Write(t, "mesh.tsv", []byte("D1\tJams, Ice\nD2\t=Rivers\nD3\tFloods\n"))
	jt.Write(t, "stop.txt", []byte("flood\n"))
	jt.Write(t, "drops/a.jsonl", jt.Lines(
		jt.Record{"id": "none", "title": "Bird song", "abstract": "Young birds copy the song of the birds that are around them."},
		jt.Record{
			"id": "ice", "title": "Abstract: <i>Ice jams</i>", "year": 2020, "doi": "10.5555/ice", "cited": 3,
			"abstract": "ABSTRACT Ice jams raise the level of a river, and cause floods. We model the ice jams. © 2020 The Authors.",
		},
	))
}

func TestConceptsAreExported(t *testing.T) {
	script := blockOf(t, "sh")
	inLibraryFolder(t)
	if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	data, err := os.ReadFile("concepts.csv")
	jt.Must(t, err)
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	jt.Must(t, err)
	var got []string
	for _, row := range rows[1:] {
		got = append(got, strings.Join(row[:4], "|"))
	}
	if want := []string{"ice|1|D1|Jams, Ice", "ice|2|D2|'=Rivers"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if lines := pipeline(t, "export", "phrases", "--table", "concepts"); !strings.HasPrefix(lines, `{"id":"ice","concept_id":"D1","label":"Jams, Ice","rank":1,`) {
		t.Errorf("got %s", lines)
	}
}

func TestAStreamAnswersAsAStoredRunDoes(t *testing.T) {
	inLibraryFolder(t)
	papers, err := os.ReadFile("drops/a.jsonl")
	jt.Must(t, err)
	papers = append(papers, jt.Lines(
		jt.Record{"title": "Floods of a river in spring", "abstract": ""},
		jt.Record{"id": "fr", "title": "Les crues", "abstract": "Nous étudions les crues de la rivière et le niveau de l'eau dans les villes."},
	)...)
	piped := func(input []byte) (answers []string) {
		cmd := exec.Command("pipeline", "run", "keyphrase", "--input", "-", "--vocabulary", "mesh.tsv", "--exclude", "stop.txt",
			"--keep", "cited", "--keep-title-only", "--language", "any")
		cmd.Stdin = bytes.NewReader(input)
		out, err := cmd.Output()
		jt.Must(t, err)
		for line := range strings.Lines(string(out)) {
			var answer map[string]any
			jt.Must(t, json.Unmarshal([]byte(line), &answer))
			delete(answer, "run_id")
			delete(answer, "processed_at")
			answers = append(answers, string(jt.Lines(answer)))
		}
		slices.Sort(answers)
		return answers
	}
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, err = z.Write(papers)
	jt.Must(t, errors.Join(err, z.Close()))
	// Compressed input goes through a folder.
	if streamed, stored := piped(papers), piped(zipped.Bytes()); len(streamed) != 4 || !slices.Equal(streamed, stored) {
		t.Errorf("the stream says\n%s\nand the export\n%s", streamed, stored)
	}
}
