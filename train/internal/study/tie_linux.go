package study

import (
	"os"
	"os/exec"
	"syscall"
)

// tie has a job stop in good order when the study is interrupted, or dies. The job is in a process group
// of its own, or a terminal's Ctrl-C and ours would be the two signals that end it without a checkpoint.
func tie(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}
