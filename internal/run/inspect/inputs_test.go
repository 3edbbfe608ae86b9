package inspect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/sources"
)

const english = "We show that the queue is stable when the load on each of its servers is less than one."

func inspected(t *testing.T, files map[string]string, want ...string) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := Inputs(t.Context(), &out, []string{dir}, sources.Options{}, 1); err != nil {
		t.Fatal(err)
	}
	for _, words := range want {
		if !strings.Contains(out.String(), words) {
			t.Errorf("no %q in:\n%s", words, out.String())
		}
	}
	return out.String()
}

func TestSmallInputsAreCountedExactly(t *testing.T) {
	out := inspected(t, map[string]string{
		"a\x1b.jsonl": `{"title":"Red \u001b[31m\u202e","abstract":"` + english + `","keywords":"queues"}` + "\n" + `{"title":"Second"}` + "\n{bad\n",
		"b.csv":       "id,abstract\n1,\"Nous montrons que la file est stable lorsque la charge de chacun des serveurs est faible.\"\n",
		"c.gz":        "\x1f\x8b",
	},
		"KP20k; JSON Lines; with gold keyphrases", `title     Red \x1b[31m\u202e`, "line 3 is malformed", "c.gz is damaged",
		"records   4\n", "kept      1 (25.0%)", "1 (25.0%) as language", "1 (25.0%) as no_abstract")
	if strings.ContainsAny(out, "\x1b\u202e") || strings.Contains(out, "Second") {
		t.Errorf("control characters or too many records in:\n%q", out)
	}
}

func TestLargeInputsAreSampled(t *testing.T) {
	var lines strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&lines, `{"id":"%05d","abstract":"%s","unused":"%s"}`+"\n", i, english, strings.Repeat("x", 8000))
	}
	out := inspected(t, map[string]string{"a": lines.String()}, "records   about 1,500\n")
	if strings.Contains(out, "from 1,500 records") {
		t.Errorf("read it all:\n%s", out)
	}
}

func TestNothingToRead(t *testing.T) {
	inspected(t, map[string]string{"a": ""}, "empty", "No records were read.")
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	inspected(t, map[string]string{
		"a.jsonl":         `{"pmid":7,"abstract":"` + english + `","full_text":"More."}`,
		"b.pdf":           "%PDF-1.4",
		"deleted_ids.csv": "work_id,deleted_date\nW1,2026-01-02\n",
	}, "the full text is ignored", "pmid      7", "b.pdf: this is a PDF", "line 2 deletes https://openalex.org/W1")
	if out := inspected(t, map[string]string{"a": `{"abstract":"` + english + `"}`}); strings.Contains(out, "full text") {
		t.Errorf("there is no full text:\n%s", out)
	}
}
