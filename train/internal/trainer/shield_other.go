//go:build !unix

package trainer

import "os/exec"

func shield(*exec.Cmd) {}
