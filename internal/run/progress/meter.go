package progress

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	redrawEvery = 200 * time.Millisecond
	logEvery    = 30 * time.Second
)

// Meter follows one phase of a run. It is safe for concurrent use.
type Meter struct {
	name    string
	total   int64
	start   time.Time
	done    atomic.Int64
	reused  atomic.Int64
	records atomic.Int64
	stop    func()
}

// Start shows a phase until Stop. total is its amount of work in any unit, or 0 if unknown.
func (c *Console) Start(name string, total int64) *Meter {
	m := &Meter{name: name, total: total, start: time.Now()}
	interval, show := logEvery, func(status string) { c.Logger().Info(status) }
	if c.width != nil {
		interval, show = redrawEvery, c.setStatus
	}
	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				show(m.status())
			case <-stopped:
				return
			}
		}
	})
	m.stop = func() {
		close(stopped)
		running.Wait()
		if c.width != nil {
			c.setStatus("")
		}
	}
	return m
}

// Add counts work done, and the records that it took in.
func (m *Meter) Add(work int64, records int) {
	m.done.Add(work)
	m.records.Add(int64(records))
}

// Reuse counts work that an earlier run did, which says nothing about the rate.
func (m *Meter) Reuse(work int64) { m.reused.Add(work) }

// Stop ends the phase and returns how long it took.
func (m *Meter) Stop() time.Duration {
	m.stop()
	return time.Since(m.start)
}

func (m *Meter) status() string {
	elapsed := time.Since(m.start)
	done, reused, records := m.done.Load(), m.reused.Load(), m.records.Load()
	if m.total == 0 || done == 0 {
		return fmt.Sprintf("%s: %v so far", m.name, elapsed.Round(time.Second))
	}
	left := max(m.total-reused-done, 0)
	rate, digits := float64(records)/elapsed.Seconds(), 0
	if rate < 100 {
		digits = 1
	}
	return fmt.Sprintf("%s: %d%%, %s records, %s/s, %v left", m.name, 100*(m.total-left)/m.total,
		humanize.Comma(records), humanize.CommafWithDigits(rate, digits),
		time.Duration(float64(elapsed)*float64(left)/float64(done)).Round(time.Second))
}
