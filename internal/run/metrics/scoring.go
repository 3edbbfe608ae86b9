package metrics

import "paperpipe/internal/score"

// Scoring is the result of comparing predictions with gold phrases. Without
// gold, Scores is null and the rest is left out.
type Scoring struct {
	Scores     score.Scores      `json:"scores"`
	Models     []string          `json:"scored_models,omitempty"` // those that made the predictions, where known
	Protocol   string            `json:"protocol,omitempty"`
	Normaliser string            `json:"normaliser,omitempty"`
	Accidents  []string          `json:"accidents,omitempty"`
	Statistics *score.Statistics `json:"statistics,omitempty"`

	ScoresByFile  []score.Subset `json:"scores_by_file,omitempty"`
	ScoresByField []score.Subset `json:"scores_by_field,omitempty"`
}
