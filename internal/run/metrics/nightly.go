package metrics

// Nightly holds what an operator of keyphrase watches from run to run.
type Nightly struct {
	// Backlog counts the papers that a deadline left for the next run. They are not
	// among the records read. It is nil if the run ended before it had a plan.
	Backlog         *int64  `json:"backlog,omitempty"`
	PapersPerSecond float64 `json:"papers_per_second,omitempty"` // through the model
	Table           *Table  `json:"table,omitempty"`
	Drift           []Drift `json:"drift,omitempty"` // empty if the run keyphrased nothing
}

// Table describes the stored papers after a run, and what it did to them besides adding.
type Table struct {
	Papers       int64 `json:"papers"`
	OnOtherModel int64 `json:"on_other_model"`
	Withdrawn    int64 `json:"withdrawn"` // by the user or a provider
	Retired      int64 `json:"retired"`   // made from a misread file, or a second row of one paper
	Refreshed    int64 `json:"refreshed"` // their metadata changed, and their text did not
	RolledBack   int64 `json:"rolled_back"`
	FilesMerged  int64 `json:"files_merged"`
}

// Drift compares one measure of a run with earlier runs.
type Drift struct {
	Measure  string   `json:"measure"` // a column of the runs table
	Value    float64  `json:"value"`
	Baseline *float64 `json:"baseline"` // the median of the earlier runs; nil if there are none
	Runs     int      `json:"runs"`     // how many those are
	Unusual  bool     `json:"unusual"`
}
