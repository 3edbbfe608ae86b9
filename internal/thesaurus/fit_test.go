package thesaurus

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"paperpipe/internal/extract"
	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

// indexed is a paper with the headings that the National Library of Medicine gave it.
type indexed struct {
	ID, Title, Abstract string
	MeSH                []string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// developmentPapers are a third of mesh-papers.jsonl.gz, and PubMed's sample papers that are not in that file.
func developmentPapers(t *testing.T) (papers []indexed) {
	read := func(path string) []byte {
		f := must(decompress.OpenText(path))
		defer f.Close()
		return must(io.ReadAll(f))
	}
	known := map[string]bool{}
	key := func(title string) string { return strings.TrimRight(strings.ToLower(title), ".") }
	for line := range strings.Lines(string(read(testenv.Shared(t, "data/vocabularies/mesh-papers.jsonl.gz")))) {
		var p indexed
		must(0, json.Unmarshal([]byte(line), &p))
		if known[key(p.Title)] = true; must(strconv.ParseUint(p.ID, 16, 64))%3 == 0 {
			papers = append(papers, p)
		}
	}
	markup := regexp.MustCompile(`</?(i|b|u|sub|sup)>`)
	for _, path := range must(filepath.Glob(testenv.Shared(t, "data/feeds/pubmed") + "/*.xml.gz")) {
		var set struct {
			Citations []struct {
				Title    string   `xml:"Article>ArticleTitle"`
				Abstract []string `xml:"Article>Abstract>AbstractText"`
				MeSH     []string `xml:"MeshHeadingList>MeshHeading>DescriptorName"`
			} `xml:"PubmedArticle>MedlineCitation"`
		}
		must(0, xml.Unmarshal(markup.ReplaceAll(read(path), nil), &set))
		for _, c := range set.Citations {
			if strings.Join(c.Abstract, "") != "" && len(c.MeSH) > 0 && !known[key(c.Title)] {
				papers = append(papers, indexed{Title: c.Title, Abstract: strings.Join(c.Abstract, " "), MeSH: c.MeSH})
			}
		}
	}
	return papers
}

// With -v this prints the weights to put in rank.go after a change to the evidence or to the built-in model.
func TestTheWeightsFitTheDevelopmentPapers(t *testing.T) {
	type vector = [len(weights)]float64
	mesh, model := must(Load(testenv.Shared(t, "data/vocabularies/mesh-2015.tsv.gz"))), must(extract.Open(extract.Builtin, extract.Options{}))
	papers := developmentPapers(t)
	examples := map[bool][]vector{}
	for _, p := range papers {
		phrases, _ := model.Extract(&paper.Paper{Title: p.Title, Abstract: p.Abstract})
		for c, e := range mesh.evidence(p.Title, p.Abstract, phrases) {
			chosen := slices.Contains(p.MeSH, mesh.concepts[c].label)
			examples[chosen] = append(examples[chosen], e.features())
		}
	}
	n := float64(len(examples[true]) + len(examples[false]))
	logLoss := func(w vector) (loss float64, gradient vector) {
		for chosen, sign := range map[bool]float64{true: 1, false: -1} {
			for _, x := range examples[chosen] {
				right := 1 / (1 + math.Exp(-sign*dot(w, x)))
				loss -= math.Log(right) / n
				for i := range x {
					gradient[i] -= sign * (1 - right) * x[i] / n
				}
			}
		}
		return loss, gradient
	}
	var fitted, velocity vector
	for range 500 { // gradient descent with momentum
		_, gradient := logLoss(fitted)
		for i := range fitted {
			velocity[i] = 0.95*velocity[i] - 0.3*gradient[i]
			fitted[i] += velocity[i]
		}
	}
	best, _ := logLoss(fitted)
	ours, _ := logLoss(weights)
	t.Logf("%d papers give %.2f, with a log loss of %.4f against %.4f", len(papers), fitted, best, ours)
	if ours > 1.03*best {
		t.Error("the weights are out of date")
	}
}
