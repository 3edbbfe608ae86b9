package nightly

import (
	"cmp"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
)

// withdraw erases a paper if the block list names it or any record of it.
func (d *decision) withdraw(p identity.Resolved) bool {
	members, listed := slices.Concat(p.Standing, p.Erased), ""
	for _, i := range members {
		listed = cmp.Or(listed, d.blocked.Match(d.sources[i].key(), p.ID))
	}
	for i := range d.group.rows { // an outdated row is no member
		if row := &d.group.rows[i]; row.StoredAs == p.ID {
			listed = cmp.Or(listed, d.blocked.Match(rowKey(row), p.ID))
		}
	}
	if listed == "" {
		return false
	}
	d.erased[p.ID] = true
	for _, i := range members {
		s := &d.sources[i]
		if s.record != nil {
			d.erase(s.record, reasonBlocked, run.BlockedDetail)
		} else {
			d.erased[s.StoredAs] = true
		}
		// Its other records, and those to come, may lack the name that was listed.
		if identity.Key(listed) != identity.Key(s.ID) {
			d.blocked.Extend(listed, d.nameOf(s))
		}
	}
	return true
}

// nameOf returns a name for the block list that stands for a record's paper and no other of the group.
func (d *decision) nameOf(s *source) string {
	if prefix := map[string]string{paper.SchemePMID: "pmid:", paper.SchemeSemanticScholar: "corpusid:"}[s.Scheme]; prefix != "" {
		return prefix + identity.Key(s.ID)
	}
	if len(d.papers) == 1 || identity.Scheme(s.ID) != "" {
		return s.ID
	}
	return identity.Unique(identity.Qualified(s.SourceFile, s.ID), s.hash)
}

func (s *source) key() *staged.Key {
	k := staged.KeyOf(&s.Paper)
	k.Raw = s.hash
	return &k
}

func rowKey(row *staged.Row) *staged.Key {
	k := staged.KeyOf(&row.Paper)
	k.Raw = row.TextHash
	return &k
}

// mustErase reports whether a row's paper was withdrawn, or deleted after the row was made.
func (d *decision) mustErase(row *staged.Row) bool {
	if d.erased[row.StoredAs] || d.blocked.Match(rowKey(row), row.StoredAs) != "" {
		return true
	}
	text := identity.Record{Paper: row.Paper}
	text.Updated = row.TextUpdated
	var before, after []identity.Record
	for _, s := range d.sources {
		switch {
		case !s.Deletion || s.Scheme == "" && len(d.papers) > 1:
		case s.arrival < row.TextArrival, s.arrival == row.TextArrival && (s.SourceFile != row.SourceFile || s.SourceLine < row.SourceLine):
			before = append(before, s.Record)
		default:
			after = append(after, s.Record)
		}
	}
	return len(before)+len(after) > 0 && identity.Resolve(slices.Concat(before, []identity.Record{text}, after), d.Metrics.StartedAt)[0].Text < 0
}
