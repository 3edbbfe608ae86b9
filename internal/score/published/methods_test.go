package published

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// TestTheOtherTablesAreThePapers reads Tables 1 to 5 and 7, and finds each of their figures under a method's name.
func TestTheOtherTablesAreThePapers(t *testing.T) {
	type column struct{ suffix, set, group string } // a pair of F1@5 and F1@M; with no group, that of the block
	on := func(sets ...string) (columns []column) {
		for _, set := range sets {
			columns = append(columns, column{set: set})
		}
		return columns
	}
	met := map[string]bool{}
	for _, table := range []struct {
		number  int
		heading string
		columns []column
		renamed map[string]string
		figures int
	}{
		{1, "Method", on("KP20k", "Inspec", "Krapivin", "NUS", "SemEval"), nil, 160},
		{2, "Method", on("KP20k", "KPTimes"), nil, 56},
		{3, "Method", on("KP20k", "KPTimes"), map[string]string{
			"Transformer": "Transformer tagger", "BERT": "BERT-base", "RoBERTa": "RoBERTa-base", "BERT+CRF": "BERT-base+CRF", "RoBERTa+CRF": "RoBERTa-base+CRF",
		}, 32},
		{4, "<i>e-d</i>", on("KP20k", "KPTimes"), nil, 88},
		{5, "Model", []column{{"", "KP20k", "present"}, {"", "KP20k", "absent"}}, map[string]string{
			"KeyBART": "KeyBART zero-shot", "KeyBART+ft": "KeyBART", "SciBART": "SciBART zero-shot",
			"SciBART+ft": "SciBART-base+OAGK", "SciBART [†] +ft": "SciBART-base",
		}, 20},
		{7, "Model Size", []column{{" frozen", "KPTimes", ""}, {" unfrozen", "KPTimes", ""}}, nil, 20},
	} {
		group, figures := "present", 0
		var split, size string
		for _, row := range printedWhole(t, table.heading, table.number) {
			if strings.HasPrefix(row[0], "Absent") {
				group = "absent"
			}
			if row[len(row)-1] == "" || row[len(row)-1] == "F1@M" {
				continue
			}
			if table.number == 4 { // a split's size and depths stand once, before its three rows
				if row[0] != "" {
					split, size = strings.Replace(row[0], "-", "+", 1), row[1]
				}
				row = append([]string{row[2] + "-" + split, size}, row[3:]...)
			}
			if renamed := table.renamed[row[0]]; renamed != "" {
				row[0] = renamed
			}
			for i, c := range table.columns {
				m := Methods()[slices.IndexFunc(Methods(), func(m *Method) bool { return m.Name == row[0]+c.suffix })]
				set := TestSets[slices.IndexFunc(TestSets, func(s TestSet) bool { return s.Name == c.set })]
				if c.group == "" {
					c.group = group
				}
				for j, at := range []string{"@5", "@M"} {
					got, want := "-", strings.NewReplacer("<u>", "", "</u>", "").Replace(row[2+2*i+j])
					if f1, found := m.F1(table.number, set, c.group, at); found {
						got = fmt.Sprintf("%.1f", f1)
					}
					if figures++; got != want || m.Size != row[1] {
						t.Errorf("Table %d has %s for %s (%s) on %s, %s F1%s; we have %s (%s)", table.number, want, m.Name, row[1], c.set, c.group, at, got, m.Size)
					}
				}
				met[fmt.Sprint(table.number, m.Name, c.set, c.group)] = true
			}
		}
		if figures != table.figures {
			t.Errorf("Table %d has %d figures, and %d were read", table.number, table.figures, figures)
		}
	}
	for _, line := range otherLines() {
		if !met[line[0]+line[1]+line[3]+line[4]] {
			t.Errorf("the paper does not have %q", line)
		}
	}
}

func TestTablesThatDisagreeKeepTheirOwnFigures(t *testing.T) {
	unilm := Methods()[slices.IndexFunc(Methods(), func(m *Method) bool { return m.Ours == "unilm" })]
	for table, want := range map[int]float64{0: 33.2, 2: 32.4, 11: 33.2} {
		if got, _ := unilm.F1(table, TestSets[5], "present", "@5"); got != want {
			t.Errorf("Table %d: %v, not %v", table, got, want)
		}
	}
	if _, found := unilm.F1(0, TestSets[0], "all", "@5"); found {
		t.Error("the paper has no score of all phrases")
	}
}
