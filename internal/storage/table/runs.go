package table

import "time"

// RunsFile is the one file of keyphrase's `runs`, oldest run first.
const RunsFile = "runs/runs.parquet"

// What became of a run.
const (
	RunRunning     = "running"
	RunOK          = "ok"
	RunPartial     = "partial"
	RunFailed      = "failed"
	RunInterrupted = "interrupted"
	RunKilled      = "killed" // a later run found it still marked as running
)

// Run is a row of keyphrase's `runs`.
type Run struct {
	RunID     string    `parquet:"run_id"`
	StartedAt time.Time `parquet:"started_at,timestamp(microsecond)"`
	Seconds   float64   `parquet:"seconds"`
	Status    string    `parquet:"status,dict"`
	Problem   string    `parquet:"problem,optional"`
	Model     string    `parquet:"model,optional,dict"`

	Read            int64   `parquet:"read"`
	Kept            int64   `parquet:"kept"`
	Skipped         int64   `parquet:"skipped"`
	Rejected        int64   `parquet:"rejected"`
	Replaced        int64   `parquet:"replaced"`
	Withdrawn       int64   `parquet:"withdrawn"`
	RolledBack      int64   `parquet:"rolled_back"`
	Backlog         *int64  `parquet:"backlog"`
	Papers          int64   `parquet:"papers"` // stored, after the run
	PapersPerSecond float64 `parquet:"papers_per_second"`

	// These describe the papers that the run kept, and are null if there are none.
	PhrasesPerPaper *float64 `parquet:"phrases_per_paper"`
	EmptyShare      *float64 `parquet:"empty_share"`
	AbsentShare     *float64 `parquet:"absent_share"`
	MeanScore       *float64 `parquet:"mean_score"`
	TruncatedShare  *float64 `parquet:"truncated_share"`
}
