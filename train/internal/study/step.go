package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// RecordVersion numbers the file that tells how a step ended.
const RecordVersion = 1

// The kinds of steps, each a folder under the cells'.
const (
	kindPapers      = "papers"
	kindCorpus      = "corpora"
	kindModel       = "models"
	kindPredictions = "predictions"
	kindTiming      = "timings"
)

// step is one job's folder, named after all that its content depends on. So any cell of any study that
// needs the same finds it, and a change makes a new one. Beside DIR are DIR.json, DIR.log and DIR.lock.
type step struct {
	record
	name string // under the cells' folder, with slashes
	dir  string
	args []string                                    // of `pipeline run`, without --output
	work func(context.Context) ([]store.File, error) // in place of args, for what is done in this process
}

type record struct {
	FormatVersion int            `json:"format_version"`
	Key           map[string]any `json:"key"`
	Status        string         `json:"status"`
	Problem       string         `json:"problem,omitempty"`
	CPUSeconds    float64        `json:"cpu_seconds"` // both over all attempts
	Seconds       float64        `json:"seconds"`
	Files         []store.File   `json:"files"`
}

// A doer brings a step to its end, or says why it is not there.
type doer func(context.Context, *step) error

var notInName = regexp.MustCompile(`[^a-z0-9+]+`)

func (j *job) newStep(kind, label string, key map[string]any) *step {
	label = notInName.ReplaceAllString(strings.ToLower(label), "-")
	label = strings.Trim(label[:min(len(label), 40)], "-")
	name := kind + "/" + strings.TrimPrefix(label+"-"+store.Fingerprint(key)[:16], "-")
	return &step{record: record{Key: key}, name: name, dir: filepath.Join(j.Cells, filepath.FromSlash(name))}
}

func (s *step) is(kind string) bool { return strings.HasPrefix(s.name, kind+"/") }

// content is a digest of what a finished step made.
func (s *step) content() string {
	return store.Fingerprint(slices.DeleteFunc(slices.Clone(s.Files), func(f store.File) bool {
		return slices.Contains(incidental, f.Path) || strings.HasPrefix(f.Path, "rejects/") // which name the inputs' files
	}))
}

func (s *step) metrics() (m metrics.Metrics, err error) {
	content, err := os.ReadFile(filepath.Join(s.dir, store.MetricsFile))
	if err = cmp.Or(err, json.Unmarshal(content, &m)); err != nil {
		return m, fmt.Errorf("%s: %w; delete that folder to have it made again", s.dir, err)
	}
	return m, nil
}

// look is the doer that does nothing.
func look(_ context.Context, s *step) error {
	var r record
	if content, err := os.ReadFile(s.dir + ".json"); err != nil || json.Unmarshal(content, &r) != nil {
		return errPending
	} else if r.FormatVersion > RecordVersion {
		return tooNew{store.TooNew(s.dir+".json", r.FormatVersion, RecordVersion)}
	}
	r.Key = s.Key
	if s.record = r; r.Status == metrics.CellFailed {
		return errors.New(r.Problem)
	}
	if r.Status != metrics.CellDone || !s.whole() {
		s.Status = metrics.CellPending
		return errPending
	}
	return nil
}

type tooNew struct{ error }

// whole goes by size, but for scores, which are small and are what a study is for.
func (s *step) whole() bool {
	if !s.is(kindPapers) {
		if _, err := s.metrics(); err != nil {
			return false
		}
	}
	return !slices.ContainsFunc(s.Files, func(f store.File) bool {
		info, err := os.Stat(f.In(s.dir))
		return err != nil || info.Size() != f.Bytes || strings.HasPrefix(f.Path, "scores/") && store.Verify(s.dir, f) != nil
	})
}

