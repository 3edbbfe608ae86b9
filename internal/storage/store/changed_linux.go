package store

import (
	"os"
	"syscall"
	"time"
)

// changeTime is when a file's content or entry last changed. Unlike the modification time, no program can set it.
func changeTime(info os.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
