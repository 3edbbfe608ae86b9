package store

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"paperpipe/internal/storage/vfs"
)

// DefaultLease is how long a bucket stays held by a run that has fallen silent.
const DefaultLease = time.Minute

const renewals = 12 // in a lease's length

var (
	errLeaseLost    = fmt.Errorf("this run was silent for longer than its lease, and can publish no more: %w", ErrLocked)
	errNoConditions = errors.New("this store does not honour conditional writes (If-None-Match and If-Match), " +
		"so two runs could corrupt an output in it; upgrade it, or write to a folder and copy that")
)

// lease is the lock on a bucket: an object that its holder keeps rewriting. No
// clocks are compared. A rival waits, and takes it if it stays the same for its length.
type lease struct {
	path string
	lost atomic.Bool
	stop func()

	mu      sync.Mutex
	claim   claim
	version string
}

type claim struct {
	FormatVersion int     `json:"format_version"`
	Holder        string  `json:"holder"` // empty once released
	Host          string  `json:"host"`
	Seconds       float64 `json:"seconds"`
	Renewal       string  `json:"renewal"` // random, so that no version comes twice
}

func (c claim) length() time.Duration { return time.Duration(c.Seconds * float64(time.Second)) }

// readClaim returns an empty version if there is no lock. The empty lock file of a folder that was copied in is free.
func readClaim(path string) (c claim, version string, err error) {
	content, version, err := vfs.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, "", nil
	case err != nil || len(content) == 0:
		return c, version, err
	case json.Unmarshal(content, &c) != nil:
		return c, "", notOurs(lockFile)
	case c.FormatVersion > WorkVersion:
		return c, "", TooNew(lockFile, c.FormatVersion, WorkVersion)
	}
	return c, version, nil
}

func takeLease(path string, o Options) (*lease, error) {
	if o.Lease <= 0 {
		o.Lease = DefaultLease
	}
	version, err := awaitLease(path, o)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	l := &lease{path: path, version: version, claim: claim{WorkVersion, rand.Text(), host, o.Lease.Seconds(), ""}}
	if err := l.renew(); errors.Is(err, errLeaseLost) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var renewing sync.WaitGroup
	l.stop = func() { cancel(); renewing.Wait() }
	if err := l.probe(); err != nil {
		_ = l.release()
		return nil, err
	}
	renewing.Go(func() {
		for !l.lost.Load() {
			select {
			case <-time.After(o.Lease / renewals):
				_ = l.renew() // an outage loses nothing, unless a rival gets through
			case <-ctx.Done():
				return
			}
		}
	})
	return l, nil
}

// awaitLease returns the lock's version once it is free or has run out.
func awaitLease(path string, o Options) (string, error) {
	first, version, err := readClaim(path)
	if err != nil || first.Holder == "" {
		return version, err
	}
	o.Log.Info("waiting to see whether the run that holds the output is alive", "host", first.Host, "at_most", first.length())
	// Only looks that the server answered count, since the holder cannot renew through an outage.
	for range 4 * renewals {
		select {
		case <-time.After(first.length() / (4 * renewals)):
		case <-o.Interrupt:
			return "", context.Canceled
		}
		now, changed, err := readClaim(path)
		if err != nil || now.Holder == "" {
			return changed, err
		}
		if changed != version {
			return "", ErrLocked
		}
	}
	o.Log.Warn("taking over from a run that has fallen silent", "host", first.Host)
	return version, nil
}

// probe makes two writes that the store must refuse.
func (l *lease) probe() error {
	for _, c := range []vfs.Condition{{Absent: true}, {Version: `"00000000000000000000000000000000"`}} {
		_, err := vfs.Put(l.path, vfs.Bytes(encode(l.claim)), c)
		if err == nil {
			return errNoConditions
		}
		if !errors.Is(err, vfs.ErrChanged) {
			return err
		}
	}
	return nil
}

// renew succeeds only if no rival has taken the lease up to now.
func (l *lease) renew() error { return l.write(l.claim.Holder) }

func (l *lease) write(holder string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	next := l.claim
	for !l.lost.Load() {
		next.Holder, next.Renewal = holder, rand.Text()
		version, err := vfs.Put(l.path, vfs.Bytes(encode(next)), vfs.Unchanged(l.version))
		if err == nil {
			l.version = version
		}
		if errors.Is(err, errors.ErrUnsupported) {
			return errNoConditions
		}
		if !errors.Is(err, vfs.ErrChanged) {
			return err
		}
		// The change may be a write of our own whose answer was lost.
		found, version, err := readClaim(l.path)
		if err != nil {
			return err
		}
		if version == l.version {
			return errNoConditions // it refused a write that it should have taken
		}
		l.version = version
		l.lost.Store(found.Holder != l.claim.Holder)
	}
	return errLeaseLost
}

// check fails if the lease is known to be lost.
func (l *lease) check() error {
	if l != nil && l.lost.Load() {
		return errLeaseLost
	}
	return nil
}

func (l *lease) release() error {
	l.stop()
	if err := l.write(""); !errors.Is(err, errLeaseLost) {
		return err
	}
	return nil
}
