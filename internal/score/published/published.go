// Package published holds the figures of Wu, Ahmad and Chang, "Pre-trained Language
// Models for Keyphrase Generation: A Thorough Empirical Study": the test sets of
// its Table 6 and the scores of all its other tables.
package published

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"paperpipe/internal/score"
)

// TestSet is a row of Table 6.
type TestSet struct {
	Name string
	score.Statistics
	News bool
}

// TestSets are in the paper's order.
var TestSets = []TestSet{
	{"KP20k", statistics(20000, 5.3, 37.1, 2.0), false},
	{"Inspec", statistics(500, 9.8, 26.4, 2.5), false},
	{"Krapivin", statistics(400, 5.9, 44.3, 2.2), false},
	{"NUS", statistics(211, 11.7, 45.6, 2.2), false},
	{"SemEval", statistics(100, 14.7, 57.4, 2.4), false},
	{"KPTimes", statistics(20000, 5.0, 37.8, 2.0), true},
}

func statistics(documents int, phrases, absent, words float64) score.Statistics {
	return score.Statistics{Documents: documents, KeyphrasesPerDocument: phrases, AbsentPercent: absent, WordsPerKeyphrase: words}
}

// Tables names the two that hold a set's scores.
func (s TestSet) Tables() string {
	if s.News {
		return "Tables 11 and 12"
	}
	return "Tables 9 and 10"
}

// Family is a block of the tables.
type Family string

const (
	Baseline   Family = "baseline"   // extraction without a trained neural network
	Extraction Family = "extraction" // sequence labelling
	Generation Family = "generation"
)

// Result is one method's scores on one test set.
type Result struct {
	Family Family
	Method string // with Family it is unique: there are two Transformers
	Size   string // parameters, as in "140M"; empty for a baseline
	// F1 is times 100, by group ("present", "absent") and cut-off ("@5", "@M"),
	// as in score.Scores. What the paper leaves blank is missing.
	F1 map[string]map[string]float64
}

// A line has the phrases' group, the family, method and size, and then F1@5 and
// F1@M on each of TestSets. Table 11's BERT-base-G and RoBERTa-base-G go by the
// names that the other tables give them.
//
//go:embed results.tsv
var results string

// Results returns the methods that have a score on a set, in the paper's order.
func (s TestSet) Results() []Result {
	lines := strings.Split(strings.TrimSpace(results), "\n")
	first := slices.Index(strings.Fields(lines[0]), s.Name+"@5")
	if first < 0 {
		return nil
	}
	var all []Result
	for _, line := range lines[1:] {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		f1 := map[string]float64{}
		for i, at := range []string{"@5", "@M"} {
			if value, err := strconv.ParseFloat(cells[first+i], 64); err == nil {
				f1[at] = value
			}
		}
		if len(f1) == 0 {
			continue
		}
		group, family, method := cells[0], Family(cells[1]), cells[2]
		i := slices.IndexFunc(all, func(r Result) bool { return r.Family == family && r.Method == method })
		if i < 0 {
			i, all = len(all), append(all, Result{family, method, strings.Trim(cells[3], "-"), map[string]map[string]float64{}})
		}
		all[i].F1[group] = f1
	}
	return all
}
