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

	"paperpipe/internal/run"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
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
	inputs   []run.Scanned
	segments []*run.Segment
	decision decision
	given    []Selection // held-out splits that do not come from the input
}

// Cleaning is what prep's scan depends on.
type Cleaning struct {
	Language string
	stages.CleanOptions
}

// allASCII is false if any language but English is kept, because folding spares some scripts.
func (c Cleaning) allASCII() bool { return c.ASCII && c.Language == "en" }

var scanKind = run.NewScanKind("prep scan", func(c Cleaning) (store.Key, []stages.Stage) {
	return store.Key{
			"--language": c.Language, "--ascii": fmt.Sprint(c.ASCII), "--strip-phones": fmt.Sprint(c.StripPhones),
			"--min-words": fmt.Sprint(c.MinWords), "--max-words": fmt.Sprint(c.MaxWords), "--max-noise": fmt.Sprint(c.MaxNoise),
		}, []stages.Stage{
			timing.Named("repair", stages.Repair()), timing.Named("language", stages.Language(c.Language)),
			timing.Named("clean", stages.Clean(c.CleanOptions)),
		}
})

// Scan cleans the input, passes it through the user's steps, and stages it.
func Scan(ctx context.Context, r *run.Run, c Cleaning, steps ...stages.Step) ([]run.Scanned, error) {
	if c.ASCII && !c.allASCII() {
		r.Log.Warn("folding strips accents and spares papers in scripts such as Chinese; --ascii=false keeps all text as it is")
	}
	return scanKind.Scan(ctx, r, c, steps...)
}

// Publish makes some files, and the block list, the whole content of the output.
func Publish(r *run.Run, scanned []run.Scanned, rules Rules, files []store.File, settings map[string]any) (*report.Result, error) {
	change := r.Store.Replace(append(files, rules.Blocked.Files...))
	change.Settings = settings
	settings["dedup"], settings["decontaminate"] = rules.Dedup, rules.testSets
	settings["limit"], settings["field"] = r.Limit, r.Fields
	for _, in := range scanned {
		change.Inputs = append(change.Inputs, in.Input)
	}
	return r.Finish(change)
}
