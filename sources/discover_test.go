package sources

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

func TestNames(t *testing.T) {
	dir := files{"x/data/a.jsonl": first, "y/data/a.jsonl": first, "y/data/deep/b.jsonl": first, "y/out/c.jsonl": first, "y/.git/d.jsonl": first}.write(t)
	check(os.Symlink(dir+"/y", dir+"/y/data/loop"))
	t.Chdir(dir)
	for inputs, want := range map[string]string{
		"x":                                    "data/a.jsonl",
		"x/data/a.jsonl ./x/data/a.jsonl x":    "a.jsonl",
		"y":                                    "data/a.jsonl data/deep/b.jsonl",
		"y/data/a.jsonl x/data/a.jsonl":        "x/data/a.jsonl y/data/a.jsonl",
		"*/data/a.*":                           "x/data/a.jsonl y/data/a.jsonl",
		"y/**/*.jsonl":                         "data/a.jsonl data/deep/b.jsonl",
		"x/data/[a].jsonl y/data/deep/?.jsonl": "a.jsonl b.jsonl",
	} {
		var names []string
		for _, in := range must(Discover(t.Context(), strings.Fields(inputs), Options{Exclude: []string{"y/out"}})) {
			names = append(names, in.Name)
		}
		equal(t, strings.Join(names, " "), want)
	}
}

func TestSideFilesArePassedOverAloud(t *testing.T) {
	fs := files{"license_plates.jsonl": first}
	side := []string{".DS_Store", "README.md", "LICENSE", "licence.txt", "SHA256SUMS", "a.gz.md5", "manifest", "_SUCCESS", "b.jsonl.part"}
	for _, name := range side {
		fs[name] = "\x00\x01\x02"
	}
	var log strings.Builder
	b := must(readPaths(t, Options{Log: slog.New(slog.NewTextHandler(&log, nil))}, fs.write(t)))
	equal(t, brief(b), "license_plates.jsonl:1 1")
	for _, name := range side {
		equal(t, strings.Contains(log.String(), "file="+name+" "), true)
	}
}

func TestEmptyInputsGiveNothing(t *testing.T) {
	fs := files{"a": "", "b.gz": gzipped(""), "c": "\n \n", "d": "[ ]", "e.csv": csvHeader, "f": zipped(), "g.tar": tarred(), "h": parqueted([]table.Document{}), "i": `{"data":[]}`}
	equal(t, len(clean(t, fs.write(t), t.TempDir())), 0)
}

func TestErrorsSayWhatToDo(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"a.jsonl", `{"title":"T","blurb":"We count the northern moss."}`, `keys "title", "blurb"; say where the text is with --field`},
		{"a.csv", "name,blurb\nT,Some words\n", `keys "name", "blurb"; say where the text is with --field`},
		{"a.csv", "abstract,Abstract\nT,A\n", "two columns are named"},
		{"a.parquet", parqueted([]table.Tokens{{ID: "1"}}), `keys "id", "ids"`},
		{"a.parquet", parqueted([]table.Document{{}}, parquet.KeyValueMetadata("pipeline.format_version", "999")), "999"},
		{"a.bin", "\x00\x01\x02\x03", "unknown format"},
		{"a.py", "print(1)\n", "unknown format"},
		{"a.txt", "%PDF-1.4", "a PDF"},
		{"a.xlsx", zipped("[Content_Types].xml", ""), "save it as CSV"},
		{"a.csv", "i\x00d\x00,\x00t\x00", "--encoding utf-16le"},
	} {
		_, err := files{c.name: c.data}.read(t)
		says(t, err, c.name, c.want)
	}
	dir := files{"a": first}.write(t)
	for input, want := range map[string]string{dir + "/b": "check the path", dir + "/*.gz": "matches no file", "ftp://host/key": "only s3://"} {
		_, err := readPaths(t, Options{}, input)
		says(t, err, input, want)
	}
	_, err := readPaths(t, Options{Fields: map[string]string{"title": "titel"}}, dir)
	says(t, err, "--field title=titel")
	says(t, Options{Fields: map[string]string{"titel": "x"}}.Validate(), "choose from id, title")
}

