package sources

import (
	"math/rand/v2"
	"slices"
	"testing"

	"paperpipe/paper"
)

func TestProvidersLists(t *testing.T) {
	b := must(files{
		"deleted_ids.csv":                    "work_id,deleted_date\nhttps://openalex.org/W1,2026-08-14\n",
		"merged_ids/works/2022-07-15.csv.gz": gzipped("merge_date,id,merge_into_id\n2022-07-15,W2,W3\n"),
		"deletes/papers/part0":               `{"corpusid":4}`,
	}.read(t))
	var got [][4]string
	for _, r := range b.Rejects {
		got = append(got, [4]string{r.Reason, r.ID, r.Scheme, r.Updated})
	}
	equal(t, got, [][4]string{
		{paper.Deleted, "https://openalex.org/W1", "openalex", "2026-08-14"}, {paper.Deleted, "4", "s2", ""},
		{paper.Deleted, "https://openalex.org/W2", "openalex", "2022-07-15"},
	})
}

func TestAListOfIDsIsNoDeletion(t *testing.T) {
	for name, data := range (files{
		"deletes/ids.jsonl": `{"id":1}`, "deleted.csv": "id\n1\n", "works.csv": "work_id\nhttps://openalex.org/W1\n",
		"wanted.jsonl": `{"corpusid":1}`, "deletes/tldrs/0": `{"corpusid":1}`, "deleted_ids.csv": "work_id,deleted_date\n17,2026-08-14\n",
		"deletes/sparse": `{"corpusid":1}` + "\n" + `{"corpusid":2}` + "\n" + `{"corpusid":3,"abstract":"A"}`,
	}) {
		b, err := files{name: data}.read(t)
		if slices.ContainsFunc(b.Rejects, func(r paper.Reject) bool { return r.Reason == paper.Deleted }) || err == nil && brief(b) == "" {
			t.Errorf("%s gave %s, %v", name, brief(b), err)
		}
	}
}

func TestIDsAndSchemes(t *testing.T) {
	for record, want := range map[string][2]string{
		`"id":"7"`: {"7", ""}, `"pmid":7,"doi":"10.1/x"`: {"7", "pmid"}, `"corpusId":7,"title":"T"`: {"7", "s2"},
		`"id":"None","doi":"https://doi.org/10.1/X"`: {"10.1/x", "doi"}, `"arxiv_id":"2401.00001v2"`: {"2401.00001", "arxiv"},
		`"eid":"2-s2.0-7"`: {"2-s2.0-7", "scopus"},
	} {
		p := clean(t, files{"a": `{"abstract":"A",` + record + `}`}.write(t))[0]
		equal(t, [2]string{p.ID, p.Scheme}, want)
	}
	b := must(readPaths(t, Options{Fields: map[string]string{"id": "row"}}, files{"a": `{"paper_id":"7","has_pdf_parse":false,"row":1}`}.write(t)))
	equal(t, [2]string{b.Papers[0].ID, b.Papers[0].Scheme}, [2]string{"1", ""})
}

func TestNamesSortNaturally(t *testing.T) {
	want := []string{"2/b", "10/a", "night-9", "night-9.gz", "night-010", "night-10", "night-99999999999999999999", "release/a", "diff/update/a", "diff/delete/a"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		names := slices.Clone(want)
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		slices.SortFunc(names, compareNames)
		equal(t, names, want)
	}
}
