package nightly

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/paper"
)

// A paper can end the whole process: by a fault in native code, a stack overflow, or
// the memory it takes. So after a run that was killed the model runs in helper
// processes, where such an end is only an error, and the paper is found like any other.
//
// A helper is sent a greeting and then batches of papers, as gob, and replies to each.

type greeting struct {
	Options []byte // ModelOptions as JSON, since gob cannot tell a pointer to 0 from nil
	Model   string
	Fields  map[string]string
	Workers int
	Memory  int64
}

type reply struct {
	Answers []*answer
	Error   string
}

// Serve is the helper's side. It returns when its input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error { return serve(ctx, in, out, nil) }

func serve(ctx context.Context, in io.Reader, out io.Writer, wrap func(predictFunc) predictFunc) error {
	requests, replies := gob.NewDecoder(in), gob.NewEncoder(out)
	var g greeting
	var o ModelOptions
	if err := requests.Decode(&g); err != nil {
		return err
	}
	if err := json.Unmarshal(g.Options, &o); err != nil {
		return err
	}
	common := run.Options{Fields: g.Fields, Workers: g.Workers, Memory: g.Memory, Console: progress.New(io.Discard, true)}
	w, broken := openWorker(ctx, &run.Run{Options: common, Log: slog.New(slog.DiscardHandler)}, o, wrap)
	if broken == nil {
		defer w.close()
		if w.model != g.Model {
			broken = fmt.Errorf("the model has changed from %s to %s", g.Model, w.model)
		}
	}
	for {
		var papers []paper.Paper
		if err := requests.Decode(&papers); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var r reply
		err := broken
		if err == nil {
			r.Answers, err = w.answer(ctx, papers)
		}
		if err != nil {
			r.Error = err.Error()
		}
		if err := replies.Encode(r); err != nil {
			return err
		}
	}
}

// helpers is an answerer with a process for each lane, started when first needed.
type helpers struct {
	command  []string
	greeting greeting
	idle     chan *helper // nil stands for one that is not running
}

type helper struct {
	process  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
}

// isolate moves the worker's model into helper processes.
func (w *worker) isolate(command []string, o ModelOptions) error {
	options, err := json.Marshal(o)
	if err != nil {
		return err
	}
	h := &helpers{command, greeting{options, w.model, w.run.Fields, w.run.Workers, w.run.Memory}, make(chan *helper, w.lanes)}
	for range w.lanes {
		h.idle <- nil
	}
	w.close()
	w.answerer = h
	return nil
}

func (h *helpers) start() (*helper, error) {
	process := exec.Command(h.command[0], h.command[1:]...)
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	p := &helper{process, gob.NewEncoder(in), gob.NewDecoder(out)}
	if err := p.requests.Encode(h.greeting); err != nil {
		return nil, p.stop()
	}
	return p, nil
}

// stop ends the process and says how it ended.
func (p *helper) stop() error {
	_ = p.process.Process.Kill()
	_ = p.process.Wait()
	return fmt.Errorf("the model's process ended (%s)", p.process.ProcessState)
}

func (h *helpers) answer(ctx context.Context, papers []paper.Paper) (_ []*answer, err error) {
	p := <-h.idle
	defer func() { h.idle <- p }()
	if p == nil {
		if p, err = h.start(); err != nil {
			return nil, err
		}
	}
	process := p.process.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()
	var r reply
	if p.requests.Encode(papers) != nil || p.replies.Decode(&r) != nil {
		err, p = p.stop(), nil
		return nil, err
	}
	if r.Error != "" {
		return nil, errors.New(r.Error)
	}
	return r.Answers, nil
}

func (h *helpers) close() {
	for range cap(h.idle) {
		if p := <-h.idle; p != nil {
			_ = p.stop()
		}
	}
}
