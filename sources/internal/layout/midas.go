package layout

import (
	"strings"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

var treebank = strings.NewReplacer(
	"-LRB-", "(", "-RRB-", ")", "-LSB-", "[", "-RSB-", "]", "-LCB-", "{", "-RCB-", "}",
	"-lrb-", "(", "-rrb-", ")", "-lsb-", "[", "-rsb-", "]", "-lcb-", "{", "-rcb-", "}",
)

// midas gives title and abstract as one list of cased tokens.
var midas = &layout{
	name: "midas",
	keys: []string{"document", "doc_bio_tags", "extractive_keyphrases", "abstractive_keyphrases"},
	matches: func(r Record) bool {
		return r.has("document") && r.hasAny("extractive_keyphrases", "doc_bio_tags")
	},
	read: func(r Record, p *paper.Paper) error {
		tokens := exactPhrases(r.Get("document"), []string{r.Get("document").Text()})
		if r.has("document") {
			p.Abstract = treebank.Replace(strings.Join(tokens, " "))
		}
		p.Labelled = true
		if r.has("extractive_keyphrases") {
			p.Gold = append(phrases(r.Get("extractive_keyphrases"), ";"), phrases(r.Get("abstractive_keyphrases"), ";")...)
		} else {
			p.Gold = tagged(tokens, r.Get("doc_bio_tags"))
		}
		for i, phrase := range p.Gold {
			p.Gold[i] = treebank.Replace(phrase)
		}
		return nil
	},
}

// tagged returns the phrases that B and I tags mark.
func tagged(tokens []string, tags rawjson.Value) []string {
	var found []string
	marks := exactPhrases(tags, nil)
	n := min(len(tokens), len(marks))
	for start := 0; start < n; {
		end := start + 1
		if marks[start] == "B" || marks[start] == "I" {
			for end < n && marks[end] == "I" {
				end++
			}
			found = append(found, strings.Join(tokens[start:end], " "))
		}
		start = end
	}
	return distinct(found)
}
