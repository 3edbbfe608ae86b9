package corpus

import (
	"context"
	"fmt"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/stages"
)

// decision is the result of the decide phase: one file with a block of verdicts for each segment.
type decision struct {
	Blocks   []verdictBlock   `json:"blocks"`
	Rejected map[string]int64 `json:"rejected"`
	Kept     int64            `json:"kept"`

	file    store.File
	heldOut []Split
}

type verdictBlock struct {
	Offset int64 `json:"offset"`
	Bytes  int   `json:"bytes"`
	// Digests of the verdicts that bear on each kind of output, so that a shard is
	// written again only if its own rows change.
	Train   string `json:"train"`
	Rejects string `json:"rejects"`
}

// Decide makes the choices that need the whole corpus. Each check sees only the
// papers that the checks before it kept.
func Decide(ctx context.Context, r *run.Run, scanned []run.Scanned, rules Rules) (*Corpus, error) {
	c := &Corpus{run: r, inputs: scanned, segments: run.Segments(scanned)}
	return c, r.Phase("decide", 0, func(*progress.Meter) error {
		unseen, err := r.DescribeAll(rules.unseen)
		if err != nil {
			return err
		}
		key := store.Key{
			"the scanned input": run.Content(c.segments), "--dedup": rules.Dedup,
			"--decontaminate": store.Fingerprint(unseen), "the block list": store.Fingerprint(rules.Blocked.IDs),
			"the matcher": fmt.Sprint(stages.Version), "the held-out splits": fmt.Sprint(rules.HoldOut(run.Kept(c.segments))),
		}
		result, files, err := store.Do(r.Store, "duplicates and splits", key, func(t *store.Task) (decision, error) {
			d := newDecider(r, c.segments, rules)
			defer d.close()
			for _, check := range []func(context.Context) error{d.blockedIDs, d.contaminated, d.repeats, d.nearCopies, d.holdOut} {
				if err := check(ctx); err != nil {
					return decision{}, err
				}
			}
			return d.record(ctx, t)
		})
		if err != nil {
			return err
		}
		result.file, result.heldOut = files[0], rules.HoldOut(result.Kept)
		c.decision = result
		r.Metrics.Records.Kept = result.Kept
		r.Metrics.Records.Reject(result.Rejected)
		return nil
	})
}

// verdicts returns those on one segment, by row.
func (c *Corpus) verdicts(segment int) ([]staged.Verdict, error) {
	at := c.decision.Blocks[segment]
	if at.Bytes == 0 {
		return nil, nil
	}
	f, err := vfs.Open(c.run.Store.Path(c.decision.file))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	block := make(staged.Block, at.Bytes)
	if _, err := f.ReadAt(block, at.Offset); err != nil {
		return nil, err
	}
	return staged.Verdicts.Decode(block)
}
