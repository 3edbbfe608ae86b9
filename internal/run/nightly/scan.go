package nightly

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/stages"
)

// screening is what a worker needs to clean and filter papers.
type screening struct {
	Language                       string
	KeepBoilerplate, KeepTitleOnly bool
}

func (o *Options) screening() screening {
	return screening{o.Language, o.KeepBoilerplate, o.KeepTitleOnly}
}

var scanKind = run.NewScanKind("keyphrase scan", func(s screening) (store.Key, []stages.Stage) {
	return store.Key{
		"--language": s.Language, "--keep-boilerplate": strconv.FormatBool(s.KeepBoilerplate), "--keep-title-only": strconv.FormatBool(s.KeepTitleOnly),
	}, []stages.Stage{s.stage()}
})

// screen returns the stages that every paper passes before the model.
func (o *Options) screen() []stages.Stage {
	all := []stages.Stage{o.screening().stage()}
	for _, step := range o.Steps {
		all = append(all, step.Run)
	}
	return all
}

// stage repairs and filters each paper. A benchmark's paper always passes, because a test set is scored whole.
func (s screening) stage() stages.Stage {
	text := stages.TextOptions{KeepBoilerplate: s.KeepBoilerplate, AllowNoAbstract: s.KeepTitleOnly}
	steps := []stages.Stage{text.Repair(), text.Language(s.Language)}
	return func(ctx context.Context, b paper.Batch) (_ paper.Batch, err error) {
		one := make([]paper.Paper, 1)
		b.Filter(func(p *paper.Paper) (reason, detail string) {
			one[0] = *p
			trial, benchmark := paper.Batch{}, p.Labelled && !p.AuthorKeywords
			for i := 0; i < len(steps) && err == nil && (benchmark || len(trial.Rejects) == 0); i++ {
				trial.Papers = one
				trial, err = steps[i](ctx, trial)
			}
			*p = one[0]
			for _, change := range trial.Changes {
				b.Changes = append(b.Changes, paper.Change{Kind: change.Kind}) // an example would outlive a withdrawal
			}
			switch {
			case benchmark:
			case len(trial.Rejects) > 0:
				return trial.Rejects[0].Reason, trial.Rejects[0].Detail
			case p.Title == "" && p.Abstract == "":
				return run.NoAbstract, "the record has no title and no abstract"
			}
			return "", ""
		})
		return b, err
	}
}

// Input is the staged records of a run, and when each arrived.
type Input struct {
	scanned  []run.Scanned
	segments []*segment
	staged   []*run.Segment // of each segment
	arrivals *arrivals
}

// segment is a run of the input's records.
type segment struct {
	*run.Segment
	name    string // in the ledger; it changes with whatever could change a record's fate
	edition string // starts the names of the rejects files of this place in the input
	rejects string // that of this content
	arrival int64
	damaged bool

	settled  bool // an earlier run dealt with it all
	verdicts verdictSummary
}

// Scan stages the input, and numbers its new files.
func (j *Job) Scan(ctx context.Context) (in *Input, err error) {
	err = j.untilDeadline(ctx, func(ctx context.Context) error {
		in, err = j.scan(ctx)
		return err
	})
	return in, err
}

func (j *Job) scan(ctx context.Context) (*Input, error) {
	scanned, err := scanKind.Scan(ctx, j.Run, j.o.screening(), j.o.Steps...)
	if err != nil {
		return nil, err
	}
	j.Metrics.Cleaning = j.Metrics.Cleaning.WithoutExamples()
	in := &Input{scanned: scanned, staged: run.Segments(scanned)}
	if in.arrivals, err = j.arrive(ctx, scanned); err != nil {
		return nil, err
	}
	for i, file := range scanned {
		content, arrival := store.Fingerprint([]any{file.SHA256, file.Records})[:12], in.arrivals.numbers[i]
		for n, s := range file.Segments {
			edition := fmt.Sprintf("rejects/%s-%05d", run.FileStem(file.Name), n)
			rejects := fmt.Sprintf("%s_%s.parquet", edition, content)
			in.segments = append(in.segments, &segment{
				Segment: s, name: store.Fingerprint([]any{rejects, arrival, s.Basis})[:32],
				edition: edition, rejects: rejects, arrival: arrival, damaged: file.Damage != "",
			})
		}
	}
	return in, nil
}

// rescan reads again the segments that a paper was erased from which may now come back.
func (j *Job) rescan(ctx context.Context, in *Input, stale map[int]bool) error {
	for n := range stale {
		if err := j.Store.Forget(in.segments[n].Task); err != nil {
			return err
		}
	}
	m := &j.Metrics
	m.Records.Read, m.Records.Rejected, m.Cleaning, m.Problems = 0, map[string]int64{}, nil, slices.Delete(m.Problems, 0, len(m.Problems))
	again, err := j.scan(ctx)
	if err == nil {
		*in = *again
	}
	return err
}
