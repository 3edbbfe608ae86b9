package nightly

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sinks/report"
)

// runs is the runs table: the earlier runs, and this one as last written.
type runs struct {
	earlier []table.Run
	latest  *table.Run
}

func (j *Job) readRuns() error {
	if whole, err := j.whole(table.RunsFile); !whole {
		return err
	}
	return table.Read(j.path(table.RunsFile), func(rows []table.Run) error {
		for _, row := range rows {
			if row.Status == table.RunRunning { // but this process has the lock
				row.Status = table.RunKilled
			}
			j.runs.earlier = append(j.runs.earlier, row)
		}
		return nil
	})
}

// lastWasKilled looks past runs that never reached the model.
func (r runs) lastWasKilled() bool {
	for _, run := range slices.Backward(r.earlier) {
		if run.Status == table.RunKilled || run.Kept > 0 {
			return run.Status == table.RunKilled
		}
	}
	return false
}

// account brings the metrics up to date. A record counts as read once it has been dealt with.
func (j *Job) account() (records metrics.Records) {
	m := &j.Metrics
	m.Table.Papers = 0
	for _, f := range j.Store.After(j.next) {
		if strings.HasPrefix(f.Path, papersDir) {
			m.Table.Papers += f.Rows
		}
	}
	if j.progress == nil {
		return metrics.Records{Rejected: map[string]int64{}}
	}
	*m.Phrases, m.Backlog, m.Records.Kept = j.progress.tally.Phrases, new(j.progress.backlog()), j.progress.tally.Papers
	m.Records.Read = m.Records.Kept + m.Records.Skipped + m.Records.TotalRejected()
	return m.Records
}

// writeRuns adds the runs table to the next commit.
func (j *Job) writeRuns(status, problem string) error {
	m, records := &j.Metrics, j.account()
	row := table.Run{
		RunID: m.RunID, StartedAt: m.StartedAt, Seconds: time.Since(m.StartedAt).Seconds(), Status: status,
		Problem: strings.ToValidUTF8(vfs.Redact(problem), "\uFFFD"), Model: m.Model,
		Read: records.Read, Kept: records.Kept, Skipped: records.Skipped, Rejected: records.TotalRejected(),
		Replaced: m.Phrases.PapersReplaced, Withdrawn: m.Table.Withdrawn, RolledBack: m.Table.RolledBack,
		Backlog: m.Backlog, Papers: m.Table.Papers, PapersPerSecond: m.PapersPerSecond,
	}
	if j.progress != nil {
		j.progress.tally.describe(&row)
	}
	j.runs.latest = &row
	return j.write(func(task *store.Task) error {
		return run.WriteTable(task, table.RunsFile, func(write func([]table.Run) error) error {
			return write(append(slices.Clip(j.runs.earlier), row))
		})
	})
}

// writeEnd adds the runs table and the Prometheus file of a run that has ended.
func (j *Job) writeEnd(status, problem string) error {
	if err := j.writeRuns(status, problem); err != nil {
		return err
	}
	return j.writeFile(prometheusFile, j.signals(*j.runs.latest, 0))
}

// writeSignals adds what operators and analysts get of a run that reached its end.
func (j *Job) writeSignals() error {
	var row table.Run
	j.progress.tally.describe(&row)
	row.Kept = j.progress.tally.Papers
	j.Metrics.Drift, j.Metrics.Table.OnOtherModel = drift(row, j.runs.earlier), j.onOtherModel()
	for _, d := range j.Metrics.Drift {
		if d.Unusual {
			j.Log.Warn("this run differs from earlier ones", "measure", d.Measure, "value", d.Value, "usual", *d.Baseline)
		}
	}
	status := table.RunOK
	if len(j.Metrics.Problems) > 0 {
		status = table.RunPartial
	}
	if err := j.writeViews(); err != nil {
		return err
	}
	return j.writeEnd(status, strings.Join(j.Metrics.Problems, "; "))
}

func statusOf(ctx context.Context) string {
	if ctx.Err() != nil {
		return table.RunInterrupted
	}
	return table.RunFailed
}

// abandon drops what was gathered for the next commit, but for new withdrawals: the next
// run may not be told of them. It finds that the list has changed, and removes their rows.
func (j *Job) abandon() error {
	published := j.Store.Manifest()
	j.next = store.Change{Settings: published.Settings, Inputs: published.Inputs}
	if len(j.blocked.Added) == 0 {
		return nil
	}
	return j.writeBlockList()
}

// fail records a run that ends in an error, as far as the folder allows, and returns that error.
func (j *Job) fail(ctx context.Context, cause error) error {
	if j.inDoubt || j.Store.Manifest().Job == "" && j.progress == nil { // a mistyped first command leaves no trace
		return cause
	}
	err := errors.Join(j.abandon(), j.writeViews(), j.writeEnd(statusOf(ctx), cause.Error()))
	if err == nil {
		err = j.publish()
	}
	if err != nil {
		j.Log.Warn("could not record the run's end", "error", err)
	}
	return cause
}

// endUnplanned ends a run whose deadline came before its plan. Unlike Finish, it keeps
// what earlier scans have left of the inputs that this one did not reach.
func (j *Job) endUnplanned() (*report.Result, error) {
	j.Partial("the deadline came before any paper reached the model; the next run resumes the scan")
	if err := j.abandon(); err != nil {
		return nil, err
	}
	j.Metrics.Records, j.Metrics.Seconds = j.account(), time.Since(j.Metrics.StartedAt).Seconds()
	if err := errors.Join(j.writeViews(), j.writeEnd(table.RunPartial, strings.Join(j.Metrics.Problems, "; "))); err != nil {
		return nil, err
	}
	metrics, err := json.MarshalIndent(j.Metrics, "", "  ")
	if err != nil {
		return nil, err
	}
	result := &report.Result{Metrics: j.Metrics, Log: j.Log}
	page, err := result.HTML(j.next.Settings, j.next.Inputs)
	if err != nil {
		return nil, err
	}
	j.next.Summaries = map[string][]byte{store.MetricsFile: append(metrics, '\n'), store.ReportFile: page}
	return result, j.publish()
}
