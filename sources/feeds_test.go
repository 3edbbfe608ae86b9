package sources

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/paper"
)

var feedSamples = []string{"pubmed.xml", "medline.nbib", "jats.nxml", "oai.xml", "atom.xml", "wos.txt", "references.ris", "references.bib"}

func feedSample(name string) string {
	return string(must(os.ReadFile(filepath.Join("internal", "feeds", "testdata", name))))
}

// readFeed gives the file a name that says nothing of its format.
func readFeed(t *testing.T, o Options, text string) (paper.Batch, error) {
	return readPaths(t, o, filepath.Join(files{"f.txt": text}.write(t), "f.txt"))
}

func withKeywords(p paper.Paper, keywords ...string) paper.Paper {
	p.Gold, p.Labelled, p.AuthorKeywords = keywords, true, true
	return p
}

func pubMedPapers(versions ...int) []paper.Paper {
	return []paper.Paper{
		withKeywords(paper.Paper{
			ID: "101", Scheme: "pmid", PMID: "101", DOI: "10.5555/soil.101", Version: versions[0],
			Title:    "Nitrogen uptake by Poa alpina in subalpine pasture.",
			Abstract: "AIMS: We traced nitrogen in grazed plots. RESULTS: Uptake fell (p < 0.05) where pH > 6 & slopes faced north at 4°C.",
			Year:     2023, Date: "2023-10-02", Updated: "2024-03-09", Venue: "Soil & Roots",
		}, "grazing", "N2 fixation"),
		{
			ID: "102", Scheme: "pmid", PMID: "102", DOI: "10.5555/book", Version: versions[1],
			Title: "A Handbook of Fins", Abstract: "Fins regrow.", Year: 2019, Date: "2019-05-07", Venue: "A Handbook of Fins",
		},
		{ID: "103", Scheme: "pmid", PMID: "103", Version: versions[1], Title: "Die Flosse.", Abstract: "Fins grow back."},
	}
}

var feedPapers = map[string][]paper.Paper{
	"pubmed.xml":   pubMedPapers(2, 1),
	"medline.nbib": pubMedPapers(0, 0),
	"jats.nxml": {
		withKeywords(paper.Paper{
			ID: "PMC3001", PMID: "201", DOI: "10.5555/fibre", Title: "Loss in multicore fibres: a field trial",
			Abstract: "Aim: Cores leak. We cooled them with CO<sub>2</sub>. Result: Loss falls as " +
				"<mml:math><mml:msup><mml:mi>n</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math> for n\u00a0< 8.",
			Year: 2021, Date: "2021-02-04", Venue: "Fibre Letters", Fields: []string{"Physics"},
		}, "crosstalk", "optical fibre"),
		withKeywords(paper.Paper{ID: "10.5555/solo", Scheme: "doi", DOI: "10.5555/solo", Title: "Carbon in soil", Abstract: "We measured carbon."}, "soil"),
	},
	"oai.xml": {
		{
			ID: "2401.00001", Scheme: "arxiv", ArxivID: "2401.00001", DOI: "10.5555/a", Title: "Sparse codes", Abstract: "Codes with $d<n$ exist.",
			Year: 2024, Date: "2024-01-02", Updated: "2024-05-01", Fields: []string{"cs.IT", "math.CO"},
		},
		{
			ID: "hep-th/9901001", Scheme: "arxiv", ArxivID: "hep-th/9901001", Title: "Branes", Abstract: "Branes bend.", Version: 2,
			Year: 1999, Date: "1999-01-01", Updated: "2024-05-01", Fields: []string{"hep-th"}, Venue: "J. Branes 1 (1999) 2",
		},
		{
			ID: "2401.00003", Scheme: "arxiv", ArxivID: "2401.00003", DOI: "10.5555/knot", Title: "Knots", Abstract: "Knots untie.",
			Year: 2024, Date: "2024-01-03", Updated: "2024-05-01", Fields: []string{"Mathematics - Geometric Topology"},
		},
	},
	"atom.xml": {
		{
			ID: "2401.00001", Scheme: "arxiv", ArxivID: "2401.00001", DOI: "10.5555/a", Title: "Sparse codes", Abstract: "Codes exist.", Version: 3,
			Year: 2024, Date: "2024-01-02", Updated: "2024-05-02T01:00:00Z", Fields: []string{"math.CO", "cs.IT"}, Venue: "Codes 3",
		},
		{ID: "2401.00002", Scheme: "arxiv", ArxivID: "2401.00002", Title: "Dense codes", Abstract: "Dense codes exist too.", Version: 2},
	},
	"wos.txt": {
		withKeywords(paper.Paper{
			ID: "WOS:000000000000001", Scheme: "wos", PMID: "301", DOI: "10.5555/meadow", Title: "Grazing and carbon in alpine meadows",
			Abstract: "Carbon fell (p < 0.05).", Year: 2004, Date: "2004-03-20", Venue: "SOIL LETTERS", Fields: []string{"Soil Science", "Ecology"},
		}, "soil carbon", "sheep grazing"),
		{ID: "302", Scheme: "pmid", PMID: "302", Title: "Fins", Abstract: "Fins regrow.", Year: 2020},
	},
	"references.ris": {
		withKeywords(paper.Paper{
			ID: "10.5555/meadow", Scheme: "doi", DOI: "10.5555/meadow", Title: "Grazing and carbon",
			Abstract: "Carbon fell in UK - based plots. Roots thinned.", Year: 2004, Date: "2004-03-20", Venue: "Soil Letters",
		}, "soil carbon", "ER", "HER2- cells"),
		{ID: "302", Scheme: "pmid", PMID: "302", Title: "Fins", Abstract: "Fins regrow.", Year: 2011, Date: "2011-03-01"},
		{ID: "2-s2.0-42", Scheme: "scopus", PMID: "303", Title: "Knots", Abstract: "Knots untie."},
	},
	"references.bib": {
		withKeywords(paper.Paper{
			ID: "10.5555/a_b", Scheme: "doi", DOI: "10.5555/a_b", Title: "Grazing by Müller's Ovis and CO<sub>2</sub> — a étude",
			Abstract: `Carbon fell by 5% (p < 0.05) & $x_{i}$ rose in "wet" plots of ~3 ha.`, Year: 2004, Date: "2004-03-20", Venue: "Soil Letters",
		}, "soil carbon", "grazing"),
		{ID: "2401.00001", Scheme: "arxiv", ArxivID: "2401.00001", Title: "Sparse (and dense) codes", Year: 2024, Date: "2024-01-02", Fields: []string{"cs.IT"}},
		withKeywords(paper.Paper{ID: "2-s2.0-42", Scheme: "scopus", Title: "Knots"}, "knots", "links, braids"),
		withKeywords(paper.Paper{ID: "WOS:000000000000001", Scheme: "wos", Title: "Fins"}, "fins, caudal", "regrowth"),
	},
}

