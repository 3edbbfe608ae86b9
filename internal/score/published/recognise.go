package published

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/score"
)

// Gold is what is known of the documents that were scored, and how.
type Gold struct {
	score.Statistics
	Files      []string // their names, where known
	Protocol   string
	Normaliser string
}

// Match is the test set that some gold seems to be.
type Match struct {
	TestSet
	Evidence string // completes "recognised by"
	// Differences are sentences on why its scores do not compare exactly with the paper's.
	Differences []string
}

// Krapivin's raw edition has 60 documents that the paper's lacks.
const rawKrapivin = 460

// Recognise looks for the gold among the paper's test sets. It sees no text, so
// it goes by size and statistics, and then by the files' names.
func Recognise(g Gold) (Match, bool) {
	tests := []struct {
		evidence string
		holds    func(TestSet) bool
	}{
		{"its size and its number of phrases", func(s TestSet) bool {
			sized := g.Documents == s.Documents || s.Name == "Krapivin" && g.Documents == rawKrapivin
			return sized && g.near(s, 0.04, 10, 0.3) && !g.otherSplit()
		}},
		{"its file's name alone", func(s TestSet) bool {
			unnamed := func(file string) bool { return !slices.Contains(words(file), strings.ToLower(s.Name)) }
			return len(g.Files) > 0 && !slices.ContainsFunc(g.Files, unnamed) && g.Documents <= s.Documents && !g.otherSplit()
		}},
		{"its statistics alone, so it may be other data of the same kind", func(s TestSet) bool {
			return g.Documents >= 100 && g.Documents < s.Documents && g.near(s, 0.03, 2.5, 0.1) && !g.otherSplit()
		}},
	}
	for _, test := range tests {
		if i := slices.IndexFunc(TestSets, test.holds); i >= 0 {
			return Match{TestSets[i], test.evidence, g.differences(TestSets[i])}, true
		}
	}
	return Match{}, false
}

// As takes the gold for the paper's test set of a name, in any case, whatever its statistics say.
func (g Gold) As(name string) (Match, bool) {
	if i := slices.IndexFunc(TestSets, func(s TestSet) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return Match{TestSets[i], "its name", g.differences(TestSets[i])}, true
	}
	return Match{}, false
}

// near compares the statistics: phrases as a share, the others as they are.
func (g Gold) near(s TestSet, phrases, absent, words float64) bool {
	raw := g.Normaliser == "kp20k" || g.Normaliser == "kptimes"
	return (!raw || s.News == (g.Normaliser == "kptimes")) &&
		math.Abs(g.KeyphrasesPerDocument/s.KeyphrasesPerDocument-1) <= phrases &&
		math.Abs(g.AbsentPercent-s.AbsentPercent) <= absent && math.Abs(g.WordsPerKeyphrase-s.WordsPerKeyphrase) <= words
}

// otherSplit reports whether a file says that it is not a test set. KP20k's
// validation set has the size and the statistics of its test set.
func (g Gold) otherSplit() bool {
	return slices.ContainsFunc(words(strings.Join(g.Files, " ")), func(word string) bool {
		return slices.Contains([]string{"train", "training", "valid", "validation", "val", "dev"}, word)
	})
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (g Gold) differences(s TestSet) (sentences []string) {
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if g.Documents != s.Documents {
		say("It has %s documents, and the paper's has %s.", humanize.Comma(int64(g.Documents)), humanize.Comma(int64(s.Documents)))
	}
	// Table 6 has one decimal, and rounded two of its cells twice.
	const rounding = 0.06
	if math.Abs(g.KeyphrasesPerDocument-s.KeyphrasesPerDocument) > rounding {
		say("It has %.2f phrases a document, against %.1f.", g.KeyphrasesPerDocument, s.KeyphrasesPerDocument)
	}
	if math.Abs(g.AbsentPercent-s.AbsentPercent) > rounding {
		say("%.1f%% of its phrases are absent, against %.1f%%.", g.AbsentPercent, s.AbsentPercent)
	}
	if math.Abs(g.WordsPerKeyphrase-s.WordsPerKeyphrase) > rounding {
		say("Its phrases have %.2f words, against %.1f.", g.WordsPerKeyphrase, s.WordsPerKeyphrase)
	}
	if !s.News && g.Normaliser != "none" {
		say("It is raw text, and the paper scored a tokenised edition whose text is not quite the same.")
	}
	if g.Protocol != string(score.Paper) {
		say("It was scored with --protocol %s, which leaves out the accidents of the paper's script.", g.Protocol)
	}
	return sentences
}
