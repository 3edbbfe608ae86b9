// Package keyphrase gives papers their keyphrases, adding to an output folder
// only what it lacks.
//
//	scan:      read -> language -> staged papers and keys
//	plan:      keys and stored papers -> what is new, revised or done
//	keyphrase: staged papers -> repair -> model -> restore, locate -> parts, committed as they fill
//	score:     gold and stored phrases -> scores
package keyphrase

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/jobs"
	"paperpipe/internal/jobs/eval"
	"paperpipe/internal/language"
	"paperpipe/internal/progress"
	"paperpipe/internal/report"
	"paperpipe/internal/score"
	"paperpipe/internal/spill"
	"paperpipe/internal/staged"
	"paperpipe/internal/store"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Options are keyphrase's settings; see the flags of the same names.
type Options struct {
	jobs.Options
	ModelOptions
	Language string
	Backfill bool
	Block    []string
	Unblock  []string
	Protocol score.Protocol
}

// job is one run of keyphrase. Each phase fills in what the next needs.
type job struct {
	*jobs.Run
	o       Options
	model   *loaded
	blocked jobs.BlockList

	inputs   []jobs.Scanned
	segments []*jobs.Segment
	whence   []whence // by segment

	orders       *spill.Sorter // by position
	rejects      *spill.Sorter
	pending      int64             // the number of orders
	hasWork      map[int]bool      // segments with orders
	gold         map[string]bool   // text hashes of the labelled papers
	owed         map[string]string // ids of a part that has lost a file and have no order yet, with the loss
	onOtherModel int64             // stored papers

	next     store.Change // gathers until the next commit
	obsolete obsolete     // rows that the next commit takes out
}

// Run runs keyphrase.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	var err error
	if o.Language, err = language.Parse(o.Language); err != nil {
		return nil, jobs.UsageError{Err: err}
	}
	if err := o.checkModel(); err != nil {
		return nil, jobs.UsageError{Err: err}
	}
	run, err := jobs.Start(ctx, "keyphrase", o.Options)
	if err != nil {
		return nil, err
	}
	defer run.Close()

	j := &job{
		Run: run, o: o,
		orders: spill.New(run.TempDir(), run.SortMemory()), rejects: spill.New(run.TempDir(), run.SortMemory()/2),
		hasWork: map[int]bool{}, gold: map[string]bool{}, owed: map[string]string{}, obsolete: obsolete{},
	}
	defer j.close()
	j.Metrics.RunID = j.Metrics.StartedAt.Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:6])
	j.Metrics.Phrases = &report.Phrases{}
	for _, step := range []func(context.Context) error{j.load, j.scan, j.plan, j.writeRejects, j.keyphrase, j.score} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return j.Finish(j.next)
}

func (j *job) close() {
	j.orders.Close()
	j.rejects.Close()
	if j.model != nil {
		j.model.close()
	}
}

func (j *job) load(ctx context.Context) (err error) {
	if j.blocked, err = j.BlockList(j.o.Block, j.o.Unblock); err != nil {
		return err
	}
	if j.next.Add = j.blocked.Files; len(j.blocked.Files) == 0 {
		j.next.Remove = []string{jobs.BlockListFile}
	}
	return j.Phase("load", 0, func(*progress.Meter) error {
		if j.model, err = j.o.open(ctx, j.Run); err != nil {
			return err
		}
		j.Metrics.Model, j.next.Settings = j.model.id, j.o.settings(j.model.id)
		maps.Copy(j.next.Settings, map[string]any{"language": j.o.Language, "limit": j.Limit, "field": j.Fields})
		return nil
	})
}

func (j *job) scan(ctx context.Context) (err error) {
	if j.inputs, err = j.Scan(ctx, store.Key{"--language": j.o.Language}, screen(j.o.Language)); err != nil {
		return err
	}
	j.segments = jobs.Segments(j.inputs)

	// The manifest lists what every run has read, each content of a name once.
	type identity struct{ name, sha256 string }
	now := map[identity]bool{}
	for _, in := range j.inputs {
		now[identity{in.Name, in.SHA256}] = true
	}
	j.next.Inputs = slices.DeleteFunc(slices.Clone(j.Store.Manifest().Inputs), func(in store.Input) bool {
		return now[identity{in.Name, in.SHA256}]
	})
	for _, in := range j.inputs {
		j.next.Inputs = append(j.next.Inputs, in.Input)
	}
	return nil
}

// score covers every labelled paper of the input, whichever run keyphrased it.
func (j *job) score(ctx context.Context) error {
	if len(j.gold) == 0 {
		j.next.Remove = append(j.next.Remove, eval.ScoresFile)
		return nil
	}
	predictions, err := eval.LoadFolder(j.Output, j.Store.After(j.next), j.gold)
	if err != nil {
		return err
	}
	gold := pipeline.Map(j.Staged(j.segments, 1, nil), 1, func(_ context.Context, rows jobs.Rows) ([]paper.Paper, error) {
		return slices.DeleteFunc(rows.Papers, func(p paper.Paper) bool {
			key := staged.KeyOf(&p)
			return !p.Labelled || !j.gold[hex.EncodeToString(key.Hash[:])] || j.blocked.Has(&key)
		}), nil
	})
	files, err := eval.Score(ctx, j.Run, j.o.Protocol, gold, predictions)
	j.next.Add = append(j.next.Add, files...)
	return err
}