func TestFeedFields(t *testing.T) {
	deletions := map[string]string{"pubmed.xml": "deleted pmid 7 ;deleted  8.2 ;", "oai.xml": "deleted arxiv 2401.00004 2024-05-01;"}
	for _, name := range feedSamples {
		text := feedSample(name)
		for form, saved := range map[string]string{
			"plain": text, "Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "no last line break": gzipped(strings.TrimSpace(text)),
			"pasted": strings.NewReplacer("TI  - ", "TI\u00a0\u00a0–\u00a0", "\nTI G", "\nTI\u00a0G", "FN ", "FN\u00a0").Replace(text),
		} {
			t.Run(name+" "+form, func(t *testing.T) {
				b, rejects := must(readFeed(t, Options{}, saved)), ""
				equal(t, unplaced(b.Papers), feedPapers[name])
				for _, r := range b.Rejects {
					rejects += fmt.Sprintf("%s %s %s %s;", r.Reason, r.Scheme, r.ID, r.Updated)
				}
				equal(t, rejects, deletions[name])
			})
		}
		t.Run(name+" twice", func(t *testing.T) {
			b := must(readFeed(t, Options{}, text+"\ufeff"+text))
			equal(t, unplaced(b.Papers), append(feedPapers[name], feedPapers[name]...))
		})
	}
}

