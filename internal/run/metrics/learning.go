package metrics

// Learning describes the training of a neural model.
type Learning struct {
	Recipe       string  `json:"recipe"`
	Device       string  `json:"device"`
	Processes    int     `json:"processes"`
	Parameters   int64   `json:"parameters"`
	Steps        int64   `json:"steps"`
	Examples     int64   `json:"examples"` // rows seen, counting each epoch anew
	Tokens       int64   `json:"tokens"`
	BestStep     int64   `json:"best_step"` // the step whose weights were kept
	StoppedEarly bool    `json:"stopped_early"`
	Seconds      float64 `json:"seconds"`      // over all the runs that it took
	WaitSeconds  float64 `json:"wait_seconds"` // of those, waiting for the feed
	CPUSeconds   float64 `json:"cpu_seconds"`  // of the first process

	TrainLoss []Point `json:"train_loss"`
	ValidLoss []Point `json:"valid_loss"`
}

// Point is a loss after a number of steps.
type Point struct {
	Step int64   `json:"step"`
	Loss float64 `json:"loss"`
}
