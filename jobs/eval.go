package jobs

import (
	"cmp"
	"context"
	"fmt"

	"paperpipe/internal/run"
	"paperpipe/internal/run/eval"
	"paperpipe/internal/score"
)

// EvalOptions are the settings of Eval; see the flags of the same names.
type EvalOptions struct {
	Gold        string // labelled papers: a file, a folder, a glob or a URL
	Predictions string
	Output      string // nothing is stored if it is empty
	Protocol    string
	Options
}

// Eval scores anyone's predictions against gold keyphrases, as `pipeline run eval` does.
// The Summary has the Scores, and the same in ScoresByFile and ScoresByField.
func Eval(ctx context.Context, o EvalOptions) (*Summary, error) {
	common := o.resolve(ctx, o.Gold, o.Output)
	if len(common.Inputs) == 0 || o.Predictions == "" {
		return nil, run.Usagef("eval needs gold and predictions")
	}
	protocol, err := score.ParseProtocol(cmp.Or(o.Protocol, string(score.Paper)))
	if err != nil {
		return nil, run.UsageError{Err: err}
	}
	predictions, err := eval.Load(o.Predictions, common.Console.Logger())
	if err != nil {
		return nil, fmt.Errorf("--predictions: %w", err)
	}
	r, err := run.Start(ctx, "eval", common)
	if err != nil {
		return nil, err
	}
	defer r.Close()

	files, err := eval.Score(ctx, r, protocol, eval.Gold(r), predictions)
	if err != nil {
		return nil, err
	}
	documents := int64(r.Metrics.Statistics.Documents)
	if err := predictions.Finish(r.Log, documents == r.Limit); err != nil {
		return nil, err
	}
	r.Metrics.Records.Read, r.Metrics.Records.Kept = documents, documents
	return r.FinishWith(files, map[string]any{"protocol": protocol, "limit": r.Limit, "field": r.Fields})
}
