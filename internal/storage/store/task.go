package store

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/storage/vfs"
)

// Key holds everything that a task's result depends on. Its names go into the
// log, as "NAME changed", when a task is done again.
type Key map[string]string

// Task is a unit of work that is either wholly done or not done at all. Ask
// Done; if it is not, Create its files and Commit. A Task is for one goroutine.
type Task struct {
	store   *Store
	name    string
	key     Key
	writers []*Writer
	files   []File
	// In a shared store, the receipt is replaced only if it is as it was when the work began.
	before vfs.Condition
}

type receipt struct {
	FormatVersion int             `json:"format_version"`
	Task          string          `json:"task"`
	Key           Key             `json:"key"`
	Files         []File          `json:"files"`
	Result        json.RawMessage `json:"result"`
}

// Task returns the task of a name that is unique in the job.
func (s *Store) Task(name string, key Key) *Task { return &Task{store: s, name: name, key: key} }

// Reopen returns a task that is done, with its key, so that a Commit replaces its result.
func (s *Store) Reopen(name string) (*Task, error) {
	t := s.Task(name, nil)
	r, err := t.readReceipt()
	t.key = r.Key
	return t, err
}

// Forget makes a task count as not done.
func (s *Store) Forget(name string) error {
	return s.medium.put(s.Task(name, nil).receiptName(), encode(receipt{}), vfs.Condition{})
}

// Release lets Prune delete work files that this run has used.
func (s *Store) Release(files ...File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range files {
		delete(s.live, f.Work)
	}
}

// Do returns the result and files of a task, calling work only if it is not done.
func Do[R any](s *Store, name string, key Key, work func(*Task) (R, error)) (R, []File, error) {
	t := s.Task(name, key)
	var result R
	if t.Done(&result) {
		return result, t.files, nil
	}
	defer t.Discard()
	result, err := work(t)
	if err == nil {
		err = t.Commit(result)
	}
	if err != nil {
		return result, nil, fmt.Errorf("%s: %w", name, err)
	}
	return result, t.files, nil
}

func (t *Task) receiptName() string { return receiptsDir + "/" + Fingerprint(t.name)[:32] + ".json" }

// Done reports whether a receipt with this key stands and its files are whole,
// and if so fills in result. Where a receipt no longer holds, it logs why.
func (t *Task) Done(result any) bool {
	done, why := t.find(result)
	if why != nil {
		t.store.log.Info("redoing "+t.name, "because", why)
	}
	if done {
		t.record(&t.store.counts.Reused)
	}
	return done
}

// Peek is Done without logging the task or counting it as used.
func (t *Task) Peek(result any) bool {
	done, _ := t.find(result)
	return done
}

func (t *Task) find(result any) (done bool, why error) {
	r, err := t.readReceipt()
	if err != nil || r.FormatVersion != WorkVersion {
		return false, err
	}
	if err := t.holds(r); err != nil {
		return false, err
	}
	if err := json.Unmarshal(r.Result, result); err != nil {
		return false, err
	}
	t.files = r.Files
	return true, nil
}

// readReceipt returns an empty one if there is none that can be understood.
func (t *Task) readReceipt() (r receipt, err error) {
	content, version, err := t.store.medium.load(t.receiptName())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	if t.store.shared {
		t.before = vfs.Unchanged(version)
	}
	if json.Unmarshal(content, &r) != nil {
		r = receipt{}
	}
	return r, nil
}

func (t *Task) holds(r receipt) error {
	if !maps.Equal(r.Key, t.key) {
		var changed []string
		for _, name := range slices.Sorted(maps.Keys(t.key)) {
			// A flag that the receipt's build did not have is no change of the user's.
			if before, had := r.Key[name]; before != t.key[name] && (had || !strings.HasPrefix(name, "--")) {
				changed = append(changed, name)
			}
		}
		return fmt.Errorf("%s changed", cmp.Or(strings.Join(changed, " and "), "the settings"))
	}
	for _, f := range r.Files {
		if info, err := vfs.StatFile(t.store.path(f.Work)); err == nil && info.Size == f.Bytes {
			continue
		}
		if f.Path == "" || t.store.files[f.Path].SHA256 != f.SHA256 {
			return errors.New("one of its files under _work is missing or cut short")
		}
		if err := t.store.Check(f); err != nil {
			return err
		}
	}
	return nil
}

// Create starts a file. path is where Publish will put it, or empty for a file
// that stays under _work.
func (t *Task) Create(path string) (*Writer, error) {
	if t.store.shared && t.before == (vfs.Condition{}) {
		if _, err := t.readReceipt(); err != nil {
			return nil, err
		}
	}
	w, err := t.store.disk.create()
	if err != nil {
		return nil, err
	}
	w.path = path
	t.writers = append(t.writers, w)
	return w, nil
}

// WriteFile is Create for content that is at hand.
func (t *Task) WriteFile(path string, content []byte) error {
	w, err := t.Create(path)
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}

// Seal makes the task's files durable and ready to publish, without a receipt.
// It is for work that is published at once, where the commit is the record.
func (t *Task) Seal() error {
	if t.store.wanted != nil {
		if err := t.store.wanted(); err != nil {
			return err
		}
	}
	prefix := Fingerprint([]any{t.name, t.key})[:32]
	if t.store.shared {
		prefix += "-" + rand.Text()[:12] // so that an attempt that ends late overwrites nothing
	}
	t.files = nil
	for i, w := range t.writers {
		name := fmt.Sprintf("%s/%s-%d", filesDir, prefix, i)
		if err := t.store.medium.keep(w, name); err != nil {
			return err
		}
		t.files = append(t.files, File{Path: w.path, Rows: w.Rows, Bytes: w.size, SHA256: w.sum(), Work: name})
	}
	return t.store.medium.flush()
}

// Commit seals the files and then writes the receipt, with result as its JSON.
func (t *Task) Commit(result any) error {
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	if err := t.Seal(); err != nil {
		return err
	}
	ours, before := receipt{WorkVersion, t.name, t.key, t.files, encoded}, t.before
	if !t.store.shared || !t.follows(ours) {
		err = t.store.medium.put(t.receiptName(), encode(ours), before)
	}
	if errors.Is(err, vfs.ErrChanged) {
		// Another attempt came first. Its receipt stands, and the files of both are good.
		var first receipt
		first, err = t.readReceipt()
		t.store.hold(first.Files...)
	}
	if err != nil {
		return err
	}
	t.record(&t.store.counts.Run)
	return nil
}

// follows takes over the files of another attempt, if its receipt says the same as ours would.
func (t *Task) follows(ours receipt) bool {
	r, err := t.readReceipt()
	same := func(a, b File) bool { return a.Path == b.Path && a.SHA256 == b.SHA256 }
	if err != nil || r.FormatVersion != WorkVersion || !bytes.Equal(r.Result, ours.Result) || !slices.EqualFunc(r.Files, ours.Files, same) || t.holds(r) != nil {
		return false
	}
	t.files = r.Files
	return true
}

// Discard deletes the files that are not sealed. It is safe to defer.
func (t *Task) Discard() {
	for _, w := range t.writers {
		w.discard()
	}
}

// Name returns the task's name.
func (t *Task) Name() string { return t.name }

// Files returns the files of a done or sealed task, in the order they were created.
func (t *Task) Files() []File { return t.files }

func (t *Task) record(counter *int) {
	t.store.hold(t.files...)
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	*counter++
	t.store.live[t.receiptName()] = true
}

// hold keeps Prune from some work files.
func (s *Store) hold(files ...File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range files {
		s.live[f.Work] = true
	}
}
