// Package metrics defines the content of metrics.json.
package metrics

import (
	"time"

	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
)

// Version numbers the layout of metrics.json.
const Version = 1

// Metrics is the content of metrics.json.
type Metrics struct {
	FormatVersion int              `json:"format_version"`
	Job           string           `json:"job"`
	Problems      []string         `json:"problems"` // what makes the run partial
	StartedAt     time.Time        `json:"started_at"`
	Seconds       float64          `json:"seconds"`
	Phases        []Phase          `json:"phases"`
	Tasks         store.TaskCounts `json:"tasks"`
	Records       Records          `json:"records"`
	Cleaning      Cleaning         `json:"cleaning,omitempty"`

	// Of prep.
	Splits    map[string]Split `json:"splits,omitempty"`
	VocabSize int              `json:"vocab_size,omitempty"`
	ByInput   []Share          `json:"records_by_input,omitempty"`
	ByField   []Share          `json:"records_by_field,omitempty"` // by each record's first field of study
	Arrival   []int            `json:"arrival,omitempty"`          // the indexes of the inputs, in the order in which they came

	// Of keyphrase.
	RunID   string   `json:"run_id,omitempty"`
	Model   string   `json:"model,omitempty"`
	Phrases *Phrases `json:"phrases,omitempty"`

	// Of train.
	Training *ranker.Summary `json:"training,omitempty"`
	Learning *Learning       `json:"learning,omitempty"`

	Study *Study `json:"study,omitempty"`

	Nightly
	Scoring
}

// Phase is one step of a job.
type Phase struct {
	Name    string         `json:"name"`
	Seconds float64        `json:"seconds"`
	Stages  []timing.Stage `json:"stages,omitempty"`
}

// Records accounts for every record: Read is the sum of the rest.
type Records struct {
	Read     int64            `json:"read"`
	Kept     int64            `json:"kept"`
	Skipped  int64            `json:"skipped"`
	Rejected map[string]int64 `json:"rejected"`
}

// Share is the records of one input, or of one field of study.
type Share struct {
	Name string `json:"name"`
	Records
}

// Add counts more records.
func (r *Records) Add(more Records) {
	r.Read, r.Kept, r.Skipped = r.Read+more.Read, r.Kept+more.Kept, r.Skipped+more.Skipped
	r.Reject(more.Rejected)
}

// Reject adds counts by reason.
func (r *Records) Reject(counts map[string]int64) {
	for reason, n := range counts {
		r.Rejected[reason] += n
	}
}

// TotalRejected sums the reasons.
func (r Records) TotalRejected() (total int64) {
	for _, n := range r.Rejected {
		total += n
	}
	return total
}

// Split is the size of train, valid or test.
type Split struct {
	Documents int64 `json:"documents"`
	Tokens    int64 `json:"tokens"`
}

// Phrases counts what keyphrase wrote in this run.
type Phrases struct {
	Present         int64 `json:"present"`
	Absent          int64 `json:"absent"`
	PapersWithNone  int64 `json:"papers_with_none"`
	PapersTruncated int64 `json:"papers_truncated"`
	PapersReplaced  int64 `json:"papers_replaced"`
}
