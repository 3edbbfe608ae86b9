package report_test

import (
	"bytes"
	"fmt"
	"html"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"paperpipe/internal/run"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/jobs"
	"paperpipe/paper"
	"paperpipe/sinks/report"
)

// Each of these would add an element or run a script if it reached a page as markup.
const (
	oddTitle  = `</h4><script>window.ran=1</script><img src=x.png onerror="window.ran=1"> 𝛼 naïve`
	oddPhrase = `"><img src=p.png></text></svg>`
	oddField  = `</text><image href="f.png"/>{{.}}`
	oddFile   = `<img src=n.png>&amp;.jsonl`
)

// folder is an output made by hand, for content that no model at hand would give.
type folder struct {
	report.Result
	log    bytes.Buffer
	opened []string
}

func newFolder(t *testing.T, job string) *folder {
	f := &folder{}
	f.Job, f.Output, f.Log = job, t.TempDir(), slog.New(slog.NewTextHandler(&f.log, nil))
	f.StartedAt = time.Date(2026, 3, 2, 1, 0, 0, 0, time.UTC)
	f.Locate = func(file store.File) (string, error) {
		f.opened = append(f.opened, file.Path)
		return file.In(f.Output), nil
	}
	return f
}

func addTable[Row any](t *testing.T, f *folder, path string, rows []Row) {
	var content bytes.Buffer
	w := table.NewWriter[Row](&content)
	for batch := range slices.Chunk(rows, 500) {
		jt.Must(t, w.Write(batch))
	}
	jt.Must(t, w.Close())
	file := store.File{Path: path, Rows: int64(len(rows)), Bytes: int64(content.Len())}
	jt.Write(t, file.In(f.Output), content.Bytes())
	f.Files = append(f.Files, file)
}

// addRun stores papers as a keyphrase run of one day in March would.
func (f *folder) addRun(t *testing.T, day int, papers []table.Paper) {
	f.RunID, f.Phrases = fmt.Sprintf("202603%02dT010000Z-abcdef", day), &metrics.Phrases{}
	f.Records = metrics.Records{Read: int64(len(papers)), Kept: int64(len(papers))}
	var phrases []table.Keyphrase
	for i := range papers {
		p := &papers[i]
		p.RunID = f.RunID
		var list []paper.Keyphrase
		for _, text := range p.Keyphrases {
			k := paper.Keyphrase{Phrase: text, Stem: strings.TrimSuffix(strings.ToLower(text), "s"), Score: 0.5}
			for _, field := range [][2]string{{"abstract", p.Abstract}, {"title", p.Title}} {
				if before, _, found := strings.Cut(field[1], text); found {
					k.Present, k.Field, k.Start = true, field[0], len([]rune(before))
					k.End = k.Start + len([]rune(text))
				}
			}
			list = append(list, k)
		}
		phrases = append(phrases, table.Keyphrases(p, list)...)
	}
	part := fmt.Sprintf("run_date=2026-03-%02d/%s-00000.parquet", day, f.RunID)
	addTable(t, f, "papers/"+part, papers)
	addTable(t, f, "keyphrases/"+part, phrases)
}

// write draws the page into the folder.
func (f *folder) write(t *testing.T) string {
	t.Helper()
	page, err := f.HTML(map[string]any{"prompt": oddPhrase}, []store.Input{{Name: oddFile}})
	jt.Must(t, err)
	jt.Write(t, filepath.Join(f.Output, store.ReportFile), page)
	return f.Output
}

func plainPapers(prefix string, n int, phrases ...string) []table.Paper {
	papers := make([]table.Paper, n)
	for i := range papers {
		papers[i] = table.Paper{
			ID: fmt.Sprint(prefix, i), Title: fmt.Sprintf("Study %s%d.", prefix, i), Keyphrases: phrases,
			Abstract: "We apply sensor networks to glaciers.",
		}
	}
	return papers
}

