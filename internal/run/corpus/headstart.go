package corpus

import (
	"context"
	"sync"
)

// headStart gives a second core something to do while the merges of the vocabulary, which
// take one, are learned: the parts of the write phase that need no tokenizer. Whoever
// comes to such a part second waits for the first, and takes its result.
type headStart struct {
	heldOut func() ([]selection, error)
	shards  map[string]func() (result, error) // by path
	end     func()                            // gives up what is in hand, and waits for that
}

// startAhead works until stop is called, and then finishes the part that it has in hand.
func (j *job) startAhead(ctx context.Context) (stop func()) {
	if j.Workers == 1 || j.Executor != nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	wanted, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	h := &headStart{
		heldOut: sync.OnceValues(func() ([]selection, error) { return j.heldOutSplits(ctx, valid, test) }),
		shards:  map[string]func() (result, error){},
		end:     func() { cancel(); running.Wait() },
	}
	var queue []func() (result, error)
	parts := j.trainingParts()
	for _, p := range parts[:min(len(parts), maxAhead)] {
		s := j.documentShard(p.Name, j.training(p.From, p.To))
		h.shards[s.path] = sync.OnceValues(func() (result, error) { return j.writeShard(ctx, s, 1) })
		queue = append(queue, h.shards[s.path])
	}
	running.Go(func() {
		_, err := h.heldOut() // an error is kept for the write phase
		for i := 0; i < len(queue) && err == nil && wanted.Err() == nil; i++ {
			_, err = queue[i]()
		}
	})
	j.ahead = h
	return stop
}

// No more shards than this are written in the seconds that the merges take.
const maxAhead = 64
