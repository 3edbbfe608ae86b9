package metrics

// Study is what a study's page, tables and plots are drawn from.
type Study struct {
	Title      string  `json:"title"`
	CPUSeconds float64 `json:"cpu_seconds"` // of all its cells, in this run and earlier ones
	Cells      []Cell  `json:"cells"`
	Sheets     []Sheet `json:"tables"`
	Plots      []Plot  `json:"plots"`
}

// What has become of a cell.
const (
	CellDone    = "done"
	CellFailed  = "failed"
	CellPending = "pending"
)

// Cell is one model of a study, and a row of its table of cells. What does not apply is null.
type Cell struct {
	Name       string  `json:"name" parquet:"cell"`
	System     string  `json:"system" parquet:"system"`
	Data       string  `json:"data,omitempty" parquet:"data,optional"`
	Size       int64   `json:"size,omitempty" parquet:"size,optional"`
	Seed       *int64  `json:"seed,omitempty" parquet:"seed"`
	Trial      bool    `json:"trial,omitempty" parquet:"trial"`
	Values     string  `json:"searched,omitempty" parquet:"searched,optional"`
	Status     string  `json:"status" parquet:"status"`
	Problem    string  `json:"problem,omitempty" parquet:"problem,optional"`
	Parameters int64   `json:"parameters,omitempty" parquet:"parameters,optional"`
	Model      string  `json:"model,omitempty" parquet:"model,optional"` // its folder, under the cells'
	TrainCPU   float64 `json:"train_cpu_seconds" parquet:"train_cpu_seconds"`
	PredictCPU float64 `json:"predict_cpu_seconds" parquet:"predict_cpu_seconds"`
	Seconds    float64 `json:"seconds" parquet:"seconds"`

	Validation *float64 `json:"validation,omitempty" parquet:"validation"` // of a trial: what it is chosen by
}

// Sheet is a table as it is shown.
type Sheet struct {
	Name    string   `json:"name"`
	Title   string   `json:"title"`
	Notes   []string `json:"notes,omitempty"`
	Columns []Column `json:"columns"`
	Text    int      `json:"text_columns"` // how many, from the left, hold text and not figures
	Blocks  []Block  `json:"blocks"`
	Prose   bool     `json:"prose,omitempty"`  // its last column has long text
	Detail  bool     `json:"detail,omitempty"` // the summary leaves it out, and the page folds it
}

// Column is a heading, under one that it may share with its neighbours.
type Column struct {
	Group string `json:"group,omitempty"`
	Name  string `json:"name"`
}

// Block is some rows of a Sheet, with or without a title.
type Block struct {
	Title string    `json:"title,omitempty"`
	Rows  [][]Entry `json:"rows"`
}

// Entry is what stands in one row and column.
type Entry []Span

// Span is plain text.
type Span struct {
	Text string `json:"text"`
	Bold bool   `json:"bold,omitempty"`
}

// Plain returns an Entry of some text.
func Plain(text string) Entry { return Entry{{Text: text}} }

// Plot is a chart of Curves or of Bars.
type Plot struct {
	Name   string  `json:"name"`
	Sheet  string  `json:"table"` // the name of the one that has its figures
	Title  string  `json:"title"`
	Note   string  `json:"note,omitempty"`
	Curves []Curve `json:"curves,omitempty"`
	Bars   []Bar   `json:"bars,omitempty"`
}

// Bar is a row of a Plot.
type Bar struct {
	Label     string  `json:"label"`
	Figure    string  `json:"figure"`
	Value     float64 `json:"value"`
	Published float64 `json:"published,omitempty"`
}

// Curve is a named line of means. One without Points is a level, drawn dashed from side to side.
type Curve struct {
	Name   string  `json:"name"`
	Points []Mean  `json:"points,omitempty"`
	Level  float64 `json:"level,omitempty"`
}

// Mean is a point of a Curve, give or take its Spread.
type Mean struct {
	X      float64 `json:"x"` // above 0
	Y      float64 `json:"y"`
	Spread float64 `json:"spread"`
}
