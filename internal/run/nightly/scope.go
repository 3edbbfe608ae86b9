package nightly

import (
	"context"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/run/nightly/ledger"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/table"
)

// scope is the ids that a plan must consider. For any other id, the last plan still holds.
type scope struct {
	all     bool
	room    int
	hashes  []uint64 // sorted once they are all there
	mayHold func(holder string) bool
}

func (s *scope) add(id string) {
	if s.all = s.all || len(s.hashes) >= s.room; !s.all {
		s.hashes = append(s.hashes, ledger.Hash(identity.Key(id)))
	}
}

func (s *scope) has(id string) bool {
	if s.all {
		return true
	}
	_, found := slices.BinarySearch(s.hashes, ledger.Hash(identity.Key(id)))
	return found
}

func anyHolder(string) bool { return true }

// findScope takes the ids of the segments that are not settled, and those that
// must be decided again though no record of theirs is new, which it also passes to force.
func (j *Job) findScope(ctx context.Context, in *Input, force func(id string) error) (s *scope, err error) {
	s = &scope{all: len(j.lost) > 0 || j.mayBackfill(), room: int(j.SortMemory() / 16), mayHold: anyHolder}
	forced := func(id string) error {
		s.add(id)
		return force(id)
	}
	if err := j.forceDoubtful(ctx, in, forced); err != nil {
		return nil, err
	}
	for id := range j.quarantine {
		if err := forced(id); err != nil {
			return nil, err
		}
	}
	for _, segment := range in.segments {
		if segment.settled || s.all {
			continue
		}
		keys, err := j.RecordKeys(ctx, segment.Segment)
		if err != nil {
			return nil, err
		}
		for i := range keys {
			s.add(keys[i].ID)
		}
	}
	if !s.all {
		slices.Sort(s.hashes)
		s.mayHold, err = j.index.find(s.hashes)
	}
	return s, err
}

// forceDoubtful finds the ids of the papers that are newly blocked, by whatever name, or come from a rechecked arrival.
func (j *Job) forceDoubtful(ctx context.Context, in *Input, force func(id string) error) (err error) {
	var hashes []uint64
	for _, id := range j.blocked.Added {
		hashes = append(hashes, ledger.Hash(identity.Key(id)), ledger.Hash(aliasEntry(identity.Key(id))))
	}
	for _, number := range in.arrivals.rechecked() {
		hashes = append(hashes, ledger.Hash(arrivalEntry(number)))
	}
	mayHold := anyHolder
	if j.listIsApplied() || len(j.blocked.IDs) == 0 {
		if len(hashes) == 0 {
			return nil
		}
		slices.Sort(hashes)
		if mayHold, err = j.index.find(hashes); err != nil {
			return err
		}
	}
	err = j.blocked.MatchNumbers(func(visit func(id string)) error {
		return j.eachName(ctx, in, mayHold, func(k *staged.Key, _ *nameRow) error {
			visit(k.ID)
			return nil
		})
	})
	if err != nil {
		return err
	}
	return j.eachName(ctx, in, mayHold, func(k *staged.Key, row *nameRow) error {
		if j.blocked.Match(k, row.ID) != "" || slices.ContainsFunc(row.Arrivals, in.arrivals.rechecks) {
			return force(k.ID)
		}
		return nil
	})
}

// listIsApplied reports whether the tables are known to agree with the folder's block list and quarantine.
func (j *Job) listIsApplied() bool { return j.state.Basis == j.basis(j.blocked.StoredDigest) }

// eachName visits the stored rows and the staged records of some holders. A record has an empty row.
func (j *Job) eachName(ctx context.Context, in *Input, mayHold func(string) bool, visit func(*staged.Key, *nameRow) error) error {
	for _, p := range j.readable(current, undo, history) {
		if !mayHold(string(p)) {
			continue
		}
		err := table.Read(j.path(p.papers()), func(rows []nameRow) (err error) {
			for i := 0; i < len(rows) && err == nil; i++ {
				if p.kind() != current {
					rows[i].Arrivals = nil
				}
				err = visit(rows[i].key(), &rows[i])
			}
			if err != nil {
				return err
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return err
		}
	}
	for _, s := range in.segments {
		if len(j.blocked.IDs) == 0 || s.settled && !mayHold(s.name) {
			continue
		}
		keys, err := j.RecordKeys(ctx, s.Segment)
		for i := 0; i < len(keys) && err == nil; i++ {
			err = visit(&keys[i], &nameRow{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
