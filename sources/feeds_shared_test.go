package sources

import (
	"encoding/json"
	"html"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

// The counts were taken from the files' own opening marks.
func TestSharedFeedsGiveEachRecordOnce(t *testing.T) {
	for name, want := range map[string][2]int{
		"pubmed/pubmedsample_2019.xml.gz": {176, 7}, "pubmed/pubmed26n1334.xml.gz": {30}, "pubmed/pubmed20n1016.xml.gz": {26, 262},
		"medline/Pubmed.nbib": {20}, "jats/pone.0046493.nxml": {1}, "jats/ehp-116-1694.nxml": {1},
		"arxiv/oai-arxiv.xml": {12}, "arxiv/oai-arxivraw.xml": {1}, "arxiv/atom.xml": {20}, "wos/savedrecs.txt": {32},
		"ris/scopus.ris": {6}, "ris/zotero.ris": {100}, "ris/embase.ris": {6}, "ris/endnote.txt": {6},
		"bibtex/scopus.bib": {24}, "bibtex/wos.bib.gz": {210},
	} {
		t.Run(name, func(t *testing.T) {
			b := must(readPaths(t, Options{}, testenv.Shared(t, "data", "feeds", name)))
			ids := map[string]bool{}
			for _, p := range b.Papers {
				if ids[p.ID] = true; p.Title == "" || p.Year == 0 {
					t.Errorf("%s lacks its title or year", p.ID)
				}
			}
			for _, r := range b.Rejects {
				equal(t, r.Reason, paper.Deleted)
			}
			equal(t, [3]int{len(b.Papers), len(ids), len(b.Rejects)}, [3]int{want[0], want[0], want[1]})
		})
	}
}

func TestSharedFeedsAgreeWithPythonParsers(t *testing.T) {
	var paths []string
	for _, format := range []string{"pubmed", "medline", "ris", "bibtex"} {
		paths = append(paths, must(filepath.Glob(filepath.Join(testenv.Shared(t, "data", "feeds", format), "*")))...)
	}
	var theirs [][]paper.Paper
	check(json.Unmarshal(testenv.Python(t, append([]string{filepath.Join("internal", "feeds", "testdata", "peers.py")}, paths...)...), &theirs))
	// Biopython keeps all inline tags, and the indentation of MathML.
	tags, indentation := regexp.MustCompile(`</?(i|b|u|sub|sup|(mml:)?m[a-z]+)( xmlns[^>]*)?>`), regexp.MustCompile(`>\s+<(/?m)`)
	plain := func(text string) string {
		text = tags.ReplaceAllString(indentation.ReplaceAllString(text, "><$1"), "")
		return strings.Join(strings.Fields(html.UnescapeString(text)), " ")
	}
	for i, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			ours := must(readPaths(t, Options{}, path)).Papers
			if len(ours) != len(theirs[i]) {
				t.Fatalf("%d papers, and the peer has %d", len(ours), len(theirs[i]))
			}
			for j, want := range theirs[i] {
				equal(t, plain(ours[j].Title), plain(want.Title))
				equal(t, plain(ours[j].Abstract), plain(want.Abstract))
				equal(t, ours[j].DOI, html.UnescapeString(want.DOI))
				if want.PMID != "" {
					equal(t, ours[j].ID, want.PMID)
				}
			}
		})
	}
}
