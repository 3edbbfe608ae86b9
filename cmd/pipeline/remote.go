package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/vfs"
	_ "paperpipe/internal/storage/vfs/s3" // for buckets
)

// watchServers logs the waits for a bucket's or a link's server, and cuts them short on an interrupt.
func watchServers(ctx context.Context, console *progress.Console) {
	vfs.SetLog(console.Logger())
	context.AfterFunc(ctx, vfs.Hurry)
}

func timeSpan(least time.Duration, target *time.Duration) func(string) error {
	return func(text string) (err error) {
		if *target, err = time.ParseDuration(text); err != nil || *target < least {
			return fmt.Errorf("must be a time such as 90s or 5m, and at least %v", least)
		}
		return nil
	}
}

// uploadNew is writeNew for a folder in a bucket.
func uploadNew(dir string, names []string, write func([]io.Writer) error) error {
	for _, name := range names {
		if found, err := vfs.Exists(vfs.Join(dir, name)); err != nil {
			return run.Named(err)
		} else if found {
			return run.Usagef("%s exists; delete it or choose another --output", vfs.Display(vfs.Join(dir, name)))
		}
	}
	scratch, err := vfs.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	local := filepath.Join(scratch.Dir, "files")
	err = writeNew(local, names, write)
	for i := 0; i < len(names) && err == nil; i++ {
		err = upload(filepath.Join(local, names[i]), vfs.Join(dir, names[i]))
	}
	return err
}

func upload(path, url string) error {
	f, err := vfs.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = vfs.Put(url, vfs.Content{Data: f, Size: f.Size(), Type: vfs.TypeOf(path)}, vfs.Condition{})
	return err
}
