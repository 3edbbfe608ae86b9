package layout

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

// read detects the layout of some lines and reads the first.
func read(lines string, fields FieldMap) (name string, p paper.Paper, err error) {
	var sample []Record
	for line := range strings.Lines(lines) {
		r, err := Record(nil).Parse(line)
		if err != nil {
			return "", p, err
		}
		sample = append(sample, r)
	}
	d, err := Detect(sample, fields)
	if err != nil || len(sample) == 0 {
		return "", p, err
	}
	err = d.Read(sample[0], &p)
	return d.Name, p, err
}

var examples = []struct {
	layout, lines string
	want          paper.Paper
}{
	{"KP20k", `{"title":" T ","abstract":"A\n","keyword":"a b; c, d;"}`,
		paper.Paper{Title: " T ", Abstract: "A\n", Gold: []string{"a b", "c, d"}, Labelled: true}},
	{"KP20k", `{"name":"test_1","Title":"T","ABSTRACT":"A","fulltext":"","keywords":["a;b",""]}`,
		paper.Paper{ID: "test_1", Title: "T", Abstract: "A", Gold: []string{"a;b"}, Labelled: true}},
	{"KP20k", `{"id":12345678901234567890123,"abstract":"A"}` + "\n" + `{"abstract":"B","keywords":"b"}`,
		paper.Paper{ID: "12345678901234567890123", Abstract: "A", Labelled: true}},
	{"titles and abstracts", `{"id":7.0,"abstract":"A","Author Keywords":"['a', \"b's\", 'c\\'s']"}`,
		paper.Paper{ID: "7", Abstract: "A", Gold: []string{"a", "b's", "c's"}, Labelled: true, AuthorKeywords: true}},
	{"OAGKX", `{"title":"t","abstract":"a","keywords":"x y , z"}`,
		paper.Paper{Title: "t", Abstract: "a", Gold: []string{"x y", "z"}, Labelled: true}},
	{"taln-ls2n", `{"id":"q","title":"T","abstract":"A","keyphrases":["a"],"prmu":["P"]}`,
		paper.Paper{ID: "q", Title: "T", Abstract: "A", Gold: []string{"a"}, Labelled: true}},
	{"KPTimes", `{"id":"ny0000001","headline":"H","title":"T","abstract":"A","keyword":[["US","United States"],["Tax"]],"date":"2016/12/08","categories":["us"]}`,
		paper.Paper{ID: "ny0000001", Title: "T", Abstract: "A", Gold: []string{"US,United States", "Tax"}, Labelled: true, News: true, Year: 2016, Date: "2016-12-08", Fields: []string{"us"}}},
	{"KPTimes", `{"id":"jp0000001","abstract":"A","keyword":"US,United States"}`,
		paper.Paper{ID: "jp0000001", Abstract: "A", Gold: []string{"US,United States"}, Labelled: true, News: true}},
	{"midas", `{"id":3,"document":["A","-LRB-","b","-RRB-"],"extractive_keyphrases":["b"],"abstractive_keyphrases":["c"]}`,
		paper.Paper{ID: "3", Abstract: "A ( b )", Gold: []string{"b", "c"}, Labelled: true}},
	{"midas", `{"document":["a","b","c","d"],"doc_bio_tags":["B","I","O","B"]}`,
		paper.Paper{Abstract: "a b c d", Gold: []string{"a b", "d"}, Labelled: true}},
	{"DeepKPG JSON", `{"id":0,"title":{"text":"T2","tokenized":"t <digit>"},"abstract":{"text":"A","tokenized":"a"},"present_kps":{"tokenized":["a"]},"absent_kps":{"tokenized":["b"]}}`,
		paper.Paper{ID: "0", Title: "t [digit]", Abstract: "a", Gold: []string{"a", "b"}, Labelled: true, Tokenised: true}},
	{"tokenised src and tgt", `{"src":"t [sep] a","tgt":"a ; b ;"}`,
		paper.Paper{Title: "t", Abstract: "a", Gold: []string{"a", "b", ""}, Labelled: true, Tokenised: true}},
	{"S2ORC 2020 metadata", `{"paper_id":"1","title":"T","abstract":null,"year":1975,"venue":null,"journal":"J","doi":"10.1/x","arxiv_id":"1.2","mag_field_of_study":["Art"]}`,
		paper.Paper{ID: "1", Scheme: "s2", Title: "T", Year: 1975, Venue: "J", DOI: "10.1/x", ArxivID: "1.2", Fields: []string{"Art"}}},
	{"S2ORC 2020 metadata", `{"paper_id":1,"title":1984,"abstract":"A","year":{"a":1},"venue":[true],"doi":false,"date":[],"mag_field_of_study":{"b":[]}}`,
		paper.Paper{ID: "1", Scheme: "s2", Title: "1984", Abstract: "A"}},
	{"S2ORC 2020 PDF parses", `{"paper_id":"1","abstract":[{"text":"A"},{"text":"B"}],"body_text":[{"text":"C"}]}`,
		paper.Paper{ID: "1", Scheme: "s2", Abstract: "A\nB"}},
	{"S2ORC 2019", `{"paper_id":"1","metadata":{"title":"T","abstract":null,"year":"2017","venue":"V"},"grobid_parse":{"abstract":[]},"latex_parse":{"abstract":[{"text":"A"}]}}`,
		paper.Paper{ID: "1", Scheme: "s2", Title: "T", Abstract: "A", Year: 2017, Venue: "V"}},
	{"Semantic Scholar papers", `{"corpusid":5,"title":"T","venue":"","journal":{"name":"J"},"externalids":{"DOI":"10.1/x"},"s2fieldsofstudy":[{"category":"Art"},{"category":"Art"}],"updated":"2022-01-31T18:04:02.146+01:00"}`,
		paper.Paper{ID: "5", Scheme: "s2", Title: "T", Venue: "J", DOI: "10.1/x", Fields: []string{"Art"}, Updated: "2022-01-31T17:04:02Z"}},
	{"Semantic Scholar abstracts", `{"corpusid":5,"abstract":"A","openaccessinfo":{"externalids":{"ArXiv":"1.2"}}}`,
		paper.Paper{ID: "5", Scheme: "s2", Abstract: "A", ArxivID: "1.2"}},
	{"Semantic Scholar s2orc", `{"corpusid":5,"content":{"text":"é😀Tü Aß","annotations":{"title":"[{\"start\":2,\"end\":4},{\"start\":2,\"end\":4}]","abstract":"[{\"start\":\"5\",\"end\":\"7\"}]"}}}`,
		paper.Paper{ID: "5", Scheme: "s2", Title: "Tü", Abstract: "Aß"}},
	{"peS2o", `{"id":"9","source":"s2ag/train","text":"T\n\nA\n\nB","created":"2001-02-03T00:00:00.000Z","added":"2020-01-01"}`,
		paper.Paper{ID: "9", Scheme: "s2", Title: "T", Abstract: "A\n\nB", Year: 2001, Date: "2001-02-03", Updated: "2020-01-01"}},
	{"peS2o", `{"id":"9","source":"s2orc","text":"T\n\nA\n\nBody"}`, paper.Paper{ID: "9", Scheme: "s2", Title: "T", Abstract: "A"}},
	{"arXiv snapshot", `{"id":"0704.0010","title":"T","abstract":"A","categories":"cs.CL math.CO","update_date":"2008-11-26","versions":[{"created":"Mon, 2 Apr 2007 19:18:42 GMT"},{"version":"v2"}]}`,
		paper.Paper{ID: "0704.0010", Version: 2, ArxivID: "0704.0010", Title: "T", Abstract: "A", Fields: []string{"cs.CL", "math.CO"}, Year: 2007, Date: "2007-04-02", Updated: "2008-11-26"}},
	{"OpenAlex works", `{"id":"W1","ids":{"pmid":"https://pubmed.ncbi.nlm.nih.gov/7"},"title":null,"display_name":"T","doi":"https://doi.org/10.1/x","keywords":[{"display_name":"k"}],"abstract_inverted_index":{"b":[1],"a":[0,999]},"primary_location":{"source":{"display_name":"V"}},"topics":[{"field":{"display_name":"Art"}}]}`,
		paper.Paper{ID: "W1", Scheme: "openalex", PMID: "7", Title: "T", Abstract: "a b a", DOI: "10.1/x", Venue: "V", Fields: []string{"Art"}}},
	{"Semantic Scholar s2orc_v2", `{"corpusid":5,"title":"T","body":{"text":"B"},"openaccessinfo":{"externalids":{"PubMed":"7"}}}`,
		paper.Paper{ID: "5", Scheme: "s2", Title: "T", PMID: "7"}},
	{"Crossref works", `{"DOI":"10.1/X","title":["T","Titre"],"subtitle":["S"],"abstract":"<jats:title>Abstract</jats:title>A","container-title":["J"],"subject":["Art"],"issued":{"date-parts":[[2024,3,5]]},"deposited":{"date-time":"2024-04-01T02:03:04Z"}}`,
		paper.Paper{Title: "T: S", Abstract: "A", DOI: "10.1/X", Venue: "J", Fields: []string{"Art"}, Year: 2024, Date: "2024-03-05", Updated: "2024-04-01T02:03:04Z"}},
	{"Crossref works", `{"DOI":"10.1/x","title":[],"container-title":[],"institution":[{"name":"V"}],"issued":{"date-parts":[[null]]},"posted":{"date-parts":[[2002,9]]}}`,
		paper.Paper{DOI: "10.1/x", Venue: "V", Year: 2002}},
	{"bioRxiv and medRxiv preprints", `{"doi":"10.1101/1","title":"T","abstract":"A","date":"2024-02-02","version":"2","category":"ecology","published":"10.1/2025","server":"medRxiv"}`,
		paper.Paper{Title: "T", Abstract: "A", DOI: "10.1101/1", Version: 2, Year: 2024, Date: "2024-02-02", Updated: "2024-02-02", Venue: "medRxiv", Fields: []string{"ecology"}}},
	{"Scopus export", `{"Title":"T","Abstract":"A","Author Keywords":"a, b","Index Keywords":"c","PubMed ID":7.0,"EID":"2-s2.0-1"}`,
		paper.Paper{ID: "2-s2.0-1", Title: "T", Abstract: "A", PMID: "7", Gold: []string{"a, b"}, Labelled: true, AuthorKeywords: true}},
	{"Scopus export", `{"Title":"T","Author Keywords":"","Index Keywords":"c","EID":"2-s2.0-1"}`, paper.Paper{ID: "2-s2.0-1", Title: "T"}},
	{"Web of Science export", `{"PT":"J","TI":"T","AB":"A","DE":"a; b","ID":"PLUS","PY":"2004","PD":"MAR 15","WC":"Art; Law","PM":"7","UT":"A1996"}`,
		paper.Paper{ID: "A1996", Scheme: "wos", Title: "T", Abstract: "A", PMID: "7", Year: 2004, Date: "2004-03-15", Fields: []string{"Art", "Law"}, Gold: []string{"a", "b"}, Labelled: true, AuthorKeywords: true}},
	{"Web of Science export", `{"TI":"T","AB":"A","ID":"PLUS","PY":"2004","PD":"JAN-FEB"}`, paper.Paper{Title: "T", Abstract: "A", Year: 2004}},
	{"Web of Science export", `{"Article Title":"T","Keywords Plus":"C","Publication Year":2004,"Publication Date":"MAR 5","UT (Unique WOS ID)":"WOS:1"}`,
		paper.Paper{ID: "WOS:1", Scheme: "wos", Title: "T", Year: 2004, Date: "2004-03-05"}},
	{"LDKP", `{"id":"0","sections":["Intro","Title","abstract"],"sec_text":[["x"],["A","b"],["C","d."]],"extractive_keyphrases":["b"],"abstractive_keyphrases":["e"]}`,
		paper.Paper{ID: "0", Title: "A b", Abstract: "C d.", Gold: []string{"b", "e"}, Labelled: true}},
	{"titles and abstracts", `{"id":"N/A","pmid":7,"doi":"10.1/x","abstract":"A","version":"v3"}`, paper.Paper{ID: "7", PMID: "7", DOI: "10.1/x", Abstract: "A", Version: 3}},
	{"titles and abstracts", `{"title":"T","type":"journal article","year":"2,004"}`, paper.Paper{Title: "T", Year: 2004}},
	{"keyphrase papers", `{"id":"1","abstract":"A","keyphrases":["a"],"text_hash":"f","labelled":true}`, paper.Paper{ID: "1", Abstract: "A"}},
	{"keyphrase papers", `{"id":"1","source_id":"1","id_scheme":"s2","abstract":"A","keyphrases":[],"text_hash":"f"}`, paper.Paper{ID: "1", Scheme: "s2", Abstract: "A"}},
	{"keyphrase papers", `{"id":"a:1","source_id":"1","id_scheme":"s2","abstract":"A","keyphrases":[],"text_hash":"f"}`, paper.Paper{ID: "a:1", Abstract: "A"}},
	{"prep documents", `{"id":"1","abstract":"A","keywords":[],"labelled":false,"tokenised":false,"news":true}`, paper.Paper{ID: "1", Abstract: "A", News: true}},
	{"titles and abstracts", `{"title":"T","abstract":null,"text":"the whole paper"}`, paper.Paper{Title: "T"}},
	{"titles and abstracts", `{"id":"1","title":"T"}`, paper.Paper{ID: "1", Title: "T"}},
	{"titles and abstracts", `{"abstract":"A","date":"01/02/2024"}`, paper.Paper{Abstract: "A", Year: 2024}},
	{"titles and abstracts", `{"abstract":"A","date":"01/02/2024"}` + "\n" + `{"abstract":"B","date":"13/02/2024"}`, paper.Paper{Abstract: "A", Year: 2024, Date: "2024-02-01"}},
	{"titles and abstracts", `{"abstract":"A","date":"01/02/2024"}` + "\n" + `{"abstract":"B","date":"2/13/2024"}`, paper.Paper{Abstract: "A", Year: 2024, Date: "2024-01-02"}},
	{"titles and abstracts", `{"abstract":"A","date":45292,"updated":1704067200000}`, paper.Paper{Abstract: "A", Year: 2024, Date: "2024-01-01", Updated: "2024-01-01T00:00:00Z"}},
}

