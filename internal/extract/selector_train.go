package extract

import (
	"context"
	"encoding/json"
	"fmt"

	"paperpipe/internal/extract/bank"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/extract/selector"
	"paperpipe/paper"
)

// SelectorRecipe changes when the same papers would give another selector.
var SelectorRecipe = fmt.Sprint(SelectorVersion, bank.FormatVersion, revision)

// BuildBank returns the file of a bank of the papers' gold phrases.
func BuildBank(ctx context.Context, papers []paper.Paper, o TrainOptions) ([]byte, error) {
	b, err := bank.Build(ctx, ranker.Distinct(papers, o.Seed), bank.Options{Seed: o.Seed, Workers: o.Workers})
	if err != nil {
		return nil, err
	}
	return b.Encode()
}

// RankerFile is a ranker for a selector to build on.
type RankerFile struct {
	Origin  string // for people to read
	Weights []byte
	*ranker.Model
}

// OpenRankerFile returns the built-in ranker or a folder's.
func OpenRankerFile(nameOrFolder string) (RankerFile, error) {
	r, err := openRanker(nameOrFolder)
	return RankerFile{fullName(r.name, r.digest[:]), r.file, r.Model}, err
}

// IsRanker reports whether nameOrFolder is the built-in ranker or a folder made by Train.
func IsRanker(nameOrFolder string) bool {
	return nameOrFolder == Builtin || isRankerFolder(nameOrFolder)
}

// BestRanker trains a ranker on the papers, and returns it unless the built-in
// one does better on the validation papers without having learned from them.
func BestRanker(ctx context.Context, papers []paper.Paper, valid []*paper.Paper, o TrainOptions) (RankerFile, error) {
	own, _, err := ranker.Train(ctx, papers, o)
	if err != nil {
		return RankerFile{}, err
	}
	other, err := OpenRankerFile(Builtin)
	if err != nil {
		return RankerFile{}, err
	}
	ownF1, builtinF1, seen := selector.RankerF1(own, valid), selector.RankerF1(other.Model, valid), other.LearnedFrom(valid)
	o.Log.Info("compared rankers by present F1@5", "trained", fmt.Sprintf("%.1f", 100*ownF1), "builtin", fmt.Sprintf("%.1f", 100*builtinF1),
		"builtin_has_seen_the_papers", seen)
	if builtinF1 > ownF1 && !seen {
		return other, nil
	}
	weights, err := own.Encode()
	return RankerFile{"trained on the input", weights, own}, err
}

// SelectorSummary reports on a selector's training.
type SelectorSummary struct {
	Papers  int    `json:"papers"`
	Phrases int    `json:"phrases"`
	Ranker  string `json:"ranker"`
	selector.Summary
	PresentMinScore float64 `json:"present_min_score"`
	AbsentMinScore  float64 `json:"absent_min_score"`
}

// SelectorParts are what a selector is tuned from.
type SelectorParts struct {
	Ranker  RankerFile
	Bank    []byte
	Valid   []*paper.Paper
	Base    *Base             // nil for no neural model
	Outputs []selector.Neural // Base's, of each validation paper
}

// TrainSelector tunes a selector, and returns its SettingsFile. With the parts' WeightsFile and BankFile, that makes a folder for OpenSelector.
func TrainSelector(ctx context.Context, parts SelectorParts) (settings []byte, summary SelectorSummary, err error) {
	var s selector.Selector
	if s.Ranker, err = ranker.Decode(parts.Ranker.Weights); err != nil {
		return nil, summary, err
	}
	if s.Bank, err = bank.Decode(parts.Bank); err != nil {
		return nil, summary, err
	}
	tuned, err := s.Tune(ctx, parts.Valid, parts.Outputs)
	if err != nil {
		return nil, summary, err
	}
	summary = SelectorSummary{s.Bank.Papers(), s.Bank.Phrases(), parts.Ranker.Origin, tuned, s.Present.MinScore, s.Absent.MinScore}
	sums := map[string]string{WeightsFile: checksum(parts.Ranker.Weights), BankFile: checksum(parts.Bank)}
	described, err := json.MarshalIndent(selectorSettings{SelectorVersion, selectFamily, parts.Base, sums, s.Tuning, summary}, "", "  ")
	return append(described, '\n'), summary, err
}
