package nightly

import (
	"context"
	"strings"

	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
)

const (
	stateFile      = ledgerDir + "state.json"
	stateVersion   = 2
	verdictsSuffix = ".verdicts"
)

// state is what a run knows of the one before. Without it a run is only slower.
type state struct {
	FormatVersion int `json:"format_version"`
	// Settled has the segments whose every record was dealt with. It holds for the block list and quarantine of Basis.
	Settled  map[string]verdictSummary `json:"settled"`
	Basis    string                    `json:"basis"`
	Migrated bool                      `json:"migrated"` // no table is of an earlier format
}

// verdictSummary sums up what plans have made of a segment's records. The verdicts themselves are in the ledger.
type verdictSummary struct {
	Verdicts int              `json:"verdicts,omitempty"`
	Rejected map[string]int64 `json:"rejected,omitempty"` // to add to the scan's counts
	Erased   int              `json:"erased,omitempty"`   // records whose text has left _work
}

func (j *Job) readState() error {
	var version struct {
		FormatVersion int `json:"format_version"`
	}
	err := j.readJSON(stateFile, &version)
	if err == nil && version.FormatVersion == stateVersion {
		err = j.readJSON(stateFile, &j.state)
	}
	if j.state.Settled == nil {
		j.state = state{FormatVersion: stateVersion, Settled: map[string]verdictSummary{}}
	}
	return err
}

func (j *Job) basis(blockList string) string {
	return store.Fingerprint([]any{blockList, j.quarantine.list()})
}

func (j *Job) writeState() error {
	j.state.Basis = j.basis(j.blockDigest)
	return j.writeJSON(stateFile, j.state)
}

func (s *segment) verdictsFile() string { return ledgerDir + s.name + verdictsSuffix }

// findSettled marks the segments that need no look unless another record shares an id with theirs.
func (j *Job) findSettled(in *Input) error {
	for _, s := range in.segments {
		summary, settled := j.state.Settled[s.name]
		if !settled || s.damaged || summary.Erased != len(s.Erased) || in.arrivals.rechecks(s.arrival) {
			continue
		}
		if _, published := j.Store.Published(s.rejects); published {
			if loss, err := j.loss(s.rejects); err != nil {
				return err
			} else if loss != "" {
				continue
			}
		}
		whole, err := j.whole(s.verdictsFile())
		if err != nil {
			return err
		}
		s.settled, s.verdicts = whole || summary.Verdicts == 0, summary
	}
	return nil
}

// pastVerdicts returns those that stand on a segment's records, by row.
func (j *Job) pastVerdicts(ctx context.Context, s *segment) (map[int]staged.Verdict, error) {
	past := map[int]staged.Verdict{}
	if !s.settled || s.verdicts.Verdicts == 0 {
		return past, nil
	}
	verdicts, err := staged.Verdicts.ReadAll(ctx, j.path(s.verdictsFile()))
	for _, v := range verdicts {
		past[v.Row] = v
	}
	return past, err
}

// settleSegments is for a run that has left nothing undone.
func (j *Job) settleSegments(in *Input) {
	used := map[string]bool{}
	for _, s := range in.segments {
		if used[s.verdictsFile()], s.verdicts.Erased = true, len(s.Erased); !s.damaged {
			j.state.Settled[s.name] = s.verdicts
		}
	}
	for _, f := range j.Store.Manifest().Files {
		if strings.HasSuffix(f.Path, verdictsSuffix) && !used[f.Path] {
			j.remove(f.Path)
		}
	}
}
