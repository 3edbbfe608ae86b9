//go:build servers

// Package clustertest starts a real Temporal server and a real S3 server for a test, on loopback.
package clustertest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"paperpipe/internal/testenv"
)

// Patience is how long anything may take, on a machine that is very busy.
const Patience = 5 * time.Minute

// Process is a program that runs until it ends or its test does.
type Process struct {
	cmd   *exec.Cmd
	ended chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

// Start runs a command in a process group of its own, with some more variables.
func Start(t testing.TB, dir string, env []string, command ...string) *Process {
	t.Helper()
	p := &Process{cmd: exec.Command(command[0], command[1:]...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, append(os.Environ(), env...), p, p
	p.cmd.SysProcAttr, p.cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.cmd.Wait(); close(p.ended) }()
	t.Cleanup(func() {
		p.Signal(syscall.SIGKILL)
		<-p.ended
		if log := p.Log(); t.Failed() {
			t.Logf("%.200s\n%s", strings.Join(command, " "), log[max(0, len(log)-3000):])
		}
	})
	return p
}

func (p *Process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(b)
}

// Log returns all that the process has printed.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// Signal goes to the process and its children.
func (p *Process) Signal(s syscall.Signal) { _ = syscall.Kill(-p.cmd.Process.Pid, s) }

// Ended reports whether the process has.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Exits waits for the process to end with a code, and returns its log.
func (p *Process) Exits(t testing.TB, code int) string {
	t.Helper()
	Await(t, "the end of "+p.cmd.Args[0], p.Ended)
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		t.Fatalf("%.200q exits with %d, want %d", p.cmd.Args, got, code)
	}
	return p.Log()
}

// Says waits for the process to print a text.
func (p *Process) Says(t testing.TB, text string) {
	t.Helper()
	for said := ""; !p.Ended() && !strings.Contains(said, text); said = p.Log() { // patience starts afresh whenever it says something
		Await(t, text, func() bool { return p.Ended() || p.Log() != said })
	}
	if !strings.Contains(p.Log(), text) {
		t.Fatalf("%.200q ended without saying %q", p.cmd.Args, text)
	}
}

// Await fails the test unless something comes about.
func Await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > Patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

var installed = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command(filepath.Join(testenv.Root(), "scripts", "server-tests"), "--install")
	cmd.Stderr = os.Stderr
	return cmd.Output()
})

// Programs returns the folder of the servers' programs, which it installs on first use.
func Programs(t testing.TB) string {
	t.Helper()
	dir, err := installed()
	if err != nil {
		t.Fatalf("scripts/server-tests --install: %v", err)
	}
	return strings.TrimSpace(string(dir))
}

var given sync.Map

// freePort is below the range that the system hands out, so that it stays free while its server restarts.
func freePort() string {
	for {
		port := fmt.Sprint(20000 + rand.N(10000))
		if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && l.Close() == nil {
			if _, taken := given.LoadOrStore(port, true); !taken {
				return port
			}
		}
	}
}
