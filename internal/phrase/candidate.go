package phrase

// Candidate is a phrase as a model offers it, before it is matched to the paper.
type Candidate struct {
	Text  string
	Score float64 // from 0 to 1
}
