package nightly

import (
	"encoding/hex"
	"maps"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

// QuarantineVersion numbers the layout of quarantine.json.
const QuarantineVersion = 1

const (
	quarantineFile    = "quarantine.json"
	quarantineRejects = "rejects/model-failed.parquet"
)

// failed is a text that a model cannot take. That model is not given it again.
type failed struct {
	ID         string `json:"id"`
	StoredAs   string `json:"stored_as"`
	TextHash   string `json:"text_hash"`
	Model      string `json:"model"`
	SourceFile string `json:"source_file"`
	SourceLine int64  `json:"source_line"`
}

// quarantine holds them by the identity.Key of the input's id.
type quarantine map[string][]failed

type storedQuarantine struct {
	FormatVersion int      `json:"format_version"`
	Papers        []failed `json:"papers"`
}

func (j *Job) readQuarantine() error {
	var stored storedQuarantine
	if err := j.readJSON(quarantineFile, &stored); err != nil {
		return err
	}
	if stored.FormatVersion > QuarantineVersion {
		return store.TooNew(quarantineFile, stored.FormatVersion, QuarantineVersion)
	}
	j.quarantine = quarantine{}
	for _, f := range stored.Papers {
		key := identity.Key(f.ID)
		j.quarantine[key] = append(j.quarantine[key], f)
	}
	return nil
}

func (q quarantine) holds(row *staged.Row, model string) bool {
	return slices.ContainsFunc(q[identity.Key(row.ID)], func(f failed) bool { return hashOf(f.TextHash) == row.TextHash && f.Model == model })
}

// note records how an order ended, in place of what was known of its paper.
func (q quarantine) note(row *staged.Row, model string, hasFailed bool) {
	key, hash := identity.Key(row.ID), hex.EncodeToString(row.TextHash[:])
	others := slices.DeleteFunc(q[key], func(f failed) bool {
		return f.TextHash == hash || f.StoredAs == row.StoredAs && row.Action != staged.Redo
	})
	if hasFailed {
		others = append(others, failed{row.ID, row.StoredAs, hash, model, row.SourceFile, row.SourceLine})
	}
	q.set(key, others)
}

func (q quarantine) release(which func(failed) bool) {
	for id, papers := range q {
		q.set(id, slices.DeleteFunc(papers, which))
	}
}

func (q quarantine) set(id string, papers []failed) {
	if q[id] = papers; len(papers) == 0 {
		delete(q, id)
	}
}

func (q quarantine) list() (all []failed) {
	for _, id := range slices.Sorted(maps.Keys(q)) {
		all = append(all, q[id]...)
	}
	return all
}

// writeQuarantine adds the quarantine to the next commit, with its rejects and the state that rests on it.
func (j *Job) writeQuarantine() error {
	papers := j.quarantine.list()
	if len(papers) == 0 {
		j.remove(quarantineFile, quarantineRejects)
		return j.writeState()
	}
	rows := make([]table.Reject, len(papers))
	for i, f := range papers {
		rows[i] = table.Reject{ID: f.ID, Reason: reasonFailed, Detail: f.Model + " fails on it", SourceFile: f.SourceFile, SourceLine: f.SourceLine}
	}
	if err := j.writeRejectsFile(quarantineRejects, rows); err != nil {
		return err
	}
	if err := j.writeJSON(quarantineFile, storedQuarantine{QuarantineVersion, papers}); err != nil {
		return err
	}
	return j.writeState()
}
