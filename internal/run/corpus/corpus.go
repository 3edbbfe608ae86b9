// Package corpus holds the phases of prep, which the examples job shares.
//
//	Scan:       read -> repair -> language -> clean -> staged papers and keys
//	Decide:     identity, blocked ids, test-set overlap, duplicates, splits -> verdicts
//	Vocabulary: count the words of a sample of the training split -> BPE
//	Write:      staged papers and verdicts -> documents, rejects and encoded shards
//
// No phase publishes anything. The job does, in one commit at its end.
package corpus

import (
	"context"
	"fmt"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/sinks/report"
	"paperpipe/stages"
)

// The values of --dedup and --shard-format, and the names of the splits.
const (
	DedupNone  = "none"
	DedupExact = "exact"
	DedupNear  = "near"

	Parquet = "parquet"
	Arrow   = "arrow"

	Train = "train"
	Valid = "valid"
	Test  = "test"
)

// Corpus is the scanned input, with what was decided about each of its papers.
type Corpus struct {
	run      *run.Run
	scanned  Scanned
	rules    Rules
	segments []*run.Segment
	decision decision
	early    map[string]written // by path; see writeEarly
	given    []Selection        // held-out splits that do not come from the input
}

// Cleaning is what prep's scan depends on.
type Cleaning struct {
	Language        string
	KeepBoilerplate bool
	stages.CleanOptions
}

// allASCII is false if any language but English is kept, because folding spares some scripts.
func (c Cleaning) allASCII() bool { return c.ASCII && c.Language == "en" }

func (c Cleaning) plan() (store.Key, []stages.Stage) {
	key := store.Key{
		"--language": c.Language, "--ascii": fmt.Sprint(c.ASCII), "--strip-phones": fmt.Sprint(c.StripPhones),
		"--min-words": fmt.Sprint(c.MinWords), "--max-words": fmt.Sprint(c.MaxWords), "--max-noise": fmt.Sprint(c.MaxNoise),
		"--keep-boilerplate": fmt.Sprint(c.KeepBoilerplate),
	}
	text := stages.TextOptions{KeepBoilerplate: c.KeepBoilerplate}
	metadata := stages.Check(func(p *paper.Paper) (_, _ string) {
		stages.StripMetadata(p, c.StripPhones)
		return "", ""
	})
	return key, []stages.Stage{
		timing.Named("metadata", metadata), // first, since a reject has a field of study too
		timing.Named("repair", text.Repair()), timing.Named("language", text.Language(c.Language)), timing.Named("clean", stages.Clean(c.CleanOptions)),
	}
}

var scanKind = run.NewScanKind("prep scan", Cleaning.plan)

// Scanned is the staged input.
type Scanned struct {
	Inputs []run.Scanned

	// An update without an abstract goes through the steps later, once its paper is known.
	steps []stages.Stage
	key   string
}

// Scan cleans the input, passes it through the user's steps, and stages it.
func Scan(ctx context.Context, r *run.Run, c Cleaning, own ...stages.Step) (s Scanned, err error) {
	if c.ASCII && !c.allASCII() {
		r.Log.Warn("folding strips accents and spares papers in scripts such as Chinese; --ascii=false keeps all text as it is")
	}
	key, steps := c.plan()
	for _, step := range own {
		key["step "+step.Name], steps = step.Version, append(steps, step.Run)
	}
	s.key, s.steps = store.Fingerprint(key), steps
	s.Inputs, err = scanKind.Scan(ctx, r, c, own...)
	return s, err
}

// ScanLabelled repairs the input, and stages the papers that have gold keyphrases.
func ScanLabelled(ctx context.Context, r *run.Run) (s Scanned, err error) {
	s.steps = []stages.Stage{timing.Named("repair", stages.Repair()), stages.Labelled()}
	s.Inputs, err = r.Scan(ctx, store.Key{}, s.steps...)
	return s, err
}

// Publish makes some files, with the block list and a data set card, the whole content of the output.
func Publish(r *run.Run, c *Corpus, files []store.File, settings map[string]any) (*report.Result, error) {
	settings["dedup"], settings["decontaminate"] = c.rules.Dedup, c.rules.testSets
	settings["limit"], settings["field"] = r.Limit, r.Fields
	if c.decision.Reordered {
		settings[arrivalSetting] = r.Metrics.Arrival
	}
	blockList, err := r.BlockListFiles(c.rules.Blocked)
	if err != nil {
		return nil, err
	}
	card, err := describe(r, files, settings)
	if err != nil {
		return nil, err
	}
	change := r.Store.Replace(slices.Concat(files, blockList, card))
	change.Settings = settings
	for _, in := range c.scanned.Inputs {
		change.Inputs = append(change.Inputs, in.Input)
	}
	return r.Finish(change)
}