func TestFieldMapServesEveryFormat(t *testing.T) {
	type meta struct{ Name, Blurb string }
	dir := files{
		"a": `{"meta":{"name":"T","blurb":"A"}}`, "b": "meta.name,meta.blurb\nT,A\n",
		"c": parqueted([]struct{ Meta meta }{{meta{"T", "A"}}}), "d": `{"title":"T","abstract":"A"}`,
	}.write(t)
	b := must(readPaths(t, Options{Fields: map[string]string{"title": "meta.name", "abstract": "meta.blurb"}}, dir))
	equal(t, len(b.Papers), 4)
	for _, p := range b.Papers {
		equal(t, p.Title+p.Abstract, "TA")
	}
}

func TestStandardInput(t *testing.T) {
	temp := t.TempDir()
	b := must(readPaths(t, Options{Stdin: strings.NewReader(gzipped(jsonLines)), TempDir: temp}, "-", "-"))
	equal(t, brief(b), "stdin:1 1, stdin:2 2")
	_, err := readPaths(t, Options{Stdin: strings.NewReader(`{"a":1}`), TempDir: temp}, "-")
	says(t, err, "stdin: unknown layout")
	equal(t, len(must(os.ReadDir(temp))), 0)
}

func TestOurOwnOutput(t *testing.T) {
	want := []paper.Paper{
		{ID: "1", Title: "t", Abstract: "a", Gold: []string{"k", ""}, Labelled: true, Tokenised: true},
		{ID: "2", Abstract: "A", News: true, Year: 1969, Date: "1969-07-20", Updated: "2020-01-02T03:04:05Z", Venue: "V", Fields: []string{"x", "y"}, DOI: "10.1/x", ArxivID: "1.2"},
	}
	output := files{"manifest.json": "{}", "_work/x": "\x00", "report.html": "<html>", "rejects/a.parquet": parqueted([]table.Reject{{}})}
	output["documents/split=train/a.parquet"] = parqueted(table.Documents(want))
	equal(t, unplaced(clean(t, output.write(t))), want)

	delete(output, "documents/split=train/a.parquet")
	output["history/a.parquet"] = parqueted([]table.Paper{{ID: "1", Abstract: "Replaced"}})
	output["papers/run_date=2020-01-01/a.parquet"] = parqueted([]table.Paper{{ID: "1", Abstract: "A", Keyphrases: []string{"a"}}})
	equal(t, unplaced(clean(t, output.write(t))), []paper.Paper{{ID: "1", Abstract: "A"}})
}

func TestChunks(t *testing.T) {
	lines := numbered(1300)
	page := `{"message":{"items":[` + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]}}"
	for _, in := range must(Discover(t.Context(), []string{files{"a": lines, "b": gzipped(lines), "c": zstded(page)}.write(t)}, Options{})) {
		for limit, want := range map[int64][]int{0: {512, 512, 276}, 512: {512}, 513: {512, 1}} {
			var sizes []int
			check(EachChunk(t.Context(), in, limit, func(c Chunk, offset int64) error {
				equal(t, c.Decode().Papers[0].SourceLine, int64(512*len(sizes)+1))
				if sizes = append(sizes, c.Len()); len(sizes) == 3 {
					equal(t, offset, in.Size)
				}
				return nil
			}))
			equal(t, sizes, want)
		}

		ctx, cancel := context.WithCancel(t.Context())
		chunks := 0
		err := EachChunk(ctx, in, 0, func(Chunk, int64) error {
			chunks++
			cancel()
			return nil
		})
		equal(t, errors.Is(err, context.Canceled) && chunks == 1, true)
	}
}
