package jobs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"paperpipe/internal/run/corpus"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/stages"
)

// subjects share no words, so that papers on two of them are unrelated.
var subjects = [][2]string{
	{"Glacier retreat", "Alpine glaciers lose ice faster when dark dust settles on the snow of their upper slopes."},
	{"Compiler passes", "Inlining small functions before register allocation makes most of these programs shorter."},
	{"Coral spawning", "Divers watched reefs at night, and the corals released eggs soon after a full moon."},
	{"Tariff effects", "Higher duties on imported steel raised the prices that local builders had to pay."},
}

// event is a record of a random history: a text, an update without an abstract, or a deletion.
type event struct {
	id               string
	subject, edition int // edition 0 has no abstract
	title, venue     string
	updated          string
	deletion         bool
}

func (e event) abstract() string {
	if e.edition == 0 {
		return ""
	}
	return fmt.Sprintf("%s This is edition %d of %s.", subjects[e.subject][1], e.edition, strings.ToLower(e.id[len(e.id)-2:]))
}

func (e event) record() jt.Record {
	r := jt.Record{"id": e.id, "title": e.title, "abstract": e.abstract(), "venue": e.venue, "updated": e.updated}
	if e.deletion {
		r["venue"] = "deletion"
	}
	return r
}

// deletions stands in for a provider's deletion records, which plain JSON Lines does not have.
var deletions = stages.Step{Name: "deletions", Version: "1", Run: stages.Check(func(p *paper.Paper) (reason, detail string) {
	if p.Venue == "deletion" {
		return paper.Deleted, "a deletion"
	}
	return "", ""
})}

func randomEvent(rng *rand.Rand) event {
	e := event{subject: rng.IntN(len(subjects)), edition: 1 + rng.IntN(3)}
	e.title, e.venue = subjects[e.subject][0], []string{"", "Letters", "Annals"}[rng.IntN(3)]
	e.updated = []string{"", "", "2020-01-01", "2023-01-01", "2999-01-01"}[rng.IntN(5)]
	if rng.IntN(2) == 0 { // an id that unrelated papers share
		e.id = fmt.Sprint("r", rng.IntN(2))
		return e
	}
	e.id = []string{"10.5555/d", "https://doi.org/10.5555/D"}[rng.IntN(2)] + fmt.Sprint(rng.IntN(3))
	switch rng.IntN(6) {
	case 0:
		e.edition = 0
	case 1:
		e.title = ""
	case 2:
		e.deletion = true
	}
	return e
}

// expected applies the rules to events in order of arrival, and spells each document.
func expected(events []event) (documents []string) {
	date := func(e event) string { return strings.TrimPrefix(e.updated, "2999-01-01") }
	name := func(e event) string {
		if e.id[0] == 'r' {
			return fmt.Sprint(e.id, e.subject)
		}
		return e.id[len(e.id)-1:]
	}
	papers := map[string][]event{}
	for i, e := range events {
		deleted := e.deletion
		for j, d := range events {
			later := j > i
			if date(d) != "" && date(e) != "" && date(d) != date(e) {
				later = date(d) > date(e)
			}
			deleted = deleted || d.deletion && name(d) == name(e) && later
		}
		if !deleted {
			papers[name(e)] = append(papers[name(e)], e)
		}
	}
	for _, records := range papers {
		slices.SortStableFunc(records, func(a, b event) int { return strings.Compare(date(a), date(b)) })
		var title, abstract, venue string
		for _, e := range records {
			title, abstract, venue = cmp.Or(e.title, title), cmp.Or(e.abstract(), abstract), cmp.Or(e.venue, venue)
		}
		if abstract != "" {
			documents = append(documents, title+"|"+abstract+"|"+venue)
		}
	}
	return slices.Sorted(slices.Values(documents))
}

