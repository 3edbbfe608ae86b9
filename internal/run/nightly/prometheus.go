package nightly

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/table"
)

const (
	prometheusFile = "metrics.prom"
	metricPrefix   = "pipeline_keyphrase_"
	lastSuccess    = "last_success_timestamp_seconds"
)

// gauges is Prometheus's text format. Every label's value is a word of ours, so none needs escaping.
type gauges struct{ bytes.Buffer }

func (g *gauges) one(name, help string, value float64) {
	g.each(name, help, "", map[string]float64{"": value})
}

func (g *gauges) each(name, help, label string, values map[string]float64) {
	if len(values) > 0 {
		fmt.Fprintf(g, "# HELP %s%s %s\n# TYPE %[1]s%[2]s gauge\n", metricPrefix, name, help)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		g.WriteString(metricPrefix + name)
		if label != "" {
			fmt.Fprintf(g, "{%s=%q}", label, key)
		}
		fmt.Fprintln(g, "", strconv.FormatFloat(values[key], 'f', -1, 64))
	}
}

// signals describes a run that has ended. succeeded is a time of success known from elsewhere, or 0.
func (j *Job) signals(run table.Run, succeeded float64) []byte {
	end := func(r table.Run) float64 { return math.Round(float64(r.StartedAt.UnixMilli())/1000 + r.Seconds) }
	for _, r := range append(slices.Clip(j.runs.earlier), run) {
		if r.Status == table.RunOK {
			succeeded = max(succeeded, end(r))
		}
	}
	statuses := map[string]float64{table.RunOK: 0, table.RunPartial: 0, table.RunFailed: 0, table.RunInterrupted: 0}
	statuses[run.Status] = 1

	var g gauges
	g.one(lastSuccess, "When a run last ended with exit code 0; 0 if none has.", succeeded)
	g.one("last_run_timestamp_seconds", "When the latest run ended.", end(run))
	g.each("last_run_status", "1 for how the latest run ended.", "status", statuses)
	g.one("last_run_duration_seconds", "How long the latest run took.", run.Seconds)
	if run.Backlog == nil { // it had no plan, so it knows no more
		return g.Bytes()
	}
	g.one("backlog_papers", "Papers that the latest run left for the next.", float64(*run.Backlog))
	g.one("papers_per_second", "The model's rate in the latest run.", run.PapersPerSecond)
	g.one("stored_papers", "Papers in the output.", float64(run.Papers))
	g.each("records", "The latest run's records, by what became of them.", "outcome", map[string]float64{
		"kept": float64(run.Kept), "skipped": float64(run.Skipped), "rejected": float64(run.Rejected),
	})
	rejected := map[string]float64{"malformed": 0, reasonFailed: 0}
	for reason, n := range j.Metrics.Records.Rejected {
		rejected[reason] = float64(n)
	}
	g.each("rejected_records", "The latest run's rejects, by reason.", "reason", rejected)
	values, baselines, unusual := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, d := range j.Metrics.Drift {
		if values[d.Measure], unusual[d.Measure] = d.Value, 0; d.Unusual {
			unusual[d.Measure] = 1
		}
		if d.Baseline != nil {
			baselines[d.Measure] = *d.Baseline
		}
	}
	g.each("drift_value", "Measures of the papers that the latest run keyphrased.", "measure", values)
	g.each("drift_baseline", "The median of each measure over earlier runs.", "measure", baselines)
	g.each("drift_unusual", "1 where a measure is far from its baseline.", "measure", unusual)
	return g.Bytes()
}

var lastSuccessLine = regexp.MustCompile(`(?m)^` + metricPrefix + lastSuccess + ` (\d+)$`)

// ownGauges follows links to the --prometheus file and returns the time of the
// last success in it. It refuses to go on with anything that pipeline did not write.
func ownGauges(given string) (path string, succeeded float64, err error) {
	if path, err = filepath.EvalSymlinks(given); errors.Is(err, fs.ErrNotExist) {
		return given, 0, nil
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
		old, err := os.ReadFile(path)
		if match := lastSuccessLine.FindSubmatch(old); match != nil {
			succeeded, _ = strconv.ParseFloat(string(match[1]), 64)
			return path, succeeded, nil
		} else if err == nil && len(old) == 0 {
			return path, 0, nil
		}
	}
	return "", 0, run.Usagef("--prometheus: %s is in the way and pipeline did not write it; name another file", given)
}

// exportSignals writes the --prometheus file, even for a run that never got hold of its
// output. The time of the last success then comes from the file's old content.
func (j *Job) exportSignals(ctx context.Context, started time.Time, failure error) error {
	run := table.Run{StartedAt: started}
	if j.runs.latest != nil {
		run = *j.runs.latest
	}
	if failure != nil {
		run.Status, run.Seconds = statusOf(ctx), time.Since(run.StartedAt).Seconds()
	}
	path, succeeded, err := ownGauges(j.o.Prometheus)
	if err != nil {
		return err
	}
	if err := replaceFile(path, j.signals(run, succeeded)); err != nil {
		return fmt.Errorf("--prometheus: %w", err)
	}
	return nil
}

// replaceFile never lets a reader see half a file.
func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".pipeline-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(content)
	if err := errors.Join(err, f.Chmod(0o644), f.Sync(), f.Close()); err != nil { // the collector is another user
		return err
	}
	return os.Rename(f.Name(), path)
}
