package jobstest

import (
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"testing"
)

// Fault is the type of jobs.Options.Fault.
type Fault = func(op, path string) error

// EachFault fails each disk operation of a run in turn. attempt sets up a
// folder, runs the job on it with the fault, checks that a second run puts things
// right, and returns the first run's error. Every other fault lasts, as a full
// disk does. With -short only some are tried.
func EachFault(t *testing.T, attempt func(t *testing.T, fault Fault) error) {
	var total atomic.Int64
	Must(t, attempt(t, func(string, string) error { total.Add(1); return nil }))
	step := int64(1)
	if testing.Short() {
		step = 17
	}
	noticed := int64(0)
	for at := int64(1); at <= total.Load(); at += step {
		t.Run(fmt.Sprint("operation ", at), func(t *testing.T) {
			var count atomic.Int64
			err := attempt(t, func(string, string) error {
				if n := count.Add(1); n == at || n > at && at%2 == 0 {
					return syscall.ENOSPC
				}
				return nil
			})
			if err != nil {
				noticed += step
			}
			if err != nil && !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("the error hides its cause: %v", err)
			}
		})
	}
	// Only saving the digest cache, twice a run, may fail without failing the run.
	if ignored := total.Load() - noticed; total.Load() < 20 || ignored > 10+step {
		t.Errorf("%d of %d failed operations went unreported", ignored, total.Load())
	}
}