func keyphraseFolder(t *testing.T) *folder {
	f := newFolder(t, "keyphrase")
	f.addRun(t, 1, plainPapers("old", 60, "Sensor network", "tariffs"))
	papers := plainPapers("new", 20, "sensor networks", oddPhrase)
	papers[11].Title, papers[11].Keyphrases, papers[11].Fields = oddTitle, []string{"naïve", "<script>", "ice flow"}, []string{oddField}
	papers[12].Keyphrases = nil
	f.addRun(t, 2, papers)

	runs := make([]table.Run, 100)
	for i := range runs {
		runs[i] = table.Run{
			StartedAt: f.StartedAt.AddDate(0, 0, i-99), Status: table.RunOK, Kept: 60,
			PhrasesPerPaper: new(2 + float64(i%3)/10), EmptyShare: new(0.01), AbsentShare: new(0.0),
		}
	}
	runs[98] = table.Run{StartedAt: runs[98].StartedAt, Status: table.RunFailed, Problem: oddFile}
	runs[99].EmptyShare = new(0.25)
	addTable(t, f, table.RunsFile, runs)
	f.Nightly = metrics.Nightly{Backlog: new(int64(1200)), Table: &metrics.Table{Papers: 80, Withdrawn: 3}, Drift: []metrics.Drift{
		{Measure: "phrases_per_paper", Value: 2, Baseline: new(2.1), Runs: 14},
		{Measure: "empty_share", Value: 0.25, Baseline: new(0.01), Runs: 14, Unusual: true},
	}}
	return f
}

func trainFolder(t *testing.T) *folder {
	f := newFolder(t, "train")
	f.Learning = &metrics.Learning{
		Recipe: oddPhrase, Device: "cpu", Parameters: 1_200_000, Steps: 3000, Tokens: 400_000, BestStep: 2000,
		StoppedEarly: true, Seconds: 200, WaitSeconds: 5,
		ValidLoss: []metrics.Point{{Step: 1000, Loss: 3}, {Step: 2000, Loss: 2.5}, {Step: 3000, Loss: 2.6}},
	}
	for step := range int64(3000) {
		f.Learning.TrainLoss = append(f.Learning.TrainLoss, metrics.Point{Step: step + 1, Loss: 2 + 6*math.Exp(-float64(step)/500)})
	}
	return f
}

const secret = "Nous montrons que les glaciers reculent plus vite que prévu dans toutes les vallées que nous avons étudiées."

func runPrep(t *testing.T) string {
	records := jt.Papers("p", 40)
	for i, r := range records[:30] {
		r["fields_of_study"] = []string{[]string{"Physics", "physics", oddField}[i%3]}
	}
	records = append(records, jt.Record{"id": oddPhrase, "abstract": secret}, jt.Record{"id": "bare", "title": "Confidential"},
		jt.Record{"id": "twin", "title": records[0]["title"], "abstract": records[0]["abstract"]})
	input := jt.Write(t, filepath.Join(t.TempDir(), oddFile), append(jt.Lines(records...), `{"abstract": "Confidential`...))
	o := jt.Options(t, nil, input)
	o.Seed = math.MaxUint64
	_, err := jobs.Prep(run.WithOptions(t.Context(), o), jobs.PrepOptions{VocabSize: 200})
	jt.Must(t, err)
	return o.Output
}

func runEval(t *testing.T, gold, predictions string) string {
	o := jt.Options(t, nil, gold)
	_, err := jobs.Eval(run.WithOptions(t.Context(), o), jobs.EvalOptions{Predictions: predictions})
	jt.Must(t, err)
	return o.Output
}

func runOwnEval(t *testing.T) string {
	dir := t.TempDir()
	gold := jt.Write(t, filepath.Join(dir, oddFile), jt.Lines(
		jt.Record{"id": "right", "abstract": "ice flow", "keywords": "ice flow"},
		jt.Record{"id": "hard", "abstract": "ice flow", "keywords": "glacier;snow"},
		jt.Record{"id": oddPhrase, "abstract": "ice flow", "keywords": "ice flow"},
	))
	return runEval(t, gold, jt.Write(t, dir+"/predictions.txt", []byte("ice flow\nrain\nrain;hail\n")))
}

func readPage(t *testing.T, dir string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(dir, store.ReportFile))
	jt.Must(t, err)
	return string(page)
}

var tag = regexp.MustCompile(`<[^>]*>`)

// says checks that a page's text has each of some passages. Any tag counts as a space.
func says(t *testing.T, dir string, passages ...string) {
	t.Helper()
	_, body, _ := strings.Cut(readPage(t, dir), "</head>")
	body, _, _ = strings.Cut(body, "</main>")
	text := strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(body, " "))), " ")
	for _, passage := range passages {
		if !strings.Contains(text, passage) {
			t.Errorf("the page lacks %q:\n%.5000s", passage, text)
		}
	}
}
