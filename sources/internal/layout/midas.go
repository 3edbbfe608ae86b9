package layout

import (
	"errors"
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
		readMidasGold(r, tokens, p)
		return nil
	},
}

// ldkp has whole papers, as the names of their sections and the tokens of each.
var ldkp = &layout{
	name:    "LDKP",
	keys:    []string{"sections", "sec_text"},
	matches: func(r Record) bool { return r.has("sections", "sec_text") },
	read: func(r Record, p *paper.Paper) error {
		sections, i := exactPhrases(list(r.Get("sections")), nil), 0
		list(r.Get("sec_text")).Elements(func(tokens rawjson.Value) {
			var into *string
			switch i++; {
			case i > len(sections):
			case Key(sections[i-1]) == "title":
				into = &p.Title
			case Key(sections[i-1]) == "abstract":
				into = &p.Abstract
			}
			if into != nil && *into == "" {
				*into = treebank.Replace(strings.Join(exactPhrases(tokens, []string{tokens.Text()}), " "))
			}
		})
		if i != len(sections) {
			return errors.New("sections and sec_text differ in length")
		}
		if r.has("extractive_keyphrases") {
			readMidasGold(r, nil, p)
		}
		return nil
	},
}

func readMidasGold(r Record, tokens []string, p *paper.Paper) {
	p.Labelled = true
	if r.has("extractive_keyphrases") {
		p.Gold = append(phrases(r.Get("extractive_keyphrases"), ";"), phrases(r.Get("abstractive_keyphrases"), ";")...)
	} else {
		p.Gold = tagged(tokens, r.Get("doc_bio_tags"))
	}
	for i, phrase := range p.Gold {
		p.Gold[i] = treebank.Replace(phrase)
	}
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
