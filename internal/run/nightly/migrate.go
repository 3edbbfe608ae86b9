package nightly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/phrase"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// numberOldInputs gives arrivals, in place, to the inputs of a manifest of format version 1.
func numberOldInputs(inputs []store.Input) {
	for i := range inputs {
		if inputs[i].Arrival == 0 {
			inputs[i].Arrival, inputs[i].Migrated = int64(i+1), true
		}
	}
}

// Migrate rewrites the tables of format version 1, in one commit, because a plain glob needs the same columns
// in every file. Rows keep their ids and phrases; they get this version's columns, source ids and stems.
func (j *Job) Migrate(ctx context.Context, in *Input) error {
	if j.state.Migrated {
		return nil
	}
	old := map[string]bool{}
	for _, f := range j.Store.Manifest().Files {
		top, _, _ := strings.Cut(f.Path, "/")
		if top += "/"; top != papersDir && top != "rejects/" && !strings.HasSuffix(f.Path, undoPapers) {
			continue
		}
		if loss, err := j.loss(f.Path); err != nil {
			return err
		} else if loss != "" {
			continue
		}
		if version, err := table.VersionOf(j.path(f.Path)); err != nil {
			return err
		} else if version < table.Version {
			old[f.Path] = true
		}
	}
	if j.state.Migrated = true; len(old) == 0 {
		return nil
	}
	return j.Phase("migrate", 0, func(*progress.Meter) error {
		j.Log.Info("bringing the stored tables to this release's format", "files", len(old))
		m, err := j.newMigration(ctx, in, old)
		if err != nil {
			return err
		}
		files := j.newWriters()
		for _, p := range j.parts(current, undo) {
			if old[p.papers()] {
				files.start(func(task *store.Task) error { return m.part(ctx, task, p) })
			}
		}
		for path := range old {
			if strings.HasPrefix(path, "rejects/") {
				files.start(func(task *store.Task) error {
					return run.WriteTable(task, path, func(write func([]table.Reject) error) error { return table.Read(j.path(path), write) })
				})
			}
		}
		if err := files.wait(); err != nil {
			return err
		}
		return j.commit()
	})
}

type migration struct {
	*Job
	inputs map[string][]store.Input // by name
	// named has the keys of the records that were stored under their text's hash and now have an id.
	named  map[string]*staged.Key
	joined bool // some input was a join, as only Semantic Scholar's are
}

func (j *Job) newMigration(ctx context.Context, in *Input, old map[string]bool) (*migration, error) {
	m := &migration{Job: j, inputs: map[string][]store.Input{}, named: map[string]*staged.Key{}}
	for _, input := range j.Store.Manifest().Inputs {
		if input.Migrated {
			m.inputs[input.Name], m.joined = append(m.inputs[input.Name], input), m.joined || isSemanticScholar(input)
		}
	}
	type row struct {
		SourceID string `parquet:"source_id"`
		TextHash string `parquet:"text_hash"`
	}
	for _, p := range j.parts(current) {
		if !old[p.papers()] {
			continue
		}
		err := table.Read(j.path(p.papers()), func(rows []row) error {
			for _, r := range rows {
				if hadNoID(r.SourceID, r.TextHash) {
					m.named[strings.Clone(r.TextHash[:32])] = nil
				}
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	if len(m.named) == 0 {
		return m, nil
	}
	return m, j.EachKey(ctx, in.staged, func(_ run.Position, k *staged.Key) error {
		id := identity.TextID(k.Raw)
		if known, wanted := m.named[id]; wanted && known == nil && k.ID != id {
			m.named[id] = &staged.Key{ID: strings.Clone(k.ID), Scheme: strings.Clone(k.Scheme)}
		}
		return nil
	})
}

func hadNoID(sourceID, textHash string) bool {
	return len(textHash) == 64 && (sourceID == textHash[:32] || identity.IsPlaceholder(sourceID))
}

// upgrade gives a row what this version knows of its paper's identity.
func (m *migration) upgrade(row *table.Paper) {
	p := row.Paper()
	if hadNoID(row.SourceID, row.TextHash) {
		p.ID, p.Title, p.Abstract = "", "", ""
		if identity.Assign(&p); p.Scheme == "" {
			p.ID = row.TextHash[:32]
			if k := m.named[p.ID]; k != nil {
				p.ID, p.Scheme = k.ID, k.Scheme
			}
		}
	}
	inputs := m.inputs[row.SourceFile]
	if len(inputs) == 1 {
		row.Arrivals = []int64{inputs[0].Arrival}
	}
	if len(inputs) == 0 && m.joined || len(inputs) > 0 && isSemanticScholar(inputs[len(inputs)-1]) { // a join's files are not listed
		p.Scheme = cmp.Or(identity.Scheme(p.ID), paper.SchemeSemanticScholar)
	}
	identity.Assign(&p)
	row.SourceID, row.Scheme, row.Version, row.TextUpdated = p.ID, p.Scheme, int32(p.Version), row.Updated
	row.DOI, row.PMID, row.ArxivID = p.DOI, p.PMID, p.ArxivID
}

func isSemanticScholar(in store.Input) bool { return strings.HasPrefix(in.Layout, "Semantic Scholar") }

func (m *migration) part(ctx context.Context, task *store.Task, p part) error {
	loss, err := m.loss(p.phrases())
	if err != nil {
		return err
	}
	if loss != "" { // its papers will be redone
		return run.WriteTable(task, p.papers(), func(write func([]table.Paper) error) error {
			return copyRows(m.path(p.papers()), write, func(row *table.Paper) bool { m.upgrade(row); return true })
		})
	}
	errStop := errors.New("no more rows are wanted")
	var readErr error
	next, stop := iter.Pull(func(yield func(table.Keyphrase) bool) {
		readErr = table.Read(m.path(p.phrases()), func(rows []table.Keyphrase) error {
			for _, row := range rows {
				if !yield(row) {
					return errStop
				}
			}
			return nil
		})
	})
	defer stop()
	return fillPart(task, p, false, func(w *partWriter) error {
		return table.Read(m.path(p.papers()), func(rows []table.Paper) error {
			var stored []table.Keyphrase
			for i := range rows {
				row := &rows[i]
				m.upgrade(row)
				phrases := make([]paper.Keyphrase, len(row.Keyphrases))
				for n := range phrases {
					phrases[n].Phrase = row.Keyphrases[n]
				}
				phrase.Restem(row.Title, row.Abstract, phrases)
				for _, restemmed := range phrases {
					k, ok := next()
					if !ok || k.ID != row.ID {
						return cmp.Or(readErr, fmt.Errorf("%s does not have the phrases of %s in their order", p.phrases(), p.papers()))
					}
					k.Stem = restemmed.Stem
					stored = append(stored, k)
				}
			}
			return errors.Join(w.papers.Write(rows), w.phrases.Write(stored), context.Cause(ctx))
		})
	})
}
