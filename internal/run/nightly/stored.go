package nightly

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

// storedRow is what planning reads of `papers`.
type storedRow struct {
	ID       string `parquet:"id"`
	TextHash string `parquet:"text_hash"`
	Model    string `parquet:"model"`
	Updated  string `parquet:"updated,optional"`
	table.Lineage
}

// losses says what has happened to each of a part's files.
type losses struct{ papers, phrases string }

func (j *job) partLosses(p part) (l losses, err error) {
	if l.papers, err = j.loss(p.papers()); err == nil {
		l.phrases, err = j.loss(p.phrases())
	}
	return l, err
}

func (j *job) partLoss(p part) (string, error) {
	l, err := j.partLosses(p)
	return cmp.Or(l.papers, l.phrases), err
}

// checkParts finds the parts that have lost a file, and those of an earlier release.
func (j *job) checkParts() error {
	for _, p := range slices.Concat(j.parts()) {
		l, err := j.partLosses(p)
		switch loss := cmp.Or(l.papers, l.phrases); {
		case err != nil:
			return err
		case loss != "" && p.isUndo():
			j.Log.Warn("some papers can no longer be rolled back", "because", loss)
			j.lost[p] = l
		case loss != "":
			j.Log.Warn("redoing the papers of a part", "because", loss)
			j.lost[p] = l
		case !j.state.SameColumns:
			if same, err := table.HasColumnsOf[table.Paper](j.path(p.papers())); err != nil {
				return err
			} else if !same {
				j.outdated[p] = true
			}
		}
		if model, known := j.index.models[string(p)]; known {
			j.models[p] = model
		}
	}
	j.state.SameColumns = len(j.outdated) == 0
	j.warnOfStrays()
	return nil
}

// onOtherModel counts the papers of the parts that are not known to be this model's.
func (j *job) onOtherModel() (papers int64) {
	current, _ := j.parts()
	for _, p := range current {
		if _, lost := j.lost[p]; !lost && j.models[p] != j.Metrics.Model {
			papers += j.rows(p)
		}
	}
	return papers
}

func (j *job) mayBackfill() bool { return j.o.Backfill && j.onOtherModel() > 0 }

// addStored adds the stored papers that are in scope to the join.
func (j *job) addStored(ctx context.Context, byID *spill.Sorter, s scope) error {
	for _, p := range slices.Concat(j.parts()) {
		if s.mayHold(string(p)) {
			if err := j.addPart(ctx, byID, p, s); err != nil {
				return err
			}
		}
	}
	if papers := j.onOtherModel(); papers > 0 && !j.o.Backfill {
		j.Log.Warn("some stored papers stand on another model or other settings; --backfill redoes them", "papers", papers)
	}
	return nil
}

// addPart adds one part. The papers of a part that has lost a file are owed.
func (j *job) addPart(ctx context.Context, byID *spill.Sorter, p part, s scope) error {
	l, lost := j.lost[p]
	switch {
	case lost && p.isUndo(), l.papers != "" && l.phrases != "":
		return nil
	case l.papers != "":
		return table.Read(j.path(p.phrases()), func(rows []table.Keyphrase) error {
			for _, row := range rows {
				if !j.blocked.IDs[row.ID] {
					j.owed[row.ID] = l.papers
				}
			}
			return nil
		})
	}

	var record []byte
	return table.Read(j.path(p.papers()), func(rows []storedRow) (err error) {
		for _, row := range rows {
			switch j.models[p] = row.Model; {
			case j.blocked.IDs[row.ID] || j.blocked.IDs[row.SourceID]:
				if !lost {
					err = j.addEdit(p, row.ID, nil, nil)
				}
			case !p.isUndo() && s.has(row.SourceID):
				holder, redo := p, j.o.Backfill && row.Model != j.Metrics.Model
				if lost {
					holder, redo, j.owed[row.ID] = "", true, l.phrases
				}
				record = joinRecord(record, row.SourceID, isStored, 0, version{row.TextHash, row.Updated, row.Origin})
				record = spill.AppendFields(spill.AppendFields(record, row.ID, string(holder), strconv.FormatBool(redo)), row.Supersedes...)
				err = byID.Add(record)
			}
			if err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}

// checkOwed stops the run, before it has changed any paper, if it would drop papers that it cannot redo.
func (j *job) checkOwed() error {
	if len(j.owed) == 0 {
		return nil
	}
	id := slices.Min(slices.Collect(maps.Keys(j.owed)))
	return fmt.Errorf("%s, and %d papers that need redoing, such as %q, are not in the input; restore the file, or add their input, "+
		"or give them up by deleting that part's file in both %s and %s", j.owed[id], len(j.owed), id, papersDir, phrasesDir)
}

func (j *job) warnOfStrays() {
	names, _ := vfs.Files(vfs.Join(j.Output, "papers"))
	for _, name := range names {
		path := papersDir + name
		if _, listed := j.Store.Published(path); !listed && strings.HasSuffix(path, ".parquet") {
			j.Log.Warn(path + " is not in the manifest, so its papers may come twice in a query; move it away")
		}
	}
}
