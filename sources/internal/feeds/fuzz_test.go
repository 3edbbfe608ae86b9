package feeds

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"paperpipe/paper"
)

func FuzzPubMed(f *testing.F)       { fuzz(f, "pubmed.xml") }
func FuzzJATS(f *testing.F)         { fuzz(f, "jats.nxml") }
func FuzzOAI(f *testing.F)          { fuzz(f, "oai.xml") }
func FuzzAtom(f *testing.F)         { fuzz(f, "atom.xml") }
func FuzzMEDLINE(f *testing.F)      { fuzz(f, "medline.nbib") }
func FuzzWebOfScience(f *testing.F) { fuzz(f, "wos.txt") }
func FuzzRIS(f *testing.F)          { fuzz(f, "references.ris") }
func FuzzBibTeX(f *testing.F)       { fuzz(f, "references.bib") }

// fuzz reads any text in the sample's format. The records must not depend on how the bytes arrive,
// each must stand in the text on the line that it claims, and no paper may have broken characters.
func fuzz(f *testing.F, name string) {
	sample, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	f.Fuzz(func(t *testing.T, text string) {
		Detect(text)
		feed := Detect(string(sample))
		records := split(t, feed, bufio.NewReader(strings.NewReader(text)))
		slowly := split(t, Detect(string(sample)), bufio.NewReaderSize(iotest.HalfReader(strings.NewReader(text)), 64))
		if !reflect.DeepEqual(records, slowly) {
			t.Fatalf("a smaller buffer gives\n%+v\nin place of\n%+v", slowly, records)
		}
		lines := strings.SplitAfter(text, "\n")
		for _, r := range records {
			if r.Fault != nil || !utf8.ValidString(r.Text) {
				continue
			}
			first, _, _ := strings.Cut(r.Text, "\n")
			if !strings.Contains(text, r.Text) || !strings.Contains(lines[r.Line-1], first) {
				t.Fatalf("%q is not on line %d", r.Text, r.Line)
			}
			var p paper.Paper
			_, _ = feed.Read(r, []string{"title", "TI", "Article.Journal", "PMID.Version"}, &p)
			if all := p.ID + p.Title + p.Abstract + p.Venue + strings.Join(p.Gold, ""); !utf8.ValidString(all) {
				t.Fatalf("%q is not UTF-8", all)
			}
		}
	})
}

func split(t *testing.T, feed *Feed, r *bufio.Reader) (records []Record) {
	for next := feed.Records(r, 1<<20); ; {
		record, err := next()
		if errors.Is(err, io.EOF) || isDamage(err) {
			return records
		} else if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
}
