package nightly

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/stages/keyphrase"
)

var histories = flag.Int("histories", 12, "how many random histories TestTheTableFollowsItsInput plays")

// The papers of a history. Each has words of its own, so the model knows which records are one paper.
// Some share a row number, and one has only a DOI.
var cast = []struct {
	topic     string
	spellings []string // of its id
}{
	{"moss lichen granite shade", []string{"1"}},
	{"coral lagoon bleaching divers", []string{"1"}},
	{"tariff wheat harbour merchants", []string{"1"}},
	{"neuron spike cortex mice", []string{"12"}},
	{"glacier moraine melt valley", []string{"10.5555/ice", "https://doi.org/10.5555/ICE", ""}},
	{"enzyme folding kinetics yeast", []string{"https://openalex.org/W41"}},
	{"turbine blade fatigue steel", []string{"https://openalex.org/W4"}},
}

const doiPaper, firstDeletable = 4, 5

// record is a line of a history's input.
type record struct {
	paper                                      int
	id, title, abstract, venue, date, keywords string
	deletion                                   bool
}

func randomRecord(rng *rand.Rand, complete bool) record {
	n := rng.IntN(len(cast))
	one := func(values ...string) string { return values[rng.IntN(len(values))] }
	r := record{
		paper: n, id: one(cast[n].spellings...), title: "On " + cast[n].topic + one("", "", " again"),
		abstract: fmt.Sprintf("We saw %s and %s %s.", cast[n].topic, cast[n].topic, one("once", "twice", "often")),
		venue:    one("", "Letters", "Notes"), date: one("", "", "2021-01-01", "2022-01-01", "2023-01-01", "2999-01-01"), keywords: one("", "", "field"),
	}
	switch lacks := rng.IntN(5); {
	case complete:
	case lacks == 0:
		r.title = ""
	case lacks == 1:
		r.abstract = ""
	}
	return r
}

// expected applies the six rules to records in order of arrival, and spells each paper that stands.
func expected(records []record, withdrawn map[string]bool) map[int]string {
	date := func(r record) string { return strings.TrimPrefix(r.date, "2999-01-01") }
	papers := map[int]string{}
	for n := range cast {
		var standing []record
		for i, r := range records {
			deleted := false
			for k, d := range records {
				byDate := date(d) != "" && date(r) != "" && date(d) != date(r)
				deleted = deleted || d.deletion && d.paper == n && (byDate && date(d) > date(r) || !byDate && k > i)
			}
			if r.paper == n && !r.deletion && !deleted {
				standing = append(standing, r)
			}
		}
		slices.SortStableFunc(standing, func(a, b record) int { return cmp.Compare(date(a), date(b)) })
		var m record
		for _, r := range standing {
			m.title, m.abstract, m.venue = cmp.Or(r.title, m.title), cmp.Or(r.abstract, m.abstract), cmp.Or(r.venue, m.venue)
		}
		if m.abstract != "" && !withdrawn[cast[n].spellings[0]] {
			papers[n] = m.abstract + "|" + m.title + "|" + m.venue
		}
	}
	return papers
}

