package timing

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"
)

// The clock of synctest moves only by the sleeps, so the figures are exact.
func TestTheSlowStageIsFound(t *testing.T) {
	const items, workers = 200, 3
	for slow, name := range []string{"read", "work", "write"} {
		synctest.Test(t, func(t *testing.T) {
			cost := []time.Duration{time.Second, workers * time.Second, time.Second}
			cost[slow] *= 4
			sheet, start := new(Sheet), time.Now()
			source := From(sheet, "read", func(_ context.Context, emit func(int) error) (err error) {
				for i := 0; i < items && err == nil; i++ {
					time.Sleep(cost[0])
					err = emit(i)
				}
				return err
			})
			half := Named("half", func(_ context.Context, i int) (int, error) { time.Sleep(cost[1] / 2); return i, nil })
			worked := Map(sheet, "work", source, workers, func(ctx context.Context, i int) (int, error) {
				time.Sleep(cost[1] / 2)
				return half(ctx, i)
			})
			if err := Each(t.Context(), sheet, "write", worked, func(int) error { time.Sleep(cost[2]); return nil }); err != nil {
				t.Fatal(err)
			}
			stages := sheet.Take()
			if len(stages) != 3 || stages[Bottleneck(stages)].Name != name || sheet.Take() != nil {
				t.Fatalf("%s is slow, but the stages are %+v", name, stages)
			}
			for i, hands := range []float64{1, workers, 1} {
				s, whole := stages[i], hands*time.Since(start).Seconds()
				if s.Busy != items*cost[i].Seconds() || math.Abs(s.Busy+s.Waiting-whole) > whole/20 {
					t.Errorf("%+v, want %v busy of about %v", s, items*cost[i].Seconds(), whole)
				}
			}
			if steps := stages[1].Steps; len(steps) != 1 || steps[0] != (Step{"half", stages[1].Busy / 2}) {
				t.Errorf("the steps are %+v", steps)
			}
		})
	}
}

func TestNoWorkHasNoBottleneck(t *testing.T) {
	if i := Bottleneck([]Stage{{Name: "idle"}}); i != -1 {
		t.Errorf("got stage %d", i)
	}
}
