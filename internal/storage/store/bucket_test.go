package store

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/storage/vfs/vfstest"
)

type edition map[string]string

// Each replaces one file of the last and removes another, and the third brings a name back.
var editions = []edition{
	{"t/a": "a1", "t/b": "b1", "u/c": "c1"},
	{"t/a": "a2", "u/c": "c1", "u/d": "d2"},
	{"t/a": "a3", "t/b": "b3", "u/c": "c1"},
}

// release is a whole job, which leaves the folder with an edition.
func release(dir string, lease time.Duration, e edition) error {
	o := testOptions
	o.Lease = lease
	s, err := Open(dir, o)
	if err != nil {
		return err
	}
	defer s.Close()
	var all []File
	for _, name := range slices.Sorted(maps.Keys(e)) {
		_, files, err := Do(s, name, Key{"text": e[name]}, func(t *Task) (int, error) { return 0, t.WriteFile(name, []byte(e[name])) })
		if err != nil {
			return err
		}
		all = append(all, files...)
	}
	if err := s.Publish(s.Replace(all)); err != nil {
		return err
	}
	return s.Prune()
}

// holds fails the test unless the folder has just one of some editions, and its manifest says so.
func holds(t *testing.T, dir string, editions ...edition) {
	t.Helper()
	names, err := vfs.Files(dir)
	must(t, err)
	got := edition{}
	for _, name := range names {
		if !strings.HasPrefix(name, workDir) && name != ManifestFile {
			content, err := vfs.ReadFile(vfs.Join(dir, name))
			must(t, err)
			got[name] = string(content)
		}
	}
	m, err := ReadManifest(dir)
	must(t, err)
	if !slices.ContainsFunc(editions, func(e edition) bool { return maps.Equal(e, got) }) || len(m.Files) != len(got) || Unfinished(dir) {
		t.Fatalf("the folder holds %v and lists %v; want one of %v", got, m.Files, editions)
	}
	for _, f := range m.Files {
		must(t, Verify(dir, f))
	}
}

const (
	brief = 6 * time.Millisecond // a lease that a test can wait out
	long  = time.Hour
)

// atEachRequest runs a case for each request of a job that turns the first edition into the second.
func atEachRequest(t *testing.T, try func(t *testing.T, b *vfstest.Bucket, at int64)) {
	prepare := func(t *testing.T) *vfstest.Bucket {
		b := vfstest.New()
		must(t, release(b.URL("out", nil), long, editions[0]))
		return b
	}
	var total atomic.Int64
	must(t, release(prepare(t).URL("out", func(_, _ string, do func() error) error { total.Add(1); return do() }), long, editions[1]))
	if total.Load() < 40 {
		t.Fatalf("only %d requests", total.Load())
	}
	for at := range total.Load() {
		t.Run(fmt.Sprint("request ", at+1), func(t *testing.T) { t.Parallel(); try(t, prepare(t), at+1) })
	}
}

func TestABucketIsWholeAfterACrashAtAnyRequest(t *testing.T) {
	atEachRequest(t, func(t *testing.T, b *vfstest.Bucket, at int64) {
		var count atomic.Int64
		err := release(b.URL("out", func(_, _ string, do func() error) error {
			if count.Add(1) >= at {
				return errors.New("killed")
			}
			return do()
		}), brief, editions[1])
		dir := b.URL("out", nil)
		s, openErr := Open(dir, testOptions)
		must(t, openErr)
		must(t, s.Close())
		if holds(t, dir, editions[0], editions[1]); err == nil {
			holds(t, dir, editions[1])
		}
		must(t, release(dir, long, editions[1]))
		holds(t, dir, editions[1])
	})
}

func TestALostAnswerToAnyRequestGoesUnnoticed(t *testing.T) {
	atEachRequest(t, func(t *testing.T, b *vfstest.Bucket, at int64) {
		var count atomic.Int64
		dir := b.URL("out", func(_, _ string, do func() error) error {
			if err := do(); count.Add(1) != at {
				return err
			}
			return vfs.Passing(io.EOF)
		})
		must(t, release(dir, long, editions[1]))
		holds(t, dir, editions[1])
		if c, _, err := readClaim(vfs.Join(dir, lockFile)); err != nil || c.Holder != "" {
			t.Errorf("the lease was not released: %+v, %v", c, err)
		}
	})
}