func TestRandomHistoriesFollowTheRules(t *testing.T) {
	histories := 20
	if testing.Short() {
		histories = 5
	}
	for seed := range uint64(histories) {
		rng, dir := rand.New(rand.NewPCG(seed, 12)), t.TempDir()
		o := smallPrep(jt.Options(t, nil, dir))
		o.Steps, o.Language, o.VocabSize = []stages.Step{deletions}, "any", 100
		var events []event
		var arrived []string
		for _, n := range rng.Perm(3) { // so a later file may sort before an earlier one
			records := jt.Papers(fmt.Sprint("f", n), 1) // so that no corpus is empty
			for range 4 + rng.IntN(8) {
				events = append(events, randomEvent(rng))
				records = append(records, events[len(events)-1].record())
			}
			path, content := filepath.Join(dir, fmt.Sprint(n, ".jsonl")), jt.Lines(records...)
			switch arrived = append(arrived, path); rng.IntN(5) {
			case 0: // half uploaded
				jt.Write(t, path, content[:len(content)*2/3])
				runPrep(t, o)
			case 1: // killed
				jt.Write(t, path, content)
				ctx, cancel := context.WithCancel(t.Context())
				killed, left := o, new(atomic.Int64)
				left.Store(rng.Int64N(150))
				killed.Fault = func(string, string) error {
					if left.Add(-1) < 0 {
						cancel()
					}
					return ctx.Err()
				}
				_, _ = killed.run(ctx)
				cancel()
			case 2:
				jt.Must(t, os.RemoveAll(filepath.Join(o.Output, "_work")))
			}
			jt.Write(t, path, content)
			o.Workers, o.Memory = 1+rng.IntN(4), []int64{3000, 1 << 30}[rng.IntN(2)]
			runPrep(t, o)
		}

		var got []string
		rows := jt.Rows[table.Document](t, o.Output, "documents/*/*.parquet")
		for _, d := range rows {
			if d.ID[0] != 'f' {
				got = append(got, d.Title+"|"+d.Abstract+"|"+d.Venue)
			}
		}
		if slices.Sort(got); !slices.Equal(got, expected(events)) || len(documents(t, o.Output)) != len(rows) {
			t.Fatalf("seed %d: ids repeat, or got\n%s\nwant\n%s", seed, strings.Join(got, "\n"), strings.Join(expected(events), "\n"))
		}
		fresh := o
		fresh.Inputs, fresh.Output = arrived, t.TempDir()
		if runPrep(t, fresh); !reflect.DeepEqual(documents(t, o.Output), documents(t, fresh.Output)) {
			t.Fatalf("seed %d: one run over the files in their order of arrival gives other documents", seed)
		}
	}
}

