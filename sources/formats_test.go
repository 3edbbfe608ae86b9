package sources

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

const (
	first     = `{"id":1,"title":"Café “queues”","abstract":"They \"wait\", then go.","keywords":"queues;delay"}`
	second    = `{"id":"2","title":null,"abstract":"Tides rise.","keywords":["tides"]}`
	jsonLines = first + "\n" + second + "\n"
	csvHeader = "id,title,abstract,keywords\n"
	csvBody   = "1,Café “queues”,\"They \"\"wait\"\", then go.\",queues;delay\n2,,Tides rise.,tides\n"
)

func twoPapers() []paper.Paper {
	return []paper.Paper{
		{ID: "1", Title: "Café “queues”", Abstract: `They "wait", then go.`, Gold: []string{"queues", "delay"}, Labelled: true},
		{ID: "2", Abstract: "Tides rise.", Gold: []string{"tides"}, Labelled: true},
	}
}

// spellings are files that all hold twoPapers.
func spellings() files {
	type row struct {
		ID       int64    `parquet:"id"`
		Title    string   `parquet:"Title,optional"`
		Abstract string   `parquet:"abstract"`
		Keywords []string `parquet:"keywords"`
	}
	p := twoPapers()
	table := parqueted([]row{{1, p[0].Title, p[0].Abstract, p[0].Gold}, {2, "", p[1].Abstract, p[1].Gold}})
	all := files{
		"lines.txt":      jsonLines,
		"blank lines":    "\n \n" + first + "\n\n" + second + "\n\x1a",
		"joined by cat":  "\ufeff" + first + "\n\ufeff" + second,
		"gzip?sig=1":     gzipped(first+"\n") + gzipped(second),
		"zstd.gz":        zstded(jsonLines),
		"xz":             xzed(jsonLines),
		"twice":          gzipped(gzipped(jsonLines)),
		"array":          "[" + first + "," + second + "]",
		"array of lines": "// export\n[\n" + first + ",\n" + second + ",\n]\n",
		"indented":       strings.ReplaceAll(jsonLines, `,"title"`, ",\n  \"title\""),
		"pages":          `{"meta":{"data":[1]},"n":2,"data":[` + first + `],"next":null}` + "\n" + `{"data":[` + second + `]}`,
		"csv":            csvHeader + csvBody,
		"titled.csv":     "Summary,,,\nExported today\n\n" + strings.ToUpper(csvHeader) + csvBody + ",,,\n" + strings.ToUpper(csvHeader),
		"semicolons.txt": "sep=;\nID;Title;Abstract;Key Words\n1.0;Café “queues”;\"They \"\"wait\"\", then go.\";\"queues;delay\"\n2;NA;Tides rise.;tides;\n",
		"tabs":           "id\ttitle\tabstract\tkeywords\tnote\n1\tCafé “queues”\tThey \"wait\", then go.\tqueues;delay\t\"open\n2\t\tTides rise.\ttides\n",
		"parquet":        table,
		"tar":            gzipped(tarred("../a.jsonl", first, "README", "Hello", "._b", "\x00", "b.gz", gzipped(second))),
		"two tars":       tarred("a", first) + tarred("b", second),
		"zip":            zipped("d/", "", "d/a.csv", csvHeader+csvBody, "__MACOSX/x", "\x00"),
		"nested":         tarred("a.zip", zipped("a.parquet", table)),
	}
	for name, text := range map[string]string{"json": jsonLines, "csv": csvHeader + csvBody} {
		all[name+" bom crlf"] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		all[name+" cr"] = strings.ReplaceAll(text, "\n", "\r")
		all[name+" 16le"] = gzipped(must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)))
	}
	return all
}

func TestEverySpellingGivesTheSamePapers(t *testing.T) {
	for name, data := range spellings() {
		t.Run(name, func(t *testing.T) {
			equal(t, unplaced(clean(t, files{name: data}.write(t))), twoPapers())
		})
	}
}

func TestFilesFromOtherWriters(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Python")
	}
	dir := t.TempDir()
	testenv.Python(t, "testdata/write.py", dir)
	for _, want := range must(filepath.Glob(dir + "/*/want.jsonl")) {
		papers := unplaced(clean(t, want))
		equal(t, len(papers), 3000)
		for _, path := range must(filepath.Glob(filepath.Dir(want) + "/*")) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				got := unplaced(clean(t, path))
				equal(t, len(got), len(papers))
				for i := 0; i < len(got) && !t.Failed(); i++ {
					equal(t, got[i], papers[i])
				}
			})
		}
	}
	equal(t, len(must(filepath.Glob(dir+"/*/*"))), 16)
}

