package published

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
)

// printed returns the rows of one of the paper's tables that name a method or a test set.
func printed(t *testing.T, heading string, number int) [][]string {
	return slices.DeleteFunc(printedWhole(t, heading, number), func(row []string) bool { return row[0] == "" || row[0][0] == '(' })
}

// printedWhole returns all the rows below a table's heading.
func printedWhole(t *testing.T, heading string, number int) (rows [][]string) {
	text, err := os.ReadFile(testenv.Shared(t, "reference/paper.txt"))
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(text), fmt.Sprintf("\nTable %d:", number))
	for _, line := range strings.Split(before[strings.LastIndex(before, "\n"+heading+"\t")+1:], "\n")[1:] {
		if line != "" {
			rows = append(rows, strings.Split(line, "\t"))
		}
	}
	return rows
}

func TestEveryFigureIsThePapers(t *testing.T) {
	for i, row := range printed(t, "Dataset", 6) {
		s := TestSets[i]
		got := fmt.Sprintf("%s %d %.1f %.1f %.1f", s.Name, s.Documents, s.KeyphrasesPerDocument, s.AbsentPercent, s.WordsPerKeyphrase)
		if want := strings.Join(row, " "); got != want {
			t.Errorf("Table 6 has %s, not %s", want, got)
		}
	}
	for i, s := range TestSets {
		for g, group := range []string{"present", "absent"} {
			number, column := 9+g, 2+2*i
			if s.News {
				number, column = 11+g, 2
			}
			var got, want []string
			for _, row := range printed(t, "Method", number) {
				if row[column] != "-" {
					want = append(want, strings.Join([]string{strings.Replace(row[0], "-base-G", "-G", 1), strings.Trim(row[1], "-"), row[column], row[column+1]}, " "))
				}
			}
			for _, r := range s.Results() {
				if f1 := r.F1[group]; f1 != nil {
					got = append(got, strings.Replace(fmt.Sprintf("%s %s %.1f %.1f", r.Method, r.Size, f1["@5"], f1["@M"]), " 0.0", " -", 1))
				}
			}
			if len(want) < 15 || !slices.Equal(got, want) {
				t.Errorf("%s in Table %d:\n got %q\nwant %q", s.Name, number, got, want)
			}
		}
	}
}

func TestRecognise(t *testing.T) {
	for _, c := range []struct {
		gold          Gold
		set, evidence string
		differences   int
		oneOfThem     string
	}{
		{Gold{statistics(400, 5.848, 44.3, 2.21), []string{"test.source"}, "paper", "none"}, "Krapivin", "size", 0, ""},
		{Gold{statistics(460, 5.74, 43.8, 2.2), nil, "paper", "kp20k"}, "Krapivin", "size", 4, "460 documents"},
		{Gold{statistics(500, 9.83, 21, 2.5), nil, "paper", "kp20k"}, "Inspec", "size", 2, "21.0% of its phrases are absent"},
		{Gold{statistics(100, 14.66, 57.4, 2.38), nil, "strict", "none"}, "SemEval", "size", 1, "strict"},
		{Gold{statistics(20000, 5.28, 37.1, 2.04), nil, "paper", "none"}, "KP20k", "size", 0, ""},
		{Gold{statistics(20000, 5.03, 37.8, 2), nil, "paper", "kptimes"}, "KPTimes", "size", 0, ""},
		{Gold{statistics(1000, 5.25, 38, 2), []string{"test_src.txt.gz"}, "paper", "none"}, "KP20k", "statistics", 2, "1,000 documents"},
		{Gold{statistics(50, 11.7, 45.6, 2.2), []string{"a/NUS_test.src"}, "paper", "none"}, "NUS", "name", 1, "50 documents"},
		{gold: Gold{statistics(20000, 5.28, 37.1, 2.04), []string{"kp20k/valid.jsonl"}, "paper", "none"}},
		{gold: Gold{statistics(500, 4.5, 30, 2), []string{"bonus.jsonl"}, "paper", "kp20k"}},
		{gold: Gold{statistics(60, 7, 30, 2), []string{"nus.jsonl", "inspec.jsonl"}, "paper", "kp20k"}},
	} {
		m, found := Recognise(c.gold)
		if found != (c.set != "") || m.Name != c.set || !strings.Contains(m.Evidence, c.evidence) ||
			len(m.Differences) != c.differences || !strings.Contains(strings.Join(m.Differences, " "), c.oneOfThem) {
			t.Errorf("%+v gives %+v", c.gold, m)
		}
	}
}
