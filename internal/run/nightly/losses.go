package nightly

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

// losses says what has happened to a part's file of papers, and to any other file of it.
type losses struct{ papers, phrases string }

func (j *Job) partLosses(p part) (l losses, err error) {
	l.papers, err = j.loss(p.papers())
	if k := p.kind(); err == nil && (k == current || k == undo) {
		l.phrases, err = j.loss(p.phrases())
	}
	if err == nil && l.phrases == "" && j.has(p.concepts()) {
		l.phrases, err = j.loss(p.concepts())
	}
	return l, err
}

func (j *Job) partLoss(p part) (string, error) {
	l, err := j.partLosses(p)
	return cmp.Or(l.papers, l.phrases), err
}

// checkParts finds the parts that have lost a file, and the model of each current one.
func (j *Job) checkParts() error {
	clear(j.lost)
	for _, p := range j.parts(current, undo, history, deletions) {
		l, err := j.partLosses(p)
		if err != nil {
			return err
		}
		if loss := cmp.Or(l.papers, l.phrases); loss != "" {
			j.lost[p] = l
			j.Log.Warn(map[kind]string{
				current: "redoing the papers of a part", undo: "some papers can no longer be rolled back",
				history: "some replaced rows are lost", deletions: "some deletions are forgotten unless their file is in --input",
			}[p.kind()], "because", loss)
		}
		if p.kind() == current && l.papers == "" {
			if j.models[p], err = j.modelOf(p); err != nil {
				return err
			}
		}
	}
	j.warnOfStrays()
	return nil
}

func (j *Job) modelOf(p part) (model string, err error) {
	if model = cmp.Or(j.models[p], j.index.models[string(p)]); model != "" {
		return model, nil
	}
	errFound := errors.New("found")
	err = table.EachValue(j.path(p.papers()), "model", func(_ int64, value string) error {
		model = value
		return errFound
	})
	if errors.Is(err, errFound) {
		err = nil
	}
	return model, err
}

// readable lists the parts whose rows stay, and can be read.
func (j *Job) readable(kinds ...kind) []part {
	return slices.DeleteFunc(j.parts(kinds...), j.isGone)
}

// isGone reports whether a part has lost too much to be of use. One that has only lost its phrases is redone from its rows.
func (j *Job) isGone(p part) bool {
	l, lost := j.lost[p]
	return lost && (l.papers != "" || p.kind() != current)
}

// onOtherModel counts the papers of the parts that are not this model's.
func (j *Job) onOtherModel() (papers int64) {
	for _, p := range j.readable(current) {
		if j.models[p] != j.Metrics.Model {
			papers += j.rows(p)
		}
	}
	return papers
}

func (j *Job) mayBackfill() bool { return j.o.Backfill && j.onOtherModel() > 0 }

// mustRedo reports whether a part's papers are due for the model though their texts stand.
func (j *Job) mustRedo(p part) bool {
	_, lost := j.lost[p]
	return lost || j.o.Backfill && j.models[p] != j.Metrics.Model
}

// missingPapers returns the ids that have phrases and have lost their rows, each with the loss.
func (j *Job) missingPapers() (map[string]string, error) {
	missing := map[string]string{}
	for p, l := range j.lost {
		if p.kind() != current || l.papers == "" || l.phrases != "" {
			continue
		}
		err := table.Read(j.path(p.phrases()), func(rows []table.Keyphrase) error {
			for _, row := range rows {
				if !j.blocked.IDs[row.ID] {
					missing[row.ID] = l.papers
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// refuseToLose stops the run, before it has changed any paper, if it would drop papers that it cannot redo.
func refuseToLose(missing map[string]string) error {
	if len(missing) == 0 {
		return nil
	}
	id := slices.Min(slices.Collect(maps.Keys(missing)))
	return fmt.Errorf("%s, and %d papers that need redoing, such as %q, are not in the input; restore the file, or add their input, "+
		"or give them up by deleting that part's file in both %s and %s", missing[id], len(missing), id, papersDir, phrasesDir)
}

func (j *Job) warnOfStrays() {
	names, _ := vfs.Files(vfs.Join(j.Output, "papers"))
	for _, name := range names {
		if path := papersDir + name; !j.has(path) && strings.HasSuffix(path, ".parquet") {
			j.Log.Warn(path + " is not in the manifest, so its papers may come twice in a query; move it away")
		}
	}
}
