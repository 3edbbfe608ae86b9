package nightly

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/run/nightly/ledger"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

const (
	stateFile    = ledgerDir + "state.json"
	stateVersion = 1
)

// state is what a run knows of the one before. Without it a run is only slower.
type state struct {
	FormatVersion int `json:"format_version"`
	// Settled has the segments whose every record was dealt with, and the plan's
	// rejects in each by reason. It holds for the block list and quarantine of Basis.
	Settled     map[string]map[string]int64 `json:"settled"`
	Basis       string                      `json:"basis"`
	SameColumns bool                        `json:"same_columns"` // no part is of an earlier release
}

func (j *job) readState() error {
	err := j.readJSON(stateFile, &j.state)
	if j.state.FormatVersion != stateVersion || j.state.Settled == nil {
		j.state = state{FormatVersion: stateVersion, Settled: map[string]map[string]int64{}}
	}
	return err
}

func (j *job) basis(blockList string) string {
	return store.Fingerprint([]any{blockList, j.quarantine.list()})
}

func (j *job) writeState() error {
	j.state.Basis = j.basis(j.blocked.Digest())
	return j.writeJSON(stateFile, j.state)
}

// segment is a run of the input's records.
type segment struct {
	*run.Segment
	name     string // in the ledger; it changes with the content
	edition  string // starts the names of the rejects files of this place in the input
	rejects  string // that of this content
	origin   string
	argument int // which --input named it
	damaged  bool
	labelled bool // known once it has been joined

	settled  bool             // an earlier run dealt with it all
	joined   bool             // this run looks at its keys
	verdicts map[string]int64 // the plan's rejects by reason
}

func (j *job) listSegments() error {
	for i, in := range j.inputs {
		origin, err := j.origin(i)
		if err != nil {
			return err
		}
		content := store.Fingerprint([]any{in.SHA256, in.Records})[:12]
		for n, s := range in.Segments {
			edition := fmt.Sprintf("rejects/%s-%05d", run.FileStem(in.Name), n)
			rejects := fmt.Sprintf("%s_%s.parquet", edition, content)
			j.segments = append(j.segments, &segment{
				Segment: s, name: store.Fingerprint([]string{rejects, s.Keys.SHA256, s.Rejects.SHA256})[:32],
				edition: edition, rejects: rejects, origin: origin, argument: j.Sources[i].Argument, damaged: in.Damage != "",
				joined: true, verdicts: map[string]int64{},
			})
		}
	}
	return nil
}

// origin tells an input from others of its name, such as another test set's
// test.jsonl in an earlier run, by a digest of its path. A pipe has only its content.
func (j *job) origin(input int) (string, error) {
	if j.Sources[input].Spooled() {
		return j.inputs[input].SHA256[:12], nil
	}
	path, err := vfs.Abs(j.Sources[input].Paths[0])
	return store.Fingerprint(path)[:12], err
}

// scope is the ids that a plan must consider. For any other id, the last plan still holds.
type scope struct {
	all     bool
	hashes  []uint64 // sorted
	mayHold func(holder string) bool
}

func (s scope) has(id string) bool {
	if s.all {
		return true
	}
	_, found := slices.BinarySearch(s.hashes, ledger.Hash(id))
	return found
}

// narrow finds the scope: the ids of the segments that are not settled, those newly
// blocked, and those in quarantine. It leaves in the state only what the run will not look at.
func (j *job) narrow(ctx context.Context) (s scope, err error) {
	settled := j.state.Settled
	j.state.Settled = map[string]map[string]int64{}
	everything := scope{all: true, mayHold: func(string) bool { return true }}
	if len(j.lost) > 0 || j.blocked.Lifted || j.state.Basis != j.basis(j.blocked.StoredDigest) || j.mayBackfill() {
		return everything, nil
	}
	var open []*run.Segment
	for _, segment := range j.segments {
		if verdicts, ok := settled[segment.name]; ok && !segment.damaged {
			if segment.settled, err = j.rejectsStand(segment, verdicts); err != nil {
				return s, err
			}
		}
		if !segment.settled {
			open = append(open, segment.Segment)
		}
	}
	if run.Kept(open)*16 > j.SortMemory() {
		for _, segment := range j.segments {
			segment.settled = false
		}
		return everything, nil
	}
	err = j.EachKey(ctx, open, func(_ run.Position, k *staged.Key) error {
		s.hashes = append(s.hashes, ledger.Hash(k.ID))
		return nil
	})
	if err != nil {
		return s, err
	}
	for _, id := range slices.AppendSeq(slices.Clone(j.blocked.Added), maps.Keys(j.quarantine)) {
		s.hashes = append(s.hashes, ledger.Hash(id))
	}
	slices.Sort(s.hashes)
	if s.mayHold, err = j.index.find(s.hashes); err != nil {
		return s, err
	}
	for _, segment := range j.segments {
		if segment.settled && !s.mayHold(segment.name) {
			segment.joined, segment.verdicts = false, settled[segment.name]
			j.state.Settled[segment.name] = segment.verdicts
			j.Metrics.Records.Reject(segment.verdicts)
		}
	}
	return s, nil
}

// rejectsStand reports whether a segment's rejects are still as the run that settled it left them.
func (j *job) rejectsStand(s *segment, verdicts map[string]int64) (bool, error) {
	if _, published := j.Store.Published(s.rejects); !published {
		return len(verdicts) == 0, nil
	}
	loss, err := j.loss(s.rejects)
	return loss == "", err
}

type place struct {
	id, file string
	line     int64
}

// pastVerdicts returns the rejects that earlier plans made of a settled segment's papers.
func (j *job) pastVerdicts(s *segment) (map[place]table.Reject, error) {
	past := map[place]table.Reject{}
	if _, published := j.Store.Published(s.rejects); !published || !s.settled {
		return past, nil
	}
	return past, table.Read(j.path(s.rejects), func(rows []table.Reject) error {
		for _, r := range rows {
			if r.Reason == reasonBlocked || r.Reason == reasonSuperseded {
				past[place{r.ID, r.SourceFile, r.SourceLine}] = r
			}
		}
		return nil
	})
}

// settleSegments is for a run that has left nothing undone. Labelled papers are needed for every run's scores.
func (j *job) settleSegments() {
	for _, s := range j.segments {
		if !s.labelled && !s.damaged {
			j.state.Settled[s.name] = s.verdicts
		}
	}
}
