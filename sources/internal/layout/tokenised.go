package layout

import (
	"strings"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

// ReadSource fills p from a line of a tokenised source file.
func ReadSource(line string, p *paper.Paper) {
	p.Tokenised = true
	p.Title, p.Abstract, _ = CutTitle(respell(line))
}

// ReadTarget fills p from a line of a tokenised target file. Empty phrases and
// <peos> stay, since the published scores count them.
func ReadTarget(line string, p *paper.Paper) {
	p.Labelled = true
	p.Gold = strings.Split(respell(line), ";")
	for i, phrase := range p.Gold {
		p.Gold[i] = strings.TrimSpace(phrase)
	}
}

// CutTitle parts a source line at its first title mark. Without one, all is abstract.
func CutTitle(line string) (title, abstract string, marked bool) {
	const size = len("[sep]")
	for i := 0; i+size <= len(line); i++ {
		if line[i] != '[' && line[i] != '<' {
			continue
		}
		if mark := line[i : i+size]; strings.EqualFold(mark, "[sep]") || strings.EqualFold(mark, "<eos>") || strings.EqualFold(mark, "<eot>") {
			return strings.TrimSpace(line[:i]), strings.TrimSpace(line[i+size:]), true
		}
	}
	return "", strings.TrimSpace(line), false
}

func respell(s string) string { return strings.ReplaceAll(s, "<digit>", "[digit]") }

// exactPhrases returns all the strings of a list, empty ones too, or otherwise if v is no list.
func exactPhrases(v rawjson.Value, otherwise []string) []string {
	if v.Kind() != rawjson.List {
		return otherwise
	}
	var list []string
	v.Elements(func(phrase rawjson.Value) { list = append(list, respell(phrase.Text())) })
	return list
}

// deepKPG is DeepKPG's processed JSON, in which every text has a raw and a tokenised form.
var deepKPG = &layout{
	name:    "DeepKPG JSON",
	keys:    []string{"present_kps", "absent_kps"},
	matches: func(r Record) bool { return r.Get("present_kps").Kind() == rawjson.Map },
	read: func(r Record, p *paper.Paper) error {
		p.Labelled, p.Tokenised = true, true
		if title := r.at("title.tokenized"); title != "" {
			p.Title = respell(title.Text())
		}
		if abstract := r.at("abstract.tokenized"); abstract != "" {
			p.Abstract = respell(abstract.Text())
		}
		p.Gold = append(exactPhrases(r.at("present_kps.tokenized"), nil), exactPhrases(r.at("absent_kps.tokenized"), nil)...)
		return nil
	},
}

// sourceAndTarget holds both lines of a tokenised pair in one record.
var sourceAndTarget = &layout{
	name:    "tokenised src and tgt",
	keys:    []string{"src", "tgt"},
	matches: func(r Record) bool { return r.Get("src").Kind() == rawjson.String && !r.has("abstract") },
	read: func(r Record, p *paper.Paper) error {
		if !r.has("src") {
			return nil
		}
		ReadSource(r.Get("src").Text(), p)
		if target := r.Get("tgt"); target.Kind() != rawjson.Null {
			ReadTarget(target.Text(), p)
			p.Gold = exactPhrases(target, p.Gold)
		}
		return nil
	},
}
