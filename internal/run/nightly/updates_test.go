package nightly

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

func rowsByID(t *testing.T, dir string) map[string]table.Paper {
	currentRows(t, dir)
	rows := map[string]table.Paper{}
	for _, row := range jt.Rows[table.Paper](t, dir, "papers/*/*.parquet") {
		rows[row.ID] = row
	}
	return rows
}

func storedIDs(t *testing.T, dir string) string {
	return strings.Join(slices.Sorted(maps.Keys(rowsByID(t, dir))), " ")
}

// holders names the files of an output that have a word, in their bytes or in a table's rows.
func holders(t *testing.T, dir, word string) (names []string) {
	jt.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if bytes.HasPrefix(content, []byte("PAR1")) {
			type texts struct {
				Title    string `parquet:"title,optional"`
				Abstract string `parquet:"abstract,optional"`
				Phrase   string `parquet:"phrase,optional"`
			}
			content = fmt.Append(content, jt.Rows[texts](t, dir, name))
		}
		if bytes.Contains(content, []byte(word)) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestWithdrawalListsAsProvidersWriteThem(t *testing.T) {
	papers := jt.Papers("p", 9)
	papers[0]["doi"], papers[1]["pmid"], papers[2]["arxiv_id"] = "10.5555/Zero", 31415, "2401.00002v1"
	papers[3]["id"], papers[4]["id"], papers[5]["pmid"] = "https://openalex.org/W3", 77, 77
	papers[6]["pmid"], papers[7]["id"] = 66, 70
	var log bytes.Buffer
	o := fullSize(t)
	o.Options = jt.Options(t, &log, drop(t, t.TempDir(), "in.jsonl", papers...))
	runJob(t, o)
	o.Inputs = []string{t.TempDir()}
	for _, c := range []struct {
		list, gone string
	}{
		{"https://doi.org/10.5555/zero\r\n", "p0"},
		{"31415\n77\n", "77 p1"}, // 77 is an id, so it is not taken for p5's PMID
		{"\ufeffReason;arXiv ID\n\"a; b\";arXiv:2401.00002v4\n", "p2"},
		{"work_id,deleted_date\nhttps://openalex.org/W3,2026-01-01\n", "https://openalex.org/W3"},
		{`{"corpusid": 66}` + "\n" + `{"corpusid": 70}`, "70"},
		{"key,reason\np8,retracted\n", ""},
	} {
		log.Reset()
		before := rowsByID(t, o.Output)
		o.Block = []string{jt.Write(t, filepath.Join(t.TempDir(), "list"), []byte(c.list))}
		withdrawn := runJob(t, o).Table.Withdrawn
		for id := range rowsByID(t, o.Output) {
			delete(before, id)
		}
		gone := strings.Join(slices.Sorted(maps.Keys(before)), " ")
		if gone != c.gone || int(withdrawn) != len(before) || strings.Contains(log.String(), "none of the new ids") != (gone == "") {
			t.Errorf("%q withdraws %q and counts %d; the log:\n%s", c.list, gone, withdrawn, &log)
		}
	}
}

func TestAWithdrawnTextLeavesTheWholeFolderUntilItIsUnblocked(t *testing.T) {
	dir, papers := t.TempDir(), jt.Papers("p", 3)
	papers[1]["title"], papers[1]["abstract"] = "Zebrafish fins", fmt.Sprint("Abstract: Zebrafish regrow. ", papers[1]["abstract"], " © 2020 Zebrafish Press")
	o := fullSize(t, dir)
	drop(t, dir, "1.jsonl", papers...)
	runJob(t, o)
	revised := revision(papers[1], "It is new.")
	revised["doi"] = "10.5555/fin" // which the first record lacks
	drop(t, dir, "2.jsonl", revised, jt.Record{"id": "p1", "title": "Zebrafish fins again"})
	runJob(t, o)
	o.TopK, o.Backfill = new(20), true
	runJob(t, o)
	if found := strings.Join(holders(t, o.Output, "ebrafish"), " "); !strings.Contains(found, historyDir) || !strings.Contains(found, undoDir) || !strings.Contains(found, "_work") {
		t.Fatalf("at first only %s have the text", found)
	}
	want := currentRows(t, o.Output)

	o.Block = idList(t, "10.5555/FIN")
	for range 2 {
		if got, found := counts(runJob(t, o)), holders(t, o.Output, "ebrafish"); len(found) > 0 || got != "read 5 kept 0 skipped 2 rejected map[blocked:3]" {
			t.Errorf("%s; %q have the text", got, found)
		}
		if o.Block != nil {
			jt.Must(t, os.RemoveAll(filepath.Join(o.Output, "_work")))
		}
		o.Block = nil
	}
	o.Unblock = idList(t, "10.5555/fin")
	if runJob(t, o); !maps.Equal(currentRows(t, o.Output), want) {
		t.Errorf("after --unblock: %v", currentRows(t, o.Output))
	}
}

func TestADeletionOutlivesItsFileAndYieldsToALaterRecord(t *testing.T) {
	dir, papers := t.TempDir(), jt.Papers("https://openalex.org/W", 2)
	papers[1]["title"], papers[1]["updated"] = "Zebrafish fins", "2024-01-01"
	o := fullSize(t, dir)
	drop(t, dir, "1.jsonl", papers...)
	runJob(t, o)
	list := jt.Write(t, filepath.Join(dir, "deleted_ids.csv"), []byte("work_id,deleted_date\nhttps://openalex.org/W1,2024-02-01\n"))
	if r := runJob(t, o); r.Table.Withdrawn != 1 || len(holders(t, o.Output, "ebrafish")) > 0 {
		t.Errorf("%+v; %q have the text", r.Table, holders(t, o.Output, "ebrafish"))
	}
	jt.Must(t, os.Remove(list))
	papers[1]["updated"] = "2024-01-15"
	if drop(t, dir, "2.jsonl", papers[1]); runJob(t, o).Table.Papers != 1 {
		t.Error("an older record brought the paper back")
	}
	papers[1]["updated"] = "2024-03-01"
	if drop(t, dir, "3.jsonl", papers[1]); runJob(t, o).Table.Papers != 2 {
		t.Error("a later record did not bring the paper back")
	}
}

func TestMetadataAloneNeedsNoModelAndItsOldValuesAreKept(t *testing.T) {
	dir, papers := t.TempDir(), jt.Papers("p", 2)
	papers[0]["venue"], papers[0]["year"], papers[0]["cited"] = "Notes", 2001, 4
	o := fullSize(t, drop(t, dir, "1.jsonl", papers...))
	first := runJob(t, o).RunID
	o.Keep = []string{"cited"}
	runJob(t, o)
	o.Keep, o.Inputs = nil, []string{drop(t, dir, "2.jsonl", jt.Record{"id": "p0", "abstract": nil, "venue": "Letters", "doi": "10.5555/new"})}
	r, row := runJob(t, o), rowsByID(t, o.Output)["p0"]
	if counts(r) != "read 1 kept 0 skipped 1 rejected map[]" || row.RunID != first || row.Venue != "Letters" || row.Year != 2001 || row.Extra != `{"cited":4}` {
		t.Errorf("%s; %+v", counts(r), row)
	}
	if old := jt.Rows[table.Paper](t, o.Output, historyDir+"*/*.parquet"); len(old) != 1 || old[0].Venue != "Notes" {
		t.Errorf("the history is %+v", old)
	}
	o.Inputs, o.Block = []string{t.TempDir()}, idList(t, "10.5555/new")
	if runJob(t, o); storedIDs(t, o.Output) != "p1" {
		t.Error("a DOI that an update brought does not withdraw its paper")
	}
}

func TestFlagsThatKeepNextToNothingRemoveNothing(t *testing.T) {
	french := jt.Record{"id": "fr", "title": "Les ponts", "abstract": "Nous montrons que les ponts de bois durent plus longtemps quand ils sont couverts."}
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl", append(jt.Papers("p", 2), french)...))
	if runJob(t, o); rowsByID(t, o.Output)["fr"].Lang != "fr" {
		t.Fatal("the French paper is not stored")
	}
	for _, c := range []struct{ language, want string }{{"de", "fr p0 p1"}, {"en", "p0 p1"}} {
		if o.Language = c.language; runJob(t, o).Records.Kept > 0 || storedIDs(t, o.Output) != c.want {
			t.Errorf("--language %s leaves %s, or redoes papers", c.language, storedIDs(t, o.Output))
		}
	}
}

func TestTitlesAloneAndOtherLanguagesGetAStatus(t *testing.T) {
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl",
		jt.Record{"id": "fr", "title": "Les ponts", "abstract": "Nous montrons que les ponts de bois durent plus longtemps quand ils sont couverts."},
		jt.Record{"id": "title", "title": "Measles vaccination in the schools of coastal towns"}, jt.Record{"id": "none", "year": 2020}))
	o.Model, o.KeepTitleOnly = "builtin", true
	got, rows := counts(runJob(t, o)), rowsByID(t, o.Output)
	if got != "read 3 kept 2 skipped 0 rejected map[no_abstract:1]" || rows["title"].Status != table.StatusOK || rows["fr"].Status != table.StatusUnsupportedLanguage {
		t.Errorf("%s; %+v", got, rows)
	}
	o.Output, o.Language = t.TempDir(), "fr"
	runJob(t, o)
	if row := rowsByID(t, o.Output)["fr"]; row.Status != table.StatusOK {
		t.Errorf("a language that was asked for gives %+v", row)
	}
}