// file spells some records as CSV, with either the abstract or the id last, where a half upload cuts it.
func file(rng *rand.Rand, records []record) []byte {
	if records[0].deletion {
		return fmt.Appendf(nil, "work_id,deleted_date\n%s,%s\n", records[0].id, records[0].date)
	}
	columns := strings.Fields("doi note due venue updated keywords title id abstract")
	if rng.IntN(2) == 0 {
		columns[7], columns[8] = columns[8], columns[7]
	}
	lines := []string{strings.Join(columns, ",")}
	// A file with plain "keywords" is a test set, which keeps even a paper without an abstract.
	if rng.IntN(2) == 0 || slices.ContainsFunc(records, func(r record) bool { return r.abstract == "" }) {
		lines[0] = strings.Replace(lines[0], "keywords", "author_keywords", 1)
	}
	for i, r := range records {
		values := map[string]string{
			"id": r.id, "title": r.title, "abstract": r.abstract, "venue": r.venue, "updated": r.date, "keywords": r.keywords,
			"note": fmt.Sprint("The library took in this record in week ", i, "."), "due": "2024-06-01",
		}
		if r.paper == doiPaper {
			values["doi"] = "10.5555/ice"
		}
		var cells []string
		for _, column := range columns {
			cells = append(cells, values[column])
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// play is one history.
type play struct {
	*testing.T
	rng       *rand.Rand
	o         Options
	files     []string
	records   []record
	withdrawn map[string]bool
	misread   bool // until a run over all the files, the table may be off
}

func (p *play) run(change func(*Options)) error {
	o := p.o
	change(&o)
	p.Logf("run on %d files, fields %v, limit %d, killed %v", len(o.Inputs), o.Fields, o.Limit, o.Fault != nil)
	_, err := Run(p.Context(), o)
	return err
}

func (p *play) night(n int, dir string) {
	rng, name := p.rng, "papers.csv"
	records := []record{randomRecord(rng, true), randomRecord(rng, true)}
	for range rng.IntN(3) {
		r := randomRecord(rng, false)
		// Under a shared number, a part of a record says too little to tell whose it is.
		if cast[r.paper].spellings[0] == "1" || r.id == "12" {
			r = randomRecord(rng, true)
		}
		records = append(records, r)
	}
	if n > 0 && rng.IntN(5) == 0 {
		deleted := firstDeletable + rng.IntN(2)
		name, records = "deleted_ids.csv", []record{{paper: deleted, id: cast[deleted].spellings[0], deletion: true, date: fmt.Sprint(2021+rng.IntN(3), "-01-01")}}
	}
	path, content := filepath.Join(dir, fmt.Sprint("night-", n), name), file(rng, records)
	p.Logf("%s:\n%s", path, content)
	p.o.Inputs = append(slices.DeleteFunc(slices.Clone(p.files), func(string) bool { return rng.IntN(2) == 0 }), path)
	p.files, p.records = append(p.files, path), append(p.records, records...)
	if rng.IntN(5) == 0 {
		jt.Write(p, path, content[:len(content)-2-rng.IntN(min(40, len(content)/3))])
		_ = p.run(func(*Options) {})
		p.misread = true
	}
	jt.Write(p, path, content)
	if rng.IntN(4) == 0 {
		_ = p.run(func(o *Options) {
			o.Fields = []map[string]string{{"abstract": "note"}, {"id": "note"}, {"updated": "due"}, {"venue": "due"}, nil}[rng.IntN(5)]
			o.Limit = int64(rng.IntN(2) * rng.IntN(4))
			if o.Limit > 0 {
				o.Inputs = []string{path}
			}
		})
		p.misread = true
	}
	if p.o.Block = nil; rng.IntN(8) == 0 {
		id := cast[rng.IntN(len(cast))].spellings[0]
		p.Log("withdraw ", id)
		p.o.Block, p.withdrawn[id] = idList(p.T, id), true
	}
	if rng.IntN(4) == 0 {
		p.kill()
	}
	jt.Must(p, p.run(func(*Options) {}))
}

// kill fails every disk operation from some point on.
func (p *play) kill() {
	var count atomic.Int64
	at := p.rng.Int64N(250)
	_ = p.run(func(o *Options) {
		o.Fault = func(string, string) error {
			if count.Add(1) > at {
				return syscall.EIO
			}
			return nil
		}
	})
	if p.rng.IntN(3) == 0 {
		jt.Must(p, os.RemoveAll(filepath.Join(p.o.Output, "_work")))
	}
}

// stored spells the table as expected does, and checks that it has nothing else.
func (p *play) stored() map[int]string {
	papers := map[int]string{}
	currentRows(p.T, p.o.Output)
	for _, row := range jt.Rows[table.Paper](p, p.o.Output, "papers/*/*.parquet") {
		n := -1
		for i := range cast {
			if strings.Contains(row.Abstract, cast[i].topic) {
				n = i
			}
		}
		if _, twice := papers[n]; twice {
			p.Errorf("%s is a second row of its paper", row.ID)
		}
		papers[n] = row.Abstract + "|" + row.Title + "|" + row.Venue
	}
	return papers
}

func TestTheTableFollowsItsInput(t *testing.T) {
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p, dir := &play{T: t, rng: rand.New(rand.NewPCG(seed, 12)), o: fullSize(t), withdrawn: map[string]bool{}}, t.TempDir()
			p.o.Workers, p.o.wrap = 1, func(predictFunc) predictFunc {
				return func(_ context.Context, b paper.Batch) (out keyphrase.Batch, _ error) {
					for _, p := range b.Papers {
						out.Results = append(out.Results, keyphrase.Result{Keyphrases: []paper.Keyphrase{{Phrase: p.Abstract}}})
					}
					return out, nil
				}
			}
			for n := range 2 + p.rng.IntN(4) {
				p.night(n, dir)
				if p.misread || slices.ContainsFunc(p.records, func(r record) bool { return r.deletion }) {
					continue
				}
				// With only some of the files at hand, the right abstracts must stand all the same.
				same := func(a, b string) bool { return strings.Split(a, "|")[0] == strings.Split(b, "|")[0] }
				if got, want := p.stored(), expected(p.records, p.withdrawn); !maps.EqualFunc(got, want, same) {
					t.Fatalf("after night %d:\n got %v\nwant %v", n, got, want)
				}
			}
			p.o.Inputs = p.files
			jt.Must(t, p.run(func(*Options) {}))
			if got, want := p.stored(), expected(p.records, p.withdrawn); !maps.Equal(got, want) {
				t.Fatalf("after a run over all the files:\n got %v\nwant %v", got, want)
			}
		})
	}
}
