package pipeline

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// Every test runs in a synctest bubble: its clock is fake, and it fails if a
// goroutine is left behind or all of them block.

func count(n int, emitted *atomic.Int64) Stream[int] {
	return From(func(_ context.Context, emit func(int) error) error {
		for i := range n {
			if err := emit(i); err != nil {
				return err
			}
			emitted.Add(1)
		}
		return nil
	})
}

func jitter(seed uint64) Stage[int, int] {
	return func(_ context.Context, i int) (int, error) {
		time.Sleep(time.Duration(rand.New(rand.NewPCG(seed, uint64(i))).IntN(1000)))
		return i, nil
	}
}

func collect(ctx context.Context, s Stream[int]) (got []int, err error) {
	err = s.Each(ctx, func(i int) error { got = append(got, i); return nil })
	return got, err
}

func upTo(n int) (want []int) {
	for i := range n {
		want = append(want, i)
	}
	return want
}

func TestOrderSurvivesAnyWorkerCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for workers := range 9 {
			s := count(200, new(atomic.Int64)).Then(workers, jitter(1)).Then(8-workers, jitter(2))
			if got, err := collect(t.Context(), s); err != nil || !slices.Equal(got, upTo(200)) {
				t.Errorf("%d workers: got %v, %v", workers, got, err)
			}
		}
	})
}

func TestWorkersRunSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		s := count(40, new(atomic.Int64)).Then(4, func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Second)
			return i, nil
		})
		if _, err := collect(t.Context(), s); err != nil || time.Since(start) != 10*time.Second {
			t.Errorf("40 one-second items on 4 workers took %v of the fake clock, error %v", time.Since(start), err)
		}
	})
}

func TestSlowConsumerHoldsTheSourceBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var emitted atomic.Int64
		err := count(100, &emitted).Then(3, jitter(1)).Each(t.Context(), func(i int) error {
			time.Sleep(time.Hour)
			if ahead := emitted.Load() - int64(i); ahead > 6 {
				t.Errorf("the source is %d items ahead", ahead)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestEarliestErrorComesAfterEveryEarlierItem(t *testing.T) {
	early, late := errors.New("early"), errors.New("late")
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(50) {
			at := int(seed)
			s := count(1000, new(atomic.Int64)).Then(4, func(_ context.Context, i int) (int, error) {
				switch i {
				case at:
					time.Sleep(time.Second) // so that the later error happens first
					return 0, early
				case at + 1:
					return 0, late
				}
				return i, nil
			}).Then(3, jitter(seed))
			if got, err := collect(t.Context(), s); !errors.Is(err, early) || !slices.Equal(got, upTo(at)) {
				t.Errorf("failing at %d: got %v, %v", at, got, err)
			}
		}
	})
}

func TestErrorsOfSourceAndConsumerReachTheCaller(t *testing.T) {
	broken := errors.New("broken")
	synctest.Test(t, func(t *testing.T) {
		source := From(func(_ context.Context, emit func(int) error) error { return errors.Join(emit(0), broken) })
		if got, err := collect(t.Context(), source.Then(2, jitter(1))); !errors.Is(err, broken) || len(got) != 1 {
			t.Errorf("source: got %v, %v", got, err)
		}
		endless := count(1<<62, new(atomic.Int64)).Then(2, jitter(1))
		if err := endless.Each(t.Context(), func(int) error { return broken }); !errors.Is(err, broken) {
			t.Errorf("consumer: got %v", err)
		}
	})
}

func TestPanicBecomesAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, s := range map[string]Stream[int]{
			"source": From(func(context.Context, func(int) error) error { panic("oops") }),
			"stage":  count(9, new(atomic.Int64)).Then(2, func(context.Context, int) (int, error) { panic("oops") }),
		} {
			if _, err := collect(t.Context(), s); err == nil || !strings.Contains(err.Error(), "panic: oops") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	})
}

func TestCancellationIsNeverTakenForTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for wait := range 100 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(wait*37))
			var active atomic.Int64
			s := count(1<<62, new(atomic.Int64)).Then(3, func(ctx context.Context, i int) (int, error) {
				active.Add(1)
				defer active.Add(-1)
				return jitter(3)(ctx, i)
			})
			got, err := collect(ctx, s)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || !slices.Equal(got, upTo(len(got))) || active.Load() != 0 {
				t.Errorf("got %v, %v, with %d stages still running", got, err, active.Load())
			}
		}
	})
}
