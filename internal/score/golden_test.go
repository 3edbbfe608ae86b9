package score

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

// sharedLines reads the one shared file that pattern matches, gzipped or not.
func sharedLines(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t), pattern))
	if len(paths) != 1 {
		t.Fatalf("%s matches %v", pattern, paths)
	}
	f, err := os.Open(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var r io.Reader = f
	if strings.HasSuffix(paths[0], ".gz") {
		if r, err = gzip.NewReader(f); err != nil {
			t.Fatal(err)
		}
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

var titleMark = regexp.MustCompile(`(?i)\[sep\]|<eos>`)

// tokenised makes a paper from a source line and a target line.
func tokenised(source, target string) *paper.Paper {
	p := &paper.Paper{Tokenised: true, Abstract: source, Gold: SplitLine(target), SourceFile: "test.source", SourceLine: 1}
	if halves := titleMark.Split(source, 2); len(halves) == 2 {
		p.Title, p.Abstract = halves[0], halves[1]
	}
	return p
}

// scoreShared scores a folder's test.source and test.target.
func scoreShared(t *testing.T, protocol Protocol, dir, predictions string) (*Totals, []Document) {
	t.Helper()
	targets, lines := sharedLines(t, dir+"/test.target"), sharedLines(t, predictions)
	var totals Totals
	var documents []Document
	for i, source := range sharedLines(t, dir+"/test.source*") {
		p := tokenised(source, targets[i])
		p.SourceLine = int64(i + 1)
		d := Score(protocol, p, SplitLine(lines[i]))
		totals.Add(d)
		documents = append(documents, d)
	}
	return &totals, documents
}

func checkPrinted(t *testing.T, name string, got float64, printed string) {
	t.Helper()
	want, err := strconv.ParseFloat(printed, 64)
	if err != nil {
		t.Fatal(err)
	}
	if fmt.Sprintf("%.5g", got) != fmt.Sprintf("%.5g", want) {
		t.Errorf("%s = %v, the authors' script prints %s", name, got, printed)
	}
}

// checkLog compares every macro and ranking score of one of the script's logs.
func checkLog(t *testing.T, scores Scores, log string, cutOffs int) {
	t.Helper()
	heading := regexp.MustCompile(`metrics (\w+)@`)
	figure := regexp.MustCompile(`\b(P|R|F1|MAP|NDCG)(@\w+)=(\S+)`)
	group, checked := "", 0
	for _, line := range sharedLines(t, log) {
		if m := heading.FindStringSubmatch(line); m != nil {
			group = m[1]
		}
		if strings.HasPrefix(line, "Micro") {
			continue
		}
		for _, m := range figure.FindAllStringSubmatch(line, -1) {
			s := scores[group][m[2]]
			got := map[string]float64{"P": s.Precision, "R": s.Recall, "F1": s.F1, "MAP": s.MAP, "NDCG": s.NDCG}
			checkPrinted(t, log+" "+group+" "+m[1]+m[2], got[m[1]], m[3])
			checked++
		}
	}
	if checked != 3*5*cutOffs {
		t.Errorf("%s: checked %d figures", log, checked)
	}
}

const tricky = "reference/eval-golden/tricky"

func TestTrickySetLogs(t *testing.T) {
	totals, _ := scoreShared(t, Paper, tricky, tricky+"/predictions.txt")
	checkLog(t, totals.Scores(), tricky+"/printed-5-M.txt", 2)
	checkLog(t, totals.Scores(), tricky+"/printed-5-10-M-O.txt", 4)
}

func TestTrickySetCounts(t *testing.T) {
	_, documents := scoreShared(t, Paper, tricky, tricky+"/predictions.txt")
	want := sharedLines(t, tricky+"/per-document.tsv")[1:]
	if len(want) != len(documents) {
		t.Fatalf("%d rows for %d documents", len(want), len(documents))
	}
	for i, d := range documents {
		row := d.Row()
		got := fmt.Sprint(row.SourceLine)
		for _, c := range []AllColumns{row.AllColumns, AllColumns(row.PresentColumns), AllColumns(row.AbsentColumns)} {
			got += fmt.Sprintf("\t%d\t%d\t%d\t%d", c.Gold, c.Predictions, c.HitsAt5, c.HitsAtM)
		}
		if got != want[i] {
			t.Errorf("got  %s\nwant %s", got, want[i])
		}
	}
}

func TestTrickySetToTenDecimals(t *testing.T) {
	totals, _ := scoreShared(t, Paper, tricky, tricky+"/predictions.txt")
	type golden struct {
		At5 Measures `json:"@5"`
		AtM Measures `json:"@M"`
	}
	var want struct{ Present, Absent, All golden }
	if err := json.Unmarshal([]byte(strings.Join(sharedLines(t, tricky+"/scores.json"), "")), &want); err != nil {
		t.Fatal(err)
	}
	for group, w := range map[string]golden{"present": want.Present, "absent": want.Absent, "all": want.All} {
		got := totals.Scores()[group]
		if g, w := fmt.Sprintf("%.10f", golden{got["@5"], got["@M"]}), fmt.Sprintf("%.10f", w); g != w {
			t.Errorf("%s = %s, want %s", group, g, w)
		}
	}
}

func TestPublishedPredictions(t *testing.T) {
	runs := map[string]Scores{}
	for _, line := range sharedLines(t, "reference/eval-golden/published.tsv")[1:] {
		f := strings.Split(line, "\t")
		dir, set := "data/predictions/"+f[0], f[1]
		if runs[dir+set] == nil {
			totals, _ := scoreShared(t, Paper, "data/benchmarks/"+set+"/deepkpg", dir+"/"+set+"_hypotheses.txt")
			runs[dir+set] = totals.Scores()
			checkLog(t, totals.Scores(), dir+"/results_log_"+set+".txt", 2)
		}
		got := runs[dir+set][f[2]]["@"+f[3]]
		for i, value := range []float64{got.Precision, got.Recall, got.F1} {
			checkPrinted(t, line, value, f[4+i])
		}
	}
	if len(runs) != 11 {
		t.Errorf("scored %d files of predictions", len(runs))
	}
}

func TestTable6(t *testing.T) {
	for set, want := range map[string]Statistics{
		"inspec": {500, 9.8, 26.4, 2.5}, "krapivin": {400, 5.9, 44.3, 2.2},
		"nus": {211, 11.7, 45.6, 2.2}, "semeval": {100, 14.7, 57.4, 2.4},
	} {
		dir := "data/benchmarks/" + set + "/deepkpg"
		totals, _ := scoreShared(t, Paper, dir, dir+"/test.target")
		if got := totals.Statistics(); rounded(got) != want {
			t.Errorf("%s: %+v, the paper has %+v", set, got, want)
		}
	}
}

// rounded goes by way of two decimals, as the table seems to: it gives 5.9 for
// Krapivin's 2,339 phrases in 400 documents, and 11.7 for NUS's 2,458 in 211.
func rounded(s Statistics) Statistics {
	round := func(x float64) float64 { return math.Round(math.Round(100*x)/10) / 10 }
	return Statistics{s.Documents, round(s.KeyphrasesPerDocument), round(s.AbsentPercent), round(s.WordsPerKeyphrase)}
}

// Stemmed once, as NLTK counts it, 656 of SemEval's distinct gold phrases are
// present; stemmed twice, 612. No other set comes stemmed.
func TestOnlySemEvalIsTakenForStemmed(t *testing.T) {
	for set, want := range map[string]int{"semeval": 656 - 612, "inspec": 0, "krapivin": 0, "nus": 0} {
		dir := "data/benchmarks/" + set + "/deepkpg"
		_, twice := scoreShared(t, Paper, dir, dir+"/test.target")
		_, once := scoreShared(t, Strict, dir, dir+"/test.target")
		gained := 0
		for i := range once {
			gained += once[i].groups[present].gold - twice[i].groups[present].gold
		}
		if gained != want {
			t.Errorf("%s: strict finds %d more present gold phrases, want %d", set, gained, want)
		}
	}
}
