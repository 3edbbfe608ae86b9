package nightly

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

// put adds files to the next commit, in place of whatever it was to do with their paths.
func (j *Job) put(files ...store.File) {
	for _, f := range files {
		j.forget(f.Path)
		j.next.Add = append(j.next.Add, f)
	}
}

// remove has the next commit delete some files, if they are published.
func (j *Job) remove(paths ...string) {
	for _, path := range paths {
		j.forget(path)
		if _, published := j.Store.Published(path); published {
			j.next.Remove = append(j.next.Remove, path)
		}
	}
}

func (j *Job) forget(path string) {
	j.next.Add = slices.DeleteFunc(j.next.Add, func(f store.File) bool { return f.Path == path })
	j.next.Remove = slices.DeleteFunc(j.next.Remove, func(p string) bool { return p == path })
}

// newName returns a name that no other file of any run has. A run's names sort in the order given.
func (j *Job) newName() string {
	j.names++
	return fmt.Sprintf("%s-%05d", j.Metrics.RunID, j.names-1)
}

func (j *Job) newTask() *store.Task {
	j.tasks++
	return j.Store.Task(fmt.Sprint("task ", j.tasks, " of ", j.Metrics.RunID), nil)
}

// write adds the files that fill creates to the next commit.
func (j *Job) write(fill func(*store.Task) error) error {
	task := j.newTask()
	defer task.Discard()
	if err := fill(task); err != nil {
		return err
	}
	if err := task.Seal(); err != nil {
		return err
	}
	j.put(task.Files()...)
	return nil
}

// writeFile adds a small file to the next commit, unless it is published as it is.
func (j *Job) writeFile(path string, content []byte) error {
	if f, published := j.Store.Published(path); published && f.SHA256 == fmt.Sprintf("%x", sha256.Sum256(content)) && j.Store.Check(f) == nil {
		j.forget(path)
		return nil
	}
	return j.write(func(t *store.Task) error { return t.WriteFile(path, content) })
}

func (j *Job) writeJSON(path string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return j.writeFile(path, append(content, '\n'))
}

// commit publishes what has gathered, with the run's row as it stands.
func (j *Job) commit() error {
	if err := j.writeRuns(table.RunRunning, ""); err != nil {
		return err
	}
	return j.publish()
}

func (j *Job) publish() error {
	if err := j.Store.Publish(j.next); err != nil {
		j.inDoubt = true
		return err
	}
	j.next.Add, j.next.Remove = nil, nil
	return nil
}

func (j *Job) has(path string) bool {
	_, published := j.Store.Published(path)
	return published
}

// path returns where a published file can be read.
func (j *Job) path(name string) string {
	f, _ := j.Store.Published(name)
	f.Path = name
	return j.Store.Path(f)
}

// loss says what has happened to a published file, or "" if it is whole.
func (j *Job) loss(path string) (string, error) {
	file, published := j.Store.Published(path)
	if !published {
		return path + " is missing", nil
	}
	err := j.Store.Check(file)
	if loss, ok := errors.AsType[*store.FileError](err); ok {
		return loss.Error(), nil
	}
	return "", err
}

// whole reports whether a file that runs can do without is there to be read. It drops one that is damaged.
func (j *Job) whole(path string) (bool, error) {
	if _, published := j.Store.Published(path); !published {
		return false, nil
	}
	loss, err := j.loss(path)
	if loss != "" {
		j.Log.Warn(loss + "; going on without it")
		j.remove(path)
	}
	return loss == "" && err == nil, err
}

// readJSON leaves value as it is if the file is not whole.
func (j *Job) readJSON(path string, value any) error {
	if whole, err := j.whole(path); !whole {
		return err
	}
	content, err := vfs.ReadFile(j.path(path))
	if err == nil {
		err = json.Unmarshal(content, value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// writers run several calls of write at once.
type writers struct {
	job   *Job
	group errgroup.Group
	tasks []*store.Task
}

func (j *Job) newWriters() *writers {
	w := &writers{job: j}
	w.group.SetLimit(j.Workers + 1) // one waits for the disk
	return w
}

// start has fill, which must change nothing of the job, run on another goroutine.
func (w *writers) start(fill func(*store.Task) error) {
	task := w.job.newTask()
	w.tasks = append(w.tasks, task)
	w.group.Go(func() error {
		defer task.Discard()
		if err := fill(task); err != nil {
			return err
		}
		return task.Seal()
	})
}

// wait adds their files to the next commit, in the order in which they were started.
func (w *writers) wait() error {
	err := w.group.Wait()
	for i := 0; i < len(w.tasks) && err == nil; i++ {
		w.job.put(w.tasks[i].Files()...)
	}
	w.tasks = nil
	return err
}
