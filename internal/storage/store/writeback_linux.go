package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// writeBack asks the disk to start on a stretch of a file, so that the sync at its end has little to wait for.
// It is a hint: that sync reports any failure.
func writeBack(file *os.File, from, to int64) {
	_ = unix.SyncFileRange(int(file.Fd()), from, to-from, unix.SYNC_FILE_RANGE_WRITE)
}