func TestLayouts(t *testing.T) {
	for _, e := range examples {
		name, got, err := read(e.lines, FieldMap{})
		if err != nil || name != e.layout || !reflect.DeepEqual(got, e.want) {
			t.Errorf("%s\n got %s %+v, %v\nwant %s %+v", e.lines, name, got, err, e.layout, e.want)
		}
	}
}

func TestFaults(t *testing.T) {
	longWord := `{"abstract_inverted_index":{"` + strings.Repeat("x", 1<<20) + `":[` + strings.Repeat("1,", 20) + `1]}}`
	for line, tooLarge := range map[string]bool{
		`{"abstract":{"secret":"secret"}}`:                       false,
		`{"abstract_inverted_index":{"secret":[-1]}}`:            false,
		`{"abstract_inverted_index":"secret"}`:                   false,
		`{"abstract_inverted_index":{"secret":[2000000000000]}}`: true,
		longWord: true,
		`{"corpusid":1,"content":{"text":"secret","annotations":{"title":"[{\"start\":0,\"end\":7}]"}}}`: false,
	} {
		_, _, err := read(line, FieldMap{})
		if err == nil || strings.Contains(err.Error(), "secret") || errors.Is(err, ErrTooLarge) != tooLarge {
			t.Errorf("%.80s: %v", line, err)
		}
	}
}

