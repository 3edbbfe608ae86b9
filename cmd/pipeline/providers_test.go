package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/testenv"
)

// A delivery is what a provider sends on one night. Night 0 is the baseline.
type delivery struct {
	night   int
	date    time.Time
	papers  []jt.Record
	deleted []string
}

// A provider's deliveries are laid out as its recipe in docs/feeds.md has them.
type provider struct {
	name   string
	id     string // the format of an id, for a number
	write  func(t *testing.T, dir string, d delivery)
	latest bool // a night's input is that night's folder, and not all that has arrived

	// The real files, from their paths in ../shared/data to those among the deliveries, and what they cover.
	real   map[string]string
	covers string
}

var providers = []provider{
	{
		name: "PubMed", id: "9000000%d", write: writePubMed,
		real: map[string]string{
			"feeds/pubmed/pubmed26n1334.xml.gz": "baseline/pubmed26n0000.xml.gz",
			"feeds/pubmed/pubmed20n1016.xml.gz": "baseline/pubmed20n1016.xml.gz",
		},
		covers: "a baseline file, and an update file whose deletions name no stored paper",
	},
	{
		name: "arXiv", id: "2412.9000%d", write: writeArxiv,
		real:   map[string]string{"feeds/arxiv/oai-arxiv.xml": "0/arxiv.xml", "feeds/arxiv/oai-arxivraw.xml": "0/raw.xml"},
		covers: "records in both of arXiv's formats",
	},
	{
		name: "OpenAlex", id: "https://openalex.org/W900000000%d", write: writeOpenAlex,
		real:   map[string]string{"openalex/works_sample.jsonl.gz": "updated_date=2023-01-01/part_0000.gz"},
		covers: "works",
	},
	{
		name: "Semantic Scholar", id: "90000000%d", write: writeSemanticScholar, latest: true,
		real: map[string]string{
			"s2orc/datasets_api/s2ag-papers-sample.jsonl":    "0/updates/papers/real.jsonl",
			"s2orc/datasets_api/s2ag-abstracts-sample.jsonl": "0/updates/abstracts/real.jsonl",
		},
		covers: "a release's papers and abstracts",
	},
}

func TestBaselineAndThreeUpdates(t *testing.T) {
	for _, p := range providers {
		t.Run(p.name, func(t *testing.T) { p.threeUpdates(t, t.TempDir()) })
	}
}

func TestRealBaselineAndThreeUpdates(t *testing.T) {
	for _, p := range providers {
		t.Run(p.name, func(t *testing.T) {
			dir := t.TempDir()
			for from, to := range p.real {
				content, err := os.ReadFile(testenv.Shared(t, "data", from))
				jt.Must(t, err)
				jt.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, to)), 0o777))
				jt.Must(t, os.WriteFile(filepath.Join(dir, to), content, 0o666))
			}
			if stored := p.threeUpdates(t, dir); stored < 10 {
				t.Errorf("only %d real papers were stored", stored)
			}
			t.Logf("real: %s; invented: the three updates, which also revise and delete real papers", p.covers)
		})
	}
}

// threeUpdates returns how many papers came from the files that dir already held.
func (p provider) threeUpdates(t *testing.T, dir string) (others int) {
	out, fresh := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "fresh")
	run := func(input, output string) map[string]string {
		pipeline(t, "run", "keyphrase", "--input", input, "--output", output, "--model", "tfidf")
		texts := map[string]string{}
		for _, row := range jt.Rows[table.Paper](t, output, "papers/*/*.parquet") {
			if _, twice := texts[row.ID]; twice {
				t.Errorf("%s is stored twice", row.ID)
			}
			texts[row.ID] = row.Title + "\n" + row.Abstract
		}
		return texts
	}
	var ids []string
	for n := range 8 {
		ids = append(ids, fmt.Sprintf(p.id, n))
	}
	want := map[string]string{}
	// Paper 1 is deleted and comes back, and paper 2 is revised and then deleted.
	for night, plan := range []struct{ sent, deleted []int }{
		{sent: []int{0, 1, 2, 3, 4}},
		{sent: []int{0, 2, 5}, deleted: []int{1}},
		{sent: []int{0, 3, 6}, deleted: []int{2, 7}},
		{sent: []int{1, 5}, deleted: []int{4, 6}},
	} {
		d := delivery{night: night, date: time.Now().UTC().AddDate(0, 0, night-4), papers: jt.Papers(fmt.Sprint("night", night), len(plan.sent))}
		for i, n := range plan.sent {
			d.papers[i]["id"], want[ids[n]] = ids[n], fmt.Sprint(d.papers[i]["title"], "\n", d.papers[i]["abstract"])
		}
		for _, n := range plan.deleted {
			d.deleted = append(d.deleted, ids[n])
			delete(want, ids[n])
		}
		p.write(t, dir, d)
		input := dir
		if p.latest {
			input = filepath.Join(dir, strconv.Itoa(night))
		}
		got := run(input, out)
		if night == 0 {
			real := slices.DeleteFunc(slices.Sorted(maps.Keys(got)), func(id string) bool { return want[id] != "" })
			for _, id := range real {
				want[id] = got[id]
			}
			others = len(real)
			copy(ids[3:5], real)
		}
		sameTexts(t, fmt.Sprint("night ", night), got, want)
	}
	if !p.latest {
		sameTexts(t, "one run over all the files", run(dir, fresh), want)
	}
	return others
}