func TestBadFeedRecordCostsOnlyItself(t *testing.T) {
	for _, c := range []struct{ name, old, new, want, detail string }{
		{"pubmed.xml", "&lt; 0.05", "< 0.05", "102 103 5", "line 20"},
		{"pubmed.xml", "</Journal>", "", "102 103 5", "does not match"},
		{"pubmed.xml", `Owner="NLM">`, `Owner="NLM>`, "102 103 5", "line 6"},
		{"pubmed.xml", "</PubmedArticle>", "", "102 103 5", "</PubmedArticle> is missing"},
		{"pubmed.xml", "<PubmedBookArticle>", "", "101 103 47", "<PubmedBookArticle> is missing"},
		{"pubmed.xml", ">101</PMID>", "></PMID>", "102 103 5", "no PMID"},
		{"pubmed.xml", "<Language>", strings.Repeat("<a>", 300), "102 103 5", "200 nested elements"},
		{"oai.xml", "<oai_dc:dc>", "<oai_dc:dc><", "2401.00001 hep-th/9901001 13", "line 14"},
		{"medline.nbib", "PMID- 102", "PMID- x", "101 103 25", "no PMID"},
		{"medline.nbib", "PMID- 101", "", "102 103 3", "no PMID"},
		{"medline.nbib", "PMID- 102", "TI  - Fins", "103 2", "two titles"},
		{"wos.txt", "ER\n", "", "302 3", "ER line is missing"},
		{"references.ris", "ER  - \n", "", "302 2-s2.0-42 4", "ER line is missing"},
		{"references.bib", "{M", "{{M", "2401.00001 2-s2.0-42 WOS:000000000000001 4", "braces"},
		{"references.bib", "@article{ WOS", "@article WOS", "10.5555/a_b 2401.00001 2-s2.0-42 17", "after its type"},
		{"references.bib", `"Soil"`, "\"S\xf6il\"", "10.5555/a_b 2401.00001 2-s2.0-42 WOS:000000000000001 2", "--encoding"},
		{"references.bib", "2004,", "2004", "2401.00001 2-s2.0-42 WOS:000000000000001 4", "comma"},
		{"references.bib", "year = 2004", "year 2004", "2401.00001 2-s2.0-42 WOS:000000000000001 4", "line 7"},
	} {
		b := must(readFeed(t, Options{}, strings.Replace(feedSample(c.name), c.old, c.new, 1)))
		var got []string
		for _, p := range b.Papers {
			got = append(got, p.ID)
		}
		for _, r := range b.Rejects {
			if r.Reason != paper.Deleted {
				got = append(got, fmt.Sprint(r.SourceLine))
				says(t, errors.New(r.Detail), c.detail)
			}
		}
		equal(t, strings.Join(got, " "), c.want)
	}
}

// A file that is cut anywhere gives no altered paper. Only where a format has no end mark may a cut between records pass.
func TestCutOffFeed(t *testing.T) {
	for _, name := range feedSamples {
		text, want := strings.TrimSpace(feedSample(name)), feedPapers[name]
		hasEndMark := strings.HasSuffix(text, ">") || strings.HasSuffix(text, "EF")
		for n := len(text) / 2; n < len(text); n += 13 {
			b, err := readFeed(t, Options{}, text[:n])
			if _, damaged := errors.AsType[*DamageError](err); !damaged && (err != nil || hasEndMark) {
				t.Fatalf("%s cut at %d: %v", name, n, err)
			}
			if got := unplaced(b.Papers); len(got) > 0 && (name != "medline.nbib" || err != nil) {
				equal(t, got, want[:len(got)])
			}
		}
	}
	for _, before := range []string{"slopes faced", "OABL- eng"} {
		text, _, _ := strings.Cut(feedSample("medline.nbib"), before)
		_, err := readFeed(t, Options{}, text)
		says(t, err, "cut off", "SO line")
	}
}

func TestFeedEntitiesAreNotExpanded(t *testing.T) {
	secret := filepath.Join(files{"secret": "SECRET"}.write(t), "secret")
	b := must(readFeed(t, Options{}, `<!DOCTYPE PubmedArticleSet [<!ENTITY file SYSTEM "file://`+secret+`"><!ENTITY a "aaa"><!ENTITY b "&a;&a;">]>
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>&file; &b; &beta;</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>`))
	equal(t, b.Papers[0].Title, "&file; &b; β")

	bomb := `@string{m = "` + strings.Repeat("x", 1000) + "\"}\n" + strings.Repeat("@string{m = m # m # m # m}\n", 20) + "@misc{k, title = {T}}\n"
	b = must(readFeed(t, Options{}, bomb))
	equal(t, []string{b.Papers[0].Title, b.Rejects[0].Reason}, []string{"T", "too_large"})
}

func TestServerErrorsInFeeds(t *testing.T) {
	const page = `<OAI-PMH><responseDate>2024-05-02T00:00:00Z</responseDate><request>oai</request>%s</OAI-PMH>`
	equal(t, brief(must(readFeed(t, Options{}, fmt.Sprintf(page, `<error code='noRecordsMatch'>Empty.</error>`)))), "")
	_, err := readFeed(t, Options{}, fmt.Sprintf(page, `<error code="badResumptionToken"/>`))
	says(t, err, "badResumptionToken")
	_, err = readFeed(t, Options{}, `<?xml version="1.0"?>`+fmt.Sprintf(page, `<ListIdentifiers><header/></ListIdentifiers>`))
	says(t, err, "OAI-PMH records")
	_, err = readFeed(t, Options{}, `<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/api/errors#x</id><summary>bad id</summary></entry></feed>`)
	says(t, err, "bad id")
}

func TestNoteAboveTaggedText(t *testing.T) {
	for _, name := range []string{"medline.nbib", "wos.txt", "references.ris", "references.bib"} {
		equal(t, unplaced(must(readFeed(t, Options{}, "Search of 3 May\n\n"+feedSample(name))).Papers), feedPapers[name])
	}
}

