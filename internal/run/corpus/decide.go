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
	TestSets []store.Input    `json:"-"`

	file store.File
}

type verdictBlock struct {
	Offset int64 `json:"offset"`
	Bytes  int   `json:"bytes"`
	// Digests of the verdicts that bear on each kind of output, so that a shard is
	// written again only if its own rows change.
	Train   string `json:"train"`
	Rejects string `json:"rejects"`
}

// decide makes the choices that need the whole corpus. Each check sees only the
// papers that the checks before it kept.
func (j *job) decide(ctx context.Context) error {
	return j.Phase("decide", 0, func(*progress.Meter) error {
		testSets, err := j.DescribeAll(j.testSets)
		if err != nil {
			return err
		}
		key := store.Key{
			"the scanned input": run.Content(j.segments), "--dedup": j.o.Dedup,
			"--decontaminate": store.Fingerprint(testSets), "the block list": store.Fingerprint(j.blocked.IDs),
			"the matcher": fmt.Sprint(stages.Version),
		}
		if _, size := j.heldOut(run.Kept(j.segments)); j.Metrics.Job != "prep" { // prep's follows from its input
			key["--valid"] = fmt.Sprint(size)
		}
		d, files, err := store.Do(j.Store, "duplicates and splits", key, func(t *store.Task) (decision, error) {
			court := newCourt(j)
			defer court.close()
			for _, check := range []func(context.Context) error{
				court.blockedIDs, court.contaminated, court.repeats, court.nearCopies, court.holdOut,
			} {
				if err := check(ctx); err != nil {
					return decision{}, err
				}
			}
			return court.record(ctx, t)
		})
		if err != nil {
			return err
		}
		d.file, d.TestSets = files[0], testSets
		j.decision = d
		j.Metrics.Records.Kept = d.Kept
		j.Metrics.Records.Reject(d.Rejected)
		return nil
	})
}

// verdicts returns those on one segment, by row.
func (j *job) verdicts(segment int) ([]staged.Verdict, error) {
	at := j.decision.Blocks[segment]
	if at.Bytes == 0 {
		return nil, nil
	}
	f, err := vfs.Open(j.Store.Path(j.decision.file))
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