func sameTexts(t *testing.T, when string, got, want map[string]string) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for id := range all {
		if got[id] != want[id] {
			t.Errorf("%s: %s has %.80q, want %.80q", when, id, got[id], want[id])
		}
	}
}

func writePubMed(t *testing.T, dir string, d delivery) {
	xml, folder := "<PubmedArticleSet>\n", "updatefiles"
	for _, p := range d.papers {
		xml += fmt.Sprintf(`<PubmedArticle><MedlineCitation><PMID Version="1">%s</PMID><DateRevised>%s</DateRevised><Article>
<ArticleTitle>%s</ArticleTitle><Abstract><AbstractText>%s</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>`,
			p["id"], d.date.Format("<Year>2006</Year>")+fmt.Sprintf("<Month>%d</Month><Day>%d</Day>", d.date.Month(), d.date.Day()), p["title"], p["abstract"])
	}
	if d.night == 0 {
		folder = "baseline"
	} else {
		xml += `<DeleteCitation><PMID Version="1">` + strings.Join(d.deleted, `</PMID><PMID Version="1">`) + "</PMID></DeleteCitation>"
	}
	jt.Write(t, filepath.Join(dir, folder, fmt.Sprintf("pubmed26n%04d.xml.gz", d.night+1)), []byte(xml+"</PubmedArticleSet>\n"))
}

func writeArxiv(t *testing.T, dir string, d delivery) {
	xml := "<OAI-PMH><ListRecords>\n"
	header := "<record><header%s><identifier>oai:arXiv.org:%s</identifier><datestamp>" + d.date.Format(time.DateOnly) + "</datestamp></header>"
	for _, p := range d.papers {
		xml += fmt.Sprintf(header+`<metadata><arXivRaw><version version="v%d"/><title>%s</title><abstract>%s</abstract></arXivRaw></metadata></record>`,
			"", p["id"], d.night+1, p["title"], p["abstract"])
	}
	for _, id := range d.deleted {
		xml += fmt.Sprintf(header+"</record>", ` status="deleted"`, id)
	}
	jt.Write(t, filepath.Join(dir, strconv.Itoa(d.night), "1.xml"), []byte(xml+"</ListRecords></OAI-PMH>\n"))
}

// writeOpenAlex adds to the one list of deletions, so each night it repeats those of earlier nights.
func writeOpenAlex(t *testing.T, dir string, d delivery) {
	day := d.date.Format(time.DateOnly)
	var works []jt.Record
	for _, p := range d.papers {
		index := map[string][]int{}
		for i, word := range strings.Fields(p["abstract"].(string)) {
			index[word] = append(index[word], i)
		}
		works = append(works, jt.Record{"id": p["id"], "title": p["title"], "abstract_inverted_index": index, "updated_date": day + "T01:02:03.456"})
	}
	jt.Write(t, filepath.Join(dir, "updated_date="+day, "part_0000.gz"), jt.Lines(works...))
	list, err := os.ReadFile(filepath.Join(dir, "deleted_ids.csv"))
	if err != nil {
		list = []byte("work_id,deleted_date\n")
	}
	for _, id := range d.deleted {
		list = fmt.Appendf(list, "%s,%s\n", id, day)
	}
	jt.Write(t, filepath.Join(dir, "deleted_ids.csv"), list)
}

func writeSemanticScholar(t *testing.T, dir string, d delivery) {
	files := map[string][]jt.Record{}
	for _, p := range d.papers {
		id, _ := strconv.Atoi(p["id"].(string))
		files["updates/papers"] = append(files["updates/papers"], jt.Record{"corpusid": id, "externalids": nil, "title": p["title"], "authors": nil, "year": 2024})
		files["updates/abstracts"] = append(files["updates/abstracts"], jt.Record{"corpusid": id, "openaccessinfo": nil, "abstract": p["abstract"]})
	}
	for _, deleted := range d.deleted {
		id, _ := strconv.Atoi(deleted)
		for _, folder := range []string{"deletes/papers", "deletes/abstracts"} {
			files[folder] = append(files[folder], jt.Record{"corpusid": id})
		}
	}
	// The real release is of 2022, when records had dates. The invented one has none.
	_, err := os.Stat(filepath.Join(dir, "0/updates/papers/real.jsonl"))
	for folder, records := range files {
		for _, r := range records {
			if err == nil && strings.HasPrefix(folder, "updates") {
				r["updated"] = d.date.Format(time.RFC3339)
			}
		}
		jt.Write(t, filepath.Join(dir, strconv.Itoa(d.night), folder, "0.gz"), jt.Lines(records...))
	}
}
