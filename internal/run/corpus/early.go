package corpus

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// writeEarly writes documents while the vocabulary's merges, which take one core, are
// learned. wait lets the shards in hand finish, and Write then takes them as they are.
func (c *Corpus) writeEarly(ctx context.Context) (wait func() error) {
	var stop atomic.Bool
	var next atomic.Int64
	var mu sync.Mutex
	var group errgroup.Group
	parts := c.trainingParts()
	for range c.run.SpareTasks() {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(parts)) && !stop.Load(); i = next.Add(1) - 1 {
				s := c.documentShard(parts[i].Name, c.training(parts[i].From, parts[i].To))
				w, _, err := c.writeShard(ctx, s, 1)
				if err != nil {
					return err
				}
				mu.Lock()
				c.early[s.path] = w
				mu.Unlock()
			}
			return nil
		})
	}
	return func() error { stop.Store(true); return group.Wait() }
}
