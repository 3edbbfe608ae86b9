package published

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Method is a system that the paper has scores of.
type Method struct {
	Name string // unique: the paper's own name where that is
	Size string
	Ours string // the recipe or model that repeats it, if one alone does

	family Family
	label  string // in results.tsv
}

// A line has a table's number, a method and its size, a test set, a group of phrases, F1@5 and F1@M.
// They are the figures that Tables 9 to 12 lack, and the two on which Table 2 differs from those.
//
//go:embed others.tsv
var others string

func otherLines() (lines [][]string) {
	for _, line := range strings.Split(strings.TrimSpace(others), "\n")[1:] {
		lines = append(lines, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return lines
}

// ours has the methods that our recipes and models do not go by the lower-cased names of.
var ours = map[string]string{
	"KP-Miner": "kpminer", "SIFRank+": "sifrank", "Liang et al. (2021)": "liang",
	"Transformer tagger": "tagger-transformer", "Transformer+CRF": "tagger-transformer-crf",
	"BERT-base": "tagger-bert", "BERT-base+CRF": "tagger-bert-crf", "SciBERT": "tagger-scibert", "SciBERT+CRF": "tagger-scibert-crf",
	"RoBERTa-base": "tagger-roberta", "RoBERTa-base+CRF": "tagger-roberta-crf",
	"ExHiRD-h": "exhird", "Transformer": "copy-transformer", "SciBART-base": "scibart", "BART-base": "bart", "T5-base": "t5",
	"SciBART zero-shot": "scibart-oagkx", "KeyBART zero-shot": "bloomberg/KeyBART",
}

// Methods lists those of Tables 9 to 12, and then those that only Tables 4, 5 and 7 have.
var Methods = sync.OnceValue(func() (all []*Method) {
	add := func(m *Method) {
		if m.Ours = ours[m.Name]; m.Ours == "" {
			m.Ours = strings.ToLower(m.Name)
		}
		if !slices.ContainsFunc(all, func(other *Method) bool { return other.Name == m.Name }) {
			all = append(all, m)
		}
	}
	for _, r := range TestSets[0].Results() {
		m := &Method{Name: r.Method, Size: r.Size, family: r.Family, label: r.Method}
		if r.Family == Extraction && r.Method == "Transformer" {
			m.Name += " tagger"
		}
		add(m)
	}
	for _, line := range otherLines() {
		add(&Method{Name: line[1], Size: line[2]})
	}
	return all
})

// F1 returns the method's score times 100, as in Result. Where two tables disagree it is that
// of the table of this number if that is one of them, and otherwise that of Tables 9 to 12.
func (m *Method) F1(table int, s TestSet, group, at string) (f1 float64, found bool) {
	column := slices.Index([]string{"@5", "@M"}, at)
	if column < 0 {
		return 0, false
	}
	for _, line := range otherLines() {
		if line[1] == m.Name && line[3] == s.Name && line[4] == group && (m.label == "" || line[0] == strconv.Itoa(table)) {
			f1, err := strconv.ParseFloat(line[5+column], 64)
			return f1, err == nil
		}
	}
	for _, r := range s.Results() {
		if r.Family == m.family && r.Method == m.label {
			f1, found = r.F1[group][at]
		}
	}
	return f1, found
}