func TestLaterChecksSeeAPaperAsItsUpdatesLeaveIt(t *testing.T) {
	var log bytes.Buffer
	dir, leaked := t.TempDir(), "Measuring the Drift of Glaciers with Cheap Radio Beacons"
	text := func(id string, subject int) jt.Record {
		return jt.Record{"id": id, "title": subjects[subject][0], "abstract": subjects[subject][1], "year": 2001, "fields_of_study": []string{"Geology"}}
	}
	twin, withdrawn := text("10.5555/c", 1), text("10.5555/d", 2)
	twin["title"], withdrawn["pmid"] = "An earlier title", "77"
	jt.Write(t, dir+"/in/1.jsonl", jt.Lines(text("10.5555/a", 0), text("10.5555/b", 1), twin, withdrawn, text("7", 3)))
	jt.Write(t, dir+"/in/2.jsonl", jt.Lines(
		jt.Record{"id": "10.5555/a", "title": leaked, "abstract": nil}, jt.Record{"id": "10.5555/c", "title": subjects[1][0]},
		text("10.5555/d", 2), jt.Record{"id": "7", "title": "Bees", "abstract": "Hives that face the south are the first to wake in spring."},
	))
	o := smallPrep(jt.Options(t, &log, dir+"/in"))
	o.Decontaminate = []string{jt.Write(t, dir+"/test.jsonl", jt.Lines(jt.Record{"id": "t", "title": leaked, "abstract": "Other words."}))}
	o.Block = []string{jt.Write(t, dir+"/ids.csv", []byte("pmid,why\n77,retracted\n"))}
	want := map[string]int64{"contaminated": 1, "duplicate": 1, "merged": 2, "blocked": 2}
	if got := runPrep(t, o).Records.Rejected; !maps.Equal(got, want) {
		t.Errorf("rejected %v", got)
	}
	if ids := slices.Sorted(maps.Keys(documents(t, o.Output))); !slices.Equal(ids, []string{"10.5555/b", "2.jsonl:7", "7"}) {
		t.Errorf("ids %q", ids)
	}
	if r := jt.Rejects(t, o.Output)["1.jsonl:3"]; r.DOI != "10.5555/c" || r.Year != 2001 || r.FieldOfStudy != "Geology" {
		t.Errorf("the duplicate's reject is %+v", r)
	}
	if strings.Count(log.String(), "have the id of an unrelated") != 1 {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestErasedTextLeavesTheWholeFolder(t *testing.T) {
	dir, papers := t.TempDir(), jt.Papers("p", 3)
	papers[0]["title"] = "Qxjwzvky blocked"
	papers[1]["id"], papers[1]["title"] = "10.5555/gone", "Zkqvjxwy deleted"
	jt.Write(t, dir+"/in/a.jsonl", jt.Lines(papers[0], papers[2]))
	jt.Write(t, dir+"/in/b.jsonl", jt.Lines(papers[1]))
	o := smallPrep(jt.Options(t, nil, dir+"/in"))
	o.Steps = []stages.Step{deletions}
	traces := func() (n int) {
		jt.Must(t, fs.WalkDir(os.DirFS(o.Output), ".", func(name string, _ fs.DirEntry, err error) error {
			content, _ := os.ReadFile(filepath.Join(o.Output, name))
			n += bytes.Count(content, []byte("Qxjwzvky")) + bytes.Count(content, []byte("Zkqvjxwy"))
			return err
		}))
		return n
	}
	if runPrep(t, o); traces() < 2 {
		t.Fatal("the search cannot see the staged text")
	}
	jt.Write(t, dir+"/in/c.jsonl", jt.Lines(event{id: "10.5555/gone", edition: 1, deletion: true}.record()))
	o.Block = []string{jt.Write(t, dir+"/ids.txt", []byte("p0\n"))}
	for _, scans := range []int{-1, 2} { // a rerun scans the two files, and reuses the rest
		if result := runPrep(t, o); traces() > 0 || result.Records.Kept != 1 || scans >= 0 && result.Tasks.Run != scans {
			t.Errorf("%d traces; %+v, %+v", traces(), result.Records, result.Tasks)
		}
	}
}

func TestMetadataIsKeptStrippedAndCountedByField(t *testing.T) {
	dir, a, b := t.TempDir(), jt.Papers("a", 3), jt.Papers("b", 3)
	a[0]["fields_of_study"], a[0]["cites"], a[0]["venue"] = []string{"Soil Science"}, 12, "Annals, write to ed@example.org"
	b[0]["fields_of_study"] = []string{"soil science", "Soil Science", "cs.CL"}
	b[1]["fields_of_study"], b[1]["abstract"] = []string{"SOIL SCIENCE"}, nil
	jt.Write(t, dir+"/a.jsonl", jt.Lines(a...))
	jt.Write(t, dir+"/b.jsonl", jt.Lines(b...))
	o := smallPrep(jt.Options(t, nil, dir))
	o.own.Keep, o.Executor = []string{"cites"}, jt.NewExecutor(t, corpus.Kinds)
	result := runPrep(t, o)
	docs := documents(t, o.Output)
	if d := docs["a0"]; d.Extra != `{"cites":12}` || strings.Contains(d.Venue, "@") || !slices.Equal(docs["b0"].Fields, []string{"Soil Science", "cs.CL"}) {
		t.Errorf("got %+v and %+v", d, docs["b0"])
	}
	want := "[{a.jsonl {3 3 0 map[]}} {b.jsonl {3 2 0 map[no_abstract:1]}}] [{(none given) {3 3 0 map[]}} {Soil Science {3 2 0 map[no_abstract:1]}}]"
	if got := fmt.Sprint(result.ByInput, result.ByField); got != want {
		t.Errorf("the funnel is %s", got)
	}
	if page, _ := os.ReadFile(o.Output + "/report.html"); !bytes.Contains(page, []byte("Records by input")) || !bytes.Contains(page, []byte("Records by field")) {
		t.Error("the report does not break the funnel down")
	}
}

func TestAStepsVersionDecidesWhatIsReused(t *testing.T) {
	drop := func(version, id string) []stages.Step {
		return []stages.Step{{Name: "drop", Version: version, Run: stages.Check(func(p *paper.Paper) (string, string) {
			return map[bool]string{true: "unwanted"}[p.ID == id], ""
		})}}
	}
	o := smallPrep(jt.Options(t, nil, jt.Write(t, t.TempDir()+"/a.jsonl", jt.Lines(jt.Papers("a", 3)...))))
	for _, c := range []struct{ version, id, gone string }{{"1", "a0", "a0"}, {"1", "a1", "a0"}, {"2", "a1", "a1"}} {
		o.Steps = drop(c.version, c.id)
		if runPrep(t, o); documents(t, o.Output)[c.gone].ID != "" || len(documents(t, o.Output)) != 2 {
			t.Errorf("%+v: another paper is gone", c)
		}
	}
	o.Steps = []stages.Step{{Name: "lossy", Version: "1", Run: func(context.Context, paper.Batch) (paper.Batch, error) { return paper.Batch{}, nil }}}
	if _, err := o.run(t.Context()); err == nil || !strings.Contains(err.Error(), "step lossy: it got 3 records and returned 0") {
		t.Errorf("a step that loses records: %v", err)
	}
	o.Executor = jt.NewExecutor(t, corpus.Kinds)
	if _, err := o.run(t.Context()); err == nil || !strings.Contains(err.Error(), "cluster") {
		t.Errorf("steps on a cluster: %v", err)
	}
}
