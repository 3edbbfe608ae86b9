package corpus

import (
	"cmp"
	"encoding/json"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

const arrivalSetting = "arrival"

// lastArrivalOrder is in the last run's metrics. The manifest has it only if it decided
// something, so that otherwise the same input gives the same manifest after any history.
func lastArrivalOrder(r *run.Run) (order []int) {
	var last metrics.Metrics
	if content, err := vfs.ReadFile(vfs.Join(r.Output, store.MetricsFile)); err == nil && json.Unmarshal(content, &last) == nil {
		order = last.Arrival
	}
	if decisive, err := json.Marshal(r.Store.Manifest().Settings[arrivalSetting]); err == nil && string(decisive) != "null" {
		_ = json.Unmarshal(decisive, &order)
	}
	return order
}

// arrivalOrder lists the indexes of the inputs: first those that the corpus was made of, in the
// order in which they came, and then the new and changed ones, in the order of the command line.
func arrivalOrder(r *run.Run, inputs []run.Scanned, afresh bool) (order []int) {
	var before []store.Input
	last := lastArrivalOrder(r)
	if !afresh {
		before = r.Store.Manifest().Inputs
	}
	ranks := make([]int, len(before)) // all equal, unless the order is known
	for n, i := range last {
		if len(last) == len(before) && i >= 0 && i < len(before) {
			ranks[i] = n
		}
	}
	names := map[string]bool{}
	for _, in := range inputs {
		names[in.Name] = true
	}
	type file struct{ name, digest string }
	came := map[file]int{} // below a new file's 0
	for i, in := range before {
		if !names[in.Name] {
			in.Name = "" // it may have moved, which is no arrival
		}
		came[file{in.Name, in.SHA256}] = ranks[i] - len(before)
	}
	rank := func(i int) int {
		return cmp.Or(came[file{inputs[i].Name, inputs[i].SHA256}], came[file{"", inputs[i].SHA256}])
	}
	for i := range inputs {
		order = append(order, i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(rank(a)-rank(b), r.Sources[a].Argument-r.Sources[b].Argument) })
	return order
}
