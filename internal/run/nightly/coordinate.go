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

// keyphrase takes the units through the worker one by one, and commits each outcome.
func (j *job) keyphrase(ctx context.Context) error {
	if j.pending > 0 && j.history.lastWasKilled() && j.o.Helper != nil && j.Executor == nil {
		j.Log.Warn("the last run was killed, so the model runs in processes of its own, in case a paper is the cause")
		if err := j.worker.isolate(j.o.Helper, j.o.ModelOptions); err != nil {
			return err
		}
	}
	start := time.Now()
	err := j.Phase("keyphrase", j.pending, func(meter *progress.Meter) error {
		accept := func(u unit, out outcome) error {
			if out.Done > 0 {
				j.Metrics.PapersPerSecond = float64(j.done+int64(out.Done)) / time.Since(start).Seconds()
			}
			// What was done is good even if the model broke or the run was interrupted.
			return j.accept(context.WithoutCancel(ctx), u, out)
		}
		if j.Executor != nil {
			return j.spreadUnits(ctx, func(u unit, out outcome) error {
				meter.Add(int64(out.Done), out.Done)
				return accept(u, out)
			})
		}
		return j.cutUnits(ctx, max(j.partSize(), batchSize), func(u unit) error {
			for u.From < u.To {
				u.Part = j.newPart(j.today())
				out, stopped := j.worker.do(ctx, u, func(papers int) { meter.Add(int64(papers), papers) })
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
	if errors.Is(err, errDeadline) {
		if err = nil; j.backlog() > 0 {
			j.Partial(fmt.Sprintf("the deadline came with %d papers still to do; the next run takes them", j.backlog()))
		}
	}
	if failed := j.done - j.tally.Papers; failed >= 10 && failed*100 > j.done {
		j.Partial(fmt.Sprintf("the model failed on %d of %d papers, which is over 1%%; see %s", failed, j.done, quarantineFile))
	}
	return err
}

// accept publishes a unit's outcome, and takes out the rows that it replaces. Units may come in any order.
func (j *job) accept(ctx context.Context, u unit, out outcome) error {
	if out.Done == 0 {
		return nil
	}
	j.put(out.Files...)
	j.models[u.Part] = u.Model
	if out.Tally.PapersReplaced > 0 || len(out.Failed)+len(j.quarantine) > 0 {
		changes, n := editsByPart{}, 0
		u.To = u.From + out.Done
		err := u.each(ctx, j.Store, func(orders []staged.Order) error {
			for i := range orders {
				o := &orders[i]
				_, failed := slices.BinarySearch(out.Failed, n)
				if j.quarantine.note(o, u.Model, failed); !failed && o.Replaces != "" {
					changes.set(part(o.Replaces), o.StoreAs, edit{drop: true, undoable: o.Backfill && !j.o.Rollback})
				}
				n++
			}
			return nil
		})
		if err == nil {
			err = j.rewriteAll(ctx, changes)
		}
		if err == nil {
			err = j.writeQuarantine()
		}
		if err != nil {
			return err
		}
	}
	done, counted := j.done, j.tally
	j.done += int64(out.Done)
	j.tally.add(out.Tally)
	err := j.commit()
	if err != nil {
		j.done, j.tally = done, counted
	} else if len(out.Failed) > 0 {
		j.Metrics.Records.Rejected[reasonFailed] += int64(len(out.Failed))
	}
	return err
}