func TestConceptsFollowTheirPapers(t *testing.T) {
	dir := t.TempDir()
	paper := func(id, topic string) jt.Record {
		return jt.Record{"id": id, "title": "A study of the " + id + " site", "abstract": "We found that the " + topic + " is common at the " + id + " site."}
	}
	o := fullSize(t, dir)
	o.Vocabulary = jt.Write(t, filepath.Join(t.TempDir(), "terms.tsv"), []byte("id\tlabel\nC1\tred fox\nC2\tbarn owl\n"))
	night := func(name, want string) {
		t.Helper()
		runJob(t, o)
		var got []string
		for _, c := range jt.Rows[table.Concept](t, o.Output, conceptsDir+"*/*.parquet") {
			got = append(got, fmt.Sprint(c.ID, "=", c.ConceptID))
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: %q, want %s", name, got, want)
		}
	}
	drop(t, dir, "1.jsonl", paper("east", "red fox"), paper("west", "red fox"), paper("north", "barn owl"))
	night("at first", "east=C1 north=C2 west=C1")
	drop(t, dir, "2.jsonl", paper("east", "barn owl"))
	o.Block = idList(t, "north")
	night("a revision and a withdrawal", "east=C2 west=C1")
	vocabulary := o.Vocabulary
	o.Vocabulary, o.Backfill = "", true
	night("a backfill without the vocabulary", "")
	o.Vocabulary, o.Backfill, o.Rollback = vocabulary, false, true
	night("its rollback", "east=C2 west=C1")
}
