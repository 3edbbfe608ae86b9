package main

import (
	"context"
	"fmt"
	"time"

	"paperpipe/internal/progress"
	"paperpipe/internal/vfs"
	_ "paperpipe/internal/vfs/s3" // for buckets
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
