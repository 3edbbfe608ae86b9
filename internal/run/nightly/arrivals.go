package nightly

import (
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sources"
)

// An arrival is one content of one input file. The manifest lists them all, and a
// row lists those that it was made from.
//
// A file may turn out to have been misread: it is read again with other flags, or
// it grows, and so may have been half uploaded. Its rows are then rechecked
// against the new reading, and those that it does not give leave the table.

type arrivals struct {
	all     []store.Input // ascending
	numbers []int64       // of each of the run's inputs
	reading string
	whole   map[int64]int64 // the kept records of those that this run has read to their end
	isNew   map[int64]bool
	// partial says that a record's absence from this run proves nothing.
	partial bool
}

func (a *arrivals) get(number int64) *store.Input {
	i, found := slices.BinarySearchFunc(a.all, number, func(in store.Input, n int64) int { return cmp.Compare(in.Arrival, n) })
	if !found {
		return &store.Input{}
	}
	return &a.all[i]
}

// latest returns the arrival that has since taken one in, or that one.
func (a *arrivals) latest(number int64) int64 { return cmp.Or(a.get(number).Within, number) }

// rechecks reports whether this run can tell all that an arrival in doubt really holds.
func (a *arrivals) rechecks(number int64) bool {
	_, whole := a.whole[a.latest(number)]
	return whole && !a.partial && a.get(number).Recheck
}

// flagsChanged is rechecks for an arrival whose texts may have been cleaned otherwise.
func (a *arrivals) flagsChanged(number int64) bool {
	in := a.get(number)
	return a.rechecks(number) && (in.Within == 0 || in.Reading != "" && in.Reading != a.reading)
}

func (a *arrivals) rechecked() (numbers []int64) {
	for _, in := range a.all {
		if in.Recheck && a.rechecks(in.Arrival) {
			numbers = append(numbers, in.Arrival)
		}
	}
	return numbers
}

// settle is for a run that has left nothing undone.
func (a *arrivals) settle() {
	for _, number := range a.rechecked() {
		in := a.get(number)
		if in.Recheck, in.Reading = false, a.reading; in.Within == 0 {
			in.Kept = a.whole[number]
		}
	}
}

// arrive gives each input its number: a new one if the file is new or has changed.
func (j *Job) arrive(ctx context.Context, scanned []run.Scanned) (*arrivals, error) {
	a := &arrivals{
		all: slices.Clone(j.Store.Manifest().Inputs), numbers: make([]int64, len(scanned)), reading: j.o.reading(),
		whole: map[int64]int64{}, isNew: map[int64]bool{}, partial: j.Limit > 0,
	}
	last, err := j.lastArrival()
	if err != nil {
		return nil, err
	}
	places, before := make([]string, len(scanned)), make([]int64, len(scanned)) // the latest arrival at each input's place
	byPlace, byName, byContent, claimed := map[string]int64{}, map[string]int64{}, map[string][]int64{}, map[int64]bool{}
	for _, in := range a.all {
		byPlace[in.Place], byName[in.Name], byContent[in.SHA256] = in.Arrival, in.Arrival, append(byContent[in.SHA256], in.Arrival)
	}
	order := make([]int, len(scanned))
	for i := range scanned {
		if order[i] = i; !j.Sources[i].Spooled() {
			path, err := vfs.Abs(j.Sources[i].Paths[0])
			if err != nil {
				return nil, err
			}
			places[i] = store.Fingerprint(path)[:12]
			before[i] = byPlace[places[i]]
			claimed[before[i]] = true
		}
	}
	slices.SortStableFunc(order, func(x, y int) int { return j.Sources[x].Argument - j.Sources[y].Argument })
	newest := last
	for _, i := range order {
		// A folder may have moved. What comes through a pipe is new unless the last run had it too.
		if moved := byName[scanned[i].Name]; before[i] == 0 && !claimed[moved] && (places[i] != "" || moved == last) {
			before[i] = moved
		}
		now, kept := scanned[i].Input, run.Kept(scanned[i].Segments)
		now.Place, now.Reading = places[i], a.reading
		if old := a.get(before[i]); old.SHA256 == now.SHA256 {
			now.Arrival, now.Kept, now.Migrated = old.Arrival, cmp.Or(old.Kept, kept), old.Migrated
			now.Recheck = old.Recheck || old.Reading != "" && old.Reading != now.Reading
			*old = now
		} else {
			newest++
			now.Arrival, now.Kept, now.Recheck, a.isNew[newest] = newest, kept, j.Limit > 0, true
			a.all = append(a.all, now)
		}
		if a.numbers[i] = now.Arrival; now.Damage == "" {
			a.whole[now.Arrival] = kept
		}
	}
	for i, number := range a.numbers {
		if a.isNew[number] {
			if err := a.takeIn(ctx, number, j.Sources[i], before[i], byContent[scanned[i].SHA256]); err != nil {
				return nil, err
			}
		}
	}
	for i := range slices.Backward(a.all) { // rows may still name any of a file's earlier contents
		if in := &a.all[i]; in.Within > 0 {
			in.Recheck, in.Within = in.Recheck || a.get(in.Within).Recheck, a.latest(in.Within)
		}
	}
	if before, now := a.keptOnRecheck(); now*4 < before {
		a.partial = true
		j.Log.Warn("these flags keep under a quarter of the papers that the same files gave before, so they are taken for a mistake "+
			"and no stored paper is removed; if they are right, withdraw the others or use a new --output", "before", before, "now", now)
	}
	j.next.Inputs = a.all
	return a, nil
}

// takeIn finds the earlier arrivals that a new one shows to have been misread: the
// file that it continues, and the same content under another name and other flags.
func (a *arrivals) takeIn(ctx context.Context, number int64, file *sources.Input, before int64, copies []int64) error {
	for _, copied := range copies {
		if old := a.get(copied); !slices.Contains(a.numbers, copied) && old.Within == 0 && (old.Recheck || old.Reading != "" && old.Reading != a.reading) {
			old.Within, old.Recheck = number, true
		}
	}
	old := a.get(before)
	if len(file.Files) != 1 || old.Bytes == 0 || old.Bytes >= file.Size || old.Within > 0 {
		return nil
	}
	start, err := store.DigestOfStart(ctx, file.Files[0], old.Bytes)
	if start == old.SHA256 {
		old.Within, old.Recheck = number, true
	}
	return err
}

// keptOnRecheck counts the papers that the rechecked arrivals gave, and give now.
func (a *arrivals) keptOnRecheck() (before, now int64) {
	for _, number := range a.rechecked() {
		before, now = before+a.get(number).Kept, now+a.whole[a.latest(number)]
	}
	return before, now
}

// lastArrival asks the rows if the manifest, having been rebuilt, knows of no input.
func (j *Job) lastArrival() (last int64, err error) {
	if inputs := j.Store.Manifest().Inputs; len(inputs) > 0 {
		return inputs[len(inputs)-1].Arrival, nil
	}
	type row struct {
		Arrivals []int64 `parquet:"arrivals,list"`
		Arrival  int64   `parquet:"arrival,optional"`
	}
	for _, p := range j.parts(current, deletions) {
		if loss, err := j.loss(p.papers()); err != nil {
			return 0, err
		} else if loss != "" {
			continue
		}
		err := table.Read(j.path(p.papers()), func(rows []row) error {
			for _, r := range rows {
				last = max(last, slices.Max(append(r.Arrivals, r.Arrival)))
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return last, nil
}
