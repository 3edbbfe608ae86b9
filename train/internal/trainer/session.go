package trainer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Session does one task after another in one Python, which takes seconds to start.
// After a task that fails, the next gets a new one.
type Session struct {
	Python string
	Dir    string // an absolute path, for the code and the LogFile

	running *process
}

// Do runs a task of __main__.py on a request, which is sent as JSON.
func (s *Session) Do(ctx context.Context, task string, request any, notify func(Event)) error {
	path, err := writeRequest(s.Dir, request)
	if err != nil {
		return err
	}
	if s.running == nil {
		code, err := os.MkdirTemp(s.Dir, "code")
		if err != nil {
			return err
		}
		if s.running, err = start(s.Python, code, filepath.Join(s.Dir, LogFile), []string{"-m", module}, alone); err != nil {
			return err
		}
	}
	fmt.Fprintln(s.running.stdin, task, path) // follow reports a trainer that has died
	idle, err := s.running.follow(ctx, notify)
	if !idle {
		s.running = nil
	}
	return err
}

// Close ends the Python.
func (s *Session) Close() {
	if s.running != nil {
		_ = s.running.stdin.Close()
		_, _ = s.running.follow(context.Background(), func(Event) {}) // it takes that for its parent's death
		s.running = nil
	}
}
