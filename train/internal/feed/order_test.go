package feed

import (
	"math/rand/v2"
	"slices"
	"testing"

	jt "paperpipe/internal/run/jobstest"
)

func byRemainder(row int64) (int, error) { return int(row % 100), nil }

func TestEveryEpochHasEveryRowOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	for trial := range 200 {
		o := order{seed: rng.Uint64(), count: 1 + rng.Int64N(1+int64(trial)*10), batch: 1 + rng.Int64N(9)}
		if trial%2 == 0 {
			o.length = byRemainder
		}
		var epochs [2][]int64
		for step := range 2 * o.steps() {
			rows, err := o.rows(step)
			jt.Must(t, err)
			epochs[step/o.steps()] = append(epochs[step/o.steps()], rows...)
			if step%37 == 0 {
				fresh := order{seed: o.seed, count: o.count, batch: o.batch, length: o.length}
				if again, _ := fresh.rows(step); !slices.Equal(again, rows) {
					t.Fatalf("step %d depends on those before it", step)
				}
			}
		}
		if o.count > 200 && slices.Equal(epochs[0], epochs[1]) {
			t.Fatalf("%d rows come in one order twice", o.count)
		}
		for _, rows := range epochs {
			slices.Sort(rows)
			if rows = slices.Compact(rows); int64(len(rows)) != o.count || rows[0] != 0 || rows[o.count-1] != o.count-1 {
				t.Fatalf("an epoch of %d rows has %d distinct ones", o.count, len(rows))
			}
		}
		if total := len(epochs[0]) + len(epochs[1]); int64(total) != 2*o.count {
			t.Fatalf("two epochs of %d rows have %d", o.count, total)
		}
	}
}

func TestBatchesSpanTheCorpusButNotItsLengths(t *testing.T) {
	o := order{count: 170_000_000, batch: 64, length: byRemainder}
	rows, err := o.rows(2_000_000)
	jt.Must(t, err)
	var lengths []int64
	for _, row := range rows {
		lengths = append(lengths, row%100)
	}
	if slices.Max(rows)-slices.Min(rows) < 150_000_000 || slices.Max(lengths)-slices.Min(lengths) > 3 {
		t.Errorf("a batch has the rows %v", rows)
	}
}