func TestABadRecordCostsOnlyItself(t *testing.T) {
	deep := `{"abstract":"secret","x":` + strings.Repeat("[", 100_000)
	for _, c := range []struct{ name, data, want string }{
		{"a", `{"abstract":"secret` + "\n\n" + jsonLines, "a:3 1, a:4 2, a:1 malformed"},
		{"a", `{"abstract":` + "\n" + first, "a:2 1, a:1 malformed"},
		{"a", "secret, text, words\n" + first + "\n[\"secret\"]\n" + deep + "\n" + second, "a:2 1, a:5 2, a:1 malformed, a:3 malformed, a:4 malformed"},
		{"a", "[1,2]\n" + jsonLines, "a:2 1, a:3 2, a:1 malformed"},
		{"a", "[{secret\n" + jsonLines, "a:2 1, a:3 2, a:1 malformed"},
		{"a", "<html>secret\n\x00\x00\x00\n" + jsonLines, "a:3 1, a:4 2, a:1 malformed, a:2 malformed"},
		{"a", "\xff\xfd\x80secret\n" + jsonLines + first[:30], "a:2 1, a:3 2, a:1 malformed, a:4 malformed"},
		{"a", `{"id":"h","schema":2}` + "\n" + jsonLines, "a:1 h, a:2 1, a:3 2"},
		{"a", "[" + first + `, 5, {"abstract":secret}, ` + second + "]", "a:1 1, a:4 2, a:2 malformed, a:3 malformed"},
		{"a", `{"data":[` + first + `]} {"error":"secret"} {"data":[` + second + `]}`, "a:1 1, a:3 2, a:2 malformed"},
		{"a", "[null, " + first + "]", "a:2 1, a:1 malformed"},
		{"a", csvHeader + "7,\"secret,b,c\n" + csvBody + "8,secret\n9,a,b,c,secret\n", "a:3 1, a:4 2, a:2 malformed, a:5 malformed, a:6 malformed"},
		{"a", csvHeader + "7,t,\"two\nlines\",k\n8,t,\"secret", "a:2 7, a:4 malformed"},
	} {
		b, err := files{c.name: c.data}.read(t)
		if got := brief(b); err != nil || got != c.want {
			t.Errorf("%.60q\n got %s, %v\nwant %s", c.data, got, err, c.want)
		}
		for _, r := range b.Rejects {
			if r.Detail == "" || strings.Contains(r.Detail, "secret") {
				t.Errorf("detail %q", r.Detail)
			}
		}
	}
}

func TestAbstractsMayStartLate(t *testing.T) {
	lines := strings.Repeat(`{"title":"T","pages":4}`+"\n", 1000) + first
	equal(t, len(clean(t, files{"a": lines}.write(t))), 1001)
}

func TestCSVReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cell := func() (s string) {
		for range random.IntN(8) {
			s += []string{"a", "é", `"`, ",", ";", "\t", "\n", " ", `\`, "|"}[random.IntN(10)]
		}
		return s
	}
	for _, delimiter := range ",;\t|" {
		var text strings.Builder
		var want []paper.Paper
		w := csv.NewWriter(&text)
		w.Comma = delimiter
		rows := [][]string{{"id", "title", "abstract"}}
		for i := range 2000 {
			p := paper.Paper{ID: strconv.Itoa(i), Title: cell(), Abstract: cell()}
			rows, want = append(rows, []string{p.ID, p.Title, p.Abstract}), append(want, p)
		}
		check(w.WriteAll(rows))
		equal(t, unplaced(clean(t, files{"a": text.String()}.write(t))), want)
	}
}

func TestRecordWithoutID(t *testing.T) {
	p := clean(t, files{"a": `{"title":"T","abstract":"A"}`}.write(t))
	equal(t, p[0].ID, "f387136b30c7cae3d97f6cd964896759") // printf 'T\0A' | sha256sum
}

func TestFolderOfDocuments(t *testing.T) {
	dir := files{
		"a.txt":        "Tide tables\r\n\r\nThe sea, abstract, rises.\r\nThen, it, falls.\r\n",
		"sub/b.txt.gz": gzipped("A wrapped sentence that\ngoes on."),
		"c.md":         "# PAR1 in mice\nIt binds.",
		"README.txt":   "About these files.",
	}.write(t)
	equal(t, len(must(Discover(t.Context(), []string{dir}, Options{}))), 1)
	equal(t, clean(t, dir), []paper.Paper{
		{ID: "a", Title: "Tide tables", Abstract: "The sea, abstract, rises.\nThen, it, falls.", SourceFile: "a.txt", SourceLine: 1},
		{ID: "c", Title: "PAR1 in mice", Abstract: "It binds.", SourceFile: "c.md", SourceLine: 1},
		{ID: "sub/b", Abstract: "A wrapped sentence that\ngoes on.", SourceFile: "sub/b.txt.gz", SourceLine: 1},
	})
}

func TestEncodings(t *testing.T) {
	for name, e := range map[string]encoding.Encoding{"windows-1252": charmap.Windows1252, "macintosh": charmap.Macintosh, "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)} {
		for _, text := range []string{jsonLines, csvHeader + csvBody} {
			for _, data := range []string{must(e.NewEncoder().String(text)), "\ufeff" + text} { // a mark outranks the option
				equal(t, unplaced(must(readPaths(t, Options{Encoding: name}, files{"a": data}.write(t))).Papers), twoPapers())
			}
		}
	}
	says(t, Options{Encoding: "klingon"}.Validate(), "klingon", "windows-1252")
}

func TestBytesThatDoNotDecodeCostTheirRecord(t *testing.T) {
	for name, bad := range map[string]string{"": "\xe9", "windows-1252": "\x81", "shift_jis": "\x85\x85"} {
		dir := files{"a": second + "\n" + `{"abstract":"x` + bad + `x"}` + "\n", "b.csv": "id,abstract\n3,x" + bad + "x\n4,Fine\n"}.write(t)
		b := must(readPaths(t, Options{Encoding: name}, dir))
		equal(t, brief(b), "a:1 2, b.csv:3 4, a:2 malformed, b.csv:2 malformed")
		equal(t, strings.Contains(b.Rejects[0].Detail, "--encoding"), true)
	}
}

func TestLinesAreAnsweredAsTheyArrive(t *testing.T) {
	r, w := io.Pipe()
	next, stop := iter.Pull2(ReadLines(r, Options{}))
	defer stop()
	for i, c := range [][2]string{{first, "1"}, {"", "blank_line"}, {`{"blurb":"x"}`, "malformed"}, {"{\xff", "malformed"}, {second, "2"}} {
		go fmt.Fprintln(w, c[0])
		b, err, _ := next()
		check(err)
		equal(t, brief(b), fmt.Sprintf("stdin:%d %s", i+1, c[1]))
	}
	check(w.Close())
	_, _, more := next()
	equal(t, more, false)
}