// execute is the doer that works. It waits while another cell or study is at the same step.
func (j *job) execute(ctx context.Context, s *step) error {
	if err := look(ctx, s); err == nil || errors.As(err, new(tooNew)) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.dir), 0o777); err != nil {
		return err
	}
	lock := flock.New(s.dir+".lock", flock.SetPermissions(0o666))
	if free, err := lock.TryLock(); err != nil {
		return err
	} else if !free {
		j.log.Info("waiting for another cell or study to make " + s.name)
		if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
	defer lock.Close()
	earlier := look(ctx, s)
	if _, again := j.failed.Load(s.name); earlier == nil || again {
		return earlier
	}

	started, work := time.Now(), s.work
	if work == nil {
		work = func(ctx context.Context) ([]store.File, error) { return j.command(ctx, s) }
	}
	files, err := work(ctx)
	s.FormatVersion, s.Files, s.Status, s.Problem = RecordVersion, files, metrics.CellDone, ""
	if s.Seconds += time.Since(started).Seconds(); err != nil && ctx.Err() != nil {
		s.Status, err = metrics.CellPending, errPending
	} else if err != nil {
		s.Status, s.Problem = metrics.CellFailed, err.Error()
		j.failed.Store(s.name, true)
	}
	content, encodeErr := json.MarshalIndent(s.record, "", "  ")
	return cmp.Or(encodeErr, writeFile(s.dir+".json", append(content, '\n')), err)
}

// The exit code of a job whose folder another holds.
const exitLocked = 4

// command runs a step's job in a process of its own, whose crash is only that step's.
func (j *job) command(ctx context.Context, s *step) ([]store.File, error) {
	if s.is(kindTiming) || s.is(kindPredictions) && len(s.Files) > 0 {
		// A timing is of the whole input, and damaged predictions are quicker made than mended.
		if err := os.RemoveAll(s.dir); err != nil {
			return nil, err
		}
	}
	log, err := os.OpenFile(s.dir+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	args := slices.Concat([]string{"run"}, s.args, []string{"--output", s.dir})
	if !s.is(kindPredictions) {
		j.log.Info("making "+s.name, "log", log.Name())
	}
	runtime.LockOSThread() // a child is told of its parent's death when the thread that started it ends
	defer runtime.UnlockOSThread()
	for {
		fmt.Fprintf(log, "== pipeline %s\n", displayed(args))
		cmd := exec.CommandContext(ctx, j.Self, args...)
		cmd.Stdout, cmd.Stderr = log, log
		tie(cmd)
		err := cmd.Run()
		state := cmd.ProcessState
		if state == nil {
			return nil, err
		}
		switch s.CPUSeconds += (state.UserTime() + state.SystemTime()).Seconds(); {
		case state.Success():
			manifest, err := store.ReadManifest(s.dir)
			if err != nil {
				return nil, err
			}
			return manifest.Files, nil
		case state.ExitCode() == exitLocked: // a killed study's job is still writing its checkpoint
			select {
			case <-time.After(2 * time.Second):
			case <-ctx.Done():
			}
		case state.Exited():
			return nil, fmt.Errorf("%s: %s (see %s)", s.args[0], cmp.Or(lastWords(log.Name()), state.String()), log.Name())
		default:
			return nil, fmt.Errorf("%s was ended by a %s; if nobody sent that, it may have run out of memory (see %s)", s.args[0], state, log.Name())
		}
	}
}

// lastWords returns the first line of why the log's latest command exited.
func lastWords(log string) (words string) {
	_ = run.EachLine(log, func(_ int64, line string) error {
		if strings.HasPrefix(line, "== pipeline ") {
			words = ""
		} else if said, ok := strings.CutPrefix(line, "pipeline: "); ok {
			words, _, _ = strings.Cut(said, " (see `pipeline ")
		}
		return nil
	})
	return words
}

// writeFile replaces a small file, wholly or not at all.
func writeFile(path string, content []byte) error {
	return replaceFile(path, func(f *os.File) error { _, err := f.Write(content); return err })
}

func replaceFile(path string, fill func(*os.File) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(fill(f), f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// displayed spells arguments as a shell takes them, without the secrets of any URL.
func displayed(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = vfs.Redact(arg); !plainWord.MatchString(words[i]) {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
