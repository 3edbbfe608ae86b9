package sources

import (
	"errors"
	"strings"
	"testing"

	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

func TestAFileThatIsNotUnderstoodCostsOnlyItself(t *testing.T) {
	loose := files{"a.pdf": "%PDF-1.4", "b.jsonl": first, "c.json": `{"count":3}`, "d.jsonl": second}.write(t)
	packed := files{"x": tarred("a.pdf", "%PDF-1.4", "b.jsonl", first, "c.json", `{"count":3}`, "d.jsonl", second)}.write(t)
	for _, input := range []string{loose, loose + "/*", packed + "/x"} {
		var got []paper.Paper
		err := Read(input).Each(t.Context(), func(b paper.Batch) error {
			got = append(got, b.Papers...)
			return nil
		})
		equal(t, unplaced(got), twoPapers())
		equal(t, errors.As(err, new(*DamageError)), true)
		says(t, err, "a.pdf", "a PDF")
	}
	_, err := Discover(t.Context(), []string{loose + "/a.pdf", loose + "/b.jsonl"}, Options{})
	says(t, err, "a.pdf")
}

func TestManyRecordsAreNotOnePaper(t *testing.T) {
	const title, abstract = "Moss in the far north", "We counted the moss on two hundred boulders over nine summers, and found that it spreads faster on the shaded side."
	twice := func(record string) string { return record + "\n\n" + record + "\n" }
	record := `{"title":"T","abstract":"A"}`
	for _, c := range []struct{ name, data, want string }{
		{"a.txt", twice("Title: " + title + "\nAbstract: Short."), "many records"},
		{"a.txt", twice("1. J Moss. 2024.\n\n" + title + ".\n\n" + abstract + "\n\nPMID: 17"), "many records"},
		{"a.txt", twice("%0 Journal Article\n%T " + title + "\n%X " + abstract), "many records"},
		{"a.md", twice("# Moss\n## Abstract\n" + abstract), "many records"},
		{"a.txt", twice(title + "\n" + abstract), "many records"},
		{"a.txt", twice("7\t" + title + "\t" + abstract), "many records"},
		{"a.txt", strings.Repeat(strings.Repeat(abstract, 4)+"\n", 5), "many records"},
		{"a.txt", strings.Repeat("Moss grows.\n", 100_000), "limit of 1 MiB"},
		{"a.json", `{"title":"Export","summary":"Two hits","feed":{"entries":[` + record + "," + record + `]}}`, `--records "feed.entries"`},
		{"a.json", `{"1":` + record + `,"2":` + record + `}`, "values of an object"},
		{"a.json", `{"title":["T","U"],"abstract":["A","B"]}`, "one object for each paper"},
	} {
		_, err := files{c.name: c.data}.read(t)
		says(t, err, c.name, c.want)
	}
	for name, one := range (files{
		"a.txt":  title + "\n\nBackground\n" + abstract + "\n\nResults\n" + abstract,
		"b.txt":  title + "\nAbstract\n" + abstract + "\nReferences\nOne.\ndoi: 10.1/a\nTwo.\ndoi: 10.1/b",
		"c.json": `{"id":1,"title":"T","abstract":"A","related":[` + record + `]}`,
	}) {
		equal(t, len(clean(t, files{name: one}.write(t))), 1)
	}
}

func TestFieldIsSuggestedOnlyIfItCanHelp(t *testing.T) {
	for data, want := range map[string]string{
		`{"meta":{"blurb":"` + strings.Repeat("Moss grows. ", 20) + `"}}`: "--field abstract=meta.blurb",
		parqueted([]struct{ Blurb string }{{"A"}}):                        "--field abstract=KEY",
		`{"date":"2026-06-25","count":4}`:                                 "not papers",
		"year,count\n2024,4\n":                                            "not papers",
		parqueted([]table.Tokens{{ID: "1"}}):                              "not papers",
	} {
		_, err := files{"a": data}.read(t)
		says(t, err, want)
	}
}

func TestWrappedRecords(t *testing.T) {
	list := "[" + first + "," + second + "]"
	for data, path := range map[string]string{
		`{"message":{"facets":{"items":[1]},"items":` + list + `,"query":{}}}`:                                   "",
		`[{"messages":[{"status":"ok"}],"collection":[` + first + `]},{"collection":[` + second + `]}]`:          "",
		`{"message-type":"work","message":` + first + "}\n" + `{"message-type":"work","message":` + second + "}": "",
		`{"title":"Hits","summary":"Two","data":[{"n":1}],"Result List":{"hit":` + list + `}}`:                   "Result List.hit",
		`{"facets":"` + strings.Repeat("x", 200_000) + `","hits":` + list + `}`:                                  "hits",
		jsonLines: "hits",
	} {
		equal(t, unplaced(must(readPaths(t, Options{RecordList: path}, files{"a": data}.write(t))).Papers), twoPapers())
	}
}

func TestQuotesInUnquotedTSVShiftNoColumn(t *testing.T) {
	p := clean(t, files{"a.txt": "PT\tTI\tSO\tAB\tPY\tUT\nJ\t\"Open\tV\tThey said \"\t2001\tWOS:1\t\nJ\t\"Open\tV\tB\t2002\tWOS:2\t\nJ\tT\tV\tInches\"\t2003\tWOS:3\t\n"}.write(t))
	equal(t, len(p), 3)
	equal(t, [3]string{p[0].Abstract, p[1].ID, p[2].Abstract}, [3]string{`They said "`, "WOS:2", `Inches"`})
}

func TestTablesOfTitles(t *testing.T) {
	equal(t, brief(must(files{"a.csv": "id,title,type\n1,Moss,review\n"}.read(t))), "a.csv:2 1")
	dir := files{"a.csv": "id,title,body\n1,Moss,We count the northern moss.\n"}.write(t)
	_, err := readPaths(t, Options{}, dir)
	says(t, err, "--field abstract=")
	equal(t, brief(must(readPaths(t, Options{Fields: map[string]string{"title": "title"}}, dir))), "a.csv:2 1")
}
