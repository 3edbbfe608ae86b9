//go:build !unix

package study

import "os/exec"

// tie leaves the job to the console, whose Ctrl-C reaches it too.
func tie(cmd *exec.Cmd) { cmd.Cancel = func() error { return nil } }