func TestFieldMap(t *testing.T) {
	fields, err := NewFieldMap(map[string]string{"Title": "meta.Name", "abstract": "abstract.en", "id": "ids.1", "keywords": "a.b"})
	if err != nil {
		t.Fatal(err)
	}
	_, got, err := read(`{"title":"no","meta":{"name":"T"},"abstract":{"en":"A"},"ids":[1,2],"a.b":"x;y"}`, fields)
	want := paper.Paper{ID: "2", Title: "T", Abstract: "A", Gold: []string{"x", "y"}, Labelled: true}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []map[string]string{{"colour": "x"}, {"title": ""}, {"keyword": "a", "keywords": "b"}} {
		if _, err := NewFieldMap(bad); err == nil {
			t.Errorf("%v passed", bad)
		}
	}
}

func FuzzRecord(f *testing.F) {
	for _, e := range examples {
		f.Add(e.lines, "")
	}
	f.Add(`{"a":[{"b":"text"}]}`, "a.0.b")
	f.Fuzz(func(t *testing.T, lines, path string) {
		_, p, err := read(lines, FieldMap{paths: [fieldCount]string{abstractField: Key(path)}})
		if err != nil || !utf8.ValidString(lines) {
			return
		}
		if all := strings.Join(append(p.Gold, p.ID, p.Title, p.Abstract, p.Venue, p.DOI), " "); !utf8.ValidString(all) {
			t.Fatalf("broke a character: %q", all)
		}
		if again := date(rawjson.Quote(p.Date), unknownOrder); again != p.Date {
			t.Fatalf("date %q is not YYYY-MM-DD", p.Date)
		}
	})
}
