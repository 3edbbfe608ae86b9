package nightly

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	prometheus "github.com/prometheus/common/model"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

// scrape reads a file with Prometheus's own parser, into values by "NAME LABEL".
func scrape(t *testing.T, path string) map[string]float64 {
	f, err := os.Open(path)
	jt.Must(t, err)
	defer f.Close()
	parser := expfmt.NewTextParser(prometheus.LegacyValidation)
	families, err := parser.TextToMetricFamilies(f)
	jt.Must(t, err)
	values := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			key := strings.TrimPrefix(name, metricPrefix)
			for _, label := range m.GetLabel() {
				key += " " + label.GetValue()
			}
			values[key] = m.GetGauge().GetValue()
		}
	}
	return values
}

func TestPrometheusFileTellsOfSuccessAndFailure(t *testing.T) {
	input := drop(t, t.TempDir(), "in.jsonl", append(jt.Papers("p", 4), jt.Record{"id": "bare", "title": "T", "abstract": ""})...)
	o := fullSize(t, input)
	o.Prometheus, o.TopK = filepath.Join(t.TempDir(), "pipeline.prom"), new(2)
	start := float64(time.Now().Unix())
	runJob(t, o)
	good := scrape(t, o.Prometheus)
	for key, want := range map[string]float64{
		"last_run_status ok": 1, "backlog_papers": 0, "stored_papers": 4, "records kept": 4,
		"rejected_records no_abstract": 1, "drift_value phrases_per_paper": 2,
	} {
		if got, ok := good[key]; !ok || got != want {
			t.Errorf("%s is %v, want %v", key, got, want)
		}
	}
	if good[lastSuccess] < start || good["papers_per_second"] <= 0 {
		t.Errorf("%v", good)
	}

	badModel, badInput := o, o
	badModel.Model, badInput.Inputs = t.TempDir(), []string{input + ".missing"}
	for _, bad := range []Options{badModel, badInput} {
		jt.Must(t, replaceFile(o.Prometheus, []byte(strings.ReplaceAll(read(t, o.Prometheus), `"failed"} 1`, `"failed"} 0`))))
		_, err := Run(t.Context(), bad)
		for _, path := range []string{o.Prometheus, filepath.Join(o.Output, prometheusFile)} {
			if got := scrape(t, path); err == nil || got["last_run_status failed"] != 1 || got[lastSuccess] != good[lastSuccess] {
				t.Errorf("%s after %v: %v", path, err, got)
			}
		}
	}

	o.Prometheus = input
	if _, err := Run(t.Context(), o); err == nil || !strings.Contains(read(t, input), "bare") {
		t.Errorf("someone else's file: %v", err)
	}
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	jt.Must(t, err)
	return string(content)
}

func TestDriftIsMeasuredAgainstTheUsualNight(t *testing.T) {
	night := func(papers int64, phrases float64) table.Run {
		return table.Run{Kept: papers, PhrasesPerPaper: &phrases}
	}
	steady := []table.Run{night(100, 5), night(100, 5.2), night(100, 1), {}, night(3, 20), night(100, 5.1), night(100, 5.1)}
	for name, c := range map[string]struct {
		tonight table.Run
		earlier []table.Run
		unusual bool
	}{
		"a usual night":           {night(100, 5.4), steady, false},
		"a fall":                  {night(100, 3), steady, true},
		"too few papers to tell":  {night(5, 3), steady, false},
		"too few nights to tell":  {night(100, 3), steady[:2], false},
		"nights that always vary": {night(100, 3), []table.Run{night(100, 4), night(100, 5.1), night(100, 6)}, false},
	} {
		if d := drift(c.tonight, c.earlier); len(d) != 1 || d[0].Unusual != c.unusual || *d[0].Baseline != 5.1 {
			t.Errorf("%s: %+v", name, d)
		}
	}
}
