package corpus

import (
	"context"
	"fmt"
	"maps"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/stages"
)

// decision is the result of the decide phase: one file with a block of verdicts for each segment.
type decision struct {
	Blocks    []verdictBlock   `json:"blocks"`
	Rejected  map[string]int64 `json:"rejected"` // to add to the scan's counts
	Kept      int64            `json:"kept"`
	Apart     int64            `json:"apart"`               // the papers that got a qualified id
	Unmatched []string         `json:"unmatched,omitempty"` // the block lists that matched nothing
	Erased    map[int]bool     `json:"erased,omitempty"`    // the segments with text of a blocked or deleted paper
	Reordered bool             `json:"reordered"`           // whether records that share an id came in another order than they are given

	file      store.File
	heldOut   []Split
	spellings spellings
}

type verdictBlock struct {
	Offset int64 `json:"offset"`
	Bytes  int   `json:"bytes"`
	// Digests of the verdicts that bear on each kind of output, so that a shard is
	// written again only if its own rows change.
	Papers  string `json:"papers"`
	Rejects string `json:"rejects"`
}

// Decide makes the choices that need the whole corpus. It fails if they leave nothing to replace a corpus with.
func Decide(ctx context.Context, r *run.Run, scanned Scanned, rules Rules) (*Corpus, error) {
	c := &Corpus{run: r, scanned: scanned, segments: run.Segments(scanned.Inputs), rules: rules, early: map[string]written{}}
	if err := r.Phase("decide", 0, func(*progress.Meter) error { return c.decide(ctx) }); err != nil {
		return nil, err
	}
	d, records := &c.decision, &r.Metrics.Records
	d.heldOut, d.spellings = rules.HoldOut(d.Kept), spellingsOf(c.segments)
	records.Kept = d.Kept
	records.Reject(d.Rejected)
	maps.DeleteFunc(records.Rejected, func(_ string, n int64) bool { return n == 0 })
	if d.Apart > 0 {
		r.Log.Warn(fmt.Sprintf("%d papers have the id of an unrelated earlier paper, and are kept under the id FILE:ID", d.Apart))
	}
	if len(rules.Blocked.Added) > 0 {
		r.WarnUnmatched(d.Unmatched)
	}
	return c, refuseEmpty(r)
}

func (c *Corpus) decide(ctx context.Context) error {
	r, rules := c.run, c.rules
	unseen, err := r.DescribeAll(rules.unseen)
	if err != nil {
		return err
	}
	err = rules.Blocked.MatchNumbers(func(visit func(id string)) error {
		return r.EachKey(ctx, c.segments, func(_ run.Position, k *staged.Key) error { visit(k.ID); return nil })
	})
	if err != nil {
		return err
	}
	r.Metrics.Arrival = arrivalOrder(r, c.scanned.Inputs, rules.replace)
	inputs := []any{r.Metrics.Arrival}
	for _, in := range c.scanned.Inputs {
		inputs = append(inputs, in.Input, run.Content(in.Segments))
	}
	key := store.Key{
		"the scanned input": store.Fingerprint(inputs), "--dedup": rules.Dedup, "--decontaminate": store.Fingerprint(unseen),
		"the block list": rules.Blocked.Digest(), "the matcher": fmt.Sprint(stages.Version, identity.Version),
		"the held-out splits": fmt.Sprint(rules.HoldOut(run.Kept(c.segments))), "the list of steps": c.scanned.key,
	}
	result, files, err := store.Do(r.Store, "duplicates and splits", key, func(t *store.Task) (decision, error) {
		d := newDecider(c)
		defer d.close()
		if err := d.check(ctx, c.scanned.Inputs); err != nil {
			return decision{}, err
		}
		err := d.record(ctx, t)
		return d.result, err
	})
	if err == nil {
		c.decision, c.decision.file = result, files[0]
	}
	return err
}

// PurgeRemovedText has the text of blocked and deleted papers removed from _work when the corpus is published.
func PurgeRemovedText(r *run.Run, c *Corpus) { r.ForgetSegments(c.scanned.Inputs, c.decision.Erased) }

// check runs the checks in order. Each sees only the papers that those before it kept.
func (d *decider) check(ctx context.Context, inputs []run.Scanned) error {
	texts := spill.New(d.TempDir(), d.SortMemory())
	defer texts.Close()
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() error { return d.sortTexts(bothCtx, texts) })
	both.Go(func() error {
		if err := d.blockedIDs(bothCtx); err != nil {
			return err
		}
		return d.resolveIDs(bothCtx, inputs)
	})
	err := both.Wait()
	d.result.Unmatched = d.rules.Blocked.Unmatched()
	exactCopies := func(ctx context.Context) error { defer texts.Close(); return d.exactCopies(ctx, texts) }
	for _, check := range []func(context.Context) error{d.contaminated, exactCopies, d.nearCopies, d.holdOut} {
		if err == nil {
			err = check(ctx)
		}
	}
	return err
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
