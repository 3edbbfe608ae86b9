package nightly

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/staged"
)

// Keyphrase takes a plan's papers through the model, a unit at a time, and commits each outcome.
func (j *Job) Keyphrase(ctx context.Context, plan *Plan, model Model) error {
	if plan.due > 0 && j.runs.lastWasKilled() && j.o.Helper != nil && !j.Distributed() {
		j.Log.Warn("the last run was killed, so the model runs in processes of its own, in case a paper is the cause")
		if err := model.isolate(j.o.Helper, j.o.ModelOptions); err != nil {
			return err
		}
	}
	err := j.untilDeadline(ctx, func(ctx context.Context) error { return j.runUnits(ctx, plan, model) })
	p := j.progress
	if errors.Is(err, errDeadline) {
		if err = nil; p.backlog() > 0 {
			j.Partial(fmt.Sprintf("the deadline came with %d papers still to do; the next run takes them", p.backlog()))
		}
	}
	if failed := p.done - p.tally.Papers; failed >= 10 && failed*100 > p.done {
		j.Partial(fmt.Sprintf("the model failed on %d of %d papers, which is over 1%%; see %s", failed, p.done, quarantineFile))
	}
	return err
}

func (j *Job) runUnits(ctx context.Context, plan *Plan, model Model) error {
	start := time.Now()
	return j.Phase("keyphrase", plan.due, func(meter *progress.Meter) error {
		accept := func(u unit, out outcome) error {
			if out.Done > 0 {
				j.Metrics.PapersPerSecond = float64(j.progress.done+int64(out.Done)) / time.Since(start).Seconds()
			}
			// What was done is good even if the model broke or the run was interrupted.
			return j.accept(context.WithoutCancel(ctx), u, out)
		}
		if j.Distributed() {
			return j.spreadUnits(ctx, plan, func(u unit, out outcome) error {
				meter.Add(int64(out.Done), out.Done)
				return accept(u, out)
			})
		}
		return j.cutUnits(ctx, plan, max(j.partSize(), batchSize), func(u unit) error {
			for u.From < u.To {
				u.Part = j.newPart(j.today())
				out, stopped := model.do(ctx, u, func(papers int) { meter.Add(int64(papers), papers) })
				if err := accept(u, out); err != nil {
					return err
				}
				if u.From += out.Done; stopped != nil {
					return stopped
				}
			}
			return nil
		})
	})
}

// accept publishes a unit's outcome, and takes out the rows that it replaces. Units may come in any order.
func (j *Job) accept(ctx context.Context, u unit, out outcome) error {
	if out.Done == 0 {
		return nil
	}
	j.put(out.Files...)
	j.models[u.Part] = u.Model
	if out.Tally.PapersReplaced > 0 || len(out.Failed)+len(j.quarantine) > 0 {
		changes, n := editsByPart{}, 0
		u.To = u.From + out.Done
		err := u.each(ctx, j.Store, func(orders []staged.Row) error {
			for i := range orders {
				o := &orders[i]
				_, failed := slices.BinarySearch(out.Failed, n)
				if j.quarantine.note(o, u.Model, failed); !failed && o.Part != "" {
					if o.Action == staged.Redo && j.o.Rollback {
						o.Action = staged.Erase // there is nothing to go back to
					}
					changes.set(part(o.Part), o.StoredAs, o.Action)
				}
				n++
			}
			return nil
		})
		if err == nil {
			err = changes.apply(ctx, j)
		}
		if err == nil {
			err = j.writeQuarantine()
		}
		if err != nil {
			return err
		}
	}
	before := *j.progress
	j.progress.done += int64(out.Done)
	j.progress.tally.add(out.Tally)
	err := j.commit()
	if err != nil {
		*j.progress = before
	} else if len(out.Failed) > 0 {
		j.Metrics.Records.Rejected[reasonFailed] += int64(len(out.Failed))
	}
	return err
}
