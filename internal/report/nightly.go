package report

// Nightly holds what an operator of keyphrase watches from run to run.
type Nightly struct{}
