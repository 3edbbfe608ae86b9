package nightly

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/run"
)

// idRows plays the output table for one id.
type idRows []*stored

// night settles arrivals written as HASH, HASH@DATE or HASH/ORIGIN, stores the
// orders, and returns how many there were.
func (l *idRows) night(texts ...string) int {
	arrivals := make([]arrival, len(texts))
	for i, text := range texts {
		text, origin, _ := strings.Cut(text, "/")
		hash, updated, _ := strings.Cut(text, "@")
		arrivals[i] = arrival{version{hash + strings.Repeat(" ", 12), updated, origin}, run.Position(i), "f" + origin}
	}
	orders := settle("7", *l, arrivals).orders
	for _, o := range orders {
		if o.replaces != "" {
			*l = slices.DeleteFunc(*l, func(row *stored) bool { return row.id == o.id })
		}
		a := arrivals[o.at]
		*l = append(*l, &stored{version{a.hash, a.updated, o.origin}, o.id, "part", o.supersedes, false})
	}
	return len(orders)
}

func (l idRows) String() string {
	var rows []string
	for _, row := range l {
		rows = append(rows, strings.TrimSpace(row.id)+"="+strings.TrimSpace(row.hash))
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func TestWhichTextStands(t *testing.T) {
	for name, c := range map[string]struct{ nights, want string }{
		"the later input wins":                          {"A B", "7=B"},
		"a later night wins":                            {"A | B", "7=B"},
		"a new text wins wherever its file sorts":       {"A | B A", "7=B"},
		"the later date beats the later input":          {"A@2 B@1", "7=A"},
		"an older date does not replace":                {"A@2 | B@1", "7=A"},
		"a replaced text stays gone":                    {"A | B | A", "7=B"},
		"so does one that lost at once":                 {"A B | A", "7=B"},
		"and one from two revisions ago":                {"A | B | C | A B", "7=C"},
		"a text comes back with a later date":           {"A@1 | B@2 | A@3", "7=A"},
		"the stored text can gain a later date":         {"A@1 | B@2 A@3", "7=A"},
		"labelled files are kept apart":                 {"A/x B/y", "7=A fy:7=B"},
		"in different runs too":                         {"A/x | B/y | A/x", "7=A fy:7=B"},
		"one labelled file may repeat an id":            {"A/x B/x C/x", "7=A fx:7:C=C fx:7=B"},
		"an edited labelled file replaces its own text": {"A/x B/y | A/x C/y", "7=A fy:7=C"},
		"a moved labelled file adds nothing":            {"A/x | A/y", "7=A"},
		"labelled and unlabelled are kept apart":        {"A/x | B | C", "7=A f:7=C"},
	} {
		var l idRows
		for night := range strings.SplitSeq(c.nights, "|") {
			l.night(strings.Fields(night)...)
		}
		if l.String() != c.want {
			t.Errorf("%s: %s gives %q, want %q", name, c.nights, l, c.want)
		}
	}
}

func TestRepeatingANightDoesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 3000 {
		var l idRows
		var history []string
		suffixes := [][]string{{""}, {"@1", "@2", "@3"}, {"/x", "/y"}, {"", "@1", "@2"}}[rng.IntN(4)]
		for range 4 {
			texts := make([]string, 1+rng.IntN(4))
			for i := range texts {
				texts[i] = fmt.Sprintf("%c%s", 'A'+rng.IntN(5), suffixes[rng.IntN(len(suffixes))])
			}
			history = append(history, strings.Join(texts, " "))
			l.night(texts...)
			ids := map[string]bool{}
			for _, row := range l {
				ids[row.id] = true
			}
			if again := l.night(texts...); again > 0 || len(ids) != len(l) {
				t.Fatalf("%s: %d orders on repeating the last night, and rows %q", strings.Join(history, " | "), again, l)
			}
		}
	}
}