func TestDocumentsAreNotFeeds(t *testing.T) {
	for _, text := range []string{
		"PT scans of the knee\nER visits fell after the scans.\n",
		"FN and FP rates\nPT was given to all.\n",
		"Sparse codes\n" + strings.Repeat("Codes exist. ", 40) + "\n@article{us,\n title = {Sparse codes}\n}\n",
		"<p>Codes exist.</p>\n",
	} {
		equal(t, brief(must(readFeed(t, Options{}, text))), "f.txt:1 f")
	}
}

func TestRISIDsAndKeywordsByDatabase(t *testing.T) {
	for fields, want := range map[string]string{
		"ID  - 77\nKW  - fins":                                                   `10.5555/x "" [fins]`,
		"C3  - PUBMED 9,EMBASE 8":                                                `10.5555/x "9" []`,
		"KW  - fins\nKW  - Animals":                                              `10.5555/x "" []`,
		"KW  - fins\nKW  - Fins/*growth":                                         `10.5555/x "" []`,
		"KW  - fins\nKW  - REGROWTH\nAN  - WOS:0001":                             `WOS:0001 "" []`,
		"KW  - fins\nDB  - Embase\nDB  - Medline\nU2  - L5\nC5  - 9":             `L5 "9" []`,
		"DB  - Ovid MEDLINE(R)\nID  - 77\nL2  - http://ovid.example/?T=JS&AN=77": `77 "77" []`,
		"DB  - Ovid MEDLINE(R)\nID  - 7\nL2  - http://ovid.example/?T=JS&AN=77":  `10.5555/x "" []`,
		"DB  - MEDLINE\nAN  - 77\nUR  - https://proquest.example/77":             `10.5555/x "" []`,
	} {
		p := must(readFeed(t, Options{}, "TY  - JOUR\nTI  - Fins\nDO  - 10.5555/x\n"+fields+"\nER  - \n")).Papers[0]
		equal(t, fmt.Sprintf("%s %q %v", p.ID, p.PMID, p.Gold), want)
	}
}

func TestFeedFieldMap(t *testing.T) {
	b := must(readFeed(t, Options{Fields: map[string]string{
		"extra.mesh": "DescriptorName", "extra.codes": "MeshHeading.DescriptorName.UI", "extra.issn": "journal.issn", "keywords": "Keyword",
	}}, feedSample("pubmed.xml")))
	equal(t, b.Papers[0].Extra, `{"codes":["D012987","D009584"],"issn":"1234-5678","mesh":["Soil","Nitrogen"]}`)
	equal(t, b.Papers[0].Gold, []string{"Plant Biology", "grazing", "N2 fixation"})
	equal(t, b.Papers[0].AuthorKeywords, true)

	b = must(readFeed(t, Options{Fields: map[string]string{"id": "key", "extra.plus": "Keywords-Plus"}}, feedSample("references.bib")))
	equal(t, []string{b.Papers[0].ID, b.Papers[2].ID, b.Papers[2].Scheme, b.Papers[3].Extra}, []string{"key1", "Le, Jr.2020", "", `{"plus":"ZEBRAFISH"}`})
	_, err := readFeed(t, Options{Fields: map[string]string{"abstract": "XY"}}, feedSample("references.ris"))
	says(t, err, "--field abstract=")
}

func TestPubMedCentralPackage(t *testing.T) {
	b := must(files{"PMC3001.tar.gz": gzipped(tarred(
		"PMC3001/f1.jpg", "\xff\xd8\xff\xe0", "PMC3001/data.csv", "a,b\n1,2\n", "PMC3001/a.nxml", feedSample("jats.nxml"), "PMC3001/a.pdf", "%PDF-1.4",
	))}.read(t))
	equal(t, unplaced(b.Papers), feedPapers["jats.nxml"])
}

// A job resumes by counting chunks, so their ends must not depend on the compression or the pass.
func TestFeedChunks(t *testing.T) {
	text := strings.Repeat(feedSample("pubmed.xml"), 300)
	var sizes [][]int
	for _, in := range must(Discover(t.Context(), []string{files{"a.xml": text, "b.xml.gz": gzipped(text)}.write(t)}, Options{})) {
		var chunks []int
		check(EachChunk(t.Context(), in, 0, func(c Chunk, _ int64) error {
			chunks = append(chunks, c.Len())
			return nil
		}))
		sizes = append(sizes, chunks)
		equal(t, []any{in.Layout, in.Format, in.Labelled}, []any{"PubMed", "XML", true})
	}
	equal(t, sizes, [][]int{{512, 512, 476}, {512, 512, 476}})
}
