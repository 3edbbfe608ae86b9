//go:build unix && !linux

package study

import (
	"os"
	"os/exec"
	"syscall"
)

// tie is as on Linux, but a job outlives a study that is killed. The next run waits for it.
func tie(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}
