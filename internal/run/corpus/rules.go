package corpus

import (
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/sources"
)

// Filters are the flags that say which papers stay out of a corpus.
type Filters struct {
	Dedup                         string // DedupExact if empty
	Decontaminate, Block, Unblock []string
	Replace                       bool // allows the loss of documents, or of their decontamination
}

// Rules are what Decide goes by.
type Rules struct {
	Dedup   string
	Blocked run.BlockList
	// HoldOut gives the held-out splits of a corpus of so many papers. The first gets the smallest id hashes.
	HoldOut func(papers int64) []Split

	replace  bool
	unseen   []*sources.Input // no paper of theirs may be kept
	testSets []store.Input    // those of them that --decontaminate names
}

// Split is the name and size of a held-out split.
type Split struct {
	Name string
	Size int
}

// OpenRules opens what the flags name, so that a mistake shows before hours of work.
func OpenRules(ctx context.Context, r *run.Run, f Filters, holdOut func(int64) []Split) (rules Rules, err error) {
	rules = Rules{Dedup: cmp.Or(f.Dedup, DedupExact), HoldOut: holdOut, replace: f.Replace, testSets: []store.Input{}}
	if !slices.Contains([]string{DedupExact, DedupNear, DedupNone}, rules.Dedup) {
		return rules, run.Usagef("--dedup must be exact, near or none, not %q", f.Dedup)
	}
	if len(f.Decontaminate) > 0 {
		if rules.unseen, err = r.TestSets(ctx, f.Decontaminate); err != nil {
			return rules, err
		}
		if rules.testSets, err = r.DescribeAll(rules.unseen); err != nil {
			return rules, err
		}
	}
	if !f.Replace {
		if err := rules.protectDecontamination(r); err != nil {
			return rules, err
		}
	}
	rules.Blocked, err = r.BlockList(f.Block, f.Unblock)
	return rules, err
}

// ValidateOn holds nothing out, and rejects the copies of some validation papers instead.
func (rules *Rules) ValidateOn(inputs []*sources.Input) {
	rules.unseen = append(rules.unseen, inputs...)
	rules.HoldOut = func(int64) []Split { return nil }
}
