package main

import (
	"os"
	"runtime"
	"runtime/debug"
	gauges "runtime/metrics"
)

// holdToBudget lets the heap grow well past what is live, which saves time, but
// makes the collector keep it under the budget. Go's own variables win if set.
// It returns the limit that it set, or 0.
func holdToBudget(budget int64) (limit int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		limit = max(budget/5*4, 128<<20)
		debug.SetGCPercent(200)
		debug.SetMemoryLimit(limit)
	}
	return limit
}

// holdSteady is holdToBudget for prep, whose live memory is mostly buffers that come and go.
// It keeps to a size that depends on the cores and not on the input, unless more is live.
func holdSteady(budget int64, workers int) {
	if most := holdToBudget(budget); most > 0 {
		// The limit then sets the pace. Each collection empties the pools of buffers, so fewer save more than their own time.
		debug.SetGCPercent(1000)
		room{usual: 128<<20 + int64(workers)*32<<20, most: most}.enforce()
	}
}

type room struct{ usual, most int64 }

func (r room) limit(live int64) int64 { return min(max(r.usual, live*7/4), r.most) }

// enforce sets the limit now, and again after each collection.
func (r room) enforce() {
	live := []gauges.Sample{{Name: "/gc/heap/live:bytes"}}
	gauges.Read(live)
	debug.SetMemoryLimit(r.limit(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new([64]byte), room.enforce, r)
}
