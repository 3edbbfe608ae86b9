package run

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func twoAtOnce() *Run { return &Run{Options: Options{Workers: 2, Memory: 1 << 30}} }

// The clock of synctest moves only by the sleeps, so the figures are exact.
func TestATaskThatCommitsMakesWayForTheNext(t *testing.T) {
	for _, c := range []struct{ commit, want time.Duration }{{0, 12}, {1, 13}, {100, 209}} {
		synctest.Test(t, func(t *testing.T) {
			var working atomic.Int32
			start := time.Now()
			err := twoAtOnce().Parallel(t.Context(), 8, func(ctx context.Context, _, _ int) error {
				if working.Add(1) > 2 {
					t.Error("three tasks work at once")
				}
				time.Sleep(3 * time.Nanosecond)
				working.Add(-1)
				Committing(ctx)
				time.Sleep(c.commit)
				return nil
			})
			if took := time.Since(start); err != nil || took != c.want {
				t.Errorf("with commits of %v it took %v: %v", c.commit, took, err)
			}
		})
	}
}

func TestNoTaskStartsAfterAFailure(t *testing.T) {
	var started atomic.Int32
	failure := errors.New("failure")
	err := twoAtOnce().Parallel(t.Context(), 50, func(context.Context, int, int) error {
		started.Add(1)
		return failure
	})
	if !errors.Is(err, failure) || started.Load() > 2 {
		t.Errorf("%d tasks started, and the error is %v", started.Load(), err)
	}
}
