package trainer

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"paperpipe/internal/run/metrics"
)

//go:embed python/pipeline_trainer/*.py
var program embed.FS

// Event is a line from the trainer.
type Event struct {
	Event      string             `json:"event"` // start, step, valid, saved, warning, done, answer, idle or error
	Step       int64              `json:"step"`
	Loss       float64            `json:"loss"`
	Tokens     int64              `json:"tokens"` // of input, in all steps so far
	Device     string             `json:"device"`
	Parameters int64              `json:"parameters"`
	Figures    map[string]float64 `json:"figures"`
	Warning    string             `json:"warning"`
	Message    string             `json:"message"`
	Learning   *metrics.Learning  `json:"learning"`
}

// process is a running trainer. parent.py is the other end of its pipes.
type process struct {
	cmd      *exec.Cmd
	stdin    io.WriteCloser // the trainer ends when this does, which is how it learns of this process's death
	events   *bufio.Scanner
	log      *os.File
	logStart int64
}

// start puts the trainer's code into dir, and runs Python there.
func start(python, dir, logPath string, args, env []string) (*process, error) {
	code, _ := fs.Sub(program, "python")
	if err := os.CopyFS(dir, code); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(logPath, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(python, args...), log: log}
	p.logStart, _ = log.Seek(0, io.SeekEnd)
	p.cmd.Dir, p.cmd.Stderr = dir, log
	p.cmd.Env = slices.Concat(os.Environ(), env, []string{
		"PYTHONSAFEPATH=", "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_PROGRESS_BARS=1",
		// glibc would hand each large tensor back to the system, and fault its pages in again at the next step.
		"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=2000000000",
	})
	shield(p.cmd)
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err = cmp.Or(inErr, outErr); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	p.stdin, p.events = stdin, bufio.NewScanner(stdout)
	p.events.Buffer(nil, 64<<20)
	return p, nil
}

// follow passes on events until the trainer is idle or has ended. When ctx ends, it asks it to stop.
func (p *process) follow(ctx context.Context, notify func(Event)) (idle bool, err error) {
	defer context.AfterFunc(ctx, func() { _, _ = p.stdin.Write([]byte{0}) })()
	var complaint string
	for p.events.Scan() {
		var e Event
		if json.Unmarshal(p.events.Bytes(), &e) != nil {
			continue
		}
		if e.Event == "idle" {
			return true, nil
		}
		complaint = cmp.Or(complaint, e.Message)
		notify(e)
	}
	defer p.log.Close()
	switch err := p.cmd.Wait(); {
	case complaint != "":
		return false, errors.New(complaint)
	case err != nil:
		end, _ := p.log.Seek(0, io.SeekEnd)
		said, _ := io.ReadAll(io.NewSectionReader(p.log, max(p.logStart, end-1<<13), 1<<13))
		return false, fmt.Errorf("the trainer stopped (%w); the same command resumes from its last checkpoint. From %s:\n%s", err, p.log.Name(), lastLines(said, 12))
	}
	return false, nil
}
