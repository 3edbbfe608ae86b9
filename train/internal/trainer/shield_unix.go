//go:build unix

package trainer

import (
	"os/exec"
	"syscall"
)

// shield keeps a terminal's Ctrl-C from reaching the trainer, which is asked to stop in good order instead.
func shield(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