func TestACoordinatorThatWakesLateHarmsNothing(t *testing.T) {
	atEachRequest(t, func(t *testing.T, b *vfstest.Bucket, at int64) {
		var count atomic.Int64
		stalled, wake, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		go func() {
			done <- release(b.URL("out", func(op, key string, do func() error) error {
				n := count.Add(1)
				if n < at {
					return do()
				} else if n == at {
					close(stalled)
				}
				<-wake
				return do()
			}), brief, editions[1])
		}()
		<-stalled
		dir := b.URL("out", nil)
		err := ErrLocked
		for errors.Is(err, ErrLocked) { // a renewal that was under way may still land
			err = release(dir, long, editions[2])
		}
		must(t, err)
		o := testOptions
		o.Lease = 3 * time.Second
		next, err := Open(dir, o) // a third run is under way when the first wakes
		must(t, err)
		defer next.Close()
		task := next.Task("new", nil)
		must(t, errors.Join(task.WriteFile("u/d", []byte("d4")), task.Commit(0)))
		close(wake)
		if err := <-done; err != nil && !errors.Is(err, ErrLocked) {
			t.Errorf("the stalled run ends with: %v", err)
		}
		holds(t, dir, editions[2])
		must(t, next.Publish(Change{Add: task.Files()}))
		holds(t, dir, edition{"t/a": "a3", "t/b": "b3", "u/c": "c1", "u/d": "d4"})
	})
}

func TestALiveHolderKeepsItsBucket(t *testing.T) {
	dir, o := vfstest.New().URL("out", nil), testOptions
	o.Lease = 6 * time.Second
	s, err := Open(dir, o)
	must(t, err)
	if _, err := Open(dir, o); !errors.Is(err, ErrLocked) {
		t.Errorf("a second Open gives %v", err)
	}
	must(t, s.Close())
	must(t, release(dir, long, editions[0]))
}

func TestABucketThatIsUnsafeOrNotOursIsRefused(t *testing.T) {
	lax := vfstest.New()
	lax.IgnoresConditions = true
	if err := release(lax.URL("out", nil), long, editions[0]); !errors.Is(err, errNoConditions) {
		t.Errorf("a store without conditions gives %v", err)
	}
	for _, name := range []string{"manifest.json", "report.html", "_work/tmp/notes", "t/a"} {
		b := vfstest.New()
		b.Set("out/"+name, []byte("theirs"))
		err := release(b.URL("out", nil), long, editions[0])
		if got, _ := vfs.ReadFile(b.URL("out/"+name, nil)); err == nil || !strings.Contains(err.Error(), "choose another") || string(got) != "theirs" {
			t.Errorf("%s: error %v, content %q", name, err, got)
		}
	}
}

func TestAFolderMovesBetweenDiskAndBucket(t *testing.T) {
	local, dir := t.TempDir(), vfstest.New().URL("out", nil)
	must(t, release(local, long, editions[0]))
	vfstest.Upload(t, local, dir)
	must(t, release(dir, long, editions[1]))
	must(t, vfs.Delete(vfs.Join(dir, ManifestFile), vfs.Condition{}))
	must(t, release(dir, long, editions[2]))
	holds(t, dir, editions[2])
	local = vfstest.Download(t, dir)
	holds(t, local, editions[2])
	must(t, release(local, long, editions[0]))
	holds(t, local, editions[0])
}

func TestALateAttemptAtATaskChangesNothing(t *testing.T) {
	for _, dir := range []string{t.TempDir(), vfstest.New().URL("out", nil)} {
		s, err := Open(dir, testOptions)
		must(t, err)
		guest, err := Visit(dir, testOptions)
		must(t, err)
		attempt := func(text string) (*Store, *Task) {
			worker := guest.Store(nil)
			task := worker.Task("task", nil)
			must(t, task.WriteFile("", []byte(text)))
			return worker, task
		}
		_, late := attempt("late")
		worker, prompt := attempt("prompt")
		must(t, prompt.Commit("prompt"))
		s.Absorb(worker.Usage())
		must(t, late.Commit("late"))
		must(t, s.Prune())

		var result string
		again := s.Task("task", nil)
		if !again.Done(&result) || result != "prompt" {
			t.Fatalf("%s: the receipt says %q", dir, result)
		}
		left, _ := vfs.Files(vfs.Join(dir, filesDir))
		if got, err := vfs.ReadFile(s.Path(again.Files()[0])); err != nil || string(got) != "prompt" || len(left) != 1 {
			t.Errorf("%s: content %q, error %v, files %q", dir, got, err, left)
		}
		must(t, errors.Join(guest.Close(), s.Close()))
	}
}

func TestAnUnchangedETagSavesReading(t *testing.T) {
	b, out := vfstest.New(), t.TempDir()
	reads := 0
	path := b.URL("in", func(op, _ string, do func() error) error {
		if op == "read" {
			reads++
		}
		return do()
	})
	digestOf := func(text string) string {
		b.Set("in", []byte(text))
		s, err := Open(out, testOptions)
		must(t, err)
		defer s.Close()
		sum, err := s.Digest(path)
		must(t, err)
		return sum
	}
	if first := digestOf("one"); digestOf("one") != first || digestOf("two") == first || reads != 2 {
		t.Errorf("%d reads of two versions", reads)
	}
}
