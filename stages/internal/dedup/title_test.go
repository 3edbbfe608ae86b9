package dedup

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Each case gives the furthest that two abstracts may lie apart under its titles.
const (
	never     = iota
	same      // similarity 1, but for the titles
	touched   // about 0.75
	revised   // about 0.65
	rewritten // about 0.55
)

func TestTitlesSetTheThreshold(t *testing.T) {
	const title = "Wind and the Settling of Mud in Shallow Lakes"
	for _, c := range []struct {
		name, a, b, opening string
		want                int
	}{
		{"re-cased", title, strings.ToUpper(title) + ".", "", rewritten},
		{"other forms of the words", title, "Winds Settle Muds in a Shallow Lake", "", rewritten},
		{"prefixed", title, "Poster: " + title, "", rewritten},
		{"a word replaced", title, "Wind and the Settling of Silt in Shallow Lakes", "", revised},
		{"truncated", title, "Wind and the Settling of Mu...", "", revised},
		{"missing", title, "", "", revised},
		{"a placeholder", title, "[No title]", "", revised},
		{"half in common", title, "Mud in Lakes: Field Notes", "", touched},
		{"little in common", title, "Mud Bricks for Cheap Houses", "", never},
		{"only small words in common", "On the Use of a Net", "On the Age of a Star", "", never},

		{"years", title + ", 2019", title + ", 2020", "", never},
		{"years in a name", "MUD2019: " + title, "MUD2020: " + title, "", never},
		{"ordinals", "11th Survey of " + title, "Twelfth Survey of " + title, "", never},
		{"Roman numerals", title + " XI", title + " XII", "", never},
		{"Chinese ordinals", "第三届湖泊沉积研讨会", "第四届湖泊沉积研讨会", "", never},
		{"volumes", title + ", Vol. 3", title + ", Vol. 4", "", never},
		{"lettered parts", title + ", Part A", title + ", Part B", "", never},
		{"a repeated number", title + " (1 of 2)", title + " (2 of 2)", "", never},
		{"one number spelled two ways", "2nd Survey of " + title, "Second Survey of " + title, "", rewritten},
		{"a number on one side", title, "17. " + title, "", touched},

		{"a sequel", title, title + ", Part II", "", never},
		{"a part that is no number", "Part of " + title, "Poster: Part of " + title, "", rewritten},
		{"a workshop held again", title, "3rd Workshop on " + title, "", never},
		{"a tutorial held again", title, title + " in 2021", "In this half-day tutorial", never},
		{"a tutorial retitled", title, "Mud in Lakes: Field Notes", "As in last year's tutorial", never},
		{"a course renamed", title, "Wind and the Settling of Silt in Shallow Lakes", "This course", same},
		{"a course that is no event", title, "Wind and the Settling of Silt in Shallow Lakes", "This is of course", revised},
		{"a copy of a workshop", "3rd Workshop on " + title, "THIRD WORKSHOP ON " + title, "", touched},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := NewSketch(c.a, c.opening+" mud"), NewSketch(c.b, c.opening+" mud")
			for distance, similarity := range map[int]float64{same: 1, touched: 0.75, revised: 0.65, rewritten: 0.55} {
				for _, threshold := range []float64{a.profile.threshold(&b.profile), b.profile.threshold(&a.profile)} {
					if got := similarity >= threshold; got != (distance <= c.want) {
						t.Errorf("a copy at similarity %v: %v", similarity, got)
					}
				}
			}
			abstract := c.opening + " " + babble(rand.New(rand.NewPCG(1, 1)), 300)
			if got := len(find(t, []doc{{Title: c.a, Abstract: abstract}, {Title: c.b, Abstract: abstract}}, 1<<20, 1)) == 1; got != (c.want != never) {
				t.Errorf("removed under the same abstract: %v", got)
			}
		})
	}
}

func TestProfileSurvivesTheDisk(t *testing.T) {
	s := NewSketch("3rd Workshop on Mud, 2020", "Mud settles in lakes.")
	var record [profileSize]byte
	var got profile
	s.profile.encode(record[:])
	if got.decode(record[:]); got != s.profile || !got.series {
		t.Errorf("got %+v, want %+v", got, s.profile)
	}
}

// removedUnder gives each title the same abstract, and returns the removals as {paper, twin}.
func removedUnder(t *testing.T, titles ...string) (pairs [][2]uint64) {
	abstract := babble(rand.New(rand.NewPCG(2, 2)), 1000)
	var docs []doc
	for _, title := range titles {
		docs = append(docs, doc{Title: title, Abstract: abstract})
	}
	for _, r := range find(t, docs, 1<<20, 1) {
		pairs = append(pairs, [2]uint64{r.number, r.twin})
	}
	return pairs
}

func TestUntitledPaperJoinsNoDistinctWorks(t *testing.T) {
	for _, titles := range [][]string{{"Mud in lakes", "", "Sand at sea"}, {"", "Mud in lakes", "Sand at sea"}} {
		if got := removedUnder(t, titles...); !slices.Equal(got, [][2]uint64{{1, 0}}) {
			t.Errorf("%q: got %v", titles, got)
		}
	}
}

func TestCopyIsFoundAmongEditions(t *testing.T) {
	var titles []string
	var want [][2]uint64
	for i := range uint64(30) {
		titles = append(titles, fmt.Sprint("Lakes ", 1990+i))
		want = append(want, [2]uint64{30 + i, i})
	}
	if got := removedUnder(t, slices.Concat(titles, titles)...); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
